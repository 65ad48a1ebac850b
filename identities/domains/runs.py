"""Runs of Hypothesis, each a function of its seed alone."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.database import InMemoryExampleDatabase
from hypothesis.errors import Flaky, InvalidArgument, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from identities.errors import StatementError
from identities.private.conjecture import in_isolation, with_a_spare_choice

Value = TypeVar("Value")

_QUIET = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate],
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class Batch(NamedTuple, Generic[Value]):
    values: list[Value]
    """The simplest comes first."""
    is_everything: bool


class _Found(Exception):
    pass


class _OneFailure(InMemoryExampleDatabase):
    """Offers these choices to any test."""

    def __init__(self, choices: bytes) -> None:
        super().__init__()
        self._choices = choices

    def fetch(self, key: bytes) -> Iterable[bytes]:
        return [self._choices]


def _run(
    test: Callable[[Value], None], strategy: SearchStrategy[Value], seed: int, settings: hypothesis.settings
) -> bool:
    """Whether it tried every value."""
    with in_isolation() as ending:
        settings(hypothesis.seed(seed)(hypothesis.given(strategy)(test)))()
    return ending.is_exhausted


def draw_batch(strategy: SearchStrategy[Value], seed: int, count: int, described: str) -> Batch[Value]:
    """From 1 to `count` values. `described` names the strategy in an error."""
    values: list[Value] = []

    def keep(value: Value) -> None:
        values.append(value)

    try:
        return Batch(values, _run(keep, strategy, seed, hypothesis.settings(_QUIET, max_examples=count)))
    except (InvalidArgument, Unsatisfiable) as error:
        raise StatementError(f"Nothing can be drawn from {described}: {error}") from None
    except StatementError:
        raise
    except Exception as error:
        raise StatementError(f"Drawing from {described} raised {type(error).__name__}: {error}") from error


def shrink_choices(strategy: SearchStrategy[Value], choices: bytes, fails: Callable[[Value], bool]) -> Value | None:
    """The simplest failing value that Hypothesis reaches from these choices."""
    simplest = None

    def test(value: Value) -> None:
        nonlocal simplest
        if fails(value):
            simplest = value
            raise _Found

    database = _OneFailure(with_a_spare_choice(choices))
    settings = hypothesis.settings(_QUIET, database=database, phases=[Phase.reuse, Phase.shrink])
    with contextlib.suppress(_Found, Flaky, Unsatisfiable):
        _run(test, strategy, 0, settings)
    return simplest
