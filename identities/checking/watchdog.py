"""Ends an evaluation that is past its deadline but never looks at the clock, as a loop in floats does not.

A second thread watches, and raises `Overdue` in the first. Compiled code cannot be interrupted: it gets the exception
when it returns.
"""

import ctypes
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from identities.arithmetic.evaluation import current
from identities.errors import Overdue

_SECONDS_BETWEEN_LOOKS = 0.25

_deadlines: dict[int, float] = {}
"""For each thread that is in an interruptible block."""


class interruptible:
    """A block that may end in `Overdue`, once the current evaluation's time is up."""

    def __enter__(self) -> None:
        _deadlines[threading.get_ident()] = current().meter.deadline

    def __exit__(self, *_: object) -> None:
        _deadlines.pop(threading.get_ident(), None)


@contextmanager
def watching() -> Iterator[None]:
    """Watch this thread for the length of the block."""
    watched, is_over = threading.get_ident(), threading.Event()

    def watch() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
            # It raises at each look, since the user's code may catch everything.
            if time.monotonic() > _deadlines.get(watched, math.inf):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(watched), ctypes.py_object(Overdue))

    watcher = threading.Thread(target=watch, name="pytest-identities watchdog", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
