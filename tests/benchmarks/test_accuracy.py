"""Wrong verdicts on pairs of sound and unstable code, beside Hypothesis with `assert_allclose`."""

import warnings

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from identities import at_most, check, claim, floating, real
from identities.arithmetic.arrays import entries
from identities.arithmetic.evaluation import Evaluation, Options
from identities.arithmetic.source.program import Program
from identities.domains.cells import Integers
from identities.domains.points import as_box
from identities.domains.space import Space
from tests.practice.later_pairs import HELD_OUT
from tests.practice.pairs import DEVELOPED_ON, SINGLE

SEEDS = range(5)
TOLERANCES = {
    "its default": {np.float64: (1e-7, 0), SINGLE: (1e-7, 0)},
    "PyTorch's": {np.float64: (1e-7, 1e-7), SINGLE: (1.3e-6, 1e-5)},
    "a loose rtol": {np.float64: (1e-6, 1e-300), SINGLE: (1e-3, 1e-37)},
}
"""rtol and atol, by the type."""


def exact_in_doubles(pair, program, space, point):
    with Evaluation(Options(precision=6144)), program.running():
        values = entries(program.call({"arguments": space.build(point).values()}))
        rounded = [complex(x.real.nearest(), x.imag.nearest()) for x in values.flat]
    return np.real_if_close(np.reshape(rounded, values.shape), tol=1e-300)


def passes_hypothesis(pair, code, tolerance, seed):
    """The same ranges from `st.floats` and `st.integers`, and 100 examples. It is given the exact answer for free."""
    space, program = Space(pair.statement(code)), Program(lambda arguments: pair.exact(*arguments), {})
    rtol, atol = tolerance[pair.dtype]

    @hypothesis.seed(seed)
    @hypothesis.settings(
        deadline=None, phases=[hypothesis.Phase.generate], suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(st.data())
    def test(data):
        point = {}
        for name in space.domains:
            cell, shape = space.layout(name, point)
            items = (st.integers if isinstance(cell, Integers) else st.floats)(cell.lo, cell.hi)
            point[name] = as_box([data.draw(items) for _ in np.ndindex(shape)], shape)
        arguments = [space.domains[name].in_doubles(point[name]) for name in space.arguments]
        expected = exact_in_doubles(pair, program, space, point)
        limits = np.finfo(pair.dtype)
        sizes = np.concatenate([np.ravel(np.abs(x)) for x in arguments])
        hypothesis.assume(np.all((sizes == 0) | ((sizes >= limits.tiny) & (sizes <= limits.max))))
        np.testing.assert_allclose(floating(code, pair.dtype)(*arguments), expected, rtol=rtol, atol=atol)

    try:
        with warnings.catch_warnings(action="ignore"):
            test()
    except (AssertionError, ArithmeticError, hypothesis.errors.Flaky):
        return False
    return True


def count_wrong(pairs, is_right):
    """The means over the seeds."""
    runs = [(pair, seed) for pair in pairs if pair.can_run for seed in SEEDS]
    failed = sum(not is_right(pair, pair.sound, seed, True) for pair, seed in runs) / len(SEEDS)
    passed = sum(not is_right(pair, pair.unstable, seed, False) for pair, seed in runs) / len(SEEDS)
    return {"sound code fails": failed, "unstable code passes": passed, "wrong": failed + passed}


@pytest.mark.parametrize(("half", "pairs"), [("developed on", DEVELOPED_ON), ("held out", HELD_OUT)])
@pytest.mark.parametrize("tolerance", [None, *TOLERANCES])
def test_wrong_verdicts(tables, half, pairs, tolerance):
    def is_right(pair, code, seed, is_sound):
        if tolerance is None:
            return check(pair.statement(code), seed).verdict == ("holds" if is_sound else "refuted")
        return passes_hypothesis(pair, code, TOLERANCES[tolerance], seed) == is_sound

    row = "accurate" if tolerance is None else f"assert_allclose with {tolerance}"
    tables[f"Wrong verdicts on {len(pairs)} pairs, {half}"][row] = count_wrong(pairs, is_right)


@pytest.mark.parametrize("name", ["ordinary", "accurate"])
def test_a_scalar_claim(race, name):
    ordinary = claim(x=real(-1, open=True))(lambda x: at_most(np.log1p(x), x))
    statement = ordinary if name == "ordinary" else DEVELOPED_ON[0].statement(np.log1p)
    assert race("A claim on log1p, ms", "check", name, lambda: check(statement, seed=0)).passed
