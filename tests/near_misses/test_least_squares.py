from identities.catalogue import least_squares as topic
from tests.near_misses import slip

least_squares_decomposition_near_miss = slip(
    topic.least_squares_decomposition,
    "the projections on the single columns add up to p only if they are orthogonal",
    "p = a @ left_inverse(a) @ b",
    "left_inverse(a)\n    p = a @ (b @ a / np.sum(a**2, axis=0))",
)
least_squares_decomposition_simulated_near_miss = slip(
    topic.least_squares_decomposition_simulated, "b stands for e", "squared_length(b - p)", "squared_length(b)"
)
least_squares_minimises_near_miss = slip(
    topic.least_squares_minimises,
    "the distance is not measured through A",
    "squared_length(a @ (x - best))",
    "squared_length(x - best)",
)
least_squares_minimises_simulated_near_miss = slip(
    topic.least_squares_minimises_simulated, "the intercept is not counted", "5 / 2", "4 / 2"
)
least_squares_no_exact_solution_near_miss = slip(
    topic.least_squares_no_exact_solution, "b stands for e", "(e @ e)", "(b @ b)"
)
least_squares_no_exact_solution_simulated_near_miss = slip(
    topic.least_squares_no_exact_solution_simulated, "the intercept is not counted", "35 / 2", "36 / 2"
)
fundamental_subspaces_near_miss = slip(
    topic.fundamental_subspaces, "the trace is the dimension of the other space", "np.trace(p), m", "np.trace(p), n - m"
)
fundamental_subspaces_simulated_near_miss = slip(
    topic.fundamental_subspaces_simulated, "n stands for n − m", "35 / 2", "40 / 2"
)
