"""A sweep with its parameters bound, as a value that can be sent to a thread or to another machine."""

from typing import Any, NamedTuple

import numpy as np

from simulations.mixtures.data.rows import NO_WEIGHTS, SparsePiece
from simulations.mixtures.kernels.sweeps import CENTRED_DIAGONAL, centred_sweep, linear_sweep, sparse_sweep
from simulations.mixtures.kernels.tiles import POSTERIORS, STATISTICS

_NO_OUTPUT = np.empty((0, 1))


def make_units(centre: Any, scale: Any) -> Any:
    """Kernels see z = (x − centre)/scale. The padding lets them read whole vectors."""
    units = np.zeros((2, len(centre) + 8))
    units[0, :-8], units[1, :-8] = centre, 1 / scale
    return units


def log_likelihood(stats: Any) -> float:
    return float(stats.item(-3, 0) + stats.item(-2, 0) + stats.item(-1, 0))


class Sweep(NamedTuple):
    units: Any
    terms: Any
    components: int
    form: int

    def add(self, piece: Any, weights: Any, stats: Any, wanted: int = STATISTICS, out: Any = _NO_OUTPUT) -> None:
        """Add the piece's sums to `stats`."""
        if type(piece) is SparsePiece:
            sparse_sweep(*piece, weights, self.terms, self.components, wanted, stats, out)
        else:
            kernel = centred_sweep if self.form >= CENTRED_DIAGONAL else linear_sweep
            kernel(piece, weights, *self, wanted, stats, out)

    def per_row(self, piece: Any, wanted: int) -> Any:
        """The scores, posteriors or labels of the piece's rows."""
        count = len(piece.indptr) - 1 if type(piece) is SparsePiece else len(piece)
        out = np.empty((count, self.components if wanted == POSTERIORS else 1))
        self.add(piece, NO_WEIGHTS, np.zeros((3, 1)), wanted, out)
        return out if wanted == POSTERIORS else out[:, 0]
