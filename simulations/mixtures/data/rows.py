"""The data, and passes over it in pieces: in this thread, in several, or on Dask's workers.

The pieces and the order in which their results are combined depend on the data's shape alone, so a result does not
depend on the number of threads. Only one piece at a time is converted to C-ordered doubles.
"""

import functools
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import joblib
import numpy as np
from scipy import sparse

_PIECE = 2**17
"""Numbers in a piece. Converted to doubles they still fit the cache."""
_MAX_TASKS = 64
_TASK_WORK = 1_500_000
"""Multiplications that make a task worth a thread's wake-up."""

NO_WEIGHTS = np.empty(0)
NO_WEIGHTS.flags.writeable = False


class SparsePiece(NamedTuple):
    """Rows of a CSR matrix. `indptr` need not start at 0."""

    indptr: Any
    indices: Any
    values: Any


def thread_count() -> int:
    allowed = int(joblib.cpu_count())
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(wanted), allowed) if wanted.isdigit() and int(wanted) else allowed


def read_only(array: Any, dtype: Any = np.float64) -> Any:
    """Numba compiles a kernel anew for each layout, and for writable arrays, so kernels get just this one kind."""
    view = np.ascontiguousarray(array, dtype=dtype).view(np.ndarray)
    view.flags.writeable = False
    return view


class Rows:
    """An array, a memory map or a CSR matrix, with weights or None. As a context it owns its threads."""

    def __init__(self, x: Any, weights: Any = None, work: float = 0, result_size: int = 0) -> None:
        """`work` is the multiplications that a pass spends on a row, and `result_size` the numbers that it returns."""
        self.x, self.weights = x, weights
        self.count, self.width = x.shape
        self.is_sparse = sparse.issparse(x)
        self.work, self.result_size = work, result_size
        self._pool: ThreadPoolExecutor | None = None
        self._helpers = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    @functools.cached_property
    def total_weight(self) -> float:
        return float(self.count if self.weights is None else self.weights.sum())

    @functools.cached_property
    def _tasks(self) -> list[list[tuple[int, int]]]:
        """Ranges of rows, in a power of two of groups, few enough that their results stay small beside the data."""
        size = self.x.nnz if self.is_sparse else self.count * self.width
        limit = min(_MAX_TASKS, self.count * self.work / _TASK_WORK, max(2, size / (32 * self.result_size + 1)))
        tasks = 1 << max(int(min(limit, self.count)), 1).bit_length() - 1
        each = min(size // (tasks * _PIECE) + 1, self.count // tasks)
        ranges = list(itertools.pairwise(self.count * i // (tasks * each) for i in range(tasks * each + 1)))
        return [ranges[i : i + each] for i in range(0, len(ranges), each)]

    @functools.cached_property
    def whole(self) -> tuple[Any, Any] | None:
        """The only piece, if there is only one, which is then converted once."""
        return self._convert(0, self.count) if self._tasks == [[(0, self.count)]] else None

    def _convert(self, start: int, stop: int) -> tuple[Any, Any]:
        weights = NO_WEIGHTS if self.weights is None else read_only(self.weights[start:stop])
        if not self.is_sparse:
            return read_only(self.x[start:stop]), weights
        indptr = read_only(self.x.indptr[start : stop + 1], np.intp)
        entries = slice(indptr[0], indptr[-1])
        return SparsePiece(indptr, read_only(self.x.indices[entries], None), read_only(self.x.data[entries])), weights

    def _run(self, task: Callable[[list[tuple[int, int]]], Any]) -> list[Any]:
        tasks = self._tasks
        if len(tasks) > 1 and self._pool is None:
            self._helpers = min(thread_count(), len(tasks)) - 1
            self._pool = ThreadPoolExecutor(max(self._helpers, 1))
        results: list[Any] = [None] * len(tasks)
        waiting = iter(range(len(tasks)))

        def work() -> None:
            for i in waiting:
                results[i] = task(tasks[i])

        futures = [self._pool.submit(work) for _ in range(self._helpers)] if self._pool else []
        try:
            work()
        finally:
            list(waiting)  # After an error or Ctrl-C, leave the helpers nothing more to start.
        for future in futures:
            future.cancel() or future.result()
        return results

    def add_up(self, add: Callable[[Any, Any, Any], Any], shape: tuple[int, ...]) -> Any:
        """The sum that `add(piece, weights, total)` builds up in place."""
        if self.whole:
            add(*self.whole, total := np.zeros(shape))
            return total

        def task(ranges: list[tuple[int, int]]) -> Any:
            total = np.zeros(shape)
            for start, stop in ranges:
                add(*self._convert(start, stop), total)
            return total

        return functools.reduce(np.ndarray.__iadd__, self._run(task))

    def map(self, function: Callable[[Any], Any], tail: tuple[int, ...], dtype: Any) -> Any:
        """The array that has `function(piece)` in each piece's rows."""
        out = np.empty((self.count, *tail), dtype=dtype)

        def task(ranges: list[tuple[int, int]]) -> None:
            for start, stop in ranges:
                out[start:stop] = function(self._convert(start, stop)[0])

        self._run(task)
        return out

    def lowest(self, score: Callable[[Any], Any], below: float, most: int) -> Any:
        """(score, index) for at most `most` rows of positive weight: the lowest with `score(piece)` under `below`."""

        def task(ranges: list[tuple[int, int]]) -> Any:
            found = np.empty((0, 2))
            for start, stop in ranges:
                piece, weights = self._convert(start, stop)
                scores = score(piece)
                low = np.flatnonzero((scores < below) & (weights > 0 if len(weights) else True))
                found = keep_lowest([found, np.column_stack([scores[low], low + start])], most)
            return found

        return keep_lowest(self._run(task), most)

    def take(self, indices: Any) -> Any:
        return self.x[indices].astype(np.float64)


def keep_lowest(parts: list[Any], most: int) -> Any:
    """The first `most` of some (score, index) pairs."""
    pairs = np.concatenate(parts)
    return pairs[np.lexsort(pairs.T[::-1])[:most]]
