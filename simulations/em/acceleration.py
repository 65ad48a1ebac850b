"""Extrapolation of a slow fixed-point iteration x → F(x), from the steps seen so far.

Like Anderson mixing, it fits F's Jacobian J on the span of the last few steps. Along an eigenvector of eigenvalue λ the
fixed point lies 1/(1 − λ) steps away. Anderson's method goes there even for λ > 1, which is back to a saddle. This one
goes 1/(|1 − λ| + 1/reach) steps onwards, and the reach grows while proposals succeed.
"""

from collections import deque
from typing import Any

import numpy as np

_MEMORY = 6
_FACTOR = 3.0
_MAX_REACH = 1e6


class Extrapolator:
    def __init__(self) -> None:
        self._seen: deque[tuple[Any, Any]] = deque(maxlen=_MEMORY + 1)
        self._reach = self._used = 4.0

    def observe(self, point: Any, image: Any) -> None:
        """Record that F(point) = image."""
        self._seen.append((np.ravel(point), np.ravel(image - point)))

    def propose(self) -> Any | None:
        """A flat guess at the fixed point, from the last point observed. None if the steps show nothing."""
        points, residuals = (np.array(column, dtype=float) for column in zip(*self._seen, strict=True))
        moves, changes, residual = points[1:] - points[:-1], residuals[1:] - residuals[:-1], residuals[-1]
        # einsum, since BLAS may split a long sum among threads and so change its last bits.
        gram = np.einsum("ip,jp->ij", moves, moves)
        lengths = np.sqrt(gram.diagonal()) + 1e-150
        try:
            sizes, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
            kept = sizes > 1e-10 * sizes[-1:].sum()
            basis = (axes[:, kept] / np.sqrt(sizes[kept])).T / lengths  # basis @ moves is orthonormal.
            rates, modes = np.linalg.eig(-basis @ np.einsum("ip,jp->ij", moves, changes) @ basis.T)
            amounts = np.linalg.solve(modes, basis @ np.einsum("ip,p->i", moves, residual))
        except np.linalg.LinAlgError:
            return None
        if not amounts.any():
            return None
        steps = 1 / (abs(rates.real) + 1j * rates.imag + 1 / self._reach)
        self._used = min(self._reach, float(abs(steps).max()))
        return points[-1] + residual + np.einsum("i,ip->p", (modes @ (steps * amounts)).real @ basis, moves + changes)

    def succeeded(self) -> None:
        self._reach = min(self._reach * _FACTOR, _MAX_REACH)

    def failed(self) -> None:
        self._reach = max(self._used / _FACTOR, 1.0)
