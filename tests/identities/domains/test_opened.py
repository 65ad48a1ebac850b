"""The search moves the numbers that strategies draw, and never leaves their values."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from identities import assume, at_least, at_most, check, claim, integer, real, vector


@dataclass
class Pair:
    a: float
    b: float


def below_a_third(x, y):
    assume(x + y < 0.3)
    return at_most(x * y, 0.02249)


THIN_FAILURES = {
    "a float": (lambda x: at_least(x**x, 0.6923), {"x": st.floats(0.01, 5)}),
    "an integer": (lambda n: n != 637, {"n": st.integers(0, 1000)}),
    "an array": (
        lambda x: at_least(np.sum(x) * np.sum(np.arange(1, 5) / x), 37.8),
        {"x": arrays(float, 4, elements=st.floats(0.1, 5))},
    ),
    "domains in a strategy": (
        lambda p: at_least((p.a - 1.234) ** 2 + (p.b - 3.3) ** 2, 1e-6),
        {"p": st.builds(Pair, real(0, 5), real(0, 5))},
    ),
    "a strategy and a domain together": (
        lambda x, y: at_least((x - 1.234) ** 2 + (y - 3.3) ** 2, 1e-6),
        {"x": st.floats(0, 5), "y": real(0, 5)},
    ),
    "one of several cases": (
        lambda centre, x: at_least((x - centre) ** 2, 1e-6),
        {"centre": st.sampled_from([-1, 3.217, 20]), "x": st.floats(0, 10)},
    ),
    "on a premise's border": (below_a_third, {"x": st.floats(0, 1), "y": st.floats(0, 1)}),
}

TRUE_ONLY_OF_THE_STRATEGY = {
    "a filter": (
        lambda x: at_least((x - 3.217) ** 2, 1e-6),
        {"x": st.floats(0, 10).filter(lambda x: abs(x - 3.217) > 0.01)},
    ),
    "a map": (lambda x: at_most(x[0], x[1]), {"x": st.tuples(real(), real()).map(sorted)}),
    "a range that depends on a draw": (
        lambda x: at_most(x[1], x[0]),
        {"x": st.floats(1, 9).flatmap(lambda hi: st.tuples(st.just(hi), st.floats(0, hi)))},
    ),
    "a shared size": (
        lambda x, y: at_most(x @ y, x @ np.sort(y)),
        {"n": integer(2, 20), "x": vector("n").map(np.sort), "y": vector("n")},
    ),
    "a map that raises where Hypothesis does not go": (
        lambda x: at_least(x, -60),
        {"x": st.floats(0, 10).map(lambda x: math.log(abs(x - 3.217) - 1e-7))},
    ),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("function", "domains"), THIN_FAILURES.values(), ids=THIN_FAILURES)
def test_a_thin_failure_among_drawn_numbers_is_found(function, domains, seed):
    assert check(claim(**domains)(function), seed=seed).verdict == "refuted"


@pytest.mark.parametrize(("function", "domains"), TRUE_ONLY_OF_THE_STRATEGY.values(), ids=TRUE_ONLY_OF_THE_STRATEGY)
def test_the_search_keeps_to_the_values_of_a_strategy(function, domains):
    assert check(claim(**domains)(function), seed=0).verdict == "holds"
