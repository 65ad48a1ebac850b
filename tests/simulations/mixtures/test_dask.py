"""Fits on a cluster of two processes on loopback."""

import os
import signal
from unittest import mock

import numpy as np
import pytest

from simulations import DirichletMultinomialMixture, GaussianMixture, MultinomialMixture, select
from simulations.mixtures.data.dask_rows import DaskRows
from tests.mixtures import Shape, parameters

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        mock.patch.dict(os.environ),
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def assert_same_fit(a, b):
    for got, wanted in zip(parameters(a), parameters(b), strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(
    ("family", "rows"), [("full", 20_011), ("tied", 20_011), ("diag", 500), ("counts", 20_011), ("dirichlet", 20_011)]
)
def test_equals_the_fit_in_memory(client, family, rows):
    x, weights = Shape(family, rows, 4, 3).draw(12)[0], np.arange(rows) % 3
    chunked = da.from_array(x.astype(np.float32), chunks=((100, 0, 1, rows - 301, 200), (3, 1)))
    x = x.astype(np.float32)

    def model():
        if family in ("counts", "dirichlet"):
            return (MultinomialMixture if family == "counts" else DirichletMultinomialMixture)(3, random_state=0)
        return GaussianMixture(3, covariance_type=family, random_state=0)

    here, there = model().fit(x, sample_weight=weights), model().fit(chunked, sample_weight=da.from_array(weights))
    assert_same_fit(here, there)
    for method in ("predict", "predict_proba", "score_samples"):
        lazy = getattr(here, method)(chunked)
        assert isinstance(lazy, da.Array)
        np.testing.assert_allclose(lazy.compute(), getattr(here, method)(x), rtol=1e-12)
    assert here.bic(chunked, weights) == pytest.approx(here.bic(x, weights))


def test_what_the_sample_misses_is_found_in_the_chunks(client):
    x = np.c_[np.random.default_rng(0).normal(size=(60_000, 2)), np.zeros(60_000)]
    x[::2, 0] += 6
    x[-20:, 1] += 12
    x[7, 2] = 1
    there = select(GaussianMixture(random_state=0), da.from_array(x, chunks=(9000, 3)), [2, 3]).best
    assert_same_fit(there, GaussianMixture(3, random_state=0).fit(x))
    assert there.weights_[2] == pytest.approx(20 / 60_000, rel=0.1)


def test_unknown_chunk_sizes_and_bad_values(client):
    x = Shape("full", 9000, 2, 2).draw(12)[0]
    chunked = da.from_array(x, chunks=(700, 2))
    kept = GaussianMixture(2, random_state=0).fit(chunked[chunked[:, 0] < 99])
    assert_same_fit(kept, GaussianMixture(2, random_state=0).fit(x))
    x[8001] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        GaussianMixture(2, random_state=0).fit(da.from_array(x, chunks=(700, 2)))


def test_survives_the_loss_of_a_worker(client, monkeypatch):
    shape = Shape("full", 40_000, 3, 3)
    chunked = da.random.default_rng(0).normal(size=(40_000, 3), chunks=(4000, 3)).persist()
    x, start, add_up, passes = chunked.compute(), shape.draw()[1], DaskRows.add_up, []
    weights = np.arange(40_000) % 3

    def kill_then_add_up(*args):
        passes.append(client.run(os.getpid))
        if len(passes) == 3:
            os.kill(min(passes[0].values()), signal.SIGKILL)
        return add_up(*args)

    monkeypatch.setattr(DaskRows, "add_up", kill_then_add_up)
    there = shape.estimator(start, 6).fit(chunked, sample_weight=weights)
    assert passes[-1] != passes[0]
    assert_same_fit(there, shape.estimator(start, 6).fit(x, sample_weight=weights))
