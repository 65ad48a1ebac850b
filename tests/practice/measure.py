"""Measures the checker on the practice set, beside plain Hypothesis: python -m tests.practice.measure [seeds]"""

import statistics
import sys
import time
import warnings

import hypothesis
import numpy as np
from hypothesis import strategies as st

from identities import check
from identities.arithmetic.evaluation import Evaluation, Mode, Options
from identities.checking.claims.judge import parts
from identities.domains.cells import Integers
from identities.domains.points import as_box, read_as_floats
from identities.domains.space import Space
from identities.errors import Interruption
from identities.relations.comparisons import Relation
from identities.statements import Statement
from tests.practice import falsehoods, theorems


def statements(module):
    return [value for value in vars(module).values() if isinstance(value, Statement)]


def passes_in_floats(part):
    if not isinstance(part, Relation):
        return np.all(part)
    if not part.comparison.is_inequality:
        return np.all(np.isclose(np.asarray(part.left, dtype=complex), np.asarray(part.right, dtype=complex)))
    left, right = np.asarray(part.left, dtype=float), np.asarray(part.right, dtype=float)
    return np.all((left > right if part.comparison.is_left_larger else left < right) | np.isclose(left, right))


def plain_hypothesis(statement, seed):
    """The same statement and domain, with 100 examples from `st.floats` and `st.integers`, and `np.isclose`.

    A statement that uses `exact`, `derivative` or `integral` still gets our arithmetic for those, to its advantage.
    """
    space = Space(statement)

    @hypothesis.seed(seed)
    @hypothesis.settings(
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def test(data):
        point = {}
        for name in space.domains:
            cell, shape = space.layout(name, point)
            entries = (st.integers if isinstance(cell, Integers) else st.floats)(cell.lo, cell.hi)
            point[name] = as_box([data.draw(entries) for _ in np.ndindex(shape)], shape)
        try:
            with Evaluation(Options(Mode.PROBE, 128)):
                assert all(map(passes_in_floats, parts(statement.function(**space.build(point, read_as_floats)))))
        except Interruption:
            hypothesis.reject()

    try:
        with warnings.catch_warnings(action="ignore"):
            test()
    except hypothesis.errors.Unsatisfiable:
        return "undecided"
    except Exception:
        return "refuted"
    return "holds"


def measure(name, verdict_of, seeds):
    alarms, found, seconds = [], [], []
    for seed in seeds:
        alarms.append(0)
        for statement in statements(theorems):
            begun = time.perf_counter()
            alarms[-1] += verdict_of(statement, seed) != "holds"
            seconds.append(time.perf_counter() - begun)
        found.append(sum(verdict_of(statement, seed) == "refuted" for statement in statements(falsehoods)))
    print(
        f"{name}: {min(alarms)} to {max(alarms)} of {len(statements(theorems))} theorems fail, "
        f"{min(found)} to {max(found)} of {len(statements(falsehoods))} falsehoods are refuted, "
        f"and the median theorem takes {statistics.median(seconds):.2f} s"
    )


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 10)
    measure("identities", lambda statement, seed: check(statement, seed).verdict, seeds)
    measure("Hypothesis with np.isclose", plain_hypothesis, seeds)
