from identities.catalogue import em as topic
from tests.near_misses import slip

em_q_function_near_miss = slip(
    topic.em_q_function,
    "the responsibilities are taken at the new parameters",
    "responsibilities(x, weights, phi)",
    "responsibilities(x, new_weights, new_phi)",
)
em_lower_bound_near_miss = slip(
    topic.em_lower_bound,
    "the divergence is taken the other way round",
    "rel_entr(q, posterior)",
    "rel_entr(posterior, q)",
)
em_bound_touches_near_miss = slip(topic.em_bound_touches, "the entropy is left out", " + entropy(q)", "")
em_gain_at_least_q_gain_near_miss = slip(
    topic.em_gain_at_least_q_gain,
    "the responsibilities are taken at the new parameters",
    "responsibilities(x, weights, phi)",
    "responsibilities(x, new_weights, new_phi)",
)
em_monotone_near_miss = slip(
    topic.em_monotone,
    "the M-step adds 1 to each count, and so climbs the posterior",
    "responsibilities(x, weights, phi))",
    "responsibilities(x, weights, phi), 1)",
)
em_monotone_simulated_near_miss = slip(
    topic.em_monotone_simulated, "each mean is taken over all the points", "np.sum(r, axis=1, keepdims=True)", "100"
)
em_fisher_identity_near_miss = slip(
    topic.em_fisher_identity,
    "the responsibilities leave out the weights",
    "responsibilities(x, weights, phi)",
    "responsibilities(x, 1, phi)",
)
em_fixed_point_is_stationary_near_miss = slip(
    topic.em_fixed_point_is_stationary,
    "the slopes of different types need not be equal",
    "by_phi[:, :1]",
    "by_phi[0, 0]",
)
em_may_miss_global_maximum_near_miss = slip(
    topic.em_may_miss_global_maximum, "both starts reach the higher maximum", "-13.47915", "-12.34241"
)
em_map_monotone_near_miss = slip(
    topic.em_map_monotone, "under a prior, ℓ itself can fall", " + xlogy(alpha, f).sum()", ""
)
em_plug_in_when_linear_near_miss = slip(
    topic.em_plug_in_when_linear,
    "the mean of Z is rounded to a count",
    "linkage.hidden_count(old)",
    "np.rint(linkage.hidden_count(old))",
)
