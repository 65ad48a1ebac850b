"""Types for annotating statements, and for what the public functions take.

A claim runs on exact numbers when it is judged, and on floats when it is searched. Both behave as NumPy's own values
do, so those are the types that a claim is written in.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Scalar: TypeAlias = float
"""One number in a claim. Annotate one that counts or indexes as `int`."""

Array: TypeAlias = NDArray[Any]
"""An array of numbers in a claim."""

RealNumber: TypeAlias = Scalar | np.floating | np.integer | Fraction | Decimal

# The nesting is spelled out, because a recursive alias would admit `str`, which is a sequence of itself.
_Part: TypeAlias = RealNumber | complex | np.number | np.bool_ | Array
Numbers: TypeAlias = _Part | Sequence[_Part | Sequence[_Part | Sequence[_Part]]]
"""A number, an array, or lists of them."""
