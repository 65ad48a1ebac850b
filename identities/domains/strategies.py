"""Values from Hypothesis strategies, as a function of the seed alone."""

import contextlib
from collections.abc import Callable

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import InvalidArgument, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from identities.errors import StatementError
from identities.private import without_local_constants

POOL = 200
"""Values drawn from each strategy at an effort of 1."""

_MAX_SHRINKS = 500


class _Found(Exception):
    pass


def _run(
    test: Callable[[object], None], strategy: SearchStrategy[object], seed: int, count: int, phases: list[Phase]
) -> None:
    settings = hypothesis.settings(
        max_examples=count,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        with without_local_constants():
            hypothesis.seed(seed)(settings(hypothesis.given(strategy)(test)))()
    except (InvalidArgument, Unsatisfiable) as error:
        raise StatementError(f"Nothing can be drawn from {strategy!r}: {error}") from None


def draw_values(strategy: SearchStrategy[object], seed: int, count: int) -> list[object]:
    """Up to `count` values, the simplest first. Fewer means that the strategy has no more."""
    values: list[object] = []
    _run(lambda value: values.append(value), strategy, seed, count, [Phase.generate])
    return values


def shrink_value(
    strategy: SearchStrategy[object], seed: int, count: int, fails: Callable[[object], bool]
) -> list[object]:
    """The simplest failing value that Hypothesis reaches from those of `draw_values`, in a list, if there is one."""
    failing: list[object] = []
    calls = 0

    def test(value: object) -> None:
        nonlocal calls
        calls += 1
        if (failing and repr(value) == repr(failing[-1])) or (calls <= count + _MAX_SHRINKS and fails(value)):
            failing.append(value)
            raise _Found

    with contextlib.suppress(_Found, hypothesis.errors.Flaky):
        _run(test, strategy, seed, count, [Phase.generate, Phase.shrink])
    return failing[-1:]
