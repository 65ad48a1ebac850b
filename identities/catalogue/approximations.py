"""The binomial's Poisson and normal approximations

X ~ Bin(n, p) has the CDF F, and q = 1−p, λ = np, σ = √(npq). Φ is the normal CDF, and TV the total variation distance
from X to Poisson(λ).
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from identities import (
    Array,
    Binomial,
    Poisson,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    at_least,
    at_most,
    claim,
    equal,
    greater,
    integer,
    less,
    mean_at_least,
    mean_at_most,
    real,
    simulation,
    vector,
)
from identities.catalogue import _pictures

TRIALS = integer(1, 500)
CHANCE = real(0, 1, open=True)


def distance_to_poisson(n: int, p: Scalar) -> Scalar:
    """½ Σ|difference| over all k is the sum of the positive differences, and those have k ≤ n."""
    k = np.arange(n + 1)
    return np.maximum(Binomial(n, p).pmf(k) - Poisson(n * p).pmf(k), 0).sum()


def draw_distance_to_poisson(rng: np.random.Generator, size: int, n: int, p: float) -> Array:
    """Samples whose mean is TV: how much more often X falls where it is the likelier, than a Poisson count does."""
    k = np.arange(n + 1)
    is_likelier = np.append(Binomial(n, p).pmf(k) > Poisson(n * p).pmf(k), False).astype(int)
    return is_likelier[rng.binomial(n, p, size)] - is_likelier[np.minimum(rng.poisson(n * p, size), n + 1)]


def distance_to_normal(n: int, p: Scalar) -> Scalar:
    """The largest |F(x) − Φ((x − np)/σ)|, which is at one side of a jump of F."""
    k = np.arange(n + 1)
    mass = Binomial(n, p).pmf(k)
    above = np.cumsum(mass) - ndtr((k - n * p) / np.sqrt(n * p * (1 - p)))
    return np.max(np.maximum(above, mass - above))


def window(n: int, p: Scalar, ends: Array) -> tuple[Scalar, Scalar]:
    """Any integers 0 ≤ a ≤ b ≤ n, from their distances to the mean in units of σ."""
    a, b = np.clip(np.rint(n * p + np.sort(ends) * np.sqrt(n * p * (1 - p))), 0, n)
    return a, b


def skewed_normal_cdf(x: Scalar, n: int, p: Scalar) -> Scalar:
    """h(t) = Φ(t) + (q−p)(1−t²) exp(−t²/2)/(6σ√(2π)), at t = (x − np)/σ"""
    sigma = np.sqrt(n * p * (1 - p))
    t = (x - n * p) / sigma
    return ndtr(t) + (1 - 2 * p) * (1 - t**2) * np.exp(-(t**2) / 2) / (6 * sigma * np.sqrt(2 * np.pi))


@claim(n=TRIALS, p=CHANCE)
def poisson_le_cam(n: int, p: Scalar) -> Relation:
    """TV ≤ np², so Σ |difference of the pmfs| ≤ 2np² (Le Cam 1960)"""
    return at_most(distance_to_poisson(n, p), n * p**2)


@simulation
def poisson_le_cam_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """Let one uniform decide each of 600 trials and a Poisson(p) count. Some pair differs with a chance under np²"""
    n, p = 600, 0.0125
    u = rng.random((size, n))
    successes = u > 1 - p
    counts = np.searchsorted(Poisson(p).cdf([0, 1]), u)
    _pictures.binomial_and_approximations()
    return mean_at_most(np.any(successes != counts, axis=1), n * p**2, within=0.02, bounds=(0, 1))


@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_upper(n: int, p: Scalar) -> Iterator[Relation]:
    """TV ≤ p(1 − exp(−λ)), with equality at n = 1: a small p is enough (Barbour and Hall 1984)"""
    yield at_most(distance_to_poisson(n, p), p * -np.expm1(-n * p))
    yield equal(distance_to_poisson(1, p), p * -np.expm1(-p))


@simulation
def poisson_barbour_hall_upper_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For 2,000 trials of chance 0.3, TV is at most p(1 − exp(−λ))"""
    n, p = 2000, 0.3
    return mean_at_most(draw_distance_to_poisson(rng, size, n, p), p * -np.expm1(-n * p), within=0.008, bounds=(-1, 1))


@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_lower(n: int, p: Scalar) -> Relation:
    """TV ≥ min(p, np²)/32: a large n is not enough (Barbour and Hall 1984)"""
    return at_least(distance_to_poisson(n, p), min(p, n * p**2) / 32)


