from identities.catalogue import multinomial_mixture as topic
from tests.near_misses import slip

multinomial_pmf_sums_to_one_near_miss = slip(
    topic.multinomial_pmf_sums_to_one, "the coefficient is left out", "pmf(x, phi)", "np.prod(phi**x, axis=1)"
)
mixture_generative_story_near_miss = slip(
    topic.mixture_generative_story,
    "a new type is drawn for each purchase",
    "weights @ phi[:, list(purchases)].prod(axis=1)",
    "(weights @ phi[:, list(purchases)]).prod()",
)
mixture_generative_story_simulated_near_miss = slip(
    topic.mixture_generative_story_simulated,
    "a new type is drawn for each purchase",
    "joint(x, weights, phi).sum(axis=1)",
    "pmf(x, (weights @ phi)[None])[:, 0]",
)
mixture_log_likelihood_near_miss = slip(
    topic.mixture_log_likelihood,
    "the coefficient is that of two products",
    "np.cumsum(x, axis=1), x).prod(axis=1)",
    "x.sum(axis=1), x[:, 0])",
)
mixture_responsibilities_near_miss = slip(
    topic.mixture_responsibilities, "π is left out", "bare = weights * ", "bare = "
)
mixture_score_near_miss = slip(
    topic.mixture_score,
    "the counts take the prior for their responsibilities",
    "c = r.T @ x",
    "c = np.outer(weights, x.sum(axis=0))",
)
mixture_q_separates_near_miss = slip(
    topic.mixture_q_separates,
    "ℓ does not separate",
    "q_function(x, r, weights, f + step * v)",
    "log_likelihood(x, weights, f + step * v)",
)
mixture_known_types_near_miss = slip(
    topic.mixture_known_types,
    "the shares are of the purchases, and not of the customers",
    "is_type.mean(axis=0)",
    "pooled.sum(axis=1) / pooled.sum()",
)
mixture_m_step_maximises_q_near_miss = slip(
    topic.mixture_m_step_maximises_q,
    "the divergence is taken the other way round",
    "rel_entr(best_weights, rival_weights)",
    "rel_entr(rival_weights, best_weights)",
)
mixture_lagrange_multiplier_near_miss = slip(
    topic.mixture_lagrange_multiplier, "the multiplier is mNⱼ, and not Nⱼ", "m * r.sum", "r.sum"
)
mixture_unequal_totals_near_miss = slip(
    topic.mixture_unequal_totals,
    "the customers' own frequencies are averaged",
    "r.T @ x / (r.T @ totals)",
    "r.T @ (x / np.maximum(totals, 1)) / (r.T @ np.minimum(totals, 1))",
)
mixture_map_step_near_miss = slip(topic.mixture_map_step, "α stands for dα", "d * alpha", "alpha")
mixture_parameter_count_near_miss = slip(
    topic.mixture_parameter_count, "2K − 2 purchases are not enough", "2 * K - 1 + spare", "max(2 * K - 2 + spare, 1)"
)
mixture_identifiability_near_miss = slip(
    topic.mixture_identifiability, "the order of the types is not fixed", "phi[order, 0]", "phi[:, 0]"
)
mixture_has_two_humps_near_miss = slip(
    topic.mixture_has_two_humps,
    "the weights are exchanged",
    "0.4 * 0.16**5 + 0.6 * 0.21**5",
    "0.6 * 0.16**5 + 0.4 * 0.21**5",
)
