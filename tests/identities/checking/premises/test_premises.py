"""Inputs are put on equations and steered into narrow inequalities, and a claim that is starved never holds."""

import numpy as np
import pytest

from identities import (
    assume,
    at_least,
    at_most,
    check,
    claim,
    equal,
    example,
    integer,
    less,
    matrix,
    positive,
    probabilities,
    real,
    vector,
)

EFFORT = 0.5
ABC = {"a": positive(), "b": positive(), "c": positive()}


def linear(slack, a, b, c):
    assume(a + b + c == 3)
    return at_most(a * b * c, 1 - slack)


def product(slack, a, b, c):
    assume(equal(a * b * c, 1))
    return at_least(a + 2 * b + 4 * c, 6 + slack)


def reciprocals(slack, a, b, c):
    assume(1 / a + 1 / b + 1 / c == 1)
    return at_least(a + 4 * b + 9 * c, 36 + slack)


def sphere(slack, x):
    assume(x @ x == 1)
    return at_most(x @ [2, 3, 6], 7 - slack)


def part_of_an_ellipsoid(slack, a, b, c):
    assume(a**2 + 2 * b**2 + 3 * c**2 == 6)
    return at_most(a + 2 * b + 3 * c, 6 - slack)


def standardised(slack, x):
    assume(x @ x == 6)
    assume(np.sum(x) == 0)
    return at_most(x[0], 2 - slack)


def long_sum(slack, x):
    assume(np.sum(x) == 1)
    return at_least(x @ x, 1 / 6 + slack)


def a_system(slack, m, x, y):
    assume(m @ x == y)
    return at_most(y @ y, (1 - slack) * np.sum(m**2) * (x @ x))


def a_given_mean(slack, p):
    assume(p @ [0, 1, 2] == 1)
    return at_most(p[0] * p[1] * p[2], 1 / 27 - slack / 27)


def in_order_with_a_sum(slack, a, b, c):
    assume(a >= b >= c)
    assume(a + b + c == 1)
    return at_most(b, 1 / 2 - slack)


def six_in_order(slack, x):
    assume(np.diff(x) > 0)
    return less(x[2] * (1 - x[3]), 1 / 4 - slack)


def thin_band(slack, a, b):
    assume(abs(a**2 + b**3 - 1) < 1e-9)
    return at_most(a, 1 + 1e-9 - slack)


CASES = {
    linear: ABC,
    product: ABC,
    reciprocals: ABC,
    sphere: {"x": vector(3)},
    part_of_an_ellipsoid: ABC,
    standardised: {"x": vector(3)},
    long_sum: {"x": vector(6, positive())},
    a_system: {"m": matrix(2, 2), "x": vector(2), "y": vector(2)},
    a_given_mean: {"p": probabilities(3)},
    in_order_with_a_sum: ABC,
    six_in_order: {"x": vector(6, real(0, 1))},
    thin_band: {"a": real(0, 2), "b": real(0, 2)},
}


def stated(function, slack):
    return claim(**CASES[function], slack=real(slack, slack))(function)


@pytest.mark.parametrize("function", CASES)
def test_a_true_claim_holds_on_many_inputs(function):
    result = check(stated(function, 0), seed=0, effort=EFFORT)
    assert result.verdict == "holds", result
    assert result.measures["judged"] >= 100 * EFFORT


@pytest.mark.parametrize("function", CASES)
def test_its_near_miss_is_refuted_at_an_input_that_can_be_pasted(function):
    statement = stated(function, 2**-12)
    result = check(statement, seed=0)
    assert result.verdict == "refuted", result
    pasted = example(**{name: eval(text) for name, text in result.example.items()})(statement)
    assert (again := check(pasted, seed=1)).verdict == "refuted"
    assert again.samples == 1


def test_two_equations_in_the_same_unknowns_are_both_met():
    def on_a_line(a, b, c):
        assume(a + b + c == 6 and a + 2 * b + 3 * c == 11)
        return equal(a, c + 1)

    assert check(claim(**ABC)(on_a_line), seed=0, effort=EFFORT).verdict == "holds"


def test_an_equation_in_integers_is_solved():
    def mod_three(i, j):
        assume(3 * i + j == 10**6)
        return equal(j % 3, 1), less(i, 300_000)

    found = check(claim(i=integer(0, 10**6), j=integer(0, 10**6))(mod_three), seed=0).counterexample
    assert 3 * found["i"] + found["j"] == 10**6


def test_a_counterexample_on_an_equation_is_short():
    def third(a, b, c):
        assume(a + b + c == 1)
        return at_most(a * b * c, 1 / 27 - 1e-6)

    def circle(x):
        assume(x @ x == 1)
        return at_most(abs(x[0] * x[1]), 0.4)

    assert check(claim(**ABC)(third), seed=0).example == dict.fromkeys("abc", '"1/3"')
    assert len(check(claim(x=vector(2))(circle), seed=0).example["x"]) < 22


@pytest.mark.parametrize(
    "premise", [lambda a, b: a**3 + b**3 == 2, lambda a, b: a * a + b * b == 3, lambda a, b: (a == 1) & (b == 2)]
)
def test_a_premise_that_leaves_few_inputs_is_undecided(premise):
    def starved(a, b):
        assume(premise(a, b))
        return at_most(a, 1)

    result = check(claim(a=positive(), b=positive())(starved), seed=0, effort=EFFORT)
    assert result.verdict == "undecided"
    assert "where a verdict needs" in str(result)


def test_a_counterexample_on_a_face_of_a_box_is_found():
    def dips_on_one_face(x):
        return at_least((x[0] - 4.3) ** 2 + np.sum(np.sqrt(abs(x[1:] - [4, 6, 4, 4, 6]) + 1) - 1), 1e-7)

    assert {check(claim(x=vector(6, real(4, 6)))(dips_on_one_face), seed).verdict for seed in range(3)} == {"refuted"}
