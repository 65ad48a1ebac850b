"""The modulus of a product of complex normals

R = |zw|, where the real and imaginary parts of z and w are independent N(0, 1) (Wells, Anderson and Cell 1962).
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import k0, k1

from identities import (
    Array,
    Relation,
    Scalar,
    StatisticalRelation,
    claim,
    equal,
    follows,
    integral,
    mean_is,
    positive,
    simulation,
)
from identities.catalogue import _pictures


def draw_modulus(rng: np.random.Generator, size: int) -> Array:
    z, w = rng.normal(size=(2, size)) + 1j * rng.normal(size=(2, size))
    return abs(z * w)


@simulation
def product_modulus_law(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """R has the density r K₀(r) on r > 0, so the CDF 1 − r K₁(r)"""
    draws = draw_modulus(rng, size)
    if size > 1000:
        _pictures.modulus_density(draws)
    return follows(draws, lambda r: 1 - r * k1(r), within=0.005)


@claim(r=positive())
def product_modulus_density(r: Scalar) -> Relation:
    """|z| and |w| are Rayleigh, and their product's density, ∫₀^∞ (r/s) exp(−(s² + r²/s²)/2) ds, equals r K₀(r)"""
    return equal(integral(lambda s: r / s * np.exp(-(s**2 + r**2 / s**2) / 2), 0, np.inf), r * k0(r))


@claim(r=positive())
def product_modulus_cdf(r: Scalar) -> Relation:
    """∫₀ʳ t K₀(t) dt = 1 − r K₁(r), which tends to 1"""
    return equal(integral(lambda t: t * k0(t), 0, r), 1 - r * k1(r))


@claim
def product_modulus_moments() -> Iterator[Relation]:
    """E R = π/2 and E R² = 4"""
    yield equal(integral(lambda r: r**2 * k0(r), 0, np.inf), np.pi / 2)
    yield equal(integral(lambda r: r**3 * k0(r), 0, np.inf), 4)


@simulation
def product_modulus_moments_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """Draws of R have the mean π/2 and the mean square 4"""
    r = draw_modulus(rng, size)
    yield mean_is(r, np.pi / 2, within=0.01, max_std=1.3)
    yield mean_is(r**2, 4, within=0.05, max_std=7)
