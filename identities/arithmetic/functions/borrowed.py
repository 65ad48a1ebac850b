"""The NumPy functions whose own code is right on exact values, each with the parameters for which it is."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from identities.arithmetic.signatures import Parameters


class Borrowed(NamedTuple):
    parameters: Parameters
    data: frozenset[str]
    """The parameters that hold numbers. The others hold axes, sizes, indices and flags."""


_DATA = frozenset(
    [
        "a",
        "b",
        "m",
        "v",
        "x",
        "y",
        "p",
        "a1",
        "a2",
        "ar",
        "arr",
        "ary",
        "array",
        "arrays",
        "each_array",
        "blocks",
        "tup",
        "values",
        "val",
        "src",
        "dst",
        "f",
        "a_min",
        "a_max",
        "min",
        "max",
        "initial",
        "prepend",
        "append",
        "constant_values",
        "dx",
        "choicelist",
        "default",
        "element",
        "test_elements",
        "filt",
        "to_begin",
        "to_end",
        "xi",
    ]
)


SEQUENCES = frozenset(("arrays", "tup", "choicelist", "blocks"))
"""The parameters that hold several arrays."""

IN_PLACE = frozenset((np.copyto, np.fill_diagonal, np.put, np.put_along_axis))
"""The functions that change their first argument."""


def _takes(signature: str) -> Borrowed:
    """The parameters in NumPy's order. Those after `*` are keywords only, and `*name` takes all positional ones."""
    positional, _, keywords = signature.partition("* ")
    names = positional.replace("*", "").split()
    every = frozenset(names + keywords.split())
    return Borrowed(Parameters(tuple(names), every, takes_more="*" in positional), every & _DATA)


SHAPING: dict[Callable[..., object], Borrowed] = {
    np.append: _takes("arr values axis"),
    np.array_split: _takes("ary indices_or_sections axis"),
    np.atleast_1d: _takes("*each_array"),
    np.atleast_2d: _takes("*each_array"),
    np.atleast_3d: _takes("*each_array"),
    np.block: _takes("blocks"),
    np.broadcast_arrays: _takes("*each_array"),
    np.broadcast_to: _takes("array shape"),
    np.column_stack: _takes("tup"),
    np.compress: _takes("condition a axis"),
    np.concatenate: _takes("arrays axis"),
    np.copy: _takes("a order"),
    np.copyto: _takes("dst src * where"),
    np.delete: _takes("arr obj axis"),
    np.diag: _takes("v k"),
    np.diagflat: _takes("v k"),
    np.diagonal: _takes("a offset axis1 axis2"),
    np.dstack: _takes("tup"),
    np.expand_dims: _takes("a axis"),
    np.extract: _takes("condition arr"),
    np.fill_diagonal: _takes("a val wrap"),
    np.flip: _takes("m axis"),
    np.fliplr: _takes("m"),
    np.flipud: _takes("m"),
    np.hsplit: _takes("ary indices_or_sections"),
    np.hstack: _takes("tup"),
    np.insert: _takes("arr obj values axis"),
    np.linalg.diagonal: _takes("x * offset"),
    np.linalg.matrix_transpose: _takes("x"),
    np.matrix_transpose: _takes("x"),
    np.meshgrid: _takes("*xi * indexing sparse copy"),
    np.moveaxis: _takes("a source destination"),
    np.ndim: _takes("a"),
    np.put: _takes("a ind v mode"),
    np.put_along_axis: _takes("arr indices values axis"),
    np.ravel: _takes("a order"),
    np.repeat: _takes("a repeats axis"),
    np.reshape: _takes("a shape order"),
    np.resize: _takes("a new_shape"),
    np.roll: _takes("a shift axis"),
    np.rollaxis: _takes("a axis start"),
    np.rot90: _takes("m k axes"),
    np.select: _takes("condlist choicelist default"),
    np.shape: _takes("a"),
    np.size: _takes("a axis"),
    np.split: _takes("ary indices_or_sections axis"),
    np.squeeze: _takes("a axis"),
    np.stack: _takes("arrays axis"),
    np.swapaxes: _takes("a axis1 axis2"),
    np.take: _takes("a indices axis * mode"),
    np.take_along_axis: _takes("arr indices axis"),
    np.tile: _takes("a reps"),
    np.transpose: _takes("a axes"),
    np.tril: _takes("m k"),
    np.triu: _takes("m k"),
    np.unstack: _takes("x * axis"),
    np.vsplit: _takes("ary indices_or_sections"),
    np.vstack: _takes("tup"),
}
"""These only move entries."""

