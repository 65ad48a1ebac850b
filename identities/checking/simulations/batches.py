"""Calls a simulation for one batch after another, and catches samplers that do not give fresh samples."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from identities.annotations import Array
from identities.errors import StatementError
from identities.relations.comparisons import Relation
from identities.relations.statistical import StatisticalRelation

FIRST_SIZE = 32
GROWTH = 0.06
"""A batch is this share of all the samples before it, so that a test stops about that much too late."""
MAX_SIZE = 2**16
MAX_NUMBERS = 2**20
"""The most numbers that one batch should return."""

_COMPARED = 256
"""The samples of a batch that are compared with the batch before."""
_LOG_CHANCE_OF_REPEAT, _LOG_CHANCE_WITHOUT_RNG = -45, -10
"""Two equal batches are no accident if their chance is below this. Less is asked of a sampler that ignores `rng`."""
_LARGER_REQUEST = 16
_SURELY_NOT_FILTERED = 20
"""A filter does not leave this many samples both of one request and of one 16 times as large."""


def _relations(returned: object) -> Iterator[StatisticalRelation]:
    if isinstance(returned, list | tuple | Iterator):
        for part in returned:
            yield from _relations(part)
    elif isinstance(returned, StatisticalRelation):
        yield returned
    else:
        hint = " equal() and its kin belong in a @claim." if isinstance(returned, Relation) else ""
        raise StatementError(
            f"A simulation must return a statistical relation such as mean_is(), not {type(returned).__name__}.{hint}"
        )


def _batches(relations: list[StatisticalRelation]) -> list[Array]:
    return [batch for relation in relations for batch in relation.batches]


class Sampler:
    def __init__(self, function: Callable[[np.random.Generator, int], object], rng: np.random.Generator) -> None:
        self._function, self._rng = function, rng
        self.samples = self.calls = 0
        self._previous: list[Array] = []
        self._size_is_heeded = False

    def _call(self, rng: np.random.Generator, size: int) -> list[StatisticalRelation]:
        self.samples += size
        relations = list(_relations(self._function(rng, size)))
        if not relations:
            raise StatementError("The simulation checks nothing: return a relation such as mean_is(...).")
        return relations

    def draw(self) -> list[StatisticalRelation]:
        width = sum(math.prod(batch.shape[1:]) for batch in self._previous) or 1
        size = max(FIRST_SIZE, min(int(self.samples * GROWTH), MAX_SIZE, MAX_NUMBERS // width))
        before = self._rng.bit_generator.state
        relations = self._call(self._rng, size)
        batches = _batches(relations)
        if self.calls and len(batches) != len(self._previous):
            raise StatementError("A simulation must return the same relations at every call.")
        if not self._size_is_heeded and any(len(batch) != size for batch in batches):
            self._check_size_is_heeded(before, size, batches)
        for batch, previous in zip(batches, self._previous, strict=False):
            _check_is_fresh(batch[:_COMPARED], previous, self._rng.bit_generator.state != before)
        self._previous, self.calls = [batch[:_COMPARED].copy() for batch in batches], self.calls + 1
        return relations

    def _check_size_is_heeded(self, before: Mapping[str, object], size: int, batches: list[Array]) -> None:
        """A filter may return fewer samples than `size`. Ask again for more: a sampler that heeds `size` differs."""
        twin = copy.deepcopy(self._rng)
        twin.bit_generator.state = before
        larger = _batches(self._call(twin, _LARGER_REQUEST * size))
        same_draws = twin.bit_generator.state == self._rng.bit_generator.state
        for batch, other in zip(batches, larger, strict=False):
            if batch.shape[1:] != other.shape[1:]:
                raise StatementError(
                    f"With size={size} the samples have the shape {batch.shape}: they must run along the first axis."
                )
            if len(batch) == len(other) and (same_draws or len(batch) >= _SURELY_NOT_FILTERED):
                raise StatementError(f"The sampler ignores size: it gave {len(batch)} samples for size={size}.")
        self._size_is_heeded = True


def _check_is_fresh(batch: Array, previous: Array, used_rng: bool) -> None:
    """Raise if two batches begin alike, and chance cannot account for that."""
    length = min(len(batch), len(previous))
    if length and np.array_equal(batch[:length], previous[:length]):
        counts = np.unique(batch[:length], axis=0, return_counts=True)[1]
        log_chance = float(counts @ np.log(counts / length))
        if log_chance < (_LOG_CHANCE_OF_REPEAT if used_rng else _LOG_CHANCE_WITHOUT_RNG):
            raise StatementError(
                "The sampler returns the same batch every time: draw from the rng that is passed in, "
                "and do not seed a generator of your own."
            )
