"""Values from Hypothesis strategies, as a function of the seed alone."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import InvalidArgument, Unsatisfiable
from hypothesis.internal.conjecture import providers

from identities.errors import StatementError

POOL = 200
"""Values drawn from each strategy at an effort of 1."""

_MAX_SHRINKS = 500


class _Found(Exception):
    pass


def _run(test: Callable[[Any], None], strategy: Any, seed: int, count: int, phases: list[Phase]) -> None:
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
        with _without_local_constants():
            hypothesis.seed(seed)(settings(hypothesis.given(strategy)(test)))()  # type: ignore[no-untyped-call]
    except (InvalidArgument, Unsatisfiable) as error:
        raise StatementError(f"Nothing can be drawn from {strategy!r}: {error}") from None


@contextlib.contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in literals from whatever modules are imported, which would tie a result to test selection."""
    providers.CONSTANTS_CACHE.cache.clear()
    with mock.patch.object(providers, "_get_local_constants", providers.Constants):  # type: ignore[attr-defined]
        yield
    providers.CONSTANTS_CACHE.cache.clear()


def draw_values(strategy: Any, seed: int, count: int) -> list[Any]:
    """Up to `count` values, the simplest first. Fewer means that the strategy has no more."""
    values: list[Any] = []
    _run(lambda value: values.append(value), strategy, seed, count, [Phase.generate])
    return values


def shrink_value(strategy: Any, seed: int, count: int, fails: Callable[[Any], bool]) -> list[Any]:
    """The simplest failing value that Hypothesis reaches from those of `draw_values`, in a list, if there is one."""
    failing: list[Any] = []
    calls = 0

    def test(value: Any) -> None:
        nonlocal calls
        calls += 1
        if (failing and repr(value) == repr(failing[-1])) or (calls <= count + _MAX_SHRINKS and fails(value)):
            failing.append(value)
            raise _Found

    with contextlib.suppress(_Found, hypothesis.errors.Flaky):
        _run(test, strategy, seed, count, [Phase.generate, Phase.shrink])
    return failing[-1:]
