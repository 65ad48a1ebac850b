"""Jensen's inequality

φ is convex on an interval that holds all the values (Jensen 1906).
"""

from typing import Protocol, TypeVar

import numpy as np
from hypothesis import strategies as st

from identities import (
    Array,
    Relation,
    Scalar,
    assume,
    at_most,
    claim,
    integer,
    integral,
    matrix,
    probabilities,
    real,
    vector,
)
from identities.catalogue._probability import expectation, given_row

Value = TypeVar("Value", Scalar, Array)


class Convex(Protocol):
    def __call__(self, x: Value, /) -> Value: ...


def minus_log(x: Value) -> Value:
    return -np.log(x)


def in_domain(phi: Convex, x: Array) -> Array:
    """Any values, or for −log any positive ones."""
    if phi is not minus_log:
        return x
    assume(x != 0)
    return abs(x)


CONVEX = st.sampled_from([np.square, np.exp, np.abs, minus_log])


@claim(phi=CONVEX, x=vector("n"))
def jensen_finite(phi: Convex, x: Array) -> Relation:
    """φ(mean of xᵢ) ≤ mean of φ(xᵢ)"""
    x = in_domain(phi, x)
    return at_most(phi(x.mean()), np.mean(phi(x)))


@claim(phi=CONVEX, n=integer(1, 4), coefficients=vector("n"), a=real(), b=real())
def jensen_integral(phi: Convex, coefficients: Array, a: Scalar, b: Scalar) -> Relation:
    """φ(∫ₐᵇ g / (b−a)) ≤ ∫ₐᵇ φ(g) / (b−a), here for polynomials g"""
    assume(a < b)

    def g(x: Scalar) -> Array:
        value = np.polyval(coefficients, x)
        return 1 + value**2 if phi is minus_log else value

    return at_most(phi(integral(g, a, b) / (b - a)), integral(lambda x: phi(g(x)), a, b) / (b - a))


@claim(phi=CONVEX, p=probabilities("n"), x=vector("n"))
def jensen_expectation(phi: Convex, p: Array, x: Array) -> Relation:
    """φ(E X) ≤ E φ(X)"""
    x = in_domain(phi, x)
    return at_most(phi(expectation(p, x)), expectation(p, phi(x)))


@claim(phi=CONVEX, joint=probabilities("g", "n"), x=matrix("g", "n"))
def jensen_conditional(phi: Convex, joint: Array, x: Array) -> Relation:
    """φ(E(X∣G)) ≤ E(φ(X)∣G) almost surely"""
    x, possible = in_domain(phi, x), joint.sum(axis=1) > 0
    return at_most(phi(given_row(joint, x)[possible]), given_row(joint, phi(x))[possible])
