"""The Cauchy–Schwarz inequality

One inequality, for each of several inner products. The ratio of its two sides is a squared cosine.
"""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import norm

from identities import (
    Array,
    Beta,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    at_most,
    claim,
    complex_number,
    equal,
    follows,
    integer,
    integral,
    matrix,
    mean_at_least,
    mean_is,
    positive_definite,
    probabilities,
    probability_is,
    real,
    simulation,
    vector,
)
from identities.catalogue import _pictures
from identities.catalogue._probability import covariance, expectation, variance

COMPLEX = complex_number()


def squared_modulus(z: complex | Array) -> Array:
    return (z * np.conj(z)).real


def squared_cosine(u: Array, v: Array) -> Array:
    """Between each row of u and the same row of v."""
    return squared_modulus(np.vecdot(u, v)) / (squared_modulus(u).sum(axis=1) * squared_modulus(v).sum(axis=1))


def complex_normal(rng: np.random.Generator, *shape: int) -> Array:
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


@claim(m=positive_definite("n"), u=vector("n"), v=vector("n"))
def cauchy_schwarz_inner_product(m: Array, u: Array, v: Array) -> Relation:
    """|⟨u, v⟩| ≤ ‖u‖ ‖v‖ for any inner product ⟨u, v⟩ = uᵀMv and its own norm"""
    return at_most(abs(u @ m @ v), np.sqrt(u @ m @ u) * np.sqrt(v @ m @ v))


@simulation
def cauchy_schwarz_inner_product_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """Between normal vectors in 12 dimensions, the squared cosine follows Beta(½, 11/2), a law on [0, 1]"""
    u, v = rng.normal(size=(2, size, 12))
    _pictures.inside_the_cone(u[:64, :2], v[:64, :2])
    return follows(squared_cosine(u, v), Beta(1 / 2, 11 / 2), within=0.01)


@claim(u=vector("n", COMPLEX), v=vector("n", COMPLEX))
def cauchy_schwarz_complex_sums(u: Array, v: Array) -> Relation:
    """|Σ uᵢ conj vᵢ|² ≤ Σ |uᵢ|² · Σ |vᵢ|²"""
    return at_most(squared_modulus(u @ v.conj()), squared_modulus(u).sum() * squared_modulus(v).sum())


@simulation
def cauchy_schwarz_complex_sums_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """Between complex normal vectors of 12 entries, the squared cosine follows Beta(1, 11)"""
    u, v = complex_normal(rng, 2, size, 12)
    return follows(squared_cosine(u, v), Beta(1, 11), within=0.015)


@claim(n=integer(1, 3), f=vector("n", COMPLEX), g=vector("n", COMPLEX), a=real(), b=real())
def cauchy_schwarz_integrals(f: Array, g: Array, a: Scalar, b: Scalar) -> Relation:
    """|∫ f conj g|² ≤ ∫ |f|² · ∫ |g|², here for complex polynomials on [a, b]"""
    assume(a < b)

    def inner(f: Array, g: Array) -> Array:
        product = np.convolve(f, np.conj(g))
        return integral(lambda t: np.polyval(product, t), a, b)

    return at_most(squared_modulus(inner(f, g)), inner(f, f).real * inner(g, g).real)


@simulation(w=real(0, 3))
def cauchy_schwarz_integrals_simulated(rng: np.random.Generator, size: int, w: float) -> StatisticalRelation:
    """It holds for f = √t exp(iwt) and g = √t on [0, 1], with equality at w = 0

    A product of two integrals is the mean of a product at two independent points.
    """
    t = rng.random((2, size))
    f, g = np.sqrt(t) * np.exp(1j * w * t), np.sqrt(t)
    left = (f[0] * g[0] * np.conj(f[1] * g[1])).real
    right = squared_modulus(f[0]) * squared_modulus(g[1])
    return mean_at_least(right - left, 0, within=0.005, bounds=(-2, 2))


@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_expectations(p: Array, x: Array, y: Array) -> Relation:
    """E(XY)² ≤ E(X²) E(Y²)"""
    return at_most(expectation(p, x * y) ** 2, expectation(p, x**2) * expectation(p, y**2))


@simulation(power=real(0, 3))
def cauchy_schwarz_expectations_simulated(rng: np.random.Generator, size: int, power: float) -> StatisticalRelation:
    """It holds for X ~ U(0, 1) and Y = Xᵃ, with equality at a = 1"""
    x = rng.random((2, size))
    y = x**power
    left = (x[0] * y[0]) * (x[1] * y[1])
    right = x[0] ** 2 * y[1] ** 2
    return mean_at_least(right - left, 0, within=0.002, bounds=(-1, 1))


@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_covariance(p: Array, x: Array, y: Array) -> Relation:
    """Cov(X, Y)² ≤ Var X · Var Y"""
    return at_most(covariance(p, x, y) ** 2, variance(p, x) * variance(p, y))


@simulation
def cauchy_schwarz_covariance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """The squared correlation of 12 independent normal pairs follows Beta(½, 5), a law on [0, 1]"""
    pairs = rng.normal(size=(2, size, 12))
    x, y = pairs - pairs.mean(axis=2, keepdims=True)
    return follows(squared_cosine(x, y), Beta(1 / 2, 10 / 2), within=0.01)


@claim(n=integer(1, 4), root=matrix("n", "n", COMPLEX), f=matrix("n", "n", COMPLEX), g=matrix("n", "n", COMPLEX))
def cauchy_schwarz_positive_functional(root: Array, f: Array, g: Array) -> Relation:
    """|φ(gᴴf)|² ≤ φ(fᴴf) φ(gᴴg) for a positive linear functional φ

    On matrices φ(a) = tr(ρa), where ρ = root·rootᴴ is positive semidefinite.
    """
    rho = root @ root.conj().T

    def phi(a: Array) -> complex:
        return np.sum(rho.T * a)

    return at_most(squared_modulus(phi(g.conj().T @ f)), phi(f.conj().T @ f).real * phi(g.conj().T @ g).real)


@simulation
def cauchy_schwarz_positive_functional_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For complex normal 6 × 6 matrices and φ(a) = the sum of a's entries, the ratio of the sides follows Beta(1, 5)"""
    f, g = complex_normal(rng, 2, size, 6, 6)

    def phi(a: Array) -> Array:
        return a.sum(axis=(1, 2))

    ratio = squared_modulus(phi(g.conj().mT @ f)) / (phi(f.conj().mT @ f).real * phi(g.conj().mT @ g).real)
    return follows(ratio, Beta(1, 5), within=0.03)


@claim(u=vector("n"), v=vector("n"), c=real())
def cauchy_schwarz_equality(u: Array, v: Array, c: Scalar) -> Iterator[Relation]:
    """Equality holds exactly for dependent u, v, since ‖u‖²‖v‖² − (u·v)² = Σ over i < j of (uᵢvⱼ − uⱼvᵢ)² (Lagrange)"""
    minors = np.triu(np.outer(u, v) - np.outer(v, u))
    yield equal((u @ u) * (v @ v) - (u @ v) ** 2, np.sum(minors**2))
    yield equal(abs(u @ (c * u)), norm(u) * norm(c * u))


@simulation
def cauchy_schwarz_equality_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """Normal vectors in 20 dimensions are never dependent: each of Lagrange's 190 squares has the mean 2"""
    u, v = rng.normal(size=(2, size, 20))
    gap = np.vecdot(u, u) * np.vecdot(v, v) - np.vecdot(u, v) ** 2
    yield probability_is(gap > 0, 1, within=0.001)
    yield mean_is(gap, 190 * 2, within=8, max_std=190)
