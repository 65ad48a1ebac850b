"""Which code is the user's own."""

import enum
import functools
import sys
from pathlib import Path

from identities.arithmetic.callers import is_engine

_INSTALLED = {"site-packages", "dist-packages"}
_FLOATING_POINT_MODULES = {"math", "cmath", "statistics", "random", "_random", "decimal"}


class Owner(enum.Enum):
    USER = enum.auto()
    LIBRARY = enum.auto()
    """It computes in floating point, unless we have an exact version of it."""
    NEUTRAL = enum.auto()
    """Python itself, Hypothesis, or this package. It does whatever its arguments do."""


@functools.cache
def owner_of_module(name: str, home: str) -> Owner:
    """`home` is the package that the claim is in, which is the user's even if it is installed."""
    package = name.partition(".")[0]
    if is_engine(name):
        return Owner.NEUTRAL
    if package == home:
        return Owner.USER
    if package in _FLOATING_POINT_MODULES or package == "simulations":
        return Owner.LIBRARY
    if package in sys.stdlib_module_names or package == "hypothesis":
        return Owner.NEUTRAL
    return Owner.LIBRARY if _is_installed(getattr(sys.modules.get(name), "__file__", None) or "") else Owner.USER


def _is_installed(file: str) -> bool:
    return bool(_INSTALLED.intersection(Path(file).parts))
