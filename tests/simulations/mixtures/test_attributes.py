"""Attributes that are set by hand, the order of the components, and `select`."""

import numpy as np
import pandas as pd
import pytest
import sklearn.mixture
from scipy import stats

from simulations import DirichletMultinomialMixture, GaussianMixture, MultinomialMixture, select
from tests.mixtures import Shape

KINDS = ["full", "tied", "diag", "spherical"]
X = Shape("full", 400, 3, 3).draw(12)[0]
COUNTS = Shape("counts", 400, 6, 3).draw(8)[0]
COVARIANCES = np.array([[[2, 1.2, 0], [1.2, 3, -1], [0, -1, 1]], [[1, -0.5, 0.3], [-0.5, 1, 0], [0.3, 0, 4]]])


def by_hand(model, kind, weights=(0.3, 0.7)):
    covariances = {"full": COVARIANCES, "tied": COVARIANCES[0], "diag": np.array([[1, 2, 3], [4, 5, 6]])}
    model.covariance_type, model.n_components, model.random_state = kind, 2, 0
    model.weights_, model.means_ = np.array(weights), np.array([[0, 1, 2], [5, -3, 1]])
    model.covariances_ = covariances.get(kind, np.array([2, 5]))
    if kind in ("full", "tied"):
        model.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(model.covariances_))
    else:
        model.precisions_cholesky_ = model.covariances_**-0.5
    return model


@pytest.mark.parametrize("weights", [(0.3, 0.7), (3, 2)])
@pytest.mark.parametrize("kind", KINDS)
def test_scores_from_attributes_are_scikit_learns(kind, weights):
    ours, theirs = (by_hand(model(), kind, weights) for model in (GaussianMixture, sklearn.mixture.GaussianMixture))
    theirs.means_ = theirs.means_.astype(float)
    for method in ("score_samples", "predict_proba", "predict", "bic"):
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), rtol=1e-9, atol=1e-200)


def test_any_factor_of_the_precision_will_do():
    model = by_hand(GaussianMixture(), "full")
    expected = model.score_samples(X)
    model.precisions_cholesky_ = (model.precisions_cholesky_ @ stats.ortho_group.rvs(3, random_state=0)).tolist()
    np.testing.assert_allclose(model.score_samples(X), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_samples_follow_the_covariances(kind):
    model = by_hand(GaussianMixture(), kind)
    model.covariances_ = 100 * model.covariances_
    rows, labels = model.sample(50_000)
    wanted = {"full": COVARIANCES[1], "tied": COVARIANCES[0], "diag": np.diag([4, 5, 6]), "spherical": 5 * np.eye(3)}
    np.testing.assert_allclose(np.cov(rows[labels == 1].T) / 100, wanted[kind], atol=0.15)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("means_", np.zeros((2, 5))),
        ("means_", np.zeros((3, 3))),
        ("weights_", [-1, 2]),
        ("weights_", [0, 0]),
        ("precisions_cholesky_", np.eye(3)),
        ("precisions_cholesky_", np.zeros((2, 3, 3))),
        ("precisions_cholesky_", np.full((2, 3, 3), np.nan)),
    ],
)
def test_an_unfit_attribute_is_named(name, value):
    model = by_hand(GaussianMixture(), "full")
    setattr(model, name, value)
    with pytest.raises(ValueError, match=name):
        model.predict(X)


def test_a_multinomial_by_hand():
    model = MultinomialMixture()
    model.weights_, model.probabilities_ = [1], [[0.2, 0.8]]
    assert model.score([[1, 2]]) == pytest.approx(stats.binom.logpmf(1, 3, 0.2))
    with pytest.raises(ValueError, match="probabilities_ has the shape"):
        model.predict(COUNTS)


MODELS = [(GaussianMixture(covariance_type=kind), X) for kind in KINDS]
MODELS += [(MultinomialMixture(), COUNTS), (DirichletMultinomialMixture(), COUNTS)]


@pytest.mark.parametrize(("model", "x"), MODELS)
def test_components_come_by_falling_weight_unless_initial_values_are_given(model, x):
    for seed in range(3):
        model.set_params(n_components=4, random_state=seed, weights_init=None).fit(x)
        assert np.all(np.diff(model.weights_) <= 0)
        np.testing.assert_allclose(model.predict_proba(x).mean(axis=0), model.weights_, atol=1e-3)
        assert model.collapsed_ is False
    assert np.all(np.diff(model.set_params(weights_init=[0.1, 0.2, 0.3, 0.4], max_iter=0).fit(x).weights_) > 0)
    model.set_params(weights_init=None, max_iter=10_000)


@pytest.mark.parametrize("criterion", ["bic", "aic", "icl"])
@pytest.mark.parametrize(("model", "x"), MODELS)
def test_select_tabulates_each_fit_and_keeps_the_best(model, x, criterion):
    weights = np.arange(400) % 3
    chosen = select(model.set_params(random_state=0), x, [4, 1, 3], criterion=criterion, sample_weight=weights)
    table = pd.DataFrame(chosen.table)
    assert list(table) == ["n_components", "log_likelihood", "bic", "aic", "icl", "converged", "collapsed"]
    row = table.loc[table[criterion].idxmin()]
    assert row.n_components == chosen.best.n_components == len(chosen.best.weights_) >= 3
    rows = np.repeat(x, weights, axis=0)
    assert (row.bic, row.aic) == pytest.approx((chosen.best.bic(rows), chosen.best.aic(rows)))
    assert row.icl == pytest.approx(row.bic - 2 * np.log(chosen.best.predict_proba(rows).max(axis=1)).sum())


@pytest.mark.parametrize(
    ("options", "says"),
    [({"criterion": "BIC"}, "criterion"), ({"n_components": 5}, "range"), ({"n_components": [0]}, "positive")],
)
def test_select_names_a_mistake(options, says):
    with pytest.raises(ValueError, match=says):
        select(GaussianMixture(), X, **options)
