"""Whole fits and predictions beside scikit-learn, the passes that acceleration saves, and the cost of Dask."""

import functools
import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import sklearn.mixture
from sklearn.datasets import load_digits, load_wine, make_blobs

from simulations import GaussianMixture, MultinomialMixture
from tests.data import load
from tests.mixtures import Shape

CONTENDERS = {"ours": GaussianMixture, "scikit-learn": sklearn.mixture.GaussianMixture}


def blobs(n, d, k):
    return lambda: make_blobs(n, d, centers=k, random_state=1)[0]


FITS = {
    "Old Faithful, full, K=3": (lambda: load("faithful")[0], 3, "full"),
    "iris, full, K=3": (lambda: load("iris")[0], 3, "full"),
    "iris, diag, K=3": (lambda: load("iris")[0], 3, "diag"),
    "wine, tied, K=3": (lambda: load_wine().data, 3, "tied"),
    "100,000 × 2, full, K=3": (blobs(100_000, 2, 3), 3, "full"),
    "100,000 × 5, full, K=40": (blobs(100_000, 5, 40), 40, "full"),
    "100,000 × 50, full, K=10": (blobs(100_000, 50, 10), 10, "full"),
    "150,000 × 20, tied, K=6": (blobs(150_000, 20, 6), 6, "tied"),
    "1,000,000 × 10, diag, K=8": (blobs(1_000_000, 10, 8), 8, "diag"),
    "100,000 × 100, spherical, K=20": (blobs(100_000, 100, 20), 20, "spherical"),
    "100,000 × 3 overlapping, full, K=4": (lambda: Shape("full", 100_000, 3, 4).draw(3)[0], 4, "full"),
    "digits, full, K=10": (lambda: load_digits().data, 10, "full"),
    "digits, diag, K=10": (lambda: load_digits().data, 10, "diag"),
    "200 × 4,000, diag, K=3": (blobs(200, 4000, 3), 3, "diag"),
}


@pytest.mark.parametrize("contender", CONTENDERS)
@pytest.mark.parametrize("name", FITS)
def test_default_fit(race, tables, name, contender):
    (make, k, kind), title = FITS[name], "A default fit, ms (scikit-learn with n_init=10 on small data)"
    x = make()
    options = {"n_init": 10} if contender != "ours" and x.size < 10_000 else {}
    model = CONTENDERS[contender](k, covariance_type=kind, random_state=0, **options)
    total, row = race(title, name, contender, lambda: model.fit(x), rounds=3).score(x) * len(x), tables[title][name]
    if name.startswith("digits"):  # There scikit-learn's likelihood is set by its floor.
        return
    row["nats ahead"] = round(row.get("nats ahead", 0) + (total if contender == "ours" else -total), 3)


@functools.lru_cache(maxsize=1)
def fitted(shape):
    x, start = shape.draw()
    return x, {name: kind(**shape.options(start, 1)).fit(x) for name, kind in CONTENDERS.items()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("contender", CONTENDERS)
@pytest.mark.parametrize("rows", [None, 1], ids=["all", "one"])
@pytest.mark.parametrize("method", ["predict", "predict_proba", "score_samples"])
@pytest.mark.parametrize("shape", [Shape("full", 300_007, 7, 5), Shape("diag", 100_003, 40, 12)], ids=str)
def test_predict(race, shape, method, rows, contender):
    x, models = fitted(shape)
    call = functools.partial(getattr(models[contender], method), x[:rows])
    got = race(
        "Prediction, ms",
        f"{method}, {shape}, {'one row' if rows else 'all rows'}",
        contender,
        call,
        rounds=300 if rows else 5,
    )
    np.testing.assert_allclose(got, getattr(models["scikit-learn"], method)(x[:rows]), atol=1e-8)


@pytest.mark.parametrize("name", ["Saxony", "two overlapping normals", "three overlapping normals"])
def test_passes(benchmark, tables, name):
    rng, weights = np.random.default_rng(0), None
    if name == "Saxony":
        x, weights = load("saxony")
        model = MultinomialMixture(2, probabilities_init=[[0.4, 0.6], [0.6, 0.4]])
    elif name.startswith("two"):
        x, model = (
            np.r_[rng.normal(size=700), rng.normal(1.8, size=300)][:, None],
            GaussianMixture(2, means_init=[[-1], [1]]),
        )
    else:
        x, start = Shape("full", 5000, 2, 3).draw(2.5)
        model = GaussianMixture(3, means_init=start[1], random_state=0)
    plain = model.set_params(accelerate=False).fit(x, sample_weight=weights).n_iter_, model.log_likelihood_
    benchmark.pedantic(model.set_params(accelerate=True).fit, (x, None, weights))
    assert model.log_likelihood_ > plain[1] - 0.01
    row = {"plain": plain[0], "accelerated": model.n_iter_, "× fewer": plain[0] / model.n_iter_}
    tables["Passes to converge"][name] = row


FIRST_FITS = {kind: f"GaussianMixture(3, covariance_type={kind!r})" for kind in ("full", "tied", "diag")}
FIRST_FITS |= {"counts": "MultinomialMixture(3)", "dirichlet": "DirichletMultinomialMixture(3)"}


@pytest.mark.parametrize("name", FIRST_FITS)
def test_first_fit(benchmark, tables, tmp_path, name):
    program = (
        f"import time, numpy; from simulations import *; model = {FIRST_FITS[name]}; "
        "x = 9 * numpy.random.rand(500, 3); begun = time.perf_counter(); model.fit(x); "
        "print(time.perf_counter() - begun)"
    )

    def seconds():
        return float(
            subprocess.check_output(
                [sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
            )
        )

    tables["The first fit, s"][name] = {"compiling": seconds(), "in a later process": benchmark.pedantic(seconds)}


@pytest.mark.filterwarnings("ignore:Sending large graph")
@pytest.mark.parametrize("chunks", [0, 4, 32])
@pytest.mark.parametrize("rows", [2000, 2_000_000])
def test_dask_pass(race, rows, chunks):
    """On 2,000 rows a pass is all overhead."""
    da, distributed = pytest.importorskip("dask.array"), pytest.importorskip("distributed")
    shape = Shape("full", rows, 8, 5)
    x, start = shape.draw()
    model, title = shape.estimator(start, 20), "One pass on Dask with two worker processes, ms"
    expected = model.fit(x).means_
    if chunks:
        # Starting a cluster sets OMP_NUM_THREADS=1 in this process too, which would slow every later benchmark.
        options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with mock.patch.dict(os.environ), distributed.Client(**options):
            chunked = da.from_array(x, chunks=(-(-rows // chunks), -1)).persist()
            race(title, shape, f"{chunks} chunks", lambda: model.fit(chunked), 21, 2)
    else:
        race(title, shape, "in memory", lambda: model.fit(x), 21, 2)
    np.testing.assert_allclose(model.means_, expected, rtol=1e-9)
