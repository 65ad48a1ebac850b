"""The data, and passes over it in pieces: in this thread, in several, or on Dask's workers.

The pieces and the order in which their results are combined depend on the data's shape alone, so a result does not
depend on the number of threads. Only one piece at a time is converted to C-ordered doubles.
"""

import functools
import itertools
import math
import operator
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import joblib
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse

from simulations.arrays import Columns, Floats, Indices
from simulations.mixtures.kernels.vectors import aligned_zeros

Data: TypeAlias = Any
"""An array of any numeric type, a memory map, a CSR matrix or a Dask array. They share no base class."""

_PIECE = 2**17
"""Numbers in a piece. Converted to doubles they still fit the cache."""
_LEAST_PIECE_ROWS = 96
"""However wide the rows, since a sweep sums over them in vectors."""
_MAX_TASKS = 64
_TASK_WORK = 1_500_000
"""Multiplications that make a task worth a thread's wake-up."""
_DATA_PER_RESULT = 32
"""Beyond two tasks, each must read this many times the numbers that it returns."""

NO_WEIGHTS = np.empty(0)
NO_WEIGHTS.flags.writeable = False

Result = TypeVar("Result")


class SparsePiece(NamedTuple):
    """Rows of a CSR matrix. `indptr` need not start at 0."""

    indptr: Indices
    indices: Columns
    values: Floats


Piece: TypeAlias = Floats | SparsePiece
Adder: TypeAlias = Callable[[Piece, Floats, Floats], None]
"""add(piece, weights, total) adds to the total in place."""
RowFunction: TypeAlias = Callable[[Piece], Floats]
"""Gives a result for each row of a piece."""


class Lowest(NamedTuple):
    """Some rows, in order of rising score."""

    scores: Floats
    indices: Indices


def row_count(piece: Piece) -> int:
    return len(piece.indptr) - 1 if isinstance(piece, SparsePiece) else len(piece)


def thread_count() -> int:
    allowed = joblib.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(wanted), allowed) if wanted.isdigit() and int(wanted) else allowed


