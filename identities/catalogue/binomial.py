"""The binomial: tails and approximations

X ~ Bin(n, p) with CDF F, and q = 1−p, λ = np, σ = √(npq). Φ is the normal CDF, and TV the total variation distance
from X to Poisson(λ).
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import betainc, ndtr

from identities import (
    Array,
    Binomial,
    NegativeBinomial,
    Poisson,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    at_least,
    at_most,
    claim,
    equal,
    exact,
    follows,
    integer,
    less,
    pi,
    probability_is,
    real,
    simulation,
    vector,
)
from simulations.models.coins import tails_before_head, toss

TRIALS = integer(1, 500)
CHANCE = real(0, 1, open=True)


def distance_to_poisson(n: int, p: Scalar) -> Scalar:
    """½ Σ|difference| over all k is the sum of the positive differences, and those have k ≤ n."""
    k = np.arange(n + 1)
    return np.maximum(Binomial(n, p).pmf(k) - Poisson(n * p).pmf(k), 0).sum()


def distance_to_normal(n: int, p: Scalar, variance: Scalar) -> Scalar:
    """The largest |F(x) − Φ((x − np)/√variance)|, which is at one side of a jump of F."""
    k = np.arange(n + 1)
    mass, normal = Binomial(n, p).pmf(k), ndtr((k - n * p) / np.sqrt(variance))
    return np.max(np.maximum(np.cumsum(mass) - normal, normal - np.cumsum(mass) + mass))


def window(n: int, p: Scalar, ends: Array) -> tuple[Scalar, Scalar, Scalar]:
    """P(a ≤ X ≤ b), (a − np)/σ and (b − np)/σ. Any integers 0 ≤ a ≤ b ≤ n, given as `ends` in units of σ."""
    law = Binomial(n, p)
    a, b = np.clip(np.rint(law.mean + np.sort(ends) * np.sqrt(law.variance)), 0, n)
    return law.cdf(b) - law.cdf(a - 1), (a - law.mean) / np.sqrt(law.variance), (b - law.mean) / np.sqrt(law.variance)


def uspensky_bound(n: int, p: Scalar) -> Scalar:
    variance = n * p * (1 - p)
    assume(variance >= 25)
    return (exact("0.13") + exact("0.18") * abs(2 * p - 1)) / variance + np.exp(-1.5 * np.sqrt(variance))


@claim(n=integer(1, 8), p=real(0, 1))
def binomial_counts_successes(n: int, p: Scalar) -> Iterator[Relation]:
    """The successes in n independent trials have the pmf C(n, k) pᵏ qⁿ⁻ᵏ, the mean np and the variance npq"""
    k = np.arange(n + 1)
    mass: list[Scalar] = [0] * (n + 1)
    for trials in itertools.product((0, 1), repeat=n):
        mass[sum(trials)] += math.prod(p if success else 1 - p for success in trials)
    yield equal(mass, Binomial(n, p).pmf(k))
    yield equal(k @ np.array(mass), n * p)
    yield equal((k - n * p) ** 2 @ np.array(mass), n * p * (1 - p))


@simulation(n=integer(1, 50), p=real(0, 1))
def binomial_counts_successes_simulated(rng: np.random.Generator, size: int, n: int, p: float) -> StatisticalRelation:
    """The heads in n tosses follow Bin(n, p)"""
    return follows(toss(rng, size, n, p).sum(axis=1), Binomial(n, p), within=0.015)


@claim(r=integer(1, 200), s=integer(0, 200), p=CHANCE)
def binomial_negative_binomial_tails(r: int, s: int, p: Scalar) -> Relation:
    """P(Bin(r+s, p) ≥ r) = P(NBin(r, p) ≤ s) = Iₚ(r, s+1), where NBin counts the failures before success r"""
    at_least_r_successes = Binomial(r + s, p).pmf(np.arange(r, r + s + 1)).sum()
    at_most_s_failures = NegativeBinomial(r, p).pmf(np.arange(s + 1)).sum()
    return equal([at_least_r_successes, at_most_s_failures], betainc(r, s + 1, p))


@claim(n=integer(1, 8), r=integer(1, "n"), tosses=vector("n", integer(0, 1)))
def tail_events_coincide(n: int, r: int, tosses: Array) -> bool:
    """At least r of the first r+s tosses are heads exactly when at most s tails precede head number r"""
    return (tosses.sum() >= r) == (tails_before_head(tosses, r) <= n - r)


@simulation(r=integer(1, 12), s=integer(0, 12), p=CHANCE)
def tail_events_coincide_simulated(
    rng: np.random.Generator, size: int, r: int, s: int, p: float
) -> StatisticalRelation:
    """At most s tails precede head number r with the chance P(Bin(r+s, p) ≥ r)"""
    early = tails_before_head(toss(rng, size, r + s + 5, p), r) <= s
    return probability_is(early, Binomial(r + s, p).sf(r - 1), within=0.01)


@claim(n=TRIALS, p=CHANCE)
def poisson_le_cam(n: int, p: Scalar) -> Relation:
    """TV ≤ np², so Σ |difference of the pmfs| ≤ 2np² (Le Cam 1960)"""
    return at_most(distance_to_poisson(n, p), n * p**2)


@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_upper(n: int, p: Scalar) -> Iterator[Relation]:
    """TV ≤ p(1 − exp(−λ)), with equality at n = 1: a small p is enough (Barbour and Hall 1984)"""
    yield at_most(distance_to_poisson(n, p), p * -np.expm1(-n * p))
    yield equal(distance_to_poisson(1, p), p * -np.expm1(-p))


@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_lower(n: int, p: Scalar) -> Relation:
    """TV ≥ min(p, np²)/32: a large n is not enough (Barbour and Hall 1984)"""
    return at_least(distance_to_poisson(n, p), min(p, n * p**2) / 32)


@claim(n=TRIALS, p=CHANCE)
def normal_berry_esseen(n: int, p: Scalar) -> Relation:
    """|F(x) − Φ((x−np)/σ)| ≤ c(p² + q²)/σ, with c = (√10 + 3)/(6√(2π)) = 0.40973…

    No smaller c works (Esseen 1956). That this c suffices is credited to Schulz (2016), *The optimal Berry–Esseen
    constant in the binomial case*; that citation is unconfirmed.
    """
    c, q = (np.sqrt(exact(10)) + 3) / (6 * np.sqrt(2 * pi)), 1 - p
    return at_most(distance_to_normal(n, p, n * p * q), c * (p**2 + q**2) / np.sqrt(n * p * q))


@claim(n=integer(1, 120))
def normal_fair_coin(n: int) -> Relation:
    """For p = ½, |F(x) − Φ((x−np)/σ)| < 1/√(2πn), and no smaller constant works (Hipp and Mattner 2007)"""
    return less(distance_to_normal(n, 0.5, n / 4), 1 / np.sqrt(2 * pi * n))


@claim(n=integer(1, 10_000), p=CHANCE, ends=vector(2))
def normal_continuity_correction(n: int, p: Scalar, ends: Array) -> Relation:
    """|P(a ≤ X ≤ b) − Φ((b+½−np)/σ) + Φ((a−½−np)/σ)| ≤ 0.140/σ

    The bound is empirical, not proved. It is credited to Raff (1956); that citation is unconfirmed.
    """
    (chance, a, b), sigma = window(n, p, ends), np.sqrt(n * p * (1 - p))
    return at_most(abs(chance - ndtr(b + 0.5 / sigma) + ndtr(a - 0.5 / sigma)), exact("0.140") / sigma)


@claim(n=integer(100, 10_000), p=CHANCE, ends=vector(2))
def normal_uspensky(n: int, p: Scalar, ends: Array) -> Relation:
    """For σ ≥ 5, a term for the skew cuts that error to (0.13 + 0.18|p−q|)/σ² + exp(−3σ/2)

    Φ gives way to h(t) = Φ(t) + (q−p)(1−t²) exp(−t²/2)/(6σ√(2π)). The bound is credited to Uspensky (1937), p. 129;
    that citation is unconfirmed.
    """
    bound, (chance, a, b), sigma = uspensky_bound(n, p), window(n, p, ends), np.sqrt(n * p * (1 - p))

    def h(t: Scalar) -> Scalar:
        return ndtr(t) + (1 - 2 * p) * (1 - t**2) * np.exp(-(t**2) / 2) / (6 * sigma * np.sqrt(2 * pi))

    return at_most(abs(chance - h(b + 0.5 / sigma) + h(a - 0.5 / sigma)), bound)
