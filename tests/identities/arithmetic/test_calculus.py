"""The two shortcuts of calculus: wide panels towards a singular end, and a whole gradient in one run."""

import itertools

import numpy as np
import pytest
from flint import acb, arb
from scipy import special

from identities import Gamma, derivative, exact, integral, pi
from identities.arithmetic.calculus.bounding import bounding, careful
from identities.arithmetic.evaluation import FIRST_PRECISION, IDLE, MAX_WORK, Evaluation, Options, current
from identities.arithmetic.numbers import INFINITY, Real
from identities.arithmetic.sector import exponential


@pytest.fixture
def evaluation():
    with Evaluation(Options(precision=FIRST_PRECISION, declares_floats=True)) as running:
        yield running


# A function of x = eᵘ, its continuation in u, and where u lies.
CONTINUATIONS = {
    "power": (lambda x: x**-0.75, lambda u: (-0.75 * u).exp(), -40),
    "logarithm": (lambda x: np.log(3 * x) * np.sqrt(x), lambda u: (u + arb(3).log()) * (u / 2).exp(), -40),
    "from the other end": (lambda x: (2 - 2 * (1 - x)) ** 0.25, lambda u: ((u + arb(2).log()) / 4).exp(), -40),
    "negative": (lambda x: (-x / (x - 1)) ** 0.5, lambda u: ((u - (-u.exp()).log1p()) / 2).exp(), -40),
    "sum at 0": (lambda x: np.sqrt(x + x * x), lambda u: ((u + u.exp().log1p()) / 2).exp(), -40),
    "sum at infinity": (lambda x: 1 / np.sqrt(1 + x**3), lambda u: (-(3 * u + (-3 * u).exp().log1p()) / 2).exp(), 40),
}


@pytest.mark.parametrize("name", CONTINUATIONS)
def test_a_bound_holds_the_continuation_however_often_it_winds_round_the_end(name, evaluation):
    f, continuation, centre = CONTINUATIONS[name]
    with bounding():
        bound = f(Real(exponential(acb(arb(centre, 12), arb(0, 12))))).ball
    assert bound.is_finite()
    for real, imaginary in itertools.product(np.linspace(-11.9, 11.9, 9), repeat=2):
        assert bound.contains(continuation(acb(centre + real, imaginary)))


@pytest.mark.parametrize("f", [lambda x: np.sqrt(-x), lambda x: 1 / (x - 0.5), lambda x: np.log(1 - 4 * x * x), abs])
def test_there_is_no_bound_across_a_singularity_or_a_cut(f, evaluation):
    with bounding():
        assert not f(Real(exponential(acb(arb(-4, 4), arb(0, 4))))).is_known


SLOW_TAILS = {
    "both ends": (lambda x: (x * (1 - x)) ** -0.875, 1, lambda: special.beta(exact(0.125), exact(0.125))),
    "with a logarithm": (lambda x: np.log(x) * x**-0.875, 1, lambda: exact(-64)),
    "to infinity": (lambda x: x**-0.125 / (1 + x), INFINITY, lambda: special.beta(exact(0.875), exact(0.125))),
}


@pytest.mark.parametrize("name", SLOW_TAILS)
def test_a_slow_tail_is_enclosed_in_few_steps(name, evaluation):
    f, end, closed_form = SLOW_TAILS[name]
    with careful():
        found = integral(f, 0, end).ball
    assert found.overlaps(closed_form().ball)
    assert found.rel_accuracy_bits() > 100
    assert evaluation.meter.work < 400_000


def test_a_slow_tail_that_needs_narrow_panels_is_settled_too(evaluation):
    z = exact("0.05")
    with careful():
        assert integral(lambda t: (np.exp(-t) - (1 + t) ** -z) / t, 0, INFINITY) == special.digamma(z)


def test_a_bump_far_along_a_slow_tail_counts(evaluation):
    with careful():
        found = integral(lambda x: x**-0.875 + np.exp(-((np.log(x) + 400) ** 2)) / x, 0, 1)
    assert found == 8 + np.sqrt(exact(pi))


@pytest.mark.parametrize("frequency", ["0.72542537688640907", "0.3", "1.1"])
def test_the_error_of_a_tail_that_oscillates_is_not_underrated(frequency, evaluation):
    a, c = exact("0.048622218146123532"), exact(frequency)
    with careful():
        found = integral(lambda x: x ** (a - 1) * np.cos(c * np.log(x)), 0, 1)
    assert found.is_known and found.ball.contains((a / (a * a + c * c)).ball)


def test_an_expectation_in_a_simulation_sees_a_narrow_peak():
    with Evaluation(IDLE.options):
        found = Gamma(1).expect(lambda x: 1 + 10**6 * np.exp(-((10**6 * (x - 3)) ** 2)))
    assert found == pytest.approx(1 + np.sqrt(np.pi) * np.exp(-3))


def by_coordinates(f, x):
    def moved(i, t):
        return np.concatenate([x[:i], [t], x[i + 1 :]])

    return np.stack([derivative(lambda t, i=i: f(moved(i, t)), x[i]) for i in range(len(x))], axis=-1)


# A function, and whether one run of it gives all its slopes.
FUNCTIONS = {
    "scalar": (lambda v: np.sum(np.log(v) * v[::-1] ** 3) / (1 - v[0]) - v[1] ** v[2], True),
    "vector": (lambda v: np.exp(-v) / np.sum(v) - np.cumprod(v), True),
    "constant entry": (lambda v: np.array([v[0] - v[0], 7, np.floor(v[1]), abs(v[0] - v[2])]), True),
    "complex": (lambda v: np.exp(1j * v[0]) * v[1:], False),
    "determinant": (lambda v: np.linalg.det(np.diag(v) + 1), False),
    "integral": (lambda v: integral(lambda t: v[0] * t, v[1], v[2]), False),
    "root of 0": (lambda v: np.sqrt((v[0] - v[0]) ** 2) + v[1], False),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_gradient_is_the_slopes_along_each_coordinate(name, evaluation):
    (f, is_one_run), x, runs = FUNCTIONS[name], exact([0.25, 1.5, 2.75]), []

    def counted(v):
        runs.append(v)
        return f(v)

    assert np.all(derivative(counted, x) == by_coordinates(f, x))
    assert (len(runs) == 1) == is_one_run


def test_a_hessian_nests_gradients(evaluation):
    x, y, z = point = exact([0.25, 1.5, 2.75])
    hessian = derivative(lambda u: derivative(lambda v: v[0] ** 2 * v[1] * v[2], u), point)
    assert np.all(hessian == [[2 * y * z, 2 * x * z, 2 * x * y], [2 * x * z, 0, x * x], [2 * x * y, x * x, 0]])


def test_outside_a_claim_an_integral_has_no_limit_on_its_work():
    def costly(x):
        current().meter.spend(MAX_WORK)
        return x

    assert float(integral(costly, 0, 2)) == 2
