"""The driver, on steps of a user's own."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest

from simulations import MultinomialMixture, run_em
from simulations.models import linkage
from tests.data import load

RATES = np.array([0.3, 0.9, 0.999])


def contraction(**options):
    """A fixed-point iteration whose objective, −‖x‖², is 0 at best."""
    return run_em(lambda x: (-float(x @ x), x), lambda x: RATES * x, np.ones(3), **options)


@pytest.mark.parametrize("accelerate", [True, False])
def test_stops_within_its_tolerance_of_the_top(accelerate):
    run = contraction(tol=1e-5, max_iter=100_000, accelerate=accelerate)
    assert run.converged
    assert -1e-5 < run.trace[-1] == -run.parameters @ run.parameters
    assert all(a <= b for a, b in itertools.pairwise(run.trace))
    assert run.passes < 60 if accelerate else run.passes > 5000


@pytest.mark.parametrize("limit", [0, 1, 2, 7, 20])
def test_passes_keep_to_the_limit(limit):
    assert contraction(tol=0, max_iter=limit).passes == limit
    assert contraction(tol=0, max_iter=limit, accelerate=False).parameters == pytest.approx(RATES**limit)


def test_a_guess_outside_the_model_is_dropped():
    def e_step(x):
        return -x - 0 * math.sqrt(x), x  # Raises below 0, where the objective would look better still.

    run = run_em(e_step, lambda x: x * (0.97 + 0.02 * x), 1.0)
    assert run.converged
    assert 0 <= run.parameters < 1e-7


class Pair(NamedTuple):
    rest: tuple
    slowest: float


def test_parameters_may_be_a_tuple():
    def e_step(pair):
        x = np.r_[pair.rest[0].ravel(), pair.rest[1], pair.slowest]
        return -float(x @ x), RATES * x

    run = run_em(e_step, lambda x: Pair((x[:1, None], x[1]), x[2]), Pair((np.ones((1, 1)), 1.0), 1.0), tol=1e-5)
    assert run.trace == contraction(tol=1e-5).trace
    assert run.parameters.rest[0].shape == (1, 1)


@pytest.mark.parametrize("beyond", [1e126, np.inf, np.nan])
def test_a_wild_leap_is_refused_however_good_it_looks(beyond):
    """Below 0 the step goes wild, and out there the objective is nonsense."""

    def step(x):
        return beyond if x < 0 or x > 2 else x * (0.97 + 0.02 * x)

    run = run_em(lambda x: (-x if x < 2 else 1e9, x), step, 1.0)
    assert run.converged
    assert 0 <= run.parameters < 1e-7


def test_a_step_that_falls_is_not_convergence():
    assert run_em(lambda x: (-x, x), lambda x: x + 1, 0.0) == (0.0, [0.0], 1, False)


def test_a_start_outside_the_model_is_an_error():
    with pytest.raises(ValueError, match="start"):
        run_em(lambda x: (-math.inf, x), lambda x: x, 0.0)


def test_linkage_reaches_its_estimate():
    assert linkage.fit(0.5, tol=1e-13).parameters == pytest.approx(0.6268214978709824, abs=1e-8)


def test_acceleration_cuts_the_passes_on_saxony():
    x, weights = load("saxony")
    start = {"weights_init": [0.5, 0.5], "probabilities_init": [[0.4, 0.6], [0.6, 0.4]]}
    fast, plain = (MultinomialMixture(2, accelerate=a, **start).fit(x, sample_weight=weights) for a in (True, False))
    assert fast.n_iter_ < plain.n_iter_ / 5
    assert fast.log_likelihood_ >= plain.log_likelihood_ - 1e-4
