"""The `law` that a user gives to `follows`, as the test reads it."""

from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.checking.exceptions import where_raised
from identities.errors import StatementError
from identities.relations.statistical import Following
from simulations.arrays import Floats
from simulations.sequential.laws import Law

_PROBES = 5
"""The samples at which a later call's law is compared with the first."""
_SAME_PROBABILITY = 1e-9

_FOR_VECTORS = "For a law of vectors, draw from it and write same_distribution(samples, draws, within=...)."


def _call(function: Callable[[Array], object], x: Array) -> Array:
    """x has the shape of a batch, so that a law may have parameters for each element."""
    try:
        values = np.asarray(function(x.copy()))
        if values.dtype.kind != "f":
            values = values.astype(float, casting="unsafe" if values.dtype == object else "same_kind")
    except (StatementError, MemoryError):
        raise
    except Exception as error:
        raise StatementError(
            "follows(law) must give the CDF at each entry of an array, "
            f"but it raised {type(error).__name__} at {where_raised(error)}: {error}"
        ) from error
    if values.shape != x.shape:
        raise StatementError(
            f"follows(law) must give the CDF at each entry of an array, but for the shape {x.shape} "
            f"it gave {values.shape}. {_FOR_VECTORS}"
        )
    return values


def _cdf(relation: Following) -> Callable[[Array], object]:
    function: Callable[[Array], object] = getattr(relation.law, "cdf", relation.law)  # type: ignore[arg-type]
    return function


class StatedLaw:
    def __init__(self, first: Following) -> None:
        self._shape = first.shapes[0]
        cdf = _cdf(first)
        pmf = (
            getattr(cdf.__self__, "pmf", None)
            if getattr(cdf, "__name__", "") == "cdf" and hasattr(cdf, "__self__")
            else None
        )
        self.law = Law(self._by_rows(cdf), None if pmf is None else self._by_rows(pmf))
        self._probes = np.empty(0)
        self._at_probes = np.empty(0)

    def _by_rows(self, function: Callable[[Array], object]) -> Callable[[Floats], Floats]:
        def evaluate(x: Floats) -> Floats:
            return _call(function, x.T.reshape(-1, *self._shape)).reshape(-1, len(x)).T.astype(float, order="C")

        return evaluate

    def check_is_the_same(self, relation: Following, samples: Floats) -> None:
        """`samples` has a column for each element. The first that are given become the probes."""
        if not self._probes.size:
            if len(samples):
                places = np.linspace(0, len(samples) - 1, _PROBES).astype(int)
                self._probes = np.nan_to_num(np.sort(samples, axis=0)[places]).reshape(-1, *self._shape)
                self._at_probes = _call(_cdf(relation), self._probes)
            return
        changes = abs(_call(_cdf(relation), self._probes) - self._at_probes)
        if np.any(changes > _SAME_PROBABILITY):
            raise StatementError(
                "follows() got another law at a later call: it must not depend on the samples. "
                "State its parameters, or compare two samplers with same_distribution()."
            )

    @property
    def dtype(self) -> np.dtype[np.floating]:
        """The type that the CDF computes in."""
        return self._at_probes.dtype
