"""What a user of Hypothesis expects of a claim."""

import time
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import hypothesis
import numpy as np
import pytest
from hypothesis import event, given, note, settings, strategies as st

from identities import (
    StatementError,
    accurate,
    assume,
    at_least,
    at_most,
    check,
    claim,
    effort,
    equal,
    example,
    floating,
    integer,
    less,
    positive,
    probabilities,
    probability_is,
    real,
    simulation,
    vector,
)


def run(function, **domains):
    return check(claim(**domains)(function), seed=0)


def square_is_not_negative():
    return lambda x: at_least(x * x, 0)


@pytest.mark.parametrize(
    ("decorated", "judged"),
    [
        (lambda f: claim(x=real())(f), 100),
        (lambda f: claim(x=real())(settings(max_examples=7)(f)), 7),
        (lambda f: settings(max_examples=300)(claim(x=real())(f)), 300),
        (lambda f: effort(2)(settings(max_examples=7)(claim(x=real())(f))), 14),
        (lambda f: settings(max_examples=7)(effort(2)(claim(x=real())(f))), 14),
    ],
)
def test_max_examples_is_the_count_of_distinct_inputs(decorated, judged):
    seen = set()

    def identity(x):
        seen.add(float(x))
        return equal(x + x, 2 * x)

    assert check(decorated(identity), seed=0).measures["judged"] == judged <= len(seen)


def test_the_smallest_sizes_come_first():
    sizes = []
    run(lambda v: sizes.append(len(v)) or equal(v, v), v=vector("n"))
    assert sizes[:100] == sorted(sizes[:100]) and {1, 8} <= set(sizes[:100])


def test_too_little_time_is_undecided(monkeypatch):
    monkeypatch.setattr("identities.checking.claims.order.DRAW_SECONDS", 0.2)
    monkeypatch.setattr("identities.checking.claims.order.SEARCH_SECONDS", 0)
    result = run(lambda x: time.sleep(0.02) or equal(x, x), x=real())
    assert result.verdict == "undecided"
    assert "Time ran out" in str(result)


@pytest.mark.parametrize("domain", [real(1, 1 + Fraction(1, 2**51)), st.integers().map(lambda k: k % 3)])
def test_a_domain_that_has_no_more_needs_no_more(domain):
    result = run(lambda x: at_least(x, 0), x=domain)
    assert (result.verdict, result.measures["judged"], result.measures["proved"]) == ("holds", 3, False)


SHARED = st.shared(st.integers(0, 4), key="k")


@pytest.mark.parametrize(
    ("domains", "count"),
    [
        ({"a": st.booleans(), "b": integer(0, 9)}, 20),
        ({"a": st.sampled_from(range(30)), "b": st.integers(1, 30)}, 900),
        ({"a": vector("n", st.booleans()), "b": st.none()}, 510),
        ({"a": st.lists(integer(0, 1), max_size=2), "b": integer(1, 3).filter(lambda k: k != 2)}, 14),
        ({"a": SHARED, "b": SHARED.map(str)}, 5),
        ({"n": integer(1, 2), "a": vector("n", integer(0, 1)).map(tuple), "b": vector("n", integer(0, 1))}, 20),
    ],
)
def test_small_strategies_are_enumerated(domains, count):
    result = run(lambda a, b: True, **domains)
    assert (result.measures["judged"], result.measures["proved"]) == (count, True)


def test_a_strategy_that_hypothesis_gives_up_on_is_not_taken_for_finite():
    result = run(lambda k: True, k=st.integers(0, 10**6).filter(lambda k: k % 200 == 0))
    assert not result.measures["proved"]


def test_all_arguments_are_drawn_together():
    k = st.shared(st.integers(), key="k")
    assert run(lambda a, b, x: equal(a * x, b * x), a=k, b=k, x=real()).verdict == "holds"
    assert run(lambda u, v: equal(u @ v, v @ u), u=vector("n"), v=vector("n").map(np.sort)).verdict == "holds"
    assert run(lambda v: 20 <= len(v) <= 21, n=integer(20, 21), v=vector("n").map(np.sort)).verdict == "holds"


def test_strategies_and_boxes_are_both_shrunk():
    result = run(lambda xs, y: at_most(sum(xs) * y, 1000), xs=st.lists(st.integers()), y=real(1, 2))
    assert result.counterexample in ({"xs": [1001], "y": 1}, {"xs": [501], "y": 2})
    assert run(lambda v: at_most(np.sum(v), 5), v=vector("n", st.integers(0))).example == {"v": "[6]"}


@dataclass(frozen=True)
class Line:
    slope: float
    start: float


class Pair(NamedTuple):
    slope: float
    start: float


@pytest.mark.parametrize("kind", [Line, Pair])
def test_the_numbers_in_a_record_are_exact(kind):
    lines = st.builds(kind, real(), real())
    assert run(lambda line: equal(line.slope + line.start - line.start, line.slope), line=lines).passed
    result = run(lambda line: at_most(line.slope, 1), line=lines)
    assert (result.counterexample, result.measures["certified"]) == ({"line": kind(2, 0)}, True)


def test_an_array_of_draws_can_be_pinned():
    statement = claim(v=vector("n", st.fractions()))(lambda v: bool(v[0] != Fraction(1, 7919)))
    assert check(example(v=["1/7919", 2])(statement), seed=0).verdict == "refuted"


def test_notes_are_those_of_the_counterexample_and_cost_no_exactness():
    def noted(x):
        note(f"exp is {np.exp(x):.2f}, or {np.exp(x)}")
        return less(np.exp(x), 2)

    result = run(noted, x=real(0, 5))
    assert [line for line in result.details if "exp is" in line] == ["exp is 2.72, or 2.7182818284590452"]
    assert result.measures["certified"]


