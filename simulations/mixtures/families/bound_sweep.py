"""A sweep with its parameters bound, as a value that can be sent to a thread or to another machine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import NO_WEIGHTS, Piece, SparsePiece, row_count
from simulations.mixtures.kernels.layout import TOTAL_ROWS, Form, Wanted
from simulations.mixtures.kernels.sweeps import diagonal_sweep, full_sweep, linear_sweep, sparse_sweep, work_shape
from simulations.mixtures.kernels.vectors import WIDTH, aligned_zeros

_NO_OUTPUT = np.empty((0, 1))
_SUMS = int(Wanted.SUMS)
_CENTRED_SWEEPS = {Form.CENTRED_FULL: full_sweep, Form.CENTRED_DIAGONAL: diagonal_sweep}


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

    @property
    def kernel(self) -> Callable[..., float]:
        """For dense rows."""
        return _CENTRED_SWEEPS.get(self.form, linear_sweep)

    def new_work(self, piece: Piece) -> Floats:
        """The room that the kernel needs for a piece."""
        if isinstance(piece, SparsePiece):
            features = 0
        else:
            features = piece.shape[1] if self.form.is_centred else len(self.terms)
        return aligned_zeros(work_shape(self.form, row_count(piece), features, self.components))

    def add(
        self,
        piece: Piece,
        weights: Floats,
        sums: Floats,
        wanted: int = _SUMS,
        out: Floats = _NO_OUTPUT,
        work: Floats | None = None,
    ) -> None:
        """Add the piece's sums to `sums`."""
        if work is None:
            work = self.new_work(piece)
        if isinstance(piece, SparsePiece):
            one_row = np.zeros((1, self.terms.shape[1]))
            sparse_sweep(*piece, weights, self.terms, self.components, wanted, sums, out, work, one_row)
        else:
            self.kernel(
                piece, weights, self.units, self.terms, self.components, self.form.code, wanted, sums, out, work
            )

    def per_row(self, piece: Piece, wanted: Wanted) -> Floats:
        """The scores, posteriors or labels of the piece's rows."""
        out = np.empty((row_count(piece), self.components if wanted is Wanted.POSTERIORS else 1))
        self.add(piece, NO_WEIGHTS, np.zeros((TOTAL_ROWS, 1)), int(wanted), out)
        return out if wanted is Wanted.POSTERIORS else out[:, 0]
