import numpy as np

from identities import Normal, claim, equal, erratum, follows, integer, probability_is, simulation
from identities.catalogue._mixture import PHI, WEIGHTS, joint
from identities.catalogue.multinomial_mixture import all_baskets
from identities.catalogue.segmentation import SHARES, TASTES
from simulations.models.customers import draw_customers


@erratum("hard assignments move the weights")
@claim(K=integer(1, 4), d=integer(1, 3), m=integer(1, 10), weights=WEIGHTS, phi=PHI)
def segment_is_fixed_point_near_miss(weights, phi, m, d, K):
    table = joint(all_baskets(m, d), weights, phi)
    return equal(table.sum(axis=1) @ np.eye(K)[table.argmax(axis=1)], weights)


@erratum("those who bought no Pepsi are not the segment")
@simulation
def segment_recovered_near_miss(rng, size):
    return probability_is(draw_customers(rng, size, SHARES, TASTES, 10)[:, 0] == 0, SHARES[0], within=0.01)


@erratum("a count is not normal")
@simulation
def counts_are_not_gaussian_near_miss(rng, size):
    return follows(draw_customers(rng, size, [1], TASTES[:1], 10)[:, 0], Normal(0.5, np.sqrt(0.475)), within=0.01)
