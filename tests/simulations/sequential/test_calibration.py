"""Calibration: with both error rates raised to 0.05, neither wrong verdict is more frequent than that."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

from simulations.sequential.distribution import DistributionTest, law_from_cdf
from simulations.sequential.mean import BOTH_SIDES, BoundedMean, Bounds, MeanWithMaxStd
from simulations.sequential.risks import DEFAULT_RISKS, Risks

RUNS, RATE = 2000, 0.05
ALLOWED = stats.binom.ppf(0.999, RUNS, RATE)

BOUNDED = {
    "fair coin": (lambda rng, shape: 1.0 * (rng.random(shape) < 0.5), 0.5),
    "rare event": (lambda rng, shape: 1.0 * (rng.random(shape) < 0.06), 0.06),
    "skewed": (lambda rng, shape: rng.beta(0.3, 2, shape), 0.3 / 2.3),
    "narrow": (lambda rng, shape: rng.uniform(0.4, 0.41, shape), 0.405),
}
UNBOUNDED = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "two points": lambda rng, shape: ((rng.random(shape) < 0.02) - 0.02) / 0.14,
    "heavy": lambda rng, shape: rng.standard_t(3, shape) / np.sqrt(3),
}


def ever(test, draw):
    """How many of the runs, one to a column, are refuted and confirmed at any look."""
    rng, refuted, confirmed = np.random.default_rng(0), False, False
    for size in np.geomspace(4, 300, 40).astype(int):
        test.update(draw(rng, (size, RUNS)))
        refuted, confirmed = refuted | test.refuted, confirmed | test.confirmed
    return np.sum(refuted), np.sum(confirmed)


def assert_calibrated(counts, error):
    """`error` is in units of `within`."""
    wrong, right = counts if error == 0 else counts[::-1]
    assert wrong <= ALLOWED
    assert right > 0.9 * RUNS


# The columns share the risk of a false alarm, so each gets RATE.
@pytest.mark.parametrize("error", [0, 1, -1])
@pytest.mark.parametrize("law", BOUNDED)
def test_bounded_mean(law, error):
    (draw, mean), each = BOUNDED[law], np.ones(RUNS)
    test = BoundedMean(
        (mean + 0.05 * error) * each, 0.05 * each, Bounds(0 * each, each), BOTH_SIDES, Risks(RATE * RUNS, RATE)
    )
    assert_calibrated(ever(test, draw), error)


@pytest.mark.parametrize("error", [0, 1, -1])
@pytest.mark.parametrize("law", UNBOUNDED)
def test_mean_with_max_std(law, error):
    each = np.ones(RUNS)
    test = MeanWithMaxStd(0.1 * error * each, 0.1 * each, each, BOTH_SIDES, Risks(RATE * RUNS, RATE))
    test._to_break = np.inf  # One run's broken premise would stop them all.
    assert_calibrated(ever(test, UNBOUNDED[law]), error)


def mirrored(rng, size, shift):
    x = rng.uniform(-0.5, 0.5, size)
    return x + shift, -x


STREAMS = {
    "uniform": (lambda rng, n, shift: [rng.random(n) + shift], lambda x: np.clip(x, 0, 1)),
    "coin": (lambda rng, n, shift: [1.0 * (rng.random(n) < 0.5 + shift)], lambda x: 0.5 * (x >= 0) + 0.5 * (x >= 1)),
    "two dependent samplers": (mirrored, None),
}


@pytest.mark.parametrize("error", [0, 1])
@pytest.mark.parametrize("name", STREAMS)
def test_distribution(name, error):
    (draw, cdf), rng, counts = STREAMS[name], np.random.default_rng(0), np.zeros(2)
    for _ in range(RUNS):
        test = DistributionTest(0.25, cdf and law_from_cdf(cdf), Risks(RATE, RATE))
        while not (test.refuted or test.confirmed):
            test.update(*draw(rng, 16 + test.count // 2, 0.25 * error))
        counts += test.refuted, test.confirmed
    assert_calibrated(counts, error)


def test_memory_does_not_grow_with_the_samples():
    rng, one = np.random.default_rng(0), np.ones(1)
    mean = BoundedMean(one / 2, one / 1e5, Bounds(0 * one, one), BOTH_SIDES, DEFAULT_RISKS)
    distribution = DistributionTest(0.01, law_from_cdf(lambda x: x), DEFAULT_RISKS)
    tracemalloc.start()
    for _ in range(200):
        mean.update(batch := rng.random((50_000, 1)))
        distribution.update(batch[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6 < 8 * mean.count / 5