def test_events_are_counted_over_the_inputs_judged():
    def counted(k):
        event("parity", int(k) % 2)
        event("always")
        return True

    assert run(counted, k=integer(1, 4)).measures["events"] == {"parity: 0": 0.5, "parity: 1": 0.5, "always": 1}


def test_the_assume_of_hypothesis_is_steered_too():
    def on_a_plane(a, b):
        hypothesis.assume(a + b == 1)
        return at_most(a * b, 1 / 4)

    def ordered(a, b):
        hypothesis.assume(a < b)
        return less(a**3, b**3)

    assert run(on_a_plane, a=real(), b=real()).verdict == run(ordered, a=real(), b=real()).verdict == "holds"


def test_the_assume_of_hypothesis_works_in_a_simulation():
    def coin(rng, size, p):
        hypothesis.assume(p < 0.5)
        return probability_is(rng.random(size) < p, min(p, 0.5), within=0.1)

    assert check(simulation(p=real(0, 1))(coin), seed=0).verdict == "holds"


def test_a_simulation_takes_what_domains_compose_to():
    def die(rng, size, p, shift):
        return probability_is(rng.choice(len(p), size, p=p) == 0, p[0] + shift, within=0.1)

    sorted_chances = probabilities("n").map(np.sort)
    assert check(simulation(p=sorted_chances, shift=st.just(0))(die), seed=0).verdict == "holds"
    wrong = simulation(p=probabilities(3).map(np.sort), shift=st.sampled_from([0, 0.5]))(die)
    assert check(wrong, seed=0).counterexample["shift"] == 0.5


@pytest.mark.parametrize("pin", [hypothesis.example(x=7919.5), hypothesis.example(7919.5).via("a report")])
def test_the_example_of_hypothesis_pins_an_input_from_above_or_below(pin):
    def needle():
        return lambda x: bool(x != 7919.5)

    for statement in (claim(x=real())(pin(needle())), effort(1)(claim(x=real())(needle()))):
        pinned = statement if statement.examples else hypothesis.example(7919.5)(statement)
        assert check(pinned, seed=0).counterexample == {"x": 7919.5}


def test_derandomize_and_seed_fix_the_seed_unless_one_is_given():
    derandomized = settings(derandomize=True)(claim(x=real())(square_is_not_negative()))
    assert (check(derandomized).seed, check(derandomized, seed=5).seed) == (0, 5)
    assert check(hypothesis.seed(12)(claim(x=real())(square_is_not_negative()))).seed == 12


@settings(max_examples=3, deadline=None, database=None, derandomize=True)
@given(bound=positive(100))
def test_check_works_inside_given(bound):
    result = run(lambda x, k: at_most(x * k, 0), x=real(0, bound), k=st.integers(1, 9))
    assert result.verdict == "refuted"


def test_a_check_leaves_numpys_global_generator_alone():
    np.random.seed(1)
    run(lambda k: True, k=st.integers())
    assert np.random.random() == np.random.RandomState(1).random()


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        (lambda: run(lambda data: data.draw(st.integers()) < 9, data=st.data()), "st.composite"),
        (lambda: run(lambda x: bool(hypothesis.target(x)), x=real()), "Remove target"),
        (lambda: run(lambda x: hypothesis.target(float(x)) < 2, x=real(0, 1)), "Remove target"),
        (lambda: run(lambda r: r.random() < 2, r=st.randoms()), "draw a seed"),
        (lambda: claim(given(x=real())(lambda x: None)), "remove @given"),
        (lambda: claim(x=real())(hypothesis.example(1).xfail()(lambda x: True)), "@erratum"),
        (lambda: claim(x=real())(hypothesis.example(1, 2)(lambda x: True)), "name them"),
        (lambda: run(lambda k: True, k=st.integers(), n=integer(1, 2)), "no such parameter"),
        (lambda: run(lambda v, n: True, v=vector("n").map(np.sort), n=real()), "n=integer"),
        (lambda: run(lambda k: True, k=st.just(0).map(lambda k: 1 / k)), "raised ZeroDivisionError"),
    ],
)
def test_what_cannot_work_says_what_to_write(mistake, says):
    with pytest.raises(StatementError, match=says):
        mistake()


def test_a_premise_that_leaves_under_half_is_undecided():
    def rare(k):
        assume(hash(str(k)) == hash("0") or k == 1)
        return True

    assert run(rare, k=st.integers()).verdict == "undecided"


AWKWARD_NUMBERS = {
    "a complex number whose size overflows": st.just(complex(1.7e308, 1.7e308)),
    "the lowest int64": st.just(np.int64(-(2**63))),
    "a decimal that is no number": st.sampled_from([Decimal("NaN"), Decimal("sNaN"), Decimal("-Infinity")]),
    "a fraction below the doubles": st.just(Fraction(1, 10**400)),
    "a duration": st.just(np.timedelta64(3, "s")),
    "a long double": st.just(np.ones(2, np.longdouble)),
    "a strategy of integers past the doubles": st.integers(10**400, 10**400 + 1000),
    "a domain of integers past the doubles": integer(10**400, 10**400 + 1000),
}


@pytest.mark.parametrize("numbers", AWKWARD_NUMBERS.values(), ids=AWKWARD_NUMBERS)
def test_awkward_numbers_do_not_break_the_check(numbers):
    assert run(lambda x, y: at_most(y * y, 1), x=numbers, y=real(0, 1)).verdict == "holds"
    naive = floating(lambda y: np.log(1 + y))
    assert run(lambda x, y: accurate(naive(y), np.log1p(y)), x=numbers, y=real(0, 1)).verdict == "refuted"
