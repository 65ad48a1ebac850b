"""Keeps BLAS to one thread during a fit. After any call its idle threads spin, on the CPUs that our passes need."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

_OWNER = threading.Lock()
"""Held by the fit that set the limit."""


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit belongs to the process, and only the thread that set it can lift it.

    So of fits that overlap, the first sets it and lifts it, and the others leave it alone.
    """
    if not _OWNER.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1):
            yield
    finally:
        _OWNER.release()
