"""Tells an exception that refutes a claim from one that shows a wrong use of exact values."""

import re
import traceback
from typing import NamedTuple

from identities.arithmetic.arrays import has_exact
from identities.arithmetic.callers import package_of
from identities.checking.claims.outcomes import Failure, UsedUndefined
from identities.checking.exceptions import FLOATING_POINT_LIBRARIES, as_failure, where_raised
from identities.errors import NotANumber, NotDefined, StatementError, handed_to_floating_point


class _Misuse(NamedTuple):
    kind: type[Exception]
    message: str
    """A pattern for NumPy's words."""
    advice: str


_MISUSES = (
    _Misuse(
        IndexError,
        "used as indices must be of integer",
        "exact integers index a plain array: add .astype(int) to them.",
    ),
    _Misuse(ValueError, "truth value of an", "an array stands for one truth value: use np.all or np.any."),
    _Misuse(
        ValueError,
        r"data type .*(numpy\.object_|'O')",
        "an exact value is of no type of float or integer: name one, as in np.finfo(float). "
        "To test floating-point code, call it through floating().",
    ),
)


def failure_of(error: Exception) -> Failure:
    """Raises `StatementError` instead if the exception shows that exact values were used wrongly."""
    if isinstance(error, NotDefined):
        return UsedUndefined(str(error), isinstance(error, NotANumber))
    where = where_raised(error)
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if package_of(frame) in FLOATING_POINT_LIBRARIES and has_exact(list(frame.f_locals.values())):
            raise StatementError(f"At {where}, {handed_to_floating_point(package_of(frame))}") from error
    for misuse in _MISUSES:
        if isinstance(error, misuse.kind) and re.search(misuse.message, str(error)):
            raise StatementError(f"At {where}, {misuse.advice}") from error
    return as_failure(error)
