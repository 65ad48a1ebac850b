"""The Dirichlet-multinomial mixture against SciPy, and on data of its own kind and of the multinomial's."""

import mpmath
import numpy as np
import pytest
from scipy import optimize, sparse, special, stats
from sklearn.metrics import adjusted_rand_score

from simulations import DirichletMultinomialMixture, MultinomialMixture, select
from simulations.mixtures.families.counts.features import Features
from tests.data import load
from tests.mixtures import Shape

pytestmark = pytest.mark.filterwarnings("error")

X, START = Shape("dirichlet", 500, 12, 3).draw()


def fit(x, k=3, weights=None, **options):
    return DirichletMultinomialMixture(k, random_state=0, **options).fit(x, sample_weight=weights)


def joint_by_scipy(x, weights, concentrations):
    laws = [stats.dirichlet_multinomial.logpmf(x, a, x.sum(axis=1)) for a in concentrations]
    return np.log(weights) + np.transpose(laws)


@mpmath.workdps(60)
def test_the_rising_factorial_and_its_derivatives_lose_no_digits():
    a, counts = np.geomspace(1e-12, 1e12, 25), np.array([1e-3, 0.5, 1, 2, 7, 300, 1e7])
    table = Features(np.zeros(len(counts), np.int32), counts).table(a[None])
    for row, function in enumerate([mpmath.loggamma, mpmath.digamma, lambda x: mpmath.psi(1, x)]):
        wanted = np.array([[float(function(mpmath.mpf(x) + v) - function(x)) for x in a] for v in counts])
        got = table[row, : wanted.size].reshape(wanted.shape)
        np.testing.assert_allclose(got, wanted, rtol=1e-11 if row < 2 else 1e-2, atol=1e-12 if row == 0 else 1e-13)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, np.float32])
def test_scores_are_scipys(container):
    model = fit(container(X))
    joint = joint_by_scipy(X, model.weights_, model.concentrations_)
    np.testing.assert_allclose(model.score_samples(container(X)), special.logsumexp(joint, axis=1), rtol=1e-10)
    np.testing.assert_allclose(model.predict_proba(container(X)), special.softmax(joint, axis=1), atol=1e-10)
    np.testing.assert_array_equal(model.predict(container(X)), joint.argmax(axis=1))
    assert model.log_likelihood_ == pytest.approx(special.logsumexp(joint, axis=1).sum(), rel=1e-11)
    assert model.bic(X) == pytest.approx(-2 * model.log_likelihood_ + (3 * 12 + 2) * np.log(500))
    np.testing.assert_allclose(model.probabilities_ * model.concentrations_.sum(axis=1)[:, None], model.concentrations_)


@pytest.mark.parametrize("accelerate", [True, False])
def test_climbs_to_the_maximum(accelerate):
    x = X[:, X.astype(bool).mean(axis=0) > 0.7]
    model = fit(x, 2, accelerate=accelerate)

    def loss(logs):
        weights, concentrations = special.softmax([0, logs[0]]), np.exp(logs[1:]).reshape(2, -1)
        return -special.logsumexp(joint_by_scipy(x, weights, concentrations), axis=1).sum()

    found = np.log(np.r_[model.weights_[1] / model.weights_[0], model.concentrations_.ravel()])
    assert model.log_likelihood_ > -optimize.minimize(loss, found).fun - 0.01
    assert np.diff(model.trace_).min() >= 0


def test_recovers_what_it_samples_and_bic_finds_the_count():
    truth = DirichletMultinomialMixture(random_state=0)
    truth.weights_, truth.concentrations_ = [0.5, 0.3, 0.2], [[8, 1, 1, 2], [0.5, 4, 0.5, 0.5], [10, 10, 60, 10]]
    x, labels = truth.sample(6000, 80)
    model = select(DirichletMultinomialMixture(random_state=0), x, range(1, 6)).best
    np.testing.assert_allclose(model.concentrations_, truth.concentrations_, rtol=0.2)
    assert adjusted_rand_score(labels, model.predict(x)) > 0.95


def test_on_multinomial_data_it_converges_to_the_multinomial():
    x = Shape("counts", 2000, 8, 2).draw(6)[0]
    model = fit(x, 2)
    assert model.n_iter_ < 100
    assert model.log_likelihood_ > MultinomialMixture(2, alpha=0, random_state=0).fit(x).log_likelihood_ - 0.05


def test_weights_repeat_rows_in_many_pieces():
    shape = Shape("dirichlet", 30_000, 9, 2)
    (x, start), weights = shape.draw(), np.arange(30_000) % 3
    repeated = shape.estimator(start, 3).fit(sparse.csr_array(np.repeat(x, weights, axis=0)))
    weighted = shape.estimator(start, 3).fit(np.where(weights[:, None], x, 1e300), sample_weight=weights)
    np.testing.assert_allclose(weighted.trace_, repeated.trace_, rtol=1e-10)


@pytest.mark.parametrize(
    "x",
    [
        np.c_[X, np.zeros(500)],
        np.r_[X, np.zeros((5, 12))],
        X * 0.37,
        X * 1e6,
        X[:, :1],
        np.zeros((9, 3)),
        5 * np.eye(4),
    ],
    ids=["empty column", "empty rows", "fractions", "huge", "one column", "nothing", "one outcome a row"],
)
def test_edges(x):
    model = fit(x, 2)
    assert model.converged_
    assert model.log_likelihood_ == pytest.approx(model.score_samples(x).sum(), abs=1e-4)
    assert np.isfinite(model.score_samples(np.ones((1, x.shape[1])))).all()


def test_mistakes():
    with pytest.raises(ValueError, match="too large"):
        fit(X * 1e40)
    with pytest.raises(ValueError, match="concentrations_init must be positive"):
        fit(X, concentrations_init=0 * START[1])


def test_on_gut_genera_it_is_far_ahead_and_bic_turns():
    x = load("twins")[0]
    chosen = select(DirichletMultinomialMixture(random_state=0), x, range(1, 8))
    assert chosen.table["log_likelihood"][3] > MultinomialMixture(4, random_state=0).fit(x).log_likelihood_ + 159_000
    assert chosen.best.n_components < 7