COMPARING: dict[Callable[..., object], Borrowed] = {
    np.all: _takes("a axis * keepdims where"),
    np.amax: _takes("a axis * keepdims initial where"),
    np.amin: _takes("a axis * keepdims initial where"),
    np.any: _takes("a axis * keepdims where"),
    np.argpartition: _takes("a kth axis"),
    np.argsort: _takes("a axis kind * stable"),
    np.argwhere: _takes("a"),
    np.array_equal: _takes("a1 a2"),
    np.clip: _takes("a a_min a_max * min max"),
    np.count_nonzero: _takes("a axis * keepdims"),
    np.flatnonzero: _takes("a"),
    np.isin: _takes("element test_elements * invert"),
    np.max: _takes("a axis * keepdims initial where"),
    np.min: _takes("a axis * keepdims initial where"),
    np.nonzero: _takes("a"),
    np.partition: _takes("a kth axis"),
    np.searchsorted: _takes("a v side sorter"),
    np.sort: _takes("a axis kind * stable"),
    np.trim_zeros: _takes("filt trim"),
    np.unique: _takes("ar return_index return_inverse return_counts"),
}

ARITHMETIC: dict[Callable[..., object], Borrowed] = {
    np.convolve: _takes("a v mode"),
    np.cross: _takes("a b axisa axisb axisc axis"),
    np.cumprod: _takes("a axis"),
    np.cumsum: _takes("a axis"),
    np.cumulative_prod: _takes("x * axis include_initial"),
    np.cumulative_sum: _takes("x * axis include_initial"),
    np.diff: _takes("a n axis prepend append"),
    np.ediff1d: _takes("ary to_end to_begin"),
    np.inner: _takes("a b"),
    np.kron: _takes("a b"),
    np.linalg.cross: _takes("a b * axis"),
    np.linalg.outer: _takes("a b"),
    np.linalg.trace: _takes("x * offset"),
    np.outer: _takes("a b"),
    np.polyadd: _takes("a1 a2"),
    np.polysub: _takes("a1 a2"),
    np.prod: _takes("a axis * keepdims initial where"),
    np.ptp: _takes("a axis * keepdims"),
    np.sum: _takes("a axis * keepdims initial where"),
    np.tensordot: _takes("a b axes"),
    np.trace: _takes("a offset axis1 axis2"),
    np.trapezoid: _takes("y x dx axis"),
    np.vander: _takes("x N increasing"),
}


def _size(x: object) -> int:
    return x.size if isinstance(x, np.ndarray) else np.array(x, dtype=object).size


def _product(counts: Any) -> int:
    return math.prod(map(int, np.ravel(np.array(counts, dtype=object))))


def _pairs(a: object, b: object, *_: object, **__: object) -> int:
    return _size(a) * _size(b)


def _joined(arrays: Any, *_: object, **__: object) -> int:
    return sum(_joined(part) if isinstance(part, list) else _size(part) for part in arrays)


def _repeated(a: object, repeats: Any, axis: object = None) -> int:
    return _size(a) * max(map(int, np.ravel(np.array(repeats, dtype=object))), default=0)


def _on_diagonal(v: Any, k: int = 0) -> int:
    return (_size(v) + abs(int(k))) ** 2


def _padded(array: Any, pad_width: Any, *_: object, **__: object) -> int:
    widest = max(map(int, np.ravel(np.array(pad_width, dtype=object))))
    return math.prod(length + 2 * widest for length in np.array(array, dtype=object).shape)


def _contracted(a: Any, b: Any, axes: Any = 2) -> int:
    shape = np.shape(a)
    summed = shape[len(shape) - axes :] if isinstance(axes, int) else [shape[i] for i in np.ravel(axes[0])]
    return _size(a) * _size(b) // max(math.prod(summed), 1) ** 2


def _along_last(a: Any, b: Any, *_: object, **__: object) -> int:
    return _size(a) * _size(b) // max((np.shape(a) or (1,))[-1], 1) ** 2


GROWTH: dict[Callable[..., object], Callable[..., int]] = {
    np.append: lambda arr, values, axis=None: _size(arr) + _size(values),
    np.block: _joined,
    np.broadcast_to: lambda array, shape, **_: _product(shape),
    np.column_stack: lambda tup: _joined(tup),
    np.concatenate: _joined,
    np.diag: lambda v, k=0: _on_diagonal(v, k) if np.ndim(v) == 1 else 0,
    np.diagflat: _on_diagonal,
    np.dot: _along_last,
    np.dstack: lambda tup: _joined(tup),
    np.hstack: lambda tup, **_: _joined(tup),
    np.inner: _along_last,
    np.kron: _pairs,
    np.linalg.outer: _pairs,
    np.meshgrid: lambda *xi, **_: math.prod(map(_size, xi)),
    np.outer: _pairs,
    np.pad: _padded,
    np.repeat: _repeated,
    np.resize: lambda a, new_shape: _product(new_shape),
    np.stack: _joined,
    np.tensordot: _contracted,
    np.tile: lambda a, reps: _size(a) * _product(reps),
    np.vander: lambda x, N=None, increasing=False: _size(x) * (_size(x) if N is None else int(N)),
    np.vstack: lambda tup, **_: _joined(tup),
}
"""For each function whose result may be far larger than any argument: about how large it would be."""
