import numpy as np
from scipy.special import k0, k1

from identities import claim, equal, erratum, follows, integral, pi, positive, simulation
from identities.catalogue.product_modulus import draw_modulus


@erratum("the parts have the variance ½")
@simulation
def product_modulus_law_near_miss(rng, size):
    return follows(draw_modulus(rng, size, np.sqrt(0.5)), lambda r: 1 - r * k1(r), within=0.005)


@erratum("the Jacobian 1/s is left out")
@claim(r=positive())
def product_modulus_density_near_miss(r):
    return equal(integral(lambda s: r * np.exp(-(s**2 + r**2 / s**2) / 2), 0, np.inf), r * k0(r))


@erratum("K₀ stands for K₁")
@claim(r=positive())
def product_modulus_cdf_near_miss(r):
    return equal(integral(lambda t: t * k0(t), 0, r), 1 - r * k0(r))


@erratum("√(π/2) is the mean of one factor")
@claim
def product_modulus_moments_near_miss():
    return equal(integral(lambda r: r**2 * k0(r), 0, np.inf), np.sqrt(pi / 2))
