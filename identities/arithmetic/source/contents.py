"""What kind of numbers the arguments of a call hold. That decides how the call is run."""

import enum
import functools
import gc
import inspect
import types
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from identities.arithmetic.arrays import ExactArray
from identities.arithmetic.conversion import Written
from identities.arithmetic.numbers import Number

_MAX_DEPTH = 8
"""Of containers and objects within one another."""

_HOLDS_NOTHING = frozenset((int, bool, str, bytes, range, slice, type(None)))


class Contents(enum.IntEnum):
    """A whole has the highest contents of its parts."""

    INTEGERS = 0
    """Or no numbers at all."""
    WRITTEN = 1
    FLOATS = 2
    EXACT = 3


def contents(values: Iterable[object], depth: int = _MAX_DEPTH, seen: set[int] | None = None) -> Contents:
    found = Contents.INTEGERS
    for value in values:
        if type(value) in _HOLDS_NOTHING:
            continue
        if isinstance(value, (Number, ExactArray)):
            return Contents.EXACT
        if seen is None:
            seen = set()
        found = max(found, _contents_of(value, depth, seen))
        if found is Contents.EXACT:
            break
    return found


def _contents_of(value: object, depth: int, seen: set[int]) -> Contents:
    if isinstance(value, Written):
        return Contents.WRITTEN
    if isinstance(value, float | complex | np.inexact):
        return Contents.FLOATS
    if isinstance(value, np.ndarray) and value.dtype != object:
        return Contents.FLOATS if value.dtype.kind in "fc" else Contents.INTEGERS
    if depth == 0 or id(value) in seen:
        return Contents.INTEGERS
    seen.add(id(value))
    return contents(_parts(value), depth - 1, seen)


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple | set | frozenset | deque):
        return value
    if isinstance(value, dict):
        return (*value, *value.values())
    if isinstance(value, np.ndarray):
        return value.flat
    if isinstance(value, types.FunctionType):
        return closure_values(value)
    if isinstance(value, types.MethodType):
        return (value.__self__,)
    if isinstance(value, functools.partial):
        return (value.func, *value.args, *value.keywords.values())
    if isinstance(value, types.GeneratorType):
        return list(value.gi_frame.f_locals.values()) if value.gi_frame else ()
    if isinstance(value, type | types.ModuleType):
        return ()
    if isinstance(value, Iterator):  # It cannot be looked into without using it up, but it names what it draws on.
        return gc.get_referents(value)
    return _attributes(value)


def _attributes(value: object) -> list[object]:
    slots = (name for kind in type(value).__mro__ for name, x in vars(kind).items() if inspect.ismemberdescriptor(x))
    return [*getattr(value, "__dict__", {}).values(), *(getattr(value, name, None) for name in slots)]


def closure_values(function: types.FunctionType) -> list[object]:
    """Those that have been assigned."""
    return [value for cell in function.__closure__ or () for value in gc.get_referents(cell)]