@simulation
def poisson_barbour_hall_lower_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For 2,000 trials of chance 0.3, TV is still at least p/32"""
    n, p = 2000, 0.3
    return mean_at_least(draw_distance_to_poisson(rng, size, n, p), p / 32, within=0.008, bounds=(-1, 1))


@claim(n=TRIALS, p=CHANCE)
def normal_berry_esseen(n: int, p: Scalar) -> Relation:
    """|F(x) − Φ((x−np)/σ)| ≤ c(p² + q²)/σ, with c = (√10 + 3)/(6√(2π)) = 0.40973…

    See Schulz (2016), *The optimal Berry–Esseen constant in the binomial case*, Theorem 1. No smaller c works (Esseen
    1956).
    """
    c = (np.sqrt(10) + 3) / (6 * np.sqrt(2 * np.pi))
    q = 1 - p
    return at_most(distance_to_normal(n, p), c * (p**2 + q**2) / np.sqrt(n * p * q))


@simulation
def normal_berry_esseen_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For a million trials with λ = 2, F exceeds the normal CDF by at most 0.41/σ"""
    n, p, x = 10**6, 2e-6, np.arange(6)
    sigma = np.sqrt(n * p * (1 - p))
    is_at_most = rng.binomial(n, p, (size, 1)) <= x
    return mean_at_most(is_at_most, ndtr((x - n * p) / sigma) + 0.41 / sigma, within=0.01, bounds=(0, 1))


@claim(n=integer(1, 120))
def normal_fair_coin(n: int) -> Iterator[Relation]:
    """For p = ½, |F(x) − Φ((x−np)/σ)| < 1/√(2πn), and no smaller constant works (Hipp and Mattner 2007)

    For even n the distance is above 1 − 1/(4n) times the bound.
    """
    distance = distance_to_normal(n, 1 / 2)
    bound = 1 / np.sqrt(2 * np.pi * n)
    yield less(distance, bound)
    if n % 2 == 0:
        yield greater(distance, (1 - 1 / (4 * n)) * bound)


@simulation
def normal_fair_coin_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """At most 200 of 400 fair tosses are heads with a chance of at most ½ + 1/√(2πn)"""
    n = 400
    heads = rng.binomial(n, 1 / 2, size)
    return mean_at_most(heads <= n / 2, 1 / 2 + 1 / np.sqrt(2 * np.pi * n), within=0.004, bounds=(0, 1))


@claim(n=integer(1, 10_000), p=CHANCE, ends=vector(2))
def normal_continuity_correction(n: int, p: Scalar, ends: Array) -> Relation:
    """|P(a ≤ X ≤ b) − Φ((b+½−np)/σ) + Φ((a−½−np)/σ)| ≤ 0.140/σ

    The bound is empirical, and not proved.
    """
    a, b = window(n, p, ends)
    sigma = np.sqrt(n * p * (1 - p))
    chance = Binomial(n, p).cdf(b) - Binomial(n, p).cdf(a - 1)
    normal = ndtr((b + 1 / 2 - n * p) / sigma) - ndtr((a - 1 / 2 - n * p) / sigma)
    return at_most(abs(chance - normal), 0.140 / sigma)


@simulation
def normal_continuity_correction_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """The bound is nearly reached at a = b = 0, for a million trials with λ = 0.69"""
    n, p = 10**6, 0.69e-6
    sigma = np.sqrt(n * p * (1 - p))
    normal = ndtr((1 / 2 - n * p) / sigma) - ndtr((-1 / 2 - n * p) / sigma)
    return mean_at_most(rng.binomial(n, p, size) == 0, normal + 0.140 / sigma, within=0.008, bounds=(0, 1))


@claim(n=integer(100, 10_000), p=CHANCE, ends=vector(2))
def normal_uspensky(n: int, p: Scalar, ends: Array) -> Relation:
    """For σ ≥ 5, a term for the skew cuts that error to (0.13 + 0.18|p−q|)/σ² + exp(−3σ/2)

    Φ gives way to h(t) = Φ(t) + (q−p)(1−t²) exp(−t²/2)/(6σ√(2π)).
    """
    variance = n * p * (1 - p)
    assume(variance >= 25)
    a, b = window(n, p, ends)
    chance = Binomial(n, p).cdf(b) - Binomial(n, p).cdf(a - 1)
    skewed = skewed_normal_cdf(b + 1 / 2, n, p) - skewed_normal_cdf(a - 1 / 2, n, p)
    bound = (0.13 + 0.18 * abs(2 * p - 1)) / variance + np.exp(-3 * np.sqrt(variance) / 2)
    return at_most(abs(chance - skewed), bound)


@simulation
def normal_uspensky_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """For a million trials with λ = 40, h gives P(30 ≤ X ≤ 39) to within that bound, which is 0.0079"""
    n, p = 10**6, 40e-6
    x = rng.binomial(n, p, size)
    is_inside = (x >= 30) & (x <= 39)
    skewed = skewed_normal_cdf(39.5, n, p) - skewed_normal_cdf(29.5, n, p)
    yield mean_at_most(is_inside, skewed + 0.0079, within=0.004, bounds=(0, 1))
    yield mean_at_least(is_inside, skewed - 0.0079, within=0.004, bounds=(0, 1))
