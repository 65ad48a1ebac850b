"""Rounded columns, few rows, small clusters and wide counts, under default settings."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.model_selection import cross_val_score

from simulations import CollapseWarning, DirichletMultinomialMixture, GaussianMixture, MultinomialMixture, select

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["full", "tied", "diag", "spherical"]
COUNT_MODELS = [MultinomialMixture, DirichletMultinomialMixture]


def fit(x, k, kind, seed=0, **options):
    return GaussianMixture(k, covariance_type=kind, random_state=seed, **options).fit(x)


def ratings(rows=800):
    rng, truth = np.random.default_rng(1), np.arange(rows) % 4
    tastes = np.array([[1.5, 1.5, 4.5, 4.5], [4.5, 4.5, 1.5, 1.5], [1.5, 4.5, 1.5, 4.5], [4.5, 1.5, 4.5, 1.5]])
    return np.clip(np.round(rng.normal(tastes[truth], 0.6)), 1, 5), truth


@pytest.mark.parametrize("unit", [1, 0.1, 1e-40])
@pytest.mark.parametrize("kind", KINDS)
def test_bic_turns_on_ratings_in_any_unit(kind, unit):
    x, truth = ratings()
    chosen = select(GaussianMixture(covariance_type=kind, random_state=0), (x + 7) * unit, range(2, 8))
    assert ari(truth, chosen.best.predict((x + 7) * unit)) > 0.95
    assert not any(chosen.table["collapsed"])


@pytest.mark.parametrize("kind", KINDS)
def test_imputed_cells_do_not_hide_the_rounding(kind):
    x, truth = ratings()
    x = np.where(np.random.default_rng(0).random(x.shape) < 0.01, x.mean(axis=0), x)
    assert ari(truth, fit(x, 4, kind).predict(x)) > 0.95
    assert fit(x, 7, kind).score(x) < fit(x, 4, kind).score(x) + 0.2


@pytest.mark.parametrize("rows", [600, 60_000])
@pytest.mark.parametrize("kind", KINDS)
def test_rare_values_of_a_sparse_column_do_not_decide_the_clusters(kind, rows):
    rng, truth = np.random.default_rng(0), np.arange(rows) % 2
    rare = np.zeros((rows, 3))
    rare[[1, 3, 5], 0], rare[[2, 4, 7, 9], 1], rare[8, 2] = 1, [2, 3, 3, 1], 1
    x = np.c_[rng.normal(8 * truth[:, None], 1, (rows, 2)), rare]
    model = fit(x, 2, kind)
    assert ari(truth, model.predict(x)) > 0.99
    assert not model.collapsed_
    assert model.score_samples(x).min() > -100


@pytest.mark.parametrize("kind", KINDS)
def test_digits(kind):
    x, truth = load_digits(return_X_y=True)
    models = [fit(x[:1400], 10, kind, seed) for seed in range(3)]
    assert np.median([ari(truth, model.predict(x)) for model in models]) > 0.4
    assert min(model.score(x[1400:]) for model in models) > -200


@pytest.mark.parametrize("small", [1, 3, 8])
@pytest.mark.parametrize("kind", KINDS)
def test_a_small_distant_cluster(kind, small):
    truth = np.repeat([0, 1, 2], [250, 200, small])
    x = np.random.default_rng(0).normal(np.array([0, 5, -50])[truth, None], 1, (len(truth), 5))
    model = fit(x, 3, kind)
    np.testing.assert_array_equal(model.predict(x), truth)
    assert not model.collapsed_
    assert np.diff(model.trace_).min(initial=0) >= 0
    assert model.log_likelihood_ == pytest.approx(model.score_samples(x).sum())


@pytest.mark.parametrize(("rows", "columns"), [(120, 40), (45, 150), (12, 30)])
@pytest.mark.parametrize("kind", KINDS)
def test_few_rows_for_each_column(kind, rows, columns):
    rng, truth = np.random.default_rng(0), np.arange(2 * rows) % 3
    x = rng.normal(3 * rng.normal(size=(3, columns))[truth])
    if kind != "spherical":
        x *= 10.0 ** rng.integers(-6, 6, columns)
    assert ari(truth, fit(x[:rows], 3, kind).predict(x)) == 1


def test_with_every_initial_value_there_is_no_prior():
    x = np.random.default_rng(0).normal(size=(8, 3))
    given = {"weights_init": [1], "means_init": x[:1], "precisions_init": np.eye(3)[None]}
    np.testing.assert_allclose(fit(x, 1, "full", **given).covariances_[0], np.cov(x.T, bias=True))
    shrunk = (8 * np.cov(x.T, bias=True) + 4 * np.diag(x.var(axis=0))) / 12
    np.testing.assert_allclose(fit(x, 1, "full").covariances_[0], shrunk, rtol=1e-6)


@pytest.mark.parametrize("kind", ["full", "diag"])
def test_a_point_mass_beside_a_rounded_column_is_kept_and_reported(kind):
    x = np.random.default_rng(0).normal(0, 3, (400, 2))
    x = np.r_[np.c_[x[:, 0], np.rint(x[:, 1])], [[20.0, 20.0]] * 30]
    with pytest.warns(CollapseWarning):
        model = fit(x, 2, kind)
    assert model.collapsed_ is True
    assert model.weights_[1] == pytest.approx(30 / 430)
    assert select(GaussianMixture(covariance_type=kind, random_state=0), x, [1, 2]).best.n_components == 1


@pytest.mark.parametrize("kind", ["diag", "spherical"])
def test_memory_is_linear_in_the_columns(kind):
    x = np.random.default_rng(0).normal(size=(100, 6000))
    fit(x[:, :5], 3, kind)
    tracemalloc.start()
    fit(x, 3, kind).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * x.nbytes


RARE = np.r_[np.arange(200_000) % 2, [2] * 80]


@pytest.mark.parametrize("kind", KINDS)
def test_a_rare_cluster_in_large_data(kind):
    centres = np.array([[0, 0, 0, 0], [5, 0, 0, 0], [0, 0, 7, 0]])
    x = np.random.default_rng(0).normal(centres[RARE], np.array([1, 1, 0.6])[RARE, None])
    for seed in range(4):
        assert np.mean(fit(x, 3, kind, seed).predict(x[-80:]) == 2) > 0.95


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("model", COUNT_MODELS)
def test_a_rare_cluster_of_counts(model, container):
    tastes = np.array([[5, 3, 1, 1, 0.2], [1, 1, 5, 3, 0.2], [1, 1, 1, 1, 6.2]]) / 10.2
    x = container(np.random.default_rng(0).multinomial(30, tastes[RARE]))
    assert np.mean(model(3, random_state=0).fit(x).predict(x[-80:]) == 2) > 0.95


def documents(rows, seed, topics=6, length=70):
    """Each topic favours its own tenth of a long-tailed vocabulary."""
    favoured = np.random.default_rng(0).random((topics, 2500)) < 0.1
    chances, truth = np.where(favoured, 6, 1) / np.arange(30, 2530), np.arange(rows) % topics
    chances /= chances.sum(axis=1, keepdims=True)
    return sparse.csr_array(np.random.default_rng(seed).multinomial(length, chances[truth])), truth, chances


@pytest.mark.parametrize("model", COUNT_MODELS)
def test_new_documents_get_their_topic_and_a_finite_score(model):
    (x, _, _), (new, truth, _) = documents(900, 1), documents(300, 2)
    assert ari(truth, model(6, random_state=0).fit(x).predict(new)) > 0.9
    one, six = (cross_val_score(model(k, random_state=0), x, cv=3).mean() for k in (1, 6))
    assert -np.inf < one < six


def test_text_reaches_the_optimum_next_to_the_truth():
    x, _, chances = documents(1500, 1, topics=15, length=50)
    near_truth = MultinomialMixture(15, alpha=0.1, probabilities_init=chances).fit(x)
    for seed in range(3):
        assert MultinomialMixture(15, alpha=0.1, random_state=seed).fit(x).trace_[-1] > near_truth.trace_[-1] - 50


@pytest.mark.parametrize("rows", [300, 9000])
def test_passing_alpha_back_gives_the_same_fit(rows):
    x = documents(rows, 1)[0][:, :400]
    auto = MultinomialMixture(4, random_state=0).fit(x)
    again = MultinomialMixture(4, alpha=auto.alpha_, random_state=0).fit(x)
    assert 0.001 <= auto.alpha_ == again.alpha_ <= 1
    np.testing.assert_array_equal(again.probabilities_, auto.probabilities_)
    assert auto.log_likelihood_ == pytest.approx(auto.score_samples(x).sum())


@pytest.mark.parametrize("model", COUNT_MODELS)
def test_small_weights_are_not_swamped_by_the_smoothing(model):
    x = documents(300, 1)[0]
    plain, light = (model(3, random_state=0).fit(x, sample_weight=weight) for weight in (None, 1 / 300))
    np.testing.assert_allclose(light.probabilities_, plain.probabilities_, rtol=1e-3)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("model", COUNT_MODELS)
def test_shares_bring_a_warning(model, container):
    with pytest.warns(UserWarning, match="sums to 1"):
        model(2, max_iter=0).fit(container(np.random.default_rng(0).dirichlet([1, 2, 3], 50).round(3)))
