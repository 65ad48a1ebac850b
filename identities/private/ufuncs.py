"""The ufuncs behind some public functions of NumPy and SciPy."""

import numpy as np
from scipy.special import _ufuncs

CLIP: np.ufunc = np._core.umath.clip  # type: ignore[attr-defined]
"""The ufunc that `np.clip` and `ndarray.clip` call."""

RIEMANN_ZETA: np.ufunc = _ufuncs._riemann_zeta
HURWITZ_ZETA: np.ufunc = _ufuncs._zeta
"""The ufuncs that `scipy.special.zeta` calls."""
