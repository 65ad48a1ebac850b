from identities.catalogue import segmentation as topic
from tests.near_misses import slip

segment_is_fixed_point_near_miss = slip(
    topic.segment_is_fixed_point,
    "hard assignments move the parameters",
    "share * responsibilities(x, weights, phi)",
    "share * np.eye(len(weights))[responsibilities(x, weights, phi).argmax(axis=1)]",
)
segment_recovered_near_miss = slip(
    topic.segment_recovered, "2000 customers do not give each figure within 0.015", "< 0.05", "< 0.015"
)
counts_are_not_gaussian_near_miss = slip(
    topic.counts_are_not_gaussian,
    "the counts are taken for independent",
    "np.diag(phi) - np.outer(phi, phi)",
    "np.diag(phi * (1 - phi))",
)
counts_are_not_gaussian_simulated_near_miss = slip(
    topic.counts_are_not_gaussian_simulated,
    "a hundred purchases at a tenth of the chance have the same mean, and another law",
    "Binomial(10, 0.05)",
    "Binomial(100, 0.005)",
)
