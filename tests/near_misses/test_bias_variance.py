from identities.catalogue import bias_variance as topic
from tests.near_misses import slip

bias_variance_near_miss = slip(topic.bias_variance, "the bias is not squared", "bias**2", "abs(bias)")
bias_variance_simulated_near_miss = slip(
    topic.bias_variance_simulated, "the prediction's variance is left out", " + 1 / 16", ""
)
