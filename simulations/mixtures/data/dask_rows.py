"""Passes over a Dask array. Each chunk is treated as `Rows` where it lies, and only its sums travel."""

import functools
from collections.abc import Callable
from typing import Any

import dask
import numpy as np

from simulations.mixtures.data.rows import Rows, keep_lowest

_FAN_IN = 8


def _on_chunk(method: str, chunk: Any, weights: Any, validate: Callable[[Any], Any] | None, *args: Any) -> Any:
    """Dask supplies the parallelism, so a chunk gets one thread."""
    return getattr(Rows(validate(chunk) if validate else chunk, weights), method)(*args)


def _map_chunk(chunk: Any, validate: Any, function: Any, tail: tuple[int, ...], kind: Any) -> Any:
    return _on_chunk("map", chunk, None, validate, function, tail, kind) if len(chunk) else np.empty((0, *tail), kind)


class DaskRows(Rows):
    def __init__(self, x: Any, weights: Any, validate: Callable[[Any], Any]) -> None:
        """`validate` checks one chunk. It runs in each pass until one has gone over all the data."""
        super().__init__(x.rechunk({1: -1}), weights)
        self._validate: Callable[[Any], Any] | None = validate
        self._starts = np.cumsum((0, *self.x.chunks[0]))

    @functools.cached_property
    def _chunks(self) -> list[tuple[int, Any, Any]]:
        parts = [None] * len(self._starts)
        if self.weights is not None:
            parts = list(dask.persist(*map(dask.delayed, np.split(self.weights, self._starts[1:-1]))))
        triples = zip(self._starts, self.x.to_delayed(optimize_graph=False).ravel(), parts, strict=False)
        return [triple for triple, length in zip(triples, self.x.chunks[0], strict=True) if length]

    def _each(self, method: str, function: Any, *args: Any) -> list[Any]:
        shared = dask.delayed(
            function, traverse=False
        )  # One task holds the parameters, and the chunks' tasks refer to it.
        return [dask.delayed(_on_chunk)(method, x, w, self._validate, shared, *args) for _, x, w in self._chunks]

    def add_up(self, add: Callable[[Any, Any, Any], Any], shape: tuple[int, ...]) -> Any:
        sums = self._each("add_up", add, shape)
        while len(sums) > _FAN_IN:
            sums = [dask.delayed(sum)(sums[i : i + _FAN_IN]) for i in range(0, len(sums), _FAN_IN)]
        total = sum(dask.compute(*sums))
        self._validate = None
        return total

    def map(self, function: Callable[[Any], Any], tail: tuple[int, ...], dtype: Any) -> Any:
        """A lazy Dask array."""
        shape = {"chunks": (self.x.chunks[0], tail)} if tail else {"drop_axis": 1}
        work = functools.partial(_map_chunk, validate=self._validate, function=function, tail=tail, kind=dtype)
        return self.x.map_blocks(work, meta=np.empty((0, *tail), dtype), **shape)

    def lowest(self, score: Callable[[Any], Any], below: float, most: int) -> Any:
        found = dask.compute(*self._each("lowest", score, below, most))
        return keep_lowest([pairs + np.array([0, c[0]]) for pairs, c in zip(found, self._chunks, strict=True)], most)

    def take(self, indices: Any) -> Any:
        rows = self.x[indices].compute()
        return (self._validate(rows) if self._validate else rows).astype(np.float64)
