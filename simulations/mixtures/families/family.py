"""What the fit needs of a family of mixtures. `theta` is one flat vector, in a layout that the family chooses."""

import abc
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.em.driver import Steps
from simulations.mixtures.data.rows import Data, Piece, Rows
from simulations.mixtures.kernels.layout import Wanted

_LEAST_SHARE, _LEAST_OVERLAP = 1e-100, 1e-9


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


class Family(abc.ABC):
    components: int
    size: int
    """The length of theta."""
    ruggedness = 1.0
    """The share of the full search that small data needs: fewer parameters make fewer optima."""
    least_overlap = 0.0
    """A component is not given up for a split unless this share of its rows belongs to the others."""

    @abc.abstractmethod
    def steps(self, rows: Rows) -> Steps[Floats]: ...

    @abc.abstractmethod
    def scorer(self, theta: Floats) -> Scorer: ...

    @abc.abstractmethod
    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        """Parameters to begin from, without end, the most dependable kinds first."""

    @abc.abstractmethod
    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        """The parameters with one component given up, to become the half of another that lies towards a row of it."""

    @abc.abstractmethod
    def reseed(self, theta: Floats, dropped: int, rows: Rows, share: float) -> Floats:
        """The parameters with one component moved to the mean of some rows, and given this share of the weight."""

    def is_flawed(self, theta: Floats, sample: Rows) -> bool:
        """Whether a fit owes its likelihood to a degenerate component, and so ranks last."""
        return False

    def widen(self, theta: Floats) -> Floats:
        """Make parameters that were fitted to a sample fit to meet rows outside it."""
        return theta

    def with_prior_renewed(self, theta: Floats, rows: Rows) -> Floats | None:
        """For a prior that is kept in theta and depends on it: theta with the prior that suits it, if that differs."""
        return None

    def for_last_run(self, theta: Floats, rows: Rows) -> Self:
        """The family in which the winner of the race is finished."""
        return self


FamilyType = TypeVar("FamilyType", bound=Family)


def overlaps(posteriors: Floats, weights: Floats) -> Floats:
    """For each component, how much of its rows belongs to the others. It is never quite 0."""
    shares = posteriors * weights[:, None] + _LEAST_SHARE
    return 1 + _LEAST_OVERLAP - np.einsum("ik,ik->k", shares, posteriors) / shares.sum(axis=0)


def with_share(weights: Floats, component: int, share: float) -> Floats:
    """Weights that sum to 1, in which the other components keep their proportions."""
    others = np.where(np.arange(len(weights)) == component, 0, weights + _LEAST_SHARE)
    others *= (1 - share) / others.sum()
    others[component] = share
    return others


class GivenStart(NamedTuple):
    """The initial values that the user gave, which may be none, some or all."""

    whole: Floats | None
    """The start, if they are enough for one."""
    filled_from: Callable[[Floats], Floats]
    """A start that takes from a drawn one whatever was not given."""
    has_values: bool
    """Whether there are any, and so an order of the components to keep."""
    fixes_components: bool = False
    """Whether they say where each component lies, so that other starts would only find the same."""


def random_rows(weights: Floats, rng: np.random.Generator) -> Indices:
    """All the rows, in the order in which draws by weight without replacement would give them."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)
