"""Whose code is running: the user's, a library's, or our own."""

import functools
import os
import sys
from contextvars import ContextVar
from types import FrameType

_ENGINE = tuple(
    f"identities.{part}" for part in ("arithmetic", "checking", "domains", "figures", "relations", "statements")
)
"""The parts of this package that run while a statement does. A statement counts as the user's wherever it is kept."""

numpy_function: ContextVar[str] = ContextVar("numpy_function", default="")
"""The name of the NumPy function whose own code is running on exact values, if there is one."""


def is_engine(module: str) -> bool:
    return module.startswith(_ENGINE)


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def package_of(frame: FrameType) -> str:
    return module_of(frame).partition(".")[0]


def place(frame: FrameType, line: int) -> str:
    """A line of source as a report names it: `test_sums.py:12`."""
    return f"{os.path.basename(frame.f_code.co_filename)}:{line}"


@functools.cache
def _is_not_the_users(module: str) -> bool:
    return is_engine(module) or module.partition(".")[0] in ("numpy", "scipy")


def current_line() -> str:
    """The innermost line of the user's code that is running."""
    frame = sys._getframe(1)
    while frame.f_back and _is_not_the_users(module_of(frame)):
        frame = frame.f_back
    return place(frame, frame.f_lineno)
