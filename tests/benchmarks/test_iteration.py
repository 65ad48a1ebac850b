"""Milliseconds for one EM iteration. Each contender makes a short run and a long one, and the difference is timed.

So no set-up counts, and ours and scikit-learn's go through `fit`.
"""

import functools
import time

import numpy as np
import pytest
import sklearn.mixture
from scipy import sparse

from tests.benchmarks.shapes import DIRICHLET_SHAPES, SHAPES, steps_for
from tests.mixtures import Shape, minka_step, parameters, prepare, softmax, step, textbook

TITLE = "One EM iteration, ms"


ROUNDS, LEAST_SECONDS = 3, 1.5


@pytest.fixture
def race_steps(benchmark, tables):
    """race_steps(title, shape, contender, run) files the milliseconds that each further step adds to run(steps)."""

    def seconds(run, steps):
        begun = time.perf_counter()
        run(steps)
        return time.perf_counter() - begun

    def race(title, shape, contender, run):
        steps, short, long = steps_for(shape), [], []

        def measure():
            while len(long) < ROUNDS or sum(short + long) < LEAST_SECONDS:
                short.append(seconds(run, 1))
                long.append(seconds(run, 1 + steps))

        benchmark.pedantic(measure)
        tables[title][str(shape)][contender] = 1000 * (min(long) - min(short)) / steps

    return race


@functools.lru_cache(maxsize=1)
def problem(shape):
    x, start = shape.draw()
    return x, start, textbook(shape.family, x, start, 2)


@functools.cache
def matmul_rate():
    """Multiply-adds per millisecond in a large matrix product."""
    a, times = np.ones((2000, 2000)), []
    for _ in range(4):
        begun = time.perf_counter()
        a @ a
        times.append(time.perf_counter() - begun)
    return 2000**3 / min(times) / 1000


def jax_steps(shape, x, start):
    """The whole loop is jitted, so JAX pays nothing to Python between steps."""
    jax = pytest.importorskip("jax", reason="the JAX peer needs the bench extra")
    jax.config.update("jax_enable_x64", True)
    from jax.experimental.sparse import BCOO

    data = prepare(shape.family, BCOO.from_scipy_sparse(x) if shape.family == "sparse" else jax.numpy.asarray(x))

    @jax.jit
    def loop(data, start, steps):
        return jax.lax.fori_loop(0, steps, lambda _, now: step(shape.family, data, now, jax.numpy), start)

    return lambda steps: jax.block_until_ready(loop(data, start, steps))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("shape", "contender"),
    [(s, c) for s in SHAPES for c in ("ours", "scikit-learn", "NumPy", "JAX") if s.is_gaussian or c != "scikit-learn"],
    ids=str,
)
def test_iteration(race_steps, tables, shape, contender):
    x, start, expected = problem(shape)
    if contender == "JAX":
        run = jax_steps(shape, x, start)
    elif contender == "NumPy":
        data = prepare(shape.family, x)

        def run(steps):
            return functools.reduce(lambda now, _: step(shape.family, data, now), range(steps), start)
    else:
        peer = sklearn.mixture.GaussianMixture
        model = shape.estimator(start, 1) if contender == "ours" else peer(**shape.options(start, 1))

        def run(steps):
            return parameters(model.set_params(max_iter=steps).fit(x))

    for got, wanted in zip(run(2), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-7, atol=1e-10)
    race_steps(TITLE, shape, contender, run)

    if contender == "ours" and shape.columns >= 50 and shape.family != "sparse":
        per_entry = {"full": shape.columns + 1, "diag": 4}.get(shape.family, 2)
        row = tables[TITLE][str(shape)]
        row["% of matmul"] = 100 * x.size * shape.components * per_entry / row["ours"] / matmul_rate()


@pytest.mark.parametrize("contender", ["ours", "NumPy"])
def test_against_numpy_with_rows_first(race_steps, contender):
    """The usual layout of careful NumPy, an n × K array, is slower than the K × n one of the peer above."""
    shape = Shape("counts", 500_000, 10, 4)
    x, start, expected = problem(shape)

    def run(steps):
        if contender == "ours":
            return parameters(shape.estimator(start, steps).fit(x))
        weights, chances = start
        for _ in range(steps):
            joint = x @ np.log(chances).T
            joint += np.log(weights)
            r = softmax(joint.T)
            totals = r @ x
            weights, chances = r.mean(axis=1), totals / totals.sum(axis=1, keepdims=True)
        return weights, chances

    np.testing.assert_allclose(run(2)[1], expected[1], rtol=1e-9)
    race_steps("One EM iteration beside NumPy on an n × K array, ms", shape, contender, run)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("contender", ["ours", "NumPy"])
@pytest.mark.parametrize("shape", DIRICHLET_SHAPES, ids=str)
def test_dirichlet_multinomial(race_steps, shape, contender):
    """The peer makes Minka's step on the nonzero counts. Ours makes a Newton step as well."""
    x, start = shape.draw()
    counts = sparse.csr_array(x)

    def run(steps):
        if contender == "ours":
            return shape.estimator(start, steps).fit(x)
        return functools.reduce(lambda now, _: minka_step(counts, *now), range(steps), start)

    race_steps("One iteration of the Dirichlet-multinomial mixture, ms", shape, contender, run)
