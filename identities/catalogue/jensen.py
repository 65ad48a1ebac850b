"""Jensen's inequality

φ is convex on an interval that holds all the values (Jensen 1906).
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from identities import assume, at_most, claim, integer, integral, matrix, probabilities, real, vector
from identities.catalogue._probability import expectation, given_row


def minus_log(x: Any) -> Any:
    return -np.log(x)


def in_domain(phi: Any, x: Any) -> Any:
    """Any values, or for −log any positive ones."""
    if phi is not minus_log:
        return x
    assume(x != 0)
    return abs(x)


CONVEX = st.sampled_from([np.square, np.exp, np.abs, minus_log])


@claim(phi=CONVEX, x=vector("n"))
def jensen_finite(phi: Any, x: Any) -> Any:
    """φ(mean of xᵢ) ≤ mean of φ(xᵢ)"""
    x = in_domain(phi, x)
    return at_most(phi(np.mean(x)), np.mean(phi(x)))


@claim(phi=CONVEX, n=integer(1, 4), coefficients=vector("n"), a=real(), b=real())
def jensen_integral(phi: Any, coefficients: Any, a: Any, b: Any) -> Any:
    """φ(∫ₐᵇ g / (b−a)) ≤ ∫ₐᵇ φ(g) / (b−a), here for polynomials g"""
    assume(a < b)

    def g(x: Any) -> Any:
        value = np.polyval(coefficients, x)
        return 1 + value**2 if phi is minus_log else value

    return at_most(phi(integral(g, a, b) / (b - a)), integral(lambda x: phi(g(x)), a, b) / (b - a))


@claim(phi=CONVEX, p=probabilities("n"), x=vector("n"))
def jensen_expectation(phi: Any, p: Any, x: Any) -> Any:
    """φ(E X) ≤ E φ(X)"""
    x = in_domain(phi, x)
    return at_most(phi(expectation(p, x)), expectation(p, phi(x)))


@claim(phi=CONVEX, joint=probabilities("g", "n"), x=matrix("g", "n"))
def jensen_conditional(phi: Any, joint: Any, x: Any) -> Any:
    """φ(E(X∣G)) ≤ E(φ(X)∣G) almost surely"""
    x, possible = in_domain(phi, x), joint.sum(axis=1) > 0
    return at_most(phi(given_row(joint, x)[possible]), given_row(joint, phi(x))[possible])
