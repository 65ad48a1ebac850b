"""Exact constants, for users. To a type checker they are the scalars and arrays that they behave as."""

from collections.abc import Sequence
from typing import cast, overload

import numpy as np

from identities.annotations import Array, Numbers, RealNumber, Scalar
from identities.arithmetic.arrays import as_exact, has_exact, unquoted
from identities.arithmetic.conversion import Floats
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import EULER_GAMMA, PI, E

pi = cast(Scalar, PI)
e = cast(Scalar, E)
euler_gamma = cast(Scalar, EULER_GAMMA)


@overload
def exact(x: int) -> int: ...
@overload
def exact(x: RealNumber | str) -> Scalar: ...  # type: ignore[overload-overlap]
@overload
def exact(x: complex) -> complex: ...
@overload
def exact(x: Array | Sequence[Numbers | Sequence[Numbers | str]]) -> Array: ...
def exact(x: object) -> object:
    """A constant as an exact value. You need it only outside a claim, since numbers written in one are exact already.

    Args:
        x: An integer, a quoted number such as `"0.409"` or `"1/3"`, or an array of those. A float that is not plainly
            exact, such as 0.1, is still known to only about 12 digits.

    Example:
        >>> TENTH = exact("0.1")
        >>> @claim
        ... def ten_tenths():
        ...     return equal(10 * TENTH, 1)
    """
    if current().options.in_floats and not has_exact(x):
        return x if isinstance(x, int | complex) else _in_floats(unquoted(x))
    return as_exact(unquoted(x), Floats.DECLARED)


def _in_floats(x: object) -> object:
    array = np.asarray(x)
    return (array if array.dtype.kind == "c" else array.astype(float))[()]
