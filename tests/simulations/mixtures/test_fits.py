"""The ways in which mixture fits go wrong, each under default settings."""

import multiprocessing
import pickle
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info

from simulations import CollapseWarning, GaussianMixture, MultinomialMixture
from tests.data import load
from tests.mixtures import Shape, parameters

pytestmark = pytest.mark.filterwarnings("error")

N = np.random.default_rng(0).normal(size=(500, 2))
Y = np.arange(500) % 2
B = N + np.outer(Y, [7, 0])
KINDS = ["full", "tied", "diag", "spherical"]
COUNTS = Shape("counts", 400, 6, 2).draw(8)[0]


def fit(x, k=2, weights=None, **options):
    return GaussianMixture(k, **{"random_state": 0} | options).fit(x, sample_weight=weights)


def finds(model, x, labels=Y):
    return adjusted_rand_score(labels, model.predict(x)) > 0.98


def variances(model):
    matrices = model.covariance_type in ("full", "tied")
    return np.diagonal(model.covariances_, axis1=-2, axis2=-1) if matrices else model.covariances_


@pytest.mark.parametrize(
    ("name", "k", "kind", "best"),
    [
        ("faithful", 2, "full", -1130.263960),
        ("faithful", 3, "full", -1114.439873),
        ("faithful", 3, "tied", -1126.315928),
        ("iris", 3, "full", -180.185477),
        ("iris", 3, "diag", -306.860461),
        ("saxony", 1, None, -12534.172148),
        ("saxony", 2, None, -12492.406222),
        ("water_level", 1, None, -3599.211944),
        ("water_level", 2, None, -3082.434042),
        ("water_level", 3, None, -2924.747931),
        ("water_level", 4, None, -2881.277613),
    ],
)
def test_reaches_the_best_known_likelihood(name, k, kind, best):
    """The values are confirmed by R's mclust 6.0.0 and mixtools 2.0.0."""
    x, weights = load(name)
    for seed in range(10):
        model = GaussianMixture(k, covariance_type=kind) if kind else MultinomialMixture(k, alpha=0)
        model.set_params(random_state=seed).fit(x, sample_weight=weights)
        assert model.log_likelihood_ == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("scale", [[1e-6, 1e-6], [1, 500], [1e-100, 1e100], [1e40, 1e40]], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_units_do_not_matter(kind, scale):
    scale = [scale[1]] * 2 if kind == "spherical" else scale
    plain, scaled = fit(B, covariance_type=kind), fit(B * scale, covariance_type=kind)
    assert finds(scaled, B * scale, plain.predict(B))
    assert scaled.log_likelihood_ == pytest.approx(plain.log_likelihood_ - 500 * np.log(scale).sum(), abs=1e-4)


@pytest.mark.parametrize("x", [B + 3e9, N + np.outer(Y, [3e7, 3e7]), np.float32(B + 2e4)], ids=["far", "apart", "f32"])
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_cancels(kind, x):
    model = fit(x, covariance_type=kind)
    assert finds(model, x)
    np.testing.assert_allclose(variances(model), 1, atol=0.2)
    assert model.score(x) * 500 == pytest.approx(model.log_likelihood_, abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_too_few_components_for_clusters_far_apart(kind):
    x = N + np.outer(np.arange(500) % 3, [3e5, 3e5])
    assert all(np.isfinite(fit(x, k, covariance_type=kind).score(x)) for k in (1, 2))


@pytest.mark.parametrize("column", [np.full(500, 7654321.1), np.zeros(500), B[:, 0]], ids=["constant", "zero", "copy"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_column_that_adds_nothing(kind, column):
    x = np.column_stack([B, column])
    model = fit(x, covariance_type=kind)
    assert finds(model, x)
    assert np.isfinite(model.score_samples(x)).all()
    assert np.diff(model.trace_).min() >= 0


@pytest.mark.parametrize("kind", ["full", "diag", "spherical"])
def test_a_point_mass_is_kept_with_a_warning(kind):
    with pytest.warns(CollapseWarning):
        model = fit(np.vstack([B, [[-12, 15]] * 25]), 3, covariance_type=kind)
    assert finds(model, B)
    assert model.weights_.min() == pytest.approx(25 / 525)


def test_ties_in_rounded_data_are_no_point_mass():
    assert variances(fit(np.rint(3 * B[:, :1]), 3)).min() > 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_spare_components_stay_within_the_data(kind):
    x = np.repeat([[10, 10], [12, 15]], 50, axis=0)
    with pytest.warns(CollapseWarning):
        model = fit(x, 4, covariance_type=kind)
    assert np.isfinite(model.score(x))
    assert np.all((model.means_ > x.min(axis=0) - 1e-6) & (model.means_ < x.max(axis=0) + 1e-6))


@pytest.mark.parametrize("accelerate", [True, False])
def test_the_objective_never_falls(accelerate):
    model = fit(B * 5e-4, 3, accelerate=accelerate)
    assert np.diff(model.trace_).min() > -1e-9
    assert model.trace_[-1] == model.log_likelihood_


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_does_not_stop_early(seed, accelerate):
    rng = np.random.default_rng(seed)
    x = np.r_[rng.normal(size=700), rng.normal(1.8, size=300)]
    model = fit(x[:, None], accelerate=accelerate)

    def loss(v):
        return -np.log(v[0] * stats.norm.pdf(x, v[1], v[3]) + (1 - v[0]) * stats.norm.pdf(x, v[2], v[4])).sum()

    found = [model.weights_[0], *model.means_.ravel(), *np.sqrt(model.covariances_.ravel())]
    assert model.log_likelihood_ > -optimize.minimize(loss, found, method="Nelder-Mead", tol=1e-9).fun - 0.01


def test_finds_two_cigars_and_bic_agrees():
    x = (N * [1, 40] + np.outer(Y, [7, 0])) @ np.array([[0.8, 0.6], [-0.6, 0.8]])
    models = [fit(x, k) for k in (1, 2, 3, 4)]
    assert finds(models[1], x)
    assert np.argmin([model.bic(x) for model in models]) == 1


def test_finds_many_clusters_and_a_tiny_one_in_large_data():
    rng = np.random.default_rng(1)
    labels = np.r_[rng.integers(15, size=150_000), [15] * 25]
    centres = np.vstack([rng.normal(size=(15, 4)) * 15, [200] * 4])
    x = centres[labels] + rng.normal(size=(len(labels), 4))
    predicted = fit(x, 16).predict(x)
    assert adjusted_rand_score(labels, predicted) > 0.999
    assert np.sum(predicted == predicted[-1]) == 25


def test_the_container_does_not_matter(tmp_path):
    x = np.rint(10 * B + 60)
    x.astype(np.float32).tofile(tmp_path / "x")
    frozen = x.copy()
    frozen.flags.writeable = False
    containers = [x.astype(kind) for kind in (int, np.uint8, np.float32, object)]
    containers += [x.tolist(), pd.DataFrame(x), np.asfortranarray(x), frozen, np.repeat(x, 2, axis=1)[:, ::2]]
    containers += [np.memmap(tmp_path / "x", np.float32, "r", shape=x.shape)]
    expected = fit(x).score_samples(x)
    for container in containers:
        np.testing.assert_array_equal(fit(container).score_samples(container), expected)
        np.testing.assert_array_equal(container, x)


@pytest.mark.parametrize(
    ("model", "x"), [(GaussianMixture(2), B), (MultinomialMixture(2), COUNTS)], ids=["B", "counts"]
)
def test_weights_repeat_rows(model, x):
    weights = np.arange(len(x)) % 4
    wild = np.where(weights[:, None] == 0, 1e300, x)
    expected = parameters(model.set_params(random_state=0).fit(np.repeat(x, weights, axis=0)))
    for got, wanted in zip(parameters(model.fit(wild, sample_weight=weights)), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-9)


@pytest.mark.parametrize("kind", [*KINDS, "counts"])
def test_weights_on_large_data(kind):
    shape = Shape(kind, 20_000, 3, 2)
    (x, start), weights = shape.draw(), np.arange(20_000) % 4
    expected = shape.estimator(start, 3).fit(np.repeat(x, weights, axis=0))
    wild = np.where(weights[:, None] == 0, 1e300, x)
    assert shape.estimator(start, 3).fit(wild, sample_weight=weights).trace_ == pytest.approx(
        expected.trace_, rel=1e-11
    )


def test_weights_that_sum_to_one():
    model = fit(B, weights=np.full(500, 1 / 500))
    assert model.log_likelihood_ == pytest.approx(fit(B).log_likelihood_ / 500, abs=1e-7)


@pytest.mark.parametrize(
    ("x", "weights", "cause"),
    [
        (np.where(B > 9, np.inf, B), None, "infinity"),
        (np.where(B > 9, np.nan, B), None, "NaN"),
        (np.empty((0, 2)), None, "0 sample"),
        (B[:1], None, "fewer than n_components"),
        (B[:, 0], None, "2D"),
        (B * 1e200, None, "rescale"),
        (B, -Y, "Negative.*sample_weight"),
        (B, 0 * Y, "sample_weight is zero"),
        (B, Y[1:], "sample_weight has the shape"),
    ],
)
def test_bad_input_names_its_cause_and_spoils_nothing(x, weights, cause):
    model = fit(B)
    expected = model.score(B)
    with pytest.raises(ValueError, match=cause):
        model.fit(x, sample_weight=weights)
    assert model.score(B) == expected


def test_other_mistakes():
    with pytest.raises(ValueError, match="3 features"):
        fit(B).predict(np.ones((2, 3)))
    with pytest.raises(ValueError, match="Negative"):
        MultinomialMixture(2).fit(-COUNTS)
    with pytest.raises(ValueError, match="reg_covar"):
        fit(np.ones((9, 2)), reg_covar=0)
    with pytest.raises(ValueError, match="precisions_init"):
        fit(B, precisions_init=-np.array([np.eye(2)] * 2))
    with pytest.raises(ValueError, match="weights_init"):
        fit(B, weights_init=[0.5, 0.6])


LARGE = Shape("full", 60_000, 5, 3).draw(6)[0]


def bits(_=None):
    return pickle.dumps(parameters(fit(LARGE, 3)))


def test_threads_forks_and_repeats_give_the_same_bits(monkeypatch):
    expected, blas = bits(), threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(bits, range(2))) == [expected] * 2
    assert threadpool_info() == blas
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fork")  # From Python, and from JAX if another test has loaded it.
        pool = multiprocessing.get_context("fork").Pool(1)
    with pool:
        assert pool.apply_async(bits).get(60) == expected
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert bits() == expected
    model = fit(B)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(B), model.predict_proba(B))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_memory_stays_near_the_datas(dtype):
    x = Shape("diag", 1_500_000, 6, 12).draw(30)[0].astype(dtype)
    fit(LARGE, 3, covariance_type="diag")
    tracemalloc.start()
    fit(x, 12, covariance_type="diag")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * x.nbytes


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_zeros_in_counts(container):
    x = np.column_stack([np.vstack([COUNTS, np.zeros(6)]), np.zeros(401)])
    model = MultinomialMixture(2, alpha=0, random_state=0).fit(container(x))
    assert model.score_samples(container(x[-1:])) == pytest.approx(0, abs=1e-12)
    assert model.predict_proba(container(x[-1:]))[0] == pytest.approx(model.weights_)
    assert not model.probabilities_[:, -1].any()
    unseen = container(x + np.eye(7)[-1])
    np.testing.assert_allclose(model.predict_proba(unseen), model.predict_proba(container(x)), atol=1e-12)
    np.testing.assert_array_equal(model.predict(unseen), model.predict(container(x)))
    assert np.all(model.score_samples(unseen) == -np.inf)


@pytest.mark.parametrize("factor", [0.5, 150_000])
def test_fractional_and_huge_counts(factor):
    model = MultinomialMixture(2, random_state=0).fit(COUNTS * factor)
    assert finds(model, COUNTS * factor, MultinomialMixture(2, random_state=0).fit_predict(COUNTS))
    assert model.log_likelihood_ == pytest.approx(model.score_samples(COUNTS * factor).sum())


@pytest.mark.parametrize("rows", [900, 9000])
def test_finds_topics_in_wide_sparse_counts(rows):
    rng = np.random.default_rng(0)
    topics = (rng.dirichlet(np.full(20_000, 0.1), 3) + rng.dirichlet(np.full(20_000, 0.1))) / 2
    words = np.concatenate([rng.choice(20_000, (rows // 3, 150), p=topic) for topic in topics])
    x = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(rows + 1) * 150), (rows, 20_000))
    model = MultinomialMixture(3, random_state=0).fit(x)
    assert finds(model, x, np.arange(rows) // (rows // 3))
    assert x.nnz == words.size  # Its repeated indices are left as they were.
    if rows < 1000:
        dense = MultinomialMixture(3, random_state=0).fit(x.toarray())
        np.testing.assert_allclose(dense.probabilities_, model.probabilities_, atol=1e-12)
        assert dense.log_likelihood_ == pytest.approx(model.log_likelihood_, rel=1e-12)
