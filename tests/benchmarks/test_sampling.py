"""Samples to a verdict beside the fixed-size test with the same guarantee, and the tests' own cost."""

import time

import numpy as np
import pytest

from identities import Gamma, check, follows, simulation
from simulations.sequential.distribution import DistributionTest
from simulations.sequential.laws import Law
from simulations.sequential.mean import BOTH_SIDES, BoundedMean, Bounds, MeanWithMaxStd, StatedMean
from simulations.sequential.risks import DEFAULT_RISKS
from simulations.sequential.rounding import DOUBLE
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
        stated = StatedMean(one / 2, one / 1e4, BOTH_SIDES, DOUBLE)
        update = {
            "draw a normal": lambda batch: rng.normal(size=len(batch)),
            "sort": lambda batch: np.sort(batch[:, 0]),
            "bounded mean": BoundedMean(stated, Bounds(0 * one, one), DEFAULT_RISKS).update,
            "mean with max_std": MeanWithMaxStd(stated, one, DEFAULT_RISKS).update,
            "distribution": DistributionTest(0.003 * one, Law(lambda x: x), DOUBLE, DEFAULT_RISKS).update,
        }[name]
        return len([update(batch) for batch in batches])

    assert race("Cost of one sample, ns", name, "time", feed, per=batches.size / 1e6) == 40


@pytest.mark.parametrize("within", [0.05, 0.01, 0.004])
def test_jitted_sampler(benchmark, tables, within):
    jax = pytest.importorskip("jax")

    def seconds(function):
        jax.clear_caches()
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    def verdict(draw):
        statement = simulation(lambda rng, size: follows(draw(rng, size), Gamma(2.5), within=within))
        assert check(statement, seed=0).verdict == "holds"

    jitted = jax.jit(lambda seed, size: jax.random.gamma(jax.random.key(seed), 2.5, (size,)), static_argnums=1)
    jobs = {
        "one compilation": lambda: np.asarray(jitted(0, 512)),
        "in NumPy": lambda: verdict(lambda rng, size: rng.gamma(2.5, size=size)),
        "jitted": lambda: verdict(lambda rng, size: jitted(int(rng.integers(2**31)), size)),
    }
    row = benchmark.pedantic(lambda: {name: min(seconds(job) for _ in range(3)) for name, job in jobs.items()})
    row["× (compilation + NumPy)"] = row["jitted"] / (row["one compilation"] + row["in NumPy"])
    tables["Seconds to a verdict on a gamma sampler"][f"within={within}"] = row
