"""Extrapolation of a slow fixed-point iteration x → F(x), from the steps seen so far.

Like Anderson mixing, it fits F's Jacobian J on the span of the last few steps. Along an eigenvector of eigenvalue λ the
fixed point lies 1/(1 − λ) steps away. Anderson's method goes there even for λ > 1, which is back to a saddle. This one
goes 1/(|1 − λ| + 1/reach) steps onwards, and the reach grows while proposals succeed.
"""

from collections import deque

import numpy as np

from simulations.arrays import Floats

_MEMORY = 6
"""The steps that the Jacobian is fitted to."""
_FIRST_REACH, _MAX_REACH, _REACH_FACTOR = 4.0, 1e6, 3.0
"""In plain steps. A success multiplies the reach by the factor, and a failure divides the reach that was used."""
_LEAST_LENGTH = 1e-150
_LEAST_INDEPENDENCE = 1e-10
"""A direction is left out if the steps span it this many times less than their main one, in squared length."""


class Extrapolator:
    def __init__(self) -> None:
        self._seen: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY + 1)
        self._reach = self._used = _FIRST_REACH

    def observe(self, point: Floats, image: Floats) -> None:
        """Record that F(point) = image."""
        self._seen.append((point, image - point))

    def propose(self) -> Floats | None:
        """A flat guess at the fixed point, from the last point observed. None if the steps show nothing."""
        points, residuals = (np.array(column, dtype=float) for column in zip(*self._seen, strict=True))
        moves, changes, residual = points[1:] - points[:-1], residuals[1:] - residuals[:-1], residuals[-1]
        # einsum, since BLAS may split a long sum among threads and so change its last bits.
        gram = np.einsum("ip,jp->ij", moves, moves)
        lengths = np.sqrt(gram.diagonal()) + _LEAST_LENGTH
        try:
            sizes, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
            kept = sizes > _LEAST_INDEPENDENCE * sizes[-1:].sum()
            basis = (axes[:, kept] / np.sqrt(sizes[kept])).T / lengths  # basis @ moves is orthonormal.
            rates, modes = np.linalg.eig(-basis @ np.einsum("ip,jp->ij", moves, changes) @ basis.T)
            amounts = np.linalg.solve(modes, basis @ np.einsum("ip,p->i", moves, residual))
        except np.linalg.LinAlgError:
            return None
        if not amounts.any():
            return None
        steps = 1 / (abs(rates.real) + 1j * rates.imag + 1 / self._reach)
        self._used = min(self._reach, float(abs(steps).max()))
        mixture = (modes @ (steps * amounts)).real @ basis
        return points[-1] + residual + np.einsum("i,ip->p", mixture, moves + changes)

    def succeeded(self) -> None:
        self._reach = min(self._reach * _REACH_FACTOR, _MAX_REACH)

    def failed(self) -> None:
        self._reach = max(self._used / _REACH_FACTOR, 1.0)
