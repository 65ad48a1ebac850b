"""The Cauchy–Schwarz inequality

One inequality, for each of several inner products.
"""

from collections.abc import Iterator

import numpy as np

from identities import (
    Array,
    Relation,
    Scalar,
    assume,
    at_most,
    claim,
    complex_number,
    equal,
    integer,
    integral,
    matrix,
    positive_definite,
    probabilities,
    real,
    vector,
)
from identities.catalogue._probability import covariance, expectation, variance

COMPLEX = complex_number()


def squared_modulus(z: complex | Array) -> Array:
    return (z * np.conj(z)).real


@claim(m=positive_definite("n"), u=vector("n"), v=vector("n"))
def cauchy_schwarz_inner_product(m: Array, u: Array, v: Array) -> Relation:
    """|⟨u, v⟩| ≤ ‖u‖ ‖v‖ for any inner product ⟨u, v⟩ = uᵀMv and its own norm"""
    return at_most(abs(u @ m @ v), np.sqrt(u @ m @ u) * np.sqrt(v @ m @ v))


@claim(u=vector("n", COMPLEX), v=vector("n", COMPLEX))
def cauchy_schwarz_complex_sums(u: Array, v: Array) -> Relation:
    """|Σ uᵢ conj vᵢ|² ≤ Σ |uᵢ|² · Σ |vᵢ|²"""
    return at_most(squared_modulus(u @ v.conj()), squared_modulus(u).sum() * squared_modulus(v).sum())


@claim(n=integer(1, 3), f=vector("n", COMPLEX), g=vector("n", COMPLEX), a=real(), b=real())
def cauchy_schwarz_integrals(f: Array, g: Array, a: Scalar, b: Scalar) -> Relation:
    """|∫ f conj g|² ≤ ∫ |f|² · ∫ |g|², here for complex polynomials on [a, b]"""
    assume(a < b)

    def inner(f: Array, g: Array) -> complex:
        return integral(lambda x: np.polyval(f, x) * np.conj(np.polyval(g, x)), a, b)

    return at_most(squared_modulus(inner(f, g)), inner(f, f).real * inner(g, g).real)


@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_expectations(p: Array, x: Array, y: Array) -> Relation:
    """E(XY)² ≤ E(X²) E(Y²)"""
    return at_most(expectation(p, x * y) ** 2, expectation(p, x**2) * expectation(p, y**2))


@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_covariance(p: Array, x: Array, y: Array) -> Relation:
    """Cov(X, Y)² ≤ Var X · Var Y"""
    return at_most(covariance(p, x, y) ** 2, variance(p, x) * variance(p, y))


@claim(n=integer(1, 4), root=matrix("n", "n", COMPLEX), f=matrix("n", "n", COMPLEX), g=matrix("n", "n", COMPLEX))
def cauchy_schwarz_positive_functional(root: Array, f: Array, g: Array) -> Relation:
    """|φ(gᴴf)|² ≤ φ(fᴴf) φ(gᴴg) for a positive linear functional φ

    On matrices φ(a) = tr(ρa), where ρ = root·rootᴴ is positive semidefinite.
    """

    def inner(f: Array, g: Array) -> complex:
        return np.trace(root @ root.conj().T @ g.conj().T @ f)

    return at_most(squared_modulus(inner(f, g)), inner(f, f).real * inner(g, g).real)


@claim(u=vector("n"), v=vector("n"), c=real())
def cauchy_schwarz_equality(u: Array, v: Array, c: Scalar) -> Iterator[Relation]:
    """Equality holds exactly for dependent u, v, since ‖u‖²‖v‖² − (u·v)² = Σ over i < j of (uᵢvⱼ − uⱼvᵢ)² (Lagrange)"""
    yield equal((u @ u) * (v @ v) - (u @ v) ** 2, np.sum(np.triu(np.outer(u, v) - np.outer(v, u)) ** 2))
    yield equal(abs(u @ (c * u)), np.linalg.norm(u) * np.linalg.norm(c * u))
