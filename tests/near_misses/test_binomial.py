from identities.catalogue import binomial as topic
from tests.near_misses import slip

binomial_counts_successes_near_miss = slip(
    topic.binomial_counts_successes, "the variance is Poisson's", "n * p * (1 - p))", "n * p)"
)
binomial_counts_successes_simulated_near_miss = slip(
    topic.binomial_counts_successes_simulated,
    "the last toss is lost",
    "toss(rng, size, n, p)",
    "toss(rng, size, max(n - 1, 1), p)",
)
binomial_negative_binomial_tails_near_miss = slip(
    topic.binomial_negative_binomial_tails,
    "the parameters of the beta function are exchanged",
    "betainc(r, s + 1, p)",
    "betainc(s + 1, r, p)",
)
tail_events_coincide_near_miss = slip(
    topic.tail_events_coincide, "'exactly r' stands for 'at least r'", "tosses.sum() >= r", "tosses.sum() == r"
)
tail_events_coincide_simulated_near_miss = slip(
    topic.tail_events_coincide_simulated, "sf(r) is P(X > r), and not P(X ≥ r)", "sf(r - 1)", "sf(r)"
)
tails_coincide_in_a_picture_near_miss = slip(topic.tails_coincide_in_a_picture, "sf(3) is P(X > 3)", "sf(2)", "sf(3)")
