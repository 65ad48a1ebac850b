from random import Random

import pytest
from hypothesis import given, strategies as st

from identities import integer, real, vector
from identities.checking.search.shrinking import Shrinker
from identities.checking.search.simplicity import complexity, cost
from identities.domains.held import holding
from identities.domains.points import as_box, key
from identities.domains.values import values_at
from tests.identities.spaces import POINTS, RANDOMS, assert_inside, seeded, space_of


def shrunk(space, point, fails):
    simplest = Shrinker(space, point, lambda p: fails(**values_at(space, p)), lambda: False).run(Random(0))
    return values_at(space, simplest)


@seeded
@given(POINTS, RANDOMS)
def test_every_point_tried_lies_in_its_domain_and_the_result_fails_and_is_simpler(space_and_point, random):
    space, point = space_and_point
    failing, tried = {key(point)}, []

    def fails(candidate):
        assert_inside(space, candidate)
        tried.append(candidate)
        if random.random() < 0.3:
            failing.add(key(candidate))
        return key(candidate) in failing

    simplest = Shrinker(space, point, fails, lambda: len(tried) >= 12).run(random, restarts=3)
    assert len(tried) <= 12
    assert key(simplest) in failing
    assert complexity(space, simplest) <= complexity(space, point)


def test_numbers_are_ranked_as_a_reader_would():
    numbers = [0, 1, -1, 2, 0.5, 37, 0.37, 0.3712, 3.712e-40]
    assert sorted(numbers, key=cost) == numbers


@pytest.mark.parametrize(
    ("domain", "start", "fails", "simplest"),
    [
        (integer(0, 10**9), 987_654_321, lambda x: x >= 4321, 4321),
        (real(), 123.456789, lambda x: x > 100, 200),
        (real(0.3, 0.4), 0.3456789, lambda x: 0.3452 < x < 0.3468, 0.346),
        (real(), -7.77e-200, lambda x: x < 0, -1),
    ],
)
def test_one_number(domain, start, fails, simplest):
    assert shrunk(space_of(x=domain), {"x": as_box(start)}, fails) == {"x": simplest}


def test_sizes_shrink_in_all_the_arguments_that_share_them():
    point = {"n": as_box(4), "u": as_box([3.3, -8.1, 2.2, 9.9], (4,)), "v": as_box([1.7, 5.5, 0.3, 4.1], (4,))}
    values = shrunk(
        space_of(u=vector("n"), v=vector("n")), point, lambda u, v: any(a < 0 < b for a, b in zip(u, v, strict=True))
    )
    assert values == {"u": [-1], "v": [1]}


def test_equal_coordinates_move_together():
    point = {"x": as_box(12.345), "y": as_box(12.345)}
    assert shrunk(space_of(x=real(), y=real()), point, lambda x, y: x == y and 12.342 < x < 12.358) == {
        "x": 12.35,
        "y": 12.35,
    }


def test_hypothesis_shrinks_a_value_of_its_own():
    space = space_of(k=st.integers())
    largest = max((draw.held for draw in space.strategies.draw(0, 100)), key=lambda held: held.values["k"])
    assert shrunk(space, holding(largest), lambda k: k >= 1000) == {"k": 1000}
