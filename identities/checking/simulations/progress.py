"""Shows how far a long simulation has come, and the time left."""

import time
from typing import NoReturn, TextIO

from tqdm import tqdm

QUIET_SECONDS = 3
"""A shorter simulation shows nothing."""

_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} so far, about {remaining} left"
_NEARLY_DONE = 0.95
"""The estimate of the samples needed is on the low side, so a value of the parameters waits here until it is done."""


class Progress:
    """Work is counted in values of the parameters that run to a verdict."""

    def __init__(self, name: str, terminal: TextIO | None) -> None:
        self.total = 1.0
        self._name = name
        self._terminal = terminal
        self._done = 0.0
        self._start = time.time()
        self._bar: tqdm[NoReturn] | None = None

    def advance(self, work: float) -> None:
        self._done += work

    def show(self, share: float, work: float) -> None:
        """A value of the parameters that counts for `work` has had this share of the samples that it needs."""
        if self._terminal is None or time.time() - self._start < QUIET_SECONDS:
            return
        done = min(self._done + work * min(share, _NEARLY_DONE), self.total * _NEARLY_DONE)
        if self._bar is None:
            self._terminal.write("\n")  # pytest is in the middle of a line.
            self._bar = tqdm(
                desc=self._name,
                total=self.total,
                file=self._terminal,
                bar_format=_FORMAT,
                dynamic_ncols=True,
                leave=False,
                smoothing=0,
                miniters=0,
                delay=QUIET_SECONDS,
            )
            self._bar.start_t = self._start
        self._bar.update(max(done - self._bar.n, 0))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
