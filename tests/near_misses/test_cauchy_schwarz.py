from identities.catalogue import cauchy_schwarz as topic
from tests.near_misses import slip

cauchy_schwarz_inner_product_near_miss = slip(
    topic.cauchy_schwarz_inner_product, "the norm of v is that of M's diagonal", "v @ m @ v", "np.diag(m) @ v**2"
)
cauchy_schwarz_inner_product_simulated_near_miss = slip(
    topic.cauchy_schwarz_inner_product_simulated, "n stands for n − 1", "11 / 2", "12 / 2"
)
cauchy_schwarz_complex_sums_near_miss = slip(
    topic.cauchy_schwarz_complex_sums, "the modulus is taken after summing", "squared_modulus(v).sum()", "abs(v @ v)"
)
cauchy_schwarz_complex_sums_simulated_near_miss = slip(
    topic.cauchy_schwarz_complex_sums_simulated, "n stands for n − 1", "Beta(1, 11)", "Beta(1, 12)"
)
cauchy_schwarz_integrals_near_miss = slip(
    topic.cauchy_schwarz_integrals, "the conjugate is left out", "np.conj(g)", "g"
)
cauchy_schwarz_integrals_simulated_near_miss = slip(
    topic.cauchy_schwarz_integrals_simulated, "the constant 1 cannot be lowered", "right - left", "0.95 * right - left"
)
cauchy_schwarz_expectations_near_miss = slip(
    topic.cauchy_schwarz_expectations,
    "the square of Y stands outside the expectation",
    "expectation(p, y**2)",
    "expectation(p, abs(y)) ** 2",
)
cauchy_schwarz_expectations_simulated_near_miss = slip(
    topic.cauchy_schwarz_expectations_simulated,
    "the constant 1 cannot be lowered",
    "right - left",
    "0.95 * right - left",
)
cauchy_schwarz_covariance_near_miss = slip(
    topic.cauchy_schwarz_covariance,
    "the covariance is not squared",
    "covariance(p, x, y) ** 2",
    "abs(covariance(p, x, y))",
)
cauchy_schwarz_covariance_simulated_near_miss = slip(
    topic.cauchy_schwarz_covariance_simulated, "centring costs a degree of freedom", "10 / 2", "11 / 2"
)
cauchy_schwarz_positive_functional_near_miss = slip(
    topic.cauchy_schwarz_positive_functional,
    "the factors of one product are exchanged",
    "phi(g.conj().T @ g)",
    "phi(g @ g.conj().T)",
)
cauchy_schwarz_positive_functional_simulated_near_miss = slip(
    topic.cauchy_schwarz_positive_functional_simulated, "n stands for n − 1", "Beta(1, 5)", "Beta(1, 6)"
)
cauchy_schwarz_equality_near_miss = slip(
    topic.cauchy_schwarz_equality, "c may be negative", "abs(u @ (c * u))", "u @ (c * u)"
)
cauchy_schwarz_equality_simulated_near_miss = slip(
    topic.cauchy_schwarz_equality_simulated, "n²/2 stands for n(n − 1)/2", "190 * 2", "200 * 2"
)
