"""Plain steps against the textbook and scikit-learn, at sizes round the vector width and the block length."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
import sklearn.mixture
from scipy import sparse, special, stats

from simulations.mixtures.families.kernel_steps import KernelSteps
from simulations.mixtures.kernels import softmax
from simulations.mixtures.kernels.tiles import BLOCK
from simulations.mixtures.kernels.vectors import STRIP, WIDTH, load_strip, store
from tests.mixtures import Shape, parameters, textbook

GAUSSIAN = ["full", "tied", "diag", "spherical"]
SIZES = [(BLOCK + n, d, k) for n, d, k in [(-1, 1, 2), (0, 2, 3), (1, 3, 4), (STRIP - 1, 4, 5), (BLOCK + 1, 5, 1)]]
SIZES += [(5 * BLOCK + WIDTH + n, d, k) for n, d, k in [(-1, 7, 7), (0, 8, 8), (1, 9, 9), (2, 17, 2), (3, 13, 13)]]
SIZES += [(30_011, 6, 25)]


def assert_same(got, wanted, rtol=1e-9):
    for a, b in zip(got, wanted, strict=True):
        np.testing.assert_allclose(a, b, rtol=rtol, atol=rtol * np.abs(b).max() / 100)


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("family", [*GAUSSIAN, "counts", "sparse"])
def test_plain_steps_are_the_textbooks(family, size):
    shape = Shape(family, *size)
    x, start = shape.draw()
    model = shape.estimator(start, 3).fit(x)
    assert_same(parameters(model), textbook(family, x, start, 3))
    assert (model.n_iter_, len(model.trace_)) == (3, 4)
    assert model.log_likelihood_ == pytest.approx(model.score_samples(x).sum(), rel=1e-11, abs=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("separation", [4, 3000], ids=["expanded", "centred"])
@pytest.mark.parametrize("family", GAUSSIAN)
def test_agrees_with_scikit_learn(family, separation):
    shape = Shape(family, 1003, 5, 3)
    x, start = shape.draw(separation)
    ours, theirs = shape.estimator(start, 7).fit(x), sklearn.mixture.GaussianMixture(**shape.options(start, 7)).fit(x)
    rtol = 1e-9 if separation < 10 else 1e-7  # Far apart, it is scikit-learn that cancels.
    names = ["weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"]
    assert_same([getattr(ours, name) for name in names], [getattr(theirs, name) for name in names], rtol)
    for rows in (x, x[:1], x[: WIDTH + 1]):
        methods = ["predict", "predict_proba", "score_samples", "score", "bic", "aic"]
        assert_same([getattr(ours, m)(rows) for m in methods], [getattr(theirs, m)(rows) for m in methods], rtol)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("rows", [1, 2, WIDTH + 1, STRIP, BLOCK + 1])
def test_multinomial_scores_are_scipys(container, rows):
    shape = Shape("counts", 300, 7, 5)
    x, start = shape.draw()
    model, x = shape.estimator(start, 1).fit(x), x[:rows] * 100
    joint = np.log(model.weights_) + np.array([stats.multinomial(2000, p).logpmf(x) for p in model.probabilities_]).T
    assert_same([model.score_samples(container(x))], [special.logsumexp(joint, axis=1)])
    assert_same([model.predict_proba(container(x))], [special.softmax(joint, axis=1)])
    np.testing.assert_array_equal(model.predict(container(x)), joint.argmax(axis=1))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("family", [*GAUSSIAN, "counts"])
def test_a_stride_is_the_same_steps_as_one_by_one(family, monkeypatch):
    shape = Shape(family, 300, 3, 3)
    x, start = shape.draw(2)
    model = shape.estimator(start, 2500).set_params(tol=1e-9)
    in_strides = model.fit(x).trace_, model.n_iter_, *parameters(model)
    monkeypatch.setattr(KernelSteps, "stride", lambda *_: None)
    np.testing.assert_equal((model.fit(x).trace_, model.n_iter_, *parameters(model)), in_strides)


def test_exp_and_log_are_accurate():

    exp, log = softmax.exp, softmax.log

    @numba.njit
    def apply(a):
        for i in range(0, a.shape[1], STRIP):
            store(a, 0, i, exp(load_strip(a, 0, i)))
            store(a, 1, i, log(load_strip(a, 1, i)))

    given = np.array([-np.geomspace(1e-9, 599, 1000 * STRIP), np.geomspace(1e-300, 1e300, 1000 * STRIP)])
    apply(got := given.copy())
    assert np.all(abs(got[0] / np.exp(given[0]) - 1) < 1e-15 + 2e-16 * abs(given[0]))
    np.testing.assert_allclose(got[1], np.log(given[1]), rtol=1e-15)


@pytest.mark.skipif("NUMBA_CPU_NAME" in os.environ, reason="this is the inner run")
def test_on_a_cpu_without_wide_vectors():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
