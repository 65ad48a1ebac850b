"""Runs a claim once more at its counterexample, for what it prints and notes there, and for a debugger."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import FrameType, FunctionType, TracebackType

from hypothesis.reporting import with_reporter

from identities.arithmetic.callers import is_engine, module_of
from identities.checking.claims.judge import Judge
from identities.checking.claims.outcomes import Refutation
from identities.domains.space import Space
from identities.domains.values import admit
from identities.private.conjecture import TestContext


@dataclass
class Audience:
    """Whoever is shown the run."""

    forget_output: Callable[[], object] = lambda: None
    """Drops what the claim has printed at other inputs."""
    has_debugger: bool = False
    traceback: TracebackType | None = None
    """Set for a debugger. It ends in the user's code, where the claim failed."""


def replayed(space: Space, judge: Judge, found: Refutation, audience: Audience) -> Refutation:
    """With its notes."""
    notes: list[object] = []
    arguments = functools.partial(admit, space, found.values, may_be_large=True)
    audience.forget_output()
    with (
        TestContext(reports_notes=True),
        with_reporter(notes.append),
        _first_frame(space.statement.function, audience.has_debugger) as frames,
    ):
        error = judge.rerun(arguments, found.outcome)
    if audience.has_debugger:
        audience.traceback = _through_users_code(error, frames)
    return replace(found, notes=tuple(map(str, notes)))


@contextmanager
def _first_frame(function: FunctionType, is_wanted: bool) -> Iterator[list[tuple[FrameType, int, int]]]:
    """The frame of the function's first call, with its instruction and line each time that it returns or yields."""
    exits: list[tuple[FrameType, int, int]] = []
    first: list[FrameType] = []
    place, profiler = (function.__code__.co_filename, function.__code__.co_firstlineno), sys.getprofile()

    def watch(frame: FrameType, event: str, value: object) -> None:
        if not first and event == "call" and (frame.f_code.co_filename, frame.f_code.co_firstlineno) == place:
            first.append(frame)
        if first and event == "return" and frame is first[0] and not (exits and value is None):
            exits.append((frame, frame.f_lasti, frame.f_lineno))

    if not is_wanted:
        yield exits
        return
    sys.setprofile(watch)
    try:
        yield exits
    finally:
        sys.setprofile(profiler)


def _through_users_code(error: Exception | None, exits: list[tuple[FrameType, int, int]]) -> TracebackType | None:
    steps, step = [], error.__traceback__ if error else None
    while step is not None:
        if not is_engine(module_of(step.tb_frame)):
            steps.append((step.tb_frame, step.tb_lasti, step.tb_lineno))
        step = step.tb_next
    traceback = None
    for frame, instruction, line in reversed(steps or exits[-1:]):
        traceback = TracebackType(traceback, frame, instruction, line)
    return traceback
