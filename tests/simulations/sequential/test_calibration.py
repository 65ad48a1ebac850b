"""Calibration: with both error rates raised to 0.05, neither wrong verdict is more frequent than that."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

from simulations.sequential.dependence import measure_dependence
from simulations.sequential.distribution import DistributionTest
from simulations.sequential.laws import Law
from simulations.sequential.mean import BOTH_SIDES, BoundedMean, Bounds, MeanWithMaxStd, StatedMean
from simulations.sequential.risks import DEFAULT_RISKS, Risks
from simulations.sequential.rounding import DOUBLE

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
        StatedMean((mean + 0.05 * error) * each, 0.05 * each, BOTH_SIDES, DOUBLE),
        Bounds(0 * each, each),
        Risks(RATE * RUNS, RATE),
    )
    assert_calibrated(ever(test, draw), error)


@pytest.mark.parametrize("error", [0, 1, -1])
@pytest.mark.parametrize("law", UNBOUNDED)
def test_mean_with_max_std(law, error):
    each = np.ones(RUNS)
    test = MeanWithMaxStd(
        StatedMean(0.1 * error * each, 0.1 * each, BOTH_SIDES, DOUBLE), each, Risks(RATE * RUNS, RATE)
    )
    test._to_break = np.inf  # One run's broken premise would stop them all.
    assert_calibrated(ever(test, UNBOUNDED[law]), error)


def mirrored(rng, size, shift):
    x = rng.uniform(-0.5, 0.5, size)
    return x + shift, -x


STREAMS = {
    "uniform": (lambda rng, n, shift: [rng.random(n) + shift], lambda x: np.clip(x, 0, 1)),
    "coin": (lambda rng, n, shift: [1.0 * (rng.random(n) < 0.5 + shift)], lambda x: 0.5 * (x >= 0) + 0.5 * (x >= 1)),
    "two dependent samplers": (mirrored, None),
    "a sampler and a part of it": (lambda rng, n, shift: [(x := rng.random(n)) + shift, x[: n[0] // 3]], None),
}


@pytest.mark.parametrize("error", [0, 1])
@pytest.mark.parametrize("name", STREAMS)
def test_distribution(name, error):
    (draw, cdf), rng, refuted, confirmed = STREAMS[name], np.random.default_rng(0), False, False
    test = DistributionTest(np.full(RUNS, 0.25), cdf and Law(cdf), DOUBLE, Risks(RATE * RUNS, RATE))
    while not np.all(refuted | confirmed):
        test.update(*draw(rng, (16 + test.count // 2, RUNS), 0.25 * error))
        refuted, confirmed = refuted | test.refuted, confirmed | test.confirmed
    assert_calibrated((refuted.sum(), confirmed.sum()), error)


def test_independent_samples_seldom_look_dependent():
    rng = np.random.default_rng(0)
    draws = [rng.normal, lambda size: 1.0 * (rng.random(size) < 0.005), lambda size: np.sort(rng.random(size))]
    findings = [f for draw in draws for _ in range(300) for f in measure_dependence([draw(size=32) for _ in range(16)])]
    assert not any(finding.is_plain for finding in findings)
    assert np.mean([finding.chance < RATE for finding in findings]) < 1.5 * RATE


def test_memory_does_not_grow_with_the_samples():
    rng, one = np.random.default_rng(0), np.ones(1)
    mean = BoundedMean(StatedMean(one / 2, one / 1e5, BOTH_SIDES, DOUBLE), Bounds(0 * one, one), DEFAULT_RISKS)
    distribution = DistributionTest(one / 100, Law(lambda x: x), DOUBLE, DEFAULT_RISKS)
    tracemalloc.start()
    for _ in range(200):
        mean.update(batch := rng.random((50_000, 1)))
        distribution.update(batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6 < 8 * mean.count / 5
