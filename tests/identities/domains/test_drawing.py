from random import Random

import numpy as np
import pytest
from hypothesis import given

from identities import StatementError, integer, real, vector
from identities.domains.cells import Regime
from identities.domains.drawing import draw
from identities.domains.points import key
from identities.domains.scales import REGIME_CYCLE
from tests.identities.spaces import POINTS, assert_inside, seeded, space_of


def drawn(space, name, regimes=REGIME_CYCLE, count=1600):
    random = Random(0)
    return np.array([draw(space, random, regimes[i % len(regimes)])[name] for i in range(count)], dtype=float)


@seeded
@given(POINTS)
def test_every_drawn_point_lies_in_its_domain(space_and_point):
    assert_inside(*space_and_point)


def test_a_seed_repeats():
    space = space_of(x=vector("n"))
    assert key(draw(space, Random(3), Regime.WILD)) == key(draw(space, Random(3), Regime.WILD))


def test_most_reals_are_ordinary_and_some_are_of_every_size():
    sizes = abs(drawn(space_of(x=real()), "x"))
    assert np.mean(sizes < 1e3) > 0.7
    for low, high in [(0, 0), (5e-324, 1e-290), (1e-20, 1e-3), (1e3, 1e20), (1e290, np.inf)]:
        assert np.any((low <= sizes) & (sizes <= high))


def test_the_ends_of_a_range_and_their_neighbourhood_are_drawn():
    x = drawn(space_of(x=real(2, 3)), "x")
    assert {2, 3} <= set(x)
    assert np.any((x > 3 - 1e-6) & (x < 3))


def test_small_draws_are_what_a_person_would_write():
    assert np.mean(drawn(space_of(x=real()), "x", [Regime.SMALL]) * 4 % 1 == 0) == 1


def test_entries_are_sometimes_tied():
    x = drawn(space_of(x=vector(3)), "x", [Regime.MODERATE])
    assert 0.02 < np.mean(x[:, 0] == x[:, 1]) < 0.3


def test_a_fixed_integer_is_kept_as_near_as_its_range_allows():
    point = draw(space_of(n=integer(1, 5), k=integer(0, "n")), Random(0), Regime.WILD, {"n": 3, "k": 9})
    assert key(point) == (3, 3)


def test_ranges_that_are_nearly_always_empty_are_an_error():
    space = space_of(n=integer(0, 10**9), a=integer(123_456, "n"), b=integer("n", 123_456))
    with pytest.raises(StatementError, match="nearly always empty"):
        draw(space, Random(0), Regime.SMALL)
