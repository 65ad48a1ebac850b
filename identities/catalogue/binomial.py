"""The binomial and its tails

X ~ Bin(n, p) counts the successes in n independent trials, and q = 1−p. NBin(r, p) counts the failures before
success r.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import betainc

from identities import (
    Array,
    Binomial,
    NegativeBinomial,
    Relation,
    Scalar,
    StatisticalRelation,
    claim,
    equal,
    follows,
    integer,
    plot,
    probability_is,
    real,
    simulation,
    vector,
)
from simulations.models.coins import tails_before_head, toss


@claim(n=integer(1, 8), p=real(0, 1))
def binomial_counts_successes(n: int, p: Scalar) -> Iterator[Relation]:
    """The successes in n independent trials have the pmf C(n, k) pᵏ qⁿ⁻ᵏ, the mean np and the variance npq"""
    k = np.arange(n + 1)
    mass = np.zeros(n + 1)
    for trials in itertools.product((0, 1), repeat=n):
        mass[sum(trials)] += math.prod(p if success else 1 - p for success in trials)
    yield equal(mass, Binomial(n, p).pmf(k))
    yield equal(mass @ k, n * p)
    yield equal(mass @ (k - n * p) ** 2, n * p * (1 - p))


@simulation(n=integer(1, 50), p=real(0, 1))
def binomial_counts_successes_simulated(rng: np.random.Generator, size: int, n: int, p: float) -> StatisticalRelation:
    """The heads in n tosses follow Bin(n, p)"""
    heads = toss(rng, size, n, p).sum(axis=1)
    return follows(heads, Binomial(n, p), within=0.015)


@claim(r=integer(1, 200), s=integer(0, 200), p=real(0, 1, open=True))
def binomial_negative_binomial_tails(r: int, s: int, p: Scalar) -> Iterator[Relation]:
    """P(Bin(r+s, p) ≥ r) = P(NBin(r, p) ≤ s) = Iₚ(r, s+1)"""
    at_least_r_successes = Binomial(r + s, p).pmf(np.arange(r, r + s + 1)).sum()
    at_most_s_failures = NegativeBinomial(r, p).pmf(np.arange(s + 1)).sum()
    yield equal(at_least_r_successes, at_most_s_failures)
    yield equal(at_least_r_successes, betainc(r, s + 1, p))


@claim(n=integer(1, 8), r=integer(1, "n"), tosses=vector("n", integer(0, 1)))
def tail_events_coincide(n: int, r: int, tosses: Array) -> bool:
    """At least r of the first n = r+s tosses are heads exactly when at most s tails precede head number r"""
    return (tosses.sum() >= r) == (tails_before_head(tosses, r) <= n - r)


@simulation(r=integer(1, 12), s=integer(0, 12), p=real(0, 1, open=True))
def tail_events_coincide_simulated(
    rng: np.random.Generator, size: int, r: int, s: int, p: float
) -> StatisticalRelation:
    """At most s tails precede head number r with the chance P(Bin(r+s, p) ≥ r)"""
    tails = tails_before_head(toss(rng, size, r + s + 5, p), r)
    return probability_is(tails <= s, Binomial(r + s, p).sf(r - 1), within=0.01)


@claim
def tails_coincide_in_a_picture() -> Relation:
    """For r = 3 and p = 0.3, the two tails are equal at each s up to 20"""
    s = np.arange(21)
    binomial, negative = Binomial(3 + s, 0.3).sf(2), np.cumsum(NegativeBinomial(3, 0.3).pmf(s))
    lines, points = {"P(Bin(3+s, p) ≥ 3)": (s, binomial)}, {"P(NBin(3, p) ≤ s)": (s, negative)}
    plot("Two ways to ask whether three heads come in time", lines=lines, points=points, x_label="s")
    return equal(binomial, negative)
