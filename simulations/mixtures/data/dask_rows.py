"""Passes over a Dask array. Each chunk is treated as `Rows` where it lies, and only its sums travel."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import dask
import numpy as np
from dask.delayed import Delayed
from numpy.typing import DTypeLike

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Adder, Data, Lowest, Piece, Result, RowFunction, Rows, keep_lowest

_FAN_IN = 8
"""Sums that one task adds together."""

Validator = Callable[[Data], Data]


class _Chunk(NamedTuple):
    first_row: int
    x: Delayed
    weights: Delayed | None


def _on_chunk(
    method: Callable[..., object], x: Data, weights: Floats | None, validate: Validator | None, *args: object
) -> object:
    """Call a method of `Rows`. Dask supplies the parallelism, so a chunk gets one thread."""
    return method(Rows(validate(x) if validate else x, weights), *args)


def _map_chunk(
    x: Data, validate: Validator | None, function: RowFunction, tail: tuple[int, ...], kind: DTypeLike
) -> object:
    return _on_chunk(Rows.map, x, None, validate, function, tail, kind) if len(x) else np.empty((0, *tail), kind)


class DaskRows(Rows):
    def __init__(self, x: Data, weights: Floats | None, validate: Validator) -> None:
        """`validate` checks one chunk. It runs in each pass until one has gone over all the data."""
        super().__init__(x.rechunk({1: -1}), weights)
        self._validate: Validator | None = validate

    @functools.cached_property
    def whole(self) -> None:
        return None

    @functools.cached_property
    def _chunks(self) -> list[_Chunk]:
        """Those that are not empty."""
        lengths = self.x.chunks[0]
        starts = np.cumsum((0, *lengths[:-1]))
        if self.weights is None:
            weights = [None for _ in lengths]
        else:
            weights = dask.persist(*map(dask.delayed, np.split(self.weights, starts[1:])))
        chunks = map(_Chunk, starts, self.x.to_delayed(optimize_graph=False).ravel(), weights)
        return [chunk for chunk, length in zip(chunks, lengths, strict=True) if length]

    def _on_each(self, method: Callable[..., object], function: Callable[..., object], *args: object) -> list[Delayed]:
        shared = dask.delayed(function, traverse=False)  # One task holds the parameters, and the others refer to it.
        task = dask.delayed(_on_chunk)
        return [task(method, chunk.x, chunk.weights, self._validate, shared, *args) for chunk in self._chunks]

    def add_up(self, add: Adder, shape: tuple[int, ...]) -> Floats:
        sums = self._on_each(Rows.add_up, add, shape)
        while len(sums) > _FAN_IN:
            sums = [dask.delayed(sum)(sums[i : i + _FAN_IN]) for i in range(0, len(sums), _FAN_IN)]
        total = np.sum(dask.compute(*sums), axis=0)
        self._validate = None
        return total

    def collect(self, function: Callable[[Piece, Floats], Result]) -> list[Result]:
        return [result for results in dask.compute(*self._on_each(Rows.collect, function)) for result in results]

    def map(self, function: RowFunction, tail: tuple[int, ...], dtype: DTypeLike) -> Data:
        """A lazy Dask array."""
        shape = {"chunks": (self.x.chunks[0], tail)} if tail else {"drop_axis": 1}
        work = functools.partial(_map_chunk, validate=self._validate, function=function, tail=tail, kind=dtype)
        return self.x.map_blocks(work, meta=np.empty((0, *tail), dtype), **shape)

    def lowest(self, score: RowFunction, below: float, most: int) -> Lowest:
        found = zip(dask.compute(*self._on_each(Rows.lowest, score, below, most)), self._chunks, strict=True)
        return keep_lowest([Lowest(scores, indices + chunk.first_row) for (scores, indices), chunk in found], most)

    def take(self, indices: Indices) -> Data:
        rows = self.x[indices].compute()
        return (self._validate(rows) if self._validate else rows).astype(np.float64)
