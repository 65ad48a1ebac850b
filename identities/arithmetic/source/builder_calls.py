"""Calls of NumPy's builders, such as `np.zeros` and `np.array`, from exact code."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from identities.arithmetic.arrays import each, plain_key
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.builders import BUILDERS, CONVERTERS
from identities.arithmetic.numbers import Real
from identities.arithmetic.signatures import checked_call
from identities.arithmetic.source.contents import Contents, contents
from identities.arithmetic.source.written import as_plain


def as_dtype(given: Any) -> np.dtype[Any] | None:
    return None if given is None else np.dtype(given)


def has_floating_dtype(kwargs: Mapping[str, object]) -> bool:
    dtype = as_dtype(kwargs.get("dtype"))
    return dtype is not None and dtype.kind in "fc"


def build(function: Callable[..., Any], /, *args: object, **kwargs: object) -> object:
    """An exact array, unless the dtype asks for another, or the only numbers given are approximate floats."""
    builder = BUILDERS[function]
    if len(args) == builder.dtype_position + 1:
        args, kwargs = args[:-1], kwargs | {"dtype": args[-1]}
    dtype = as_dtype(kwargs.get("dtype"))
    options = {name: value for name, value in kwargs.items() if name != "dtype"}
    # An array that is converted to integers is wanted as an index, or for a library.
    exact_kinds = "O" if function in CONVERTERS else "Oiu"
    values = [value for i, value in enumerate(args) if i in builder.value_positions]
    if dtype is None:
        is_exact = contents((*values, kwargs.get("fill_value"))) is not Contents.FLOATS
    else:
        is_exact = dtype.kind in exact_kinds
    if is_exact:
        result = checked_call(function, builder.exact, args, options)
        if dtype is not None and dtype.kind in "iu" and function is not np.fromfunction:
            whole = np.floor(result) if function is np.linspace else np.trunc(result)
            return each(lambda x: Real(x.value, int) if type(x) is Real else x, whole)
        return result

    builder.check_size(*args, **options)
    if dtype is None or dtype.kind in "fc":
        current().findings.note_float_code()
    if function in CONVERTERS:
        return function(*(as_plain(x) if dtype is None or dtype.kind in "fc" else x for x in args), **kwargs)
    plain = [_plain_value(x) if i in builder.value_positions else plain_key(x) for i, x in enumerate(args)]
    return function(*plain, **{name: as_plain(value) for name, value in kwargs.items()})


def _plain_value(x: Any) -> object:
    return np.asarray(x, dtype=float)[()] if contents((x,)) is Contents.EXACT else as_plain(x)
