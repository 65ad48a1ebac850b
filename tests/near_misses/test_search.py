from identities import claim, equal, erratum, integer, integral, less, mean_at_least, real, simulation
from identities.catalogue.search import SMALL, distances
from simulations.models.tuning import grid_trials


@erratum("the grid tries only g values")
@claim(g=integer(1, 8), d=integer(1, 4))
def search_distinct_values_near_miss(g, d):
    return equal(len(set(grid_trials(int(g), int(d))[:, 0])), g**d)


@erratum("random search can be worse")
@simulation(**SMALL, w=real(0, 1))
def search_hits_window_near_miss(rng, size, g, d, w):
    by_chance, on_grid = distances(rng, size, g, d)
    return mean_at_least(1.0 * (by_chance <= w / 2) - (on_grid <= w / 2), 0, within=0.005, bounds=(-1, 1))


@erratum("the grid wins at D = 1")
@claim(g=integer(2, 6), d=integer(1, 3))
def search_distance_to_best_near_miss(g, d):
    return less(integral(lambda t: (1 - 2 * t) ** g**d, 0, 0.5), 1 / (4 * g))
