"""Hypothesis's engine, Conjecture: the choices from which it builds a value, and the context in which a test runs."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias, TypeVar, cast

import hypothesis
from hypothesis import _settings, control, statistics
from hypothesis.database import ExampleDatabase, choices_from_bytes, choices_to_bytes
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.choice import ChoiceNode
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import SearchStrategy

Source: TypeAlias = ConjectureData
"""What a strategy draws from. It has `draw`, `draw_bytes`, `draw_float` and `draw_integer`."""

ChoiceValue: TypeAlias = int | float | bool | str | bytes

Value = TypeVar("Value")

_turn = threading.RLock()


class Choice(NamedTuple):
    value: ChoiceValue
    lo: float
    hi: float
    """The range that a number was chosen from."""


class Ending:
    """How a run of Hypothesis ended."""

    is_exhausted = False
    """Whether it had tried every value that there is."""


@contextmanager
def in_isolation() -> Iterator[Ending]:
    """For a run of Hypothesis that is no part of any `@given` test round it, and that depends on its seed alone.

    Left to itself, Hypothesis mixes in literals from whatever modules are imported.
    """
    ending = Ending()

    def note_ending(run: object) -> None:
        ending.is_exhausted = isinstance(run, dict) and run.get("stopped-because") == "nothing left to do"

    with _turn, control._current_build_context.with_value(None), statistics.collector.with_value(note_ending):  # type: ignore[arg-type]
        original = providers._get_local_constants
        providers.CONSTANTS_CACHE.cache.clear()
        providers._get_local_constants = providers.Constants  # type: ignore[attr-defined]
        try:
            yield ending
        finally:
            providers._get_local_constants = original
            providers.CONSTANTS_CACHE.cache.clear()


def choices_so_far(source: Source) -> bytes:
    return choices_to_bytes(source.choices)


def count_shared(source: Source) -> int:
    """The values of `st.shared` that have been drawn."""
    return len(source._shared_strategy_draws)


def with_a_spare_choice(choices: bytes) -> bytes:
    """Hypothesis takes a failure in its database for shrunk already, unless some of its choices go unused."""
    return choices + choices_to_bytes([False])


def as_bytes(values: Sequence[ChoiceValue]) -> bytes:
    return choices_to_bytes(values)


def _source_of(choices: bytes) -> Source:
    return ConjectureData.for_choices(choices_from_bytes(choices) or ())


def _replay(strategy: SearchStrategy[Value], source: Source) -> Value | None:
    try:
        with control.BuildContext(source, wrapped_test=replayed):
            return source.draw(strategy)
    except (hypothesis.errors.StopTest, hypothesis.errors.UnsatisfiedAssumption):
        return None


def replayed(strategy: SearchStrategy[Value], choices: bytes) -> Value | None:
    """The value that these choices give. None if they no longer fit the strategy."""
    return _replay(strategy, _source_of(choices))


def with_ranges(strategy: SearchStrategy[object], choices: bytes) -> list[Choice]:
    """These choices as the strategy makes them. Empty if they no longer fit it."""
    source = _source_of(choices)
    if _replay(strategy, source) is None:
        return []
    return [_with_range(node) for node in source.nodes]


def _with_range(node: ChoiceNode) -> Choice:
    if node.was_forced:
        return Choice(node.value, 0, 0)
    lo, hi = (cast("float | None", node.constraints.get(end)) for end in ("min_value", "max_value"))
    return Choice(node.value, -math.inf if lo is None else lo, math.inf if hi is None else hi)


class TestContext:
    """Lets `note`, `event` and `assume` be called as they are under `@given`."""

    __test__ = False

    def __init__(self, reports_notes: bool = False) -> None:
        self._source = ConjectureData.for_choices(())
        self._context = control.BuildContext(self._source, is_final=reports_notes, wrapped_test=TestContext)

    def __enter__(self) -> "TestContext":
        self._context.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._context.__exit__(None, None, None)

    def take_events(self) -> list[str]:
        """Those since the last call."""
        events = [name if payload == "" else f"{name}: {payload}" for name, payload in self._source.events.items()]
        self._source.events.clear()
        return events

    @property
    def has_targets(self) -> bool:
        return bool(self._source.target_observations)


def databases_chosen(settings: hypothesis.settings) -> list[ExampleDatabase | None]:
    """By these settings and those that they inherit from, the nearest first, leaving out Hypothesis's `ci` profile.

    `derandomize=True` chooses None.
    """
    chosen = []
    link: hypothesis.settings | None = settings
    while link is not None:
        if link is not _settings.CI and link._database is not _settings.not_set:  # type: ignore[attr-defined]
            chosen.append(link._database)
        link = link._fallback
    return chosen
