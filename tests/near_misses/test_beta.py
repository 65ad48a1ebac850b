from identities.catalogue import beta as topic
from tests.near_misses import slip

beta_is_a_law_on_probabilities_near_miss = slip(
    topic.beta_is_a_law_on_probabilities, "the second exponent is a − 1 too", "(b - 1)", "(a - 1)"
)
beta_mean_near_miss = slip(topic.beta_mean, "the variance is not ab/(a+b)³", "(a + b + 1)", "(a + b)")
beta_mean_simulated_near_miss = slip(topic.beta_mean_simulated, "the variance is not ab/(a+b)³", "4 / 2525", "4 / 2500")
beta_mass_in_interval_near_miss = slip(
    topic.beta_mass_in_interval, "the prior is counted twice", "Beta(20, 80)", "Beta(21, 81)"
)
beta_mass_in_interval_simulated_near_miss = slip(
    topic.beta_mass_in_interval_simulated, "the lower tail is taken from 0.11", "(p >= 0.1)", "(p >= 0.11)"
)
beta_mode_near_miss = slip(
    topic.beta_mode, "the density is not largest at the mean", "(a - 1) / (a + b - 2)", "a / (a + b)"
)
