"""What the fit needs of a family of mixtures. `theta` is one flat vector, in a layout that the family chooses."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Data, Piece, Rows
from simulations.mixtures.kernels.layout import Wanted


@dataclass(slots=True)
class Expectation:
    """What an E-step hands to the M-step."""

    theta: Floats
    sums: Floats
    is_centred: bool = False


class Steps(Protocol):
    """The two steps on some rows, as `run_em` takes them. Neither changes what it is given."""

    def expect(self, theta: Floats) -> tuple[float, Expectation]:
        """Raises `OutsideModel` where theta stands for no mixture."""

    def maximise(self, expectation: Expectation) -> Floats: ...


class Scorer(Protocol):
    """Gives the scores, posteriors or labels of a piece. It can be pickled."""

    @property
    def components(self) -> int: ...

    def __call__(self, piece: Piece, wanted: Wanted) -> Floats: ...


def per_row(scorer: Scorer, rows: Rows, wanted: Wanted) -> Floats:
    tail = (scorer.components,) if wanted is Wanted.POSTERIORS else ()
    dtype = np.intp if wanted is Wanted.LABELS else np.float64
    return rows.map(functools.partial(scorer, wanted=wanted), tail, dtype)


class Recipe(NamedTuple):
    """How to choose the centres of one start."""

    swaps: int | None
    """Attempts, for each centre, to improve on k-means++. None takes rows at random."""
    rounds: int = 0
    """Of Lloyd's iteration."""


RANDOM_ROWS = Recipe(swaps=None)


class Family(Protocol):
    components: int
    seeks_outliers: bool
    """Whether rows that score very low are a sign of a small cluster."""
    ruggedness: float
    """The share of the full search that small data needs: fewer parameters make fewer optima."""
    size: int
    """The length of theta."""

    def steps(self, rows: Rows) -> Steps: ...

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        """Parameters to begin from, without end, the most dependable kinds first."""

    def is_flawed(self, theta: Floats, sample: Rows) -> bool:
        """Whether a fit owes its likelihood to a degenerate component, and so ranks last."""

    def widen(self, theta: Floats) -> Floats:
        """Make parameters that were fitted to a sample fit to meet rows outside it."""

    def scorer(self, theta: Floats) -> Scorer: ...

    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        """The parameters with one component given up, to become the half of another that lies towards a row of it."""


class GivenStart(NamedTuple):
    """The initial values that the user gave, which may be none, some or all."""

    whole: Floats | None
    """The start, if they are enough for one."""
    filled_from: Callable[[Floats], Floats]
    """A start that takes from a drawn one whatever was not given."""
    fixes_components: bool = False
    """Whether they say where each component lies, so that other starts would only find the same."""


def random_rows(weights: Floats, rng: np.random.Generator) -> Indices:
    """All the rows, in the order in which draws by weight without replacement would give them."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)
