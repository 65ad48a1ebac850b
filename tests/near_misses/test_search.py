from identities.catalogue import search as topic
from tests.near_misses import slip

search_distinct_values_near_miss = slip(
    topic.search_distinct_values,
    "the grid tries N values on each axis",
    "for axis in trials.T], g)",
    "for axis in trials.T], g**d)",
)
search_distinct_values_simulated_near_miss = slip(
    topic.search_distinct_values_simulated,
    "no two trials share a cell",
    "cells * (1 - (1 - 1 / cells) ** 9)",
    "min(cells, 9)",
)
search_hits_window_near_miss = slip(
    topic.search_hits_window, "the chance is Poisson's", "1 - (1 - w) ** g**d", "1 - np.exp(-w * g**d)"
)
search_distance_from_gaps_near_miss = slip(
    topic.search_distance_from_gaps,
    "the gaps are taken to be equal",
    "np.sum(gaps_between(np.sort(values)) ** 2)",
    "1 / len(values)",
)
search_distance_to_best_near_miss = slip(
    topic.search_distance_to_best, "random search does not win at D = 1", "(d >= 2)", "(d >= 1)"
)
search_distance_to_best_simulated_near_miss = slip(
    topic.search_distance_to_best_simulated, "N stands for N + 1", "(g**d + 1)", "g**d"
)
