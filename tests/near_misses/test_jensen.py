from identities.catalogue import jensen as topic
from tests.near_misses import slip

jensen_finite_near_miss = slip(
    topic.jensen_finite, "the median stands for the mean", "np.mean(phi(x))", "np.median(phi(x))"
)
jensen_finite_simulated_near_miss = slip(
    topic.jensen_finite_simulated, "the gap is taken at its limit for large n", "digamma(100) - np.log(100) + ", ""
)
jensen_integral_near_miss = slip(
    topic.jensen_integral, "the midpoint stands for the mean of g", "integral(g, a, b) / (b - a)", "g((a + b) / 2)"
)
jensen_integral_simulated_near_miss = slip(
    topic.jensen_integral_simulated, "the mean is not squared", "(2 / np.pi) ** 2", "2 / np.pi"
)
jensen_expectation_near_miss = slip(
    topic.jensen_expectation, "the weights are left out on the left", "phi(expectation(p, x))", "phi(np.mean(x))"
)
jensen_expectation_simulated_near_miss = slip(
    topic.jensen_expectation_simulated, "the exponential is cut after two terms", "np.exp(1 / 8)", "1 + 1 / 8"
)
jensen_conditional_near_miss = slip(
    topic.jensen_conditional,
    "the right side is not conditioned",
    "given_row(joint, phi(x))[possible]",
    "expectation(joint, phi(x))",
)
jensen_conditional_simulated_near_miss = slip(
    topic.jensen_conditional_simulated, "E X² stands for its conditional mean", "x**2 - ", "1 / 9 - "
)
