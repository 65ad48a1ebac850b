from identities.catalogue import total_covariance as topic
from tests.near_misses import slip

total_covariance_near_miss = slip(
    topic.total_covariance, "the part between groups is left out", "within + between", "within"
)
total_covariance_simulated_near_miss = slip(
    topic.total_covariance_simulated,
    "the noise's variance is counted, though X and Y do not share it",
    "0 + 1 / 4",
    "1 / 12 + 1 / 4",
)
total_variance_near_miss = slip(
    topic.total_variance,
    "the groups count alike, whatever their probabilities",
    "variance(joint, given_row(joint, x))",
    "np.var(given_row(joint, x))",
)
total_variance_simulated_near_miss = slip(
    topic.total_variance_simulated, "the noise's variance is left out", "1 / 12 + 1 / 4", "1 / 4"
)
