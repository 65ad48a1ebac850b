"""What a claim returns, taken apart."""

from collections.abc import Generator, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from identities.errors import StatementError
from identities.relations.comparisons import Relation
from identities.relations.statistical import StatisticalRelation

Part: TypeAlias = Relation | bool | np.bool_ | NDArray[np.bool_]


def parts(returned: object) -> Iterator[Part]:
    """The relations and truth values in what a claim returned."""
    if isinstance(returned, Relation | bool | np.bool_):
        yield returned
    elif isinstance(returned, list | tuple | Iterator):
        for part in _with_return_value(returned) if isinstance(returned, Generator) else returned:
            yield from parts(part)
    elif getattr(returned, "dtype", None) == np.bool_:
        yield np.asarray(returned)
    elif isinstance(returned, StatisticalRelation):
        raise StatementError(f"{returned.function_name}() is a statistical relation: use @simulation, not @claim.")
    elif returned is not None:
        raise StatementError(f"A claim must return a relation such as equal(a, b), or a bool, not {returned!r}.")


def _with_return_value(generator: Generator[object, None, object]) -> Iterator[object]:
    last = yield from generator
    yield last
