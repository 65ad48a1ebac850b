"""Samples to a verdict beside the fixed-size test with the same guarantee, and the tests' own cost."""

import numpy as np
import pytest

from identities import check, simulation
from simulations.sequential.distribution import DistributionTest, law_from_cdf
from simulations.sequential.mean import BOTH_SIDES, BoundedMean, Bounds, MeanWithMaxStd
from simulations.sequential.risks import DEFAULT_RISKS
from tests.practice.samplers import SAMPLERS


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: sampler.name)
def test_samples(benchmark, tables, sampler):
    results = benchmark.pedantic(lambda: [check(simulation(sampler.function), seed) for seed in range(20)])
    assert {result.verdict for result in results} == {"holds" if sampler.is_right else "refuted"}
    used = np.mean([result.samples for result in results])
    row = {"sequential": used, "fixed size": sampler.fixed_size, "× fewer": sampler.fixed_size / used}
    tables["Samples to a verdict, mean of 20 seeds"][sampler.name] = row


@pytest.mark.parametrize("name", ["draw a normal", "sort", "bounded mean", "mean with max_std", "distribution"])
def test_cost_per_sample(race, name):
    rng, one = np.random.default_rng(0), np.ones(1)
    batches = rng.random((40, 2**16, 1))

    def feed():
        distribution = DistributionTest(0.003, law_from_cdf(lambda x: x), DEFAULT_RISKS)
        update = {
            "draw a normal": lambda batch: rng.normal(size=len(batch)),
            "sort": lambda batch: np.sort(batch[:, 0]),
            "bounded mean": BoundedMean(one / 2, one / 1e4, Bounds(0 * one, one), BOTH_SIDES, DEFAULT_RISKS).update,
            "mean with max_std": MeanWithMaxStd(one / 2, one / 1e4, one, BOTH_SIDES, DEFAULT_RISKS).update,
            "distribution": lambda batch: distribution.update(batch[:, 0]),
        }[name]
        return len([update(batch) for batch in batches])

    assert race("Cost of one sample, ns", name, "time", feed, per=batches.size / 1e6) == 40
