from identities.catalogue import kernels as topic
from tests.near_misses import slip

multinomial_e_step_is_exact_near_miss = slip(
    topic.multinomial_e_step_is_exact, "BIC counts the weights twice", "(K * d - 1)", "(K * d - 1 + K - 1)"
)
multinomial_m_step_is_exact_near_miss = slip(
    topic.multinomial_m_step_is_exact, "the rows are not weighted", "importance[:, None] * ", ""
)
em_monotone_in_the_kernel_near_miss = slip(
    topic.em_monotone_in_the_kernel, "the trace does not stay level", "trace(*start)", "trace(*start)[:-3:-1]"
)
gaussian_e_step_is_exact_near_miss = slip(
    topic.gaussian_e_step_is_exact,
    "the largest term stands for the sum",
    "logsumexp(table, axis=1)",
    "table.max(axis=1)",
)
gaussian_m_step_is_exact_near_miss = slip(
    topic.gaussian_m_step_is_exact,
    "the scatter is taken round the old means",
    "(x - share @ x).T * share @ (x - share @ x) for share in shares",
    "(x - m).T * share @ (x - m) for share, m in zip(shares, means)",
)
gaussian_objective_never_falls_near_miss = slip(
    topic.gaussian_objective_never_falls,
    "forty passes do not always end level",
    "trace(*start)",
    "trace(*start)[:-3:-1]",
)