def read_only(array: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Numba compiles a kernel anew for each layout, and for writable arrays, so kernels get just this one kind."""
    view = np.ascontiguousarray(array, dtype=dtype).view(np.ndarray)
    view.flags.writeable = False
    return view


class Rows:
    """Data with weights, or None for equal ones. As a context it owns its threads."""

    def __init__(self, x: Data, weights: Floats | None = None, work: float = 0) -> None:
        """`work` is the multiplications that a pass spends on a row."""
        self.x = x
        self.weights = weights
        self.count: int = x.shape[0]
        self.width: int = x.shape[1]
        self.work = work
        self._is_sparse = sparse.issparse(x)
        self._pool: ThreadPoolExecutor | None = None
        self._tasks_by_result: dict[int, list[list[slice]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    @functools.cached_property
    def total_weight(self) -> float:
        return float(self.count if self.weights is None else self.weights.sum())

    @functools.cached_property
    def present(self) -> int:
        """The rows of positive weight."""
        return self.count if self.weights is None else int(np.count_nonzero(self.weights))

    @functools.cached_property
    def all_weights(self) -> Floats:
        """A weight for each row, in an array of its own."""
        return np.ones(self.count) if self.weights is None else np.array(self.weights)

    @property
    def unit_weight(self) -> float:
        """The weight of one observation: 1, or the mean weight if that is less."""
        return min(1.0, self.total_weight / self.present)

    def _tasks(self, result_size: int = 0) -> list[list[slice]]:
        if result_size not in self._tasks_by_result:
            self._tasks_by_result[result_size] = self._divide(result_size)
        return self._tasks_by_result[result_size]

    def _divide(self, result_size: int) -> list[list[slice]]:
        """The pieces, in a power of two of groups, few enough that their results stay small beside the data."""
        size = self.x.nnz if self._is_sparse else self.count * self.width
        worth_waking = self.count * self.work / _TASK_WORK
        worth_returning = max(2, size / (_DATA_PER_RESULT * result_size + 1))
        most = max(int(min(_MAX_TASKS, worth_waking, worth_returning, self.count)), 1)
        tasks = 2 ** (most.bit_length() - 1)
        each = min(size // (tasks * _PIECE) + 1, max(self.count // (tasks * _LEAST_PIECE_ROWS), 1))
        borders = (self.count * i // (tasks * each) for i in range(tasks * each + 1))
        pieces = list(itertools.starmap(slice, itertools.pairwise(borders)))
        return [pieces[i : i + each] for i in range(0, len(pieces), each)]

    @functools.cached_property
    def whole(self) -> tuple[Piece, Floats] | None:
        """The only piece, if there is only one, which is then converted once."""
        everything = slice(0, self.count)
        return self._convert(everything) if self._tasks() == [[everything]] else None

    @functools.cached_property
    def _threads(self) -> int:
        return thread_count()

    def _convert(self, rows: slice) -> tuple[Piece, Floats]:
        weights = NO_WEIGHTS if self.weights is None else read_only(self.weights[rows])
        if not self._is_sparse:
            return read_only(self.x[rows]), weights
        indptr = read_only(self.x.indptr[rows.start : rows.stop + 1], np.intp)
        entries = slice(indptr[0], indptr[-1])
        return SparsePiece(
            indptr, read_only(self.x.indices[entries], np.int32), read_only(self.x.data[entries])
        ), weights

    def _run(self, task: Callable[[list[slice]], Result], result_size: int = 0) -> list[Result]:
        """This thread works too, and each thread takes the next task that is waiting."""
        tasks = self._tasks(result_size)
        helpers = min(self._threads, len(tasks)) - 1 if len(tasks) > 1 else 0
        if helpers and self._pool is None:
            self._pool = ThreadPoolExecutor(self._threads - 1)
        results: dict[int, Result] = {}
        waiting = iter(range(len(tasks)))

        def work() -> None:
            for i in waiting:
                results[i] = task(tasks[i])

        futures = [self._pool.submit(work) for _ in range(helpers)] if self._pool else []
        try:
            work()
        finally:
            for _ in waiting:  # After an error or Ctrl-C, leave the helpers nothing more to start.
                pass
        for future in futures:
            if not future.cancel():
                future.result()
        return [results[i] for i in range(len(tasks))]

    def add_up(self, add: Adder, shape: tuple[int, ...]) -> Floats:
        """The total that `add` builds up over all the pieces."""

        def task(pieces: list[slice]) -> Floats:
            total = aligned_zeros(shape)
            for rows in pieces:
                add(*self._convert(rows), total)
            return total

        return functools.reduce(operator.iadd, self._run(task, math.prod(shape)))

    def collect(self, function: Callable[[Piece, Floats], Result]) -> list[Result]:
        """`function(piece, weights)` for each piece."""
        results = self._run(lambda pieces: [function(*self._convert(rows)) for rows in pieces])
        return list(itertools.chain.from_iterable(results))

    def map(self, function: RowFunction, tail: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """The array that has `function(piece)` in each piece's rows. `tail` is the shape of one row's result."""
        out = np.empty((self.count, *tail), dtype=dtype)

        def task(pieces: list[slice]) -> None:
            for rows in pieces:
                out[rows] = function(self._convert(rows)[0])

        self._run(task)
        return out

    def lowest(self, score: RowFunction, below: float, most: int) -> Lowest:
        """At most `most` rows of positive weight: the lowest of those that score under `below`."""

        def task(pieces: list[slice]) -> Lowest:
            found = Lowest(np.empty(0), np.empty(0, dtype=np.intp))
            for rows in pieces:
                piece, weights = self._convert(rows)
                scores = score(piece)
                is_low = scores < below
                if len(weights):
                    is_low &= weights > 0
                found = keep_lowest([found, Lowest(scores[is_low], np.flatnonzero(is_low) + rows.start)], most)
            return found

        return keep_lowest(self._run(task), most)

    def take(self, indices: Indices) -> Data:
        """Some rows, in memory and as doubles."""
        return self.x[indices].astype(np.float64)


def keep_lowest(parts: list[Lowest], most: int) -> Lowest:
    scores = np.concatenate([part.scores for part in parts])
    indices = np.concatenate([part.indices for part in parts])
    kept = np.lexsort((indices, scores))[:most]
    return Lowest(scores[kept], indices[kept])
