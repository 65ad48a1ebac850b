"""A sweep with its parameters bound, as a value that can be sent to a thread or to another machine."""

from dataclasses import dataclass

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import NO_WEIGHTS, Piece, SparsePiece
from simulations.mixtures.kernels.layout import TOTAL_ROWS, Form, Wanted
from simulations.mixtures.kernels.sweeps import centred_sweep, linear_sweep, sparse_sweep
from simulations.mixtures.kernels.vectors import WIDTH

_NO_OUTPUT = np.empty((0, 1))
_SUMS = int(Wanted.SUMS)


def make_units(centre: Floats, scale: Floats | float) -> Floats:
    """Kernels see z = (x − centre)/scale. The padding lets them read whole vectors."""
    d = len(centre)
    units = np.zeros((2, d + WIDTH))
    units[0, :d], units[1, :d] = centre, 1 / scale
    return units


@dataclass(slots=True)
class Sweep:
    units: Floats
    terms: Floats
    components: int
    form: Form

    def add(self, piece: Piece, weights: Floats, sums: Floats, wanted: int = _SUMS, out: Floats = _NO_OUTPUT) -> None:
        """Add the piece's sums to `sums`."""
        if isinstance(piece, SparsePiece):
            sparse_sweep(*piece, weights, self.terms, self.components, wanted, sums, out)
        else:
            kernel = centred_sweep if self.form.is_centred else linear_sweep
            kernel(piece, weights, self.units, self.terms, self.components, self.form.code, wanted, sums, out)

    def per_row(self, piece: Piece, wanted: Wanted) -> Floats:
        """The scores, posteriors or labels of the piece's rows."""
        count = len(piece.indptr) - 1 if isinstance(piece, SparsePiece) else len(piece)
        out = np.empty((count, self.components if wanted is Wanted.POSTERIORS else 1))
        self.add(piece, NO_WEIGHTS, np.zeros((TOTAL_ROWS, 1)), int(wanted), out)
        return out if wanted is Wanted.POSTERIORS else out[:, 0]
