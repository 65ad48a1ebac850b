import numpy as np
from scipy.special import ndtr

from identities import (
    Binomial,
    NegativeBinomial,
    at_least,
    at_most,
    claim,
    equal,
    erratum,
    exact,
    integer,
    less,
    pi,
    real,
    vector,
)
from identities.catalogue.binomial import (
    CHANCE,
    TRIALS,
    distance_to_normal,
    distance_to_poisson,
    uspensky_bound,
    window,
)
from simulations.models.coins import tails_before_head


@erratum("the variance is not np")
@claim(n=integer(1, 8), p=real(0, 1))
def binomial_counts_successes_near_miss(n, p):
    k = np.arange(n + 1)
    return equal((k - n * p) ** 2 @ Binomial(n, p).pmf(k), n * p)


@erratum("sf(r) is P(X > r), not P(X ≥ r)")
@claim(r=integer(1, 200), s=integer(0, 200), p=CHANCE)
def binomial_negative_binomial_tails_near_miss(r, s, p):
    return equal(Binomial(r + s, p).sf(r), NegativeBinomial(r, p).cdf(s))


@erratum("with 'exactly' on both sides the events differ")
@claim(n=integer(1, 9), r=integer(1, "n"), tosses=vector("n", integer(0, 1)))
def tail_events_coincide_near_miss(n, r, tosses):
    return (tosses.sum() == r) == (tails_before_head(tosses, r) == n - r)


@erratum("the 2 is left out")
@claim(n=TRIALS, p=CHANCE)
def poisson_le_cam_near_miss(n, p):
    return at_most(2 * distance_to_poisson(n, p), n * p**2)


@erratum("np² stands for p")
@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_upper_near_miss(n, p):
    return at_most(distance_to_poisson(n, p), n * p**2 * -np.expm1(-n * p))


@erratum("1/4 stands for 1/32")
@claim(n=TRIALS, p=CHANCE)
def poisson_barbour_hall_lower_near_miss(n, p):
    return at_least(distance_to_poisson(n, p), min(p, n * p**2) / 4)


@erratum("c = 0.4 is too small")
@claim(n=TRIALS, p=CHANCE)
def normal_berry_esseen_near_miss(n, p):
    variance = n * p * (1 - p)
    return at_most(distance_to_normal(n, p, variance), exact("0.4") * (p**2 + (1 - p) ** 2) / np.sqrt(variance))


@erratum("the variance is npq, not np")
@claim(n=integer(1, 100))
def normal_fair_coin_near_miss(n):
    return less(distance_to_normal(n, 0.5, n / 2), 1 / np.sqrt(2 * pi * n))


@erratum("the halves are left out")
@claim(n=integer(1, 10_000), p=CHANCE, ends=vector(2))
def normal_continuity_correction_near_miss(n, p, ends):
    chance, a, b = window(n, p, ends)
    return at_most(abs(chance - ndtr(b) + ndtr(a)), exact("0.140") / np.sqrt(n * p * (1 - p)))


@erratum("the term for the skew is left out")
@claim(n=integer(100, 10_000), p=CHANCE, ends=vector(2))
def normal_uspensky_near_miss(n, p, ends):
    bound, (chance, a, b), half = uspensky_bound(n, p), window(n, p, ends), 0.5 / np.sqrt(n * p * (1 - p))
    return at_most(abs(chance - ndtr(b + half) + ndtr(a - half)), bound)
