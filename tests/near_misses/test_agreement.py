from identities.catalogue import agreement as topic
from tests.near_misses import slip

agreement_rate_near_miss = slip(
    topic.agreement_rate, "they also agree when both are wrong", " + (1 - h) * (1 - alpha)", ""
)
agreement_rate_simulated_near_miss = slip(
    topic.agreement_rate_simulated, "the rate is rounded to three in four", "agreements, 74", "agreements, 75"
)
agreement_gives_accuracy_near_miss = slip(
    topic.agreement_gives_accuracy, "the human may be wrong more often than right", "(2 * h - 1)", "abs(2 * h - 1)"
)
