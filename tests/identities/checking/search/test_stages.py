"""Each stage finds the kind of counterexample that it is there for, which random points alone do not."""

import contextlib
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given

from identities import at_least, claim, close, integer, real, vector
from identities.checking.claims.judge import Judge
from identities.checking.premises.steering import Steering
from identities.checking.search.descent import Tactic, descend
from identities.checking.search.explorer import BudgetSpent, Explorer
from identities.checking.search.margins import Probe
from identities.checking.search.mutation import mutate
from identities.checking.search.stages import bisect, evolve, scatter, sweep
from identities.domains.points import as_box
from identities.domains.space import Space
from tests.identities.spaces import POINTS, RANDOMS, assert_inside, seeded


def explorer_of(statement, proposed, in_floats=True):
    space = Space(statement)
    judge, random = Judge(space, {}, 1), Random(0)
    return Explorer(
        space, Probe(judge, space, in_floats), Steering(space, judge, random), random, proposed.append, math.inf
    )


def proposals(statement, *stages, budget=3000, in_floats=True):
    proposed = []
    explorer = explorer_of(statement, proposed, in_floats)
    for stage in stages:
        explorer.begin_stage(budget)
        with contextlib.suppress(BudgetSpent), np.errstate(all="ignore"):
            stage(explorer)
    return proposed


def test_scatter_finds_a_region_of_one_in_a_few_hundred():
    found = proposals(claim(x=real(0, 1))(lambda x: not 0.31 < x < 0.315), scatter)
    assert found
    assert all(0.31 < point["x"] < 0.315 for point in found)


def test_sweep_finds_one_integer_among_thousands():
    statement = claim(n=integer(-(10**6), 10**6))(lambda n: n != -1357)
    assert not proposals(statement, scatter)
    assert [point["n"] for point in proposals(statement, sweep)] == [-1357]


def bowl():
    return claim(x=vector(3, real(0, 1)))(lambda x: at_least(1 + np.sum((x - [0.3, 0.6, 0.9]) ** 2), 1 + 1e-4))


@pytest.mark.parametrize("stages", [[descend], [scatter, evolve]])
def test_following_the_margin_finds_the_bottom_of_a_bowl(stages):
    assert not proposals(bowl(), scatter)
    assert np.allclose(proposals(bowl(), *stages)[0]["x"].astype(float), [0.3, 0.6, 0.9], atol=0.01)


def test_bisect_finds_where_a_result_changes_its_size():
    @claim(x=real(0, 1000))
    def step(x):
        value = 1 / (1 + np.exp(1e4 * (617 - x)))
        return close(0.0 if 1e-6 < value < 0.9 else float(value), value, rtol=1e-3, atol=1e-200)

    assert not proposals(step, scatter, in_floats=False)
    assert abs(proposals(step, bisect, in_floats=False)[0]["x"] - 617) < 0.01


def test_a_stage_keeps_to_its_budget():
    explorer = explorer_of(bowl(), [])
    explorer.begin_stage(50)
    with pytest.raises(BudgetSpent):
        descend(explorer)
    assert explorer.probe.calls == 51


def test_the_tactics_mix():
    assert len({Tactic.number(attempt) for attempt in range(420)}) == 2 * 2 * 2 * 3


def test_a_claim_that_cannot_run_on_floats_is_probed_on_balls():
    probe, point = (
        explorer_of(claim(x=real())(lambda x: at_least(x.ball.is_finite() + x, 0)), []).probe,
        {"x": as_box(1.0)},
    )
    assert probe(point)[0].comparison is None
    probe.choose_arithmetic([point])
    assert probe(point)[0].margin == 1


@seeded
@given(POINTS, RANDOMS)
def test_every_mutation_lies_in_its_domain(space_and_point, random):
    space, point = space_and_point
    for _ in range(5):
        point = mutate(space, point, random)
        assert_inside(space, point)
