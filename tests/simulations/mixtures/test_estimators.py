"""The scikit-learn face."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from simulations import DirichletMultinomialMixture, GaussianMixture, MultinomialMixture
from tests.mixtures import Shape

KINDS = ["full", "tied", "diag", "spherical"]
X = Shape("full", 600, 2, 3).draw(15)[0] @ np.array([[1, 0.5], [0, 2]])
COUNTS = Shape("counts", 400, 6, 2).draw(8)[0]


@pytest.mark.filterwarnings("ignore::simulations.CollapseWarning")
@parametrize_with_checks(
    [
        *(GaussianMixture(covariance_type=kind) for kind in KINDS),
        GaussianMixture(2),
        MultinomialMixture(),
        DirichletMultinomialMixture(),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(random_state=0))
    assert GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 3]}).fit(X).best_index_ == 1
    assert GridSearchCV(MultinomialMixture(alpha=1), {"n_components": [1, 2]}).fit(COUNTS).best_index_ == 1


@pytest.mark.parametrize("init_params", ["kmeans", "k-means++", "random", "random_from_data"])
def test_a_program_for_scikit_learn_runs(init_params):
    options = {"tol": 1e-3, "reg_covar": 1e-6, "max_iter": 100, "n_init": 10, "verbose_interval": 5, "random_state": 0}
    model = GaussianMixture(3, init_params=init_params, **options).fit(X)
    assert model.lower_bound_ == pytest.approx(GaussianMixture(3).fit(X).score(X), abs=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_reg_covar_is_the_least_variance(kind):
    model = GaussianMixture(3, covariance_type=kind, reg_covar=30, random_state=0)
    covariances = model.fit(X).covariances_
    assert np.min(np.linalg.eigvalsh(covariances) if kind in ("full", "tied") else covariances) == pytest.approx(30)


@pytest.mark.parametrize("kind", KINDS)
def test_warm_start_goes_on_from_the_last_fit(kind):
    options = {"covariance_type": kind, "tol": 0, "accelerate": False, "means_init": X[:3], "random_state": 0}
    warm = GaussianMixture(3, max_iter=2, warm_start=True, **options).fit(X).fit(X)
    np.testing.assert_allclose(warm.means_, GaussianMixture(3, max_iter=4, **options).fit(X).means_, rtol=1e-9)


def test_means_init_fixes_the_order_of_the_components():
    means = GaussianMixture(3, random_state=0).fit(X).means_[::-1]
    np.testing.assert_allclose(GaussianMixture(3, means_init=means + 0.3).fit(X).means_, means, atol=1e-3)


def test_running_out_of_passes_warns():
    with pytest.warns(ConvergenceWarning):
        model = GaussianMixture(5, max_iter=3, random_state=0).fit(X)
    assert (model.converged_, model.n_iter_) == (False, 3)


@pytest.mark.parametrize("kind", KINDS)
def test_samples_follow_the_gaussian_fit(kind):
    model = GaussianMixture(3, covariance_type=kind, random_state=0).fit(X)
    rows, labels = model.sample(60_000)
    again = GaussianMixture(3, covariance_type=kind, means_init=model.means_).fit(rows)
    np.testing.assert_allclose(again.covariances_, model.covariances_, atol=0.15)
    np.testing.assert_allclose(np.bincount(labels) / 60_000, model.weights_, atol=0.01)


def test_samples_follow_the_multinomial_fit():
    model = MultinomialMixture(2, random_state=0).fit(COUNTS)
    rows, labels = model.sample(20_000, 30)
    assert np.all(rows.sum(axis=1) == 30)
    np.testing.assert_allclose(rows[labels == 1].mean(axis=0) / 30, model.probabilities_[1], atol=0.005)


def test_the_prior_is_in_the_trace_and_not_in_the_likelihood():
    model = MultinomialMixture(2, alpha=3, random_state=0).fit(COUNTS)
    assert model.log_likelihood_ == pytest.approx(model.score_samples(COUNTS).sum())
    assert model.trace_[-1] == pytest.approx(model.log_likelihood_ + 3 * np.log(model.probabilities_).sum())


def test_verbose_shows_progress(capsys):
    GaussianMixture(3, verbose=1).fit(X)
    assert "passes" in capsys.readouterr().err
