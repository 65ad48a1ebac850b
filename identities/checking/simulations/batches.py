"""Calls a simulation for one batch after another, and catches samplers that do not give fresh samples."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from identities.annotations import Array
from identities.arithmetic.evaluation import IDLE, Evaluation, Meter
from identities.arithmetic.functions.distributions import ParameterError
from identities.checking.exceptions import Raised, as_failure, is_raised_by_us, where_raised
from identities.errors import OutOfRange, Rejected, StatementError, Unsettled
from identities.relations.comparisons import Relation
from identities.relations.statistical import StatisticalRelation

SIZES = (64, 2048, 32768)
"""All the values of `size`. They are few, because a jitted sampler is compiled again for each."""
MAX_NUMBERS = 2**20
"""The most numbers that one batch should return."""

_CHANGES_BEYOND_CHANCE = 30
"""Batches that repeat each other through so many changes of value are no accident, even if they are sorted."""
_COSTLY_WORK = 5000
"""Exact operations in one call that take longer than drawing and testing a batch of the largest size."""
_SURELY_NOT_FILTERED = 20
"""A filter does not leave this many samples both of one request and of one 32 times as large."""


class SamplerRaised(Exception):
    def __init__(self, raised: Raised) -> None:
        self.raised = raised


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
        self._repeated_changes: dict[int, int] = {}
        """For each batch, the changes of value through which it has repeated itself without a break."""
        self._varying: set[int] = set()
        """The batches whose length has changed."""
        self._size_is_heeded = False
        self._work_at: dict[int, int] = {}
        """The exact operations of the latest call at each size."""

    @property
    def size_worth_its_work(self) -> int:
        """Exact work that does not grow with the size, such as one integral, is best done seldom. Else this is 0."""
        works = self._work_at.values()
        if not works or min(works) < _COSTLY_WORK or max(works) > 2 * min(works):
            return 0
        return min((size for size in SIZES if size not in self._work_at), default=SIZES[-1])

    def draw(self, most: float) -> list[StatisticalRelation]:
        """A batch of the largest size up to `most`. The first is of the smallest, since its width is not known."""
        width = sum(math.prod(batch.shape[1:]) for batch in self._previous)
        most = min(most, MAX_NUMBERS / width) if width else 0
        size = max((size for size in SIZES if size <= most), default=SIZES[0])
        before = self._rng.bit_generator.state
        relations = self._call(self._rng, size)
        batches = _batches(relations)
        if self.calls and len(batches) != len(self._previous):
            raise StatementError("A simulation must return the same relations at every call.")
        if self.calls and not self._size_is_heeded and self._may_ignore(size, batches):
            self._check_size_is_heeded(before, size, batches)
        self._check_are_fresh(batches)
        self._previous, self.calls = batches, self.calls + 1
        return relations

    def _call(self, rng: np.random.Generator, size: int) -> list[StatisticalRelation]:
        self.samples += size
        with Evaluation(IDLE.options, Meter(max_work=math.inf)) as evaluation:
            relations = self._run(rng, size)
        self._work_at[size] = evaluation.meter.work
        if not relations:
            raise StatementError("The simulation checks nothing: return a relation such as mean_is(...).")
        evaluation.findings.check_all_used(relations, "return or yield it")
        return relations

    def _run(self, rng: np.random.Generator, size: int) -> list[StatisticalRelation]:
        """Only an exception of the user's own code counts against the statement."""
        try:
            return list(_relations(self._function(rng, size)))
        except (StatementError, MemoryError):
            raise
        except (Rejected, UnsatisfiedAssumption):
            if not self.calls:
                raise Rejected from None
            raise StatementError(
                "assume() rejected one batch after accepting another: it is for parameters. "
                "To leave samples out, filter them, as in x[x > 0]."
            ) from None
        except Unsettled as error:
            raise OutOfRange(f"At {where_raised(error)}, {error}.") from None
        except ParameterError as error:
            raise OutOfRange(f"At {where_raised(error)}, {error} Narrow the domain, or assume().") from None
        except Exception as error:
            if is_raised_by_us(error):
                raise StatementError(
                    f"The call at {where_raised(error)} was refused with {type(error).__name__}: {error}"
                ) from error
            raise SamplerRaised(as_failure(error)) from error

    def _may_ignore(self, size: int, batches: list[Array]) -> bool:
        """A length that has changed between calls is a filter's."""
        lengths = [(len(batch), len(previous)) for batch, previous in zip(batches, self._previous, strict=True)]
        self._varying |= {i for i, (now, before) in enumerate(lengths) if now != before}
        return any(now != size and i not in self._varying for i, (now, _) in enumerate(lengths))

    def _check_size_is_heeded(self, before: Mapping[str, object], size: int, batches: list[Array]) -> None:
        """A filter may return fewer samples than `size`. Ask again with another: a sampler that heeds it differs."""
        twin = copy.deepcopy(self._rng)
        twin.bit_generator.state = before
        others = _batches(self._call(twin, SIZES[1] if size == SIZES[0] else SIZES[0]))
        same_draws = twin.bit_generator.state == self._rng.bit_generator.state
        for batch, other in zip(batches, others, strict=False):
            if batch.shape[1:] != other.shape[1:]:
                raise StatementError(
                    f"With size={size} the samples have the shape {batch.shape}: they must run along the first axis."
                )
            if len(batch) == len(other) and (same_draws or len(batch) >= _SURELY_NOT_FILTERED):
                raise StatementError(f"The sampler ignores size: it gave {len(batch)} samples for size={size}.")
        self._size_is_heeded = True

    def _check_are_fresh(self, batches: list[Array]) -> None:
        for i, (batch, previous) in enumerate(zip(batches, self._previous, strict=False)):
            length = min(len(batch), len(previous))
            if not np.array_equal(batch[:length], previous[:length]):
                self._repeated_changes[i] = 0
                continue
            differs = batch[1:length] != batch[: max(length - 1, 0)]
            changes = int(differs.any(axis=tuple(range(1, batch.ndim))).sum())
            self._repeated_changes[i] = self._repeated_changes.get(i, 0) + changes
            if self._repeated_changes[i] >= _CHANGES_BEYOND_CHANCE:
                raise StatementError(
                    "The sampler returns the same batch every time: draw from the rng that is passed in, "
                    "and do not seed a generator of your own."
                )
