from identities.catalogue import linkage as topic
from tests.near_misses import slip

linkage_iterates_near_miss = slip(
    topic.linkage_iterates, "the table is not right to half a unit in its last place", "1e-9", "5e-10"
)
linkage_estimate_near_miss = slip(
    topic.linkage_estimate,
    "the printed value is not quite the maximum",
    "log_likelihood(best)",
    "log_likelihood(0.6268)",
)
linkage_is_found_by_the_driver_near_miss = slip(
    topic.linkage_is_found_by_the_driver,
    "three plain steps are not enough",
    "tol=1e-9)\n    yield run.converged",
    "max_iter=3, accelerate=False)",
)
linkage_rate_near_miss = slip(
    topic.linkage_rate, "the rate is 1 minus the ratio", "1 - observed / complete", "observed / complete"
)
