"""Milliseconds for one EM iteration. Ours and scikit-learn's go through `fit`, whose set-up counts against them."""

import functools
import time

import numpy as np
import pytest
import sklearn.mixture

from tests.mixtures import Shape, parameters, prepare, softmax, step, textbook

SHAPES = [
    Shape(*shape)
    for shape in [
        ("full", 300, 2, 3),
        ("full", 2003, 3, 4),
        ("full", 2_000_003, 1, 2),
        ("full", 400_009, 2, 7),
        ("full", 60_013, 13, 11),
        ("full", 20_011, 7, 64),
        ("full", 20_011, 53, 6),
        ("full", 10_007, 200, 3),
        ("tied", 311, 4, 3),
        ("tied", 200_003, 9, 5),
        ("tied", 40_009, 70, 24),
        ("diag", 307, 5, 2),
        ("diag", 300_007, 6, 9),
        ("diag", 40_009, 70, 24),
        ("diag", 20_011, 200, 64),
        ("spherical", 1_000_003, 3, 5),
        ("spherical", 30_011, 131, 17),
        ("counts", 300, 5, 2),
        ("counts", 500_000, 10, 4),
        ("counts", 50_021, 150, 18),
        ("sparse", 60_013, 25_013, 24),
        ("sparse", 20_011, 20_011, 5),
    ]
]
TITLE = "One EM iteration, ms"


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
def test_iteration(race, tables, shape, contender):
    x, start, expected = problem(shape)
    steps = 300 if shape.rows < 5000 else 40 if contender == "ours" else 4
    if contender == "JAX":
        run = jax_steps(shape, x, start)
    elif contender == "NumPy":
        data = prepare(shape.family, x)

        def run(steps):
            return functools.reduce(lambda now, _: step(shape.family, data, now), range(steps), start)
    else:

        def run(steps):
            peer = sklearn.mixture.GaussianMixture
            model = shape.estimator(start, steps) if contender == "ours" else peer(**shape.options(start, steps))
            return parameters(model.fit(x))

    # `fit` ends with an E-step of its own, which is a whole pass for ours and about half of one for scikit-learn.
    per = steps + {"ours": 1, "scikit-learn": 0.5}.get(contender, 0)
    for got, wanted in zip(run(2), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-7, atol=1e-10)
    race(TITLE, shape, contender, lambda: run(steps), per, rounds=2)

    if contender == "ours" and shape.columns >= 50 and shape.family != "sparse":
        per_entry = {"full": shape.columns + 1, "diag": 4}.get(shape.family, 2)
        row = tables[TITLE][str(shape)]
        row["% of matmul"] = 100 * x.size * shape.components * per_entry / row["ours"] / matmul_rate()


@pytest.mark.parametrize("contender", ["ours", "NumPy"])
def test_against_numpy_with_rows_first(race, contender):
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
    race("One EM iteration beside NumPy on an n × K array, ms", shape, contender, lambda: run(20), 20, rounds=3)
