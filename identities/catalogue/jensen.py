"""Jensen's inequality

φ is convex on an interval that holds all the values (Jensen 1906). It is drawn as a curve (t, t², eᵗ, |t| or −log t)
plus the highest of some lines. On finitely many points, every convex function is the highest of some lines.
"""

import functools
from collections.abc import Callable, Iterator

import numpy as np
from hypothesis import strategies as st
from scipy.special import digamma

from identities import (
    Array,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    at_most,
    claim,
    integer,
    integral,
    matrix,
    mean_at_least,
    mean_is,
    probabilities,
    probability_is,
    real,
    simulation,
    vector,
)
from identities.catalogue import _pictures
from identities.catalogue._probability import expectation, given_row

Function = Callable[[Array | Scalar | np.floating], Array]


def minus_log(t: Array) -> Array:
    return -np.log(t)


CURVES = st.sampled_from([np.positive, np.square, np.exp, np.abs, minus_log])
LINES = matrix("k", 2)
"""A slope and a height in each row."""


def convex(curve: Function, lines: Array) -> Function:
    return lambda t: curve(t) + functools.reduce(np.maximum, [slope * t + height for slope, height in lines])


def in_domain(curve: Function, x: Array) -> Array:
    """Any values, or for −log any positive ones."""
    if curve is not minus_log:
        return x
    assume(x != 0)
    return abs(x)


@claim(curve=CURVES, k=integer(1, 4), lines=LINES, x=vector("n"))
def jensen_finite(curve: Function, lines: Array, x: Array) -> Relation:
    """φ(mean of xᵢ) ≤ mean of φ(xᵢ)"""
    phi = convex(curve, lines)
    x = in_domain(curve, x)
    return at_most(phi(np.mean(x)), np.mean(phi(x)))


@simulation
def jensen_finite_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """For φ = −log and 100 exponential draws, the gap is never negative, and its mean is ψ(100) − log 100 + γ"""
    x = rng.standard_exponential((size, 100))
    gap = np.mean(-np.log(x), axis=1) + np.log(np.mean(x, axis=1))
    yield probability_is(gap >= 0, 1, within=0.001)
    yield mean_is(gap, digamma(100) - np.log(100) + np.euler_gamma, within=0.003, max_std=0.1)
    _pictures.chord_over_curve()


@claim(curve=CURVES, line=vector(2), n=integer(1, 4), coefficients=vector("n"), a=real(), b=real())
def jensen_integral(curve: Function, line: Array, coefficients: Array, a: Scalar, b: Scalar) -> Relation:
    """φ(∫ₐᵇ g / (b−a)) ≤ ∫ₐᵇ φ(g) / (b−a), here for polynomials g, and for φ a curve plus a line's fourth power"""
    assume(a < b)
    slope, height = line

    def phi(t: Array) -> Array:
        return curve(t) + (slope * t + height) ** 4

    def g(t: Scalar) -> Array:
        value = np.polyval(coefficients, t)
        return 1 + value**2 if curve is minus_log else value

    return at_most(phi(integral(g, a, b) / (b - a)), integral(lambda t: phi(g(t)), a, b) / (b - a))


@simulation
def jensen_integral_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """On [0, π] the sine has the mean 2/π, so the mean of its square is at least (2/π)²"""
    g = np.sin(rng.uniform(0, np.pi, size))
    yield mean_is(g, 2 / np.pi, within=0.005, bounds=(0, 1))
    yield mean_at_least(g**2, (2 / np.pi) ** 2, within=0.005, bounds=(0, 1))


@claim(curve=CURVES, k=integer(1, 4), lines=LINES, p=probabilities("n"), x=vector("n"))
def jensen_expectation(curve: Function, lines: Array, p: Array, x: Array) -> Relation:
    """φ(E X) ≤ E φ(X)"""
    phi = convex(curve, lines)
    x = in_domain(curve, x)
    return at_most(phi(expectation(p, x)), expectation(p, phi(x)))


@simulation
def jensen_expectation_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """For X ~ N(0, ¼), E exp(X) is exp(⅛), which is above exp(E X) = 1"""
    x = rng.normal(0, 1 / 2, size)
    yield mean_at_least(np.exp(x), 1, within=0.005, max_std=0.65)
    yield mean_is(np.exp(x), np.exp(1 / 8), within=0.005, max_std=0.65)


@claim(curve=CURVES, k=integer(1, 4), lines=LINES, joint=probabilities("g", "n"), x=matrix("g", "n"))
def jensen_conditional(curve: Function, lines: Array, joint: Array, x: Array) -> Relation:
    """φ(E(X∣G)) ≤ E(φ(X)∣G) almost surely"""
    phi = convex(curve, lines)
    x = in_domain(curve, x)
    possible = joint.sum(axis=1) > 0
    return at_most(phi(given_row(joint, x)[possible]), given_row(joint, phi(x))[possible])


@simulation
def jensen_conditional_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If G ~ U(0, 1) and X ~ U(0, G), then on each tenth of G's range X² averages at least E(X∣G)² = (G/2)²"""
    g = rng.random((size, 1))
    x = rng.uniform(0, g)
    is_in_tenth = np.floor(10 * g) == np.arange(10)
    return mean_at_least((x**2 - (g / 2) ** 2) * is_in_tenth, 0, within=0.002, bounds=(-1, 1))
