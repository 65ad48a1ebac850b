"""What the fit needs of a family of mixtures. Parameters are one flat vector, in a layout that the family chooses."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from simulations.mixtures.data.rows import Rows


class Steps(NamedTuple):
    """The two steps on some rows, as `run_em` takes them."""

    expect: Callable[[Any], tuple[float, Any]]
    maximise: Callable[[Any], Any]


class Family(Protocol):
    components: int
    work: float
    """Multiplications that a pass spends on one row."""
    seeks_outliers: bool
    """Whether rows that score very low are a sign of a small cluster."""
    ruggedness: float
    """The share of the full search that small data needs: fewer parameters make fewer optima."""
    size: int
    """The length of the parameter vector."""

    def steps(self, rows: Rows) -> Steps: ...

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Any]:
        """Parameters to begin from, without end, the most dependable kinds first."""

    def is_flawed(self, theta: Any, sample: Rows) -> bool:
        """Whether a fit owes its likelihood to a degenerate component, and so ranks last."""

    def widen(self, theta: Any) -> Any:
        """Make parameters that were fitted to a sample fit to meet rows outside it."""

    def scorer(self, theta: Any) -> Callable[..., Any]:
        """A function of a piece and of what is `wanted` for each of its rows."""

    def split(self, theta: Any, kept: int, dropped: int, row: Any) -> Any:
        """The parameters with one component given up, to become the half of another that lies towards a row of it."""
