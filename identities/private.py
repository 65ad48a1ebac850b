"""The private names of other libraries that this package needs. Each has a test that names it when it goes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from hypothesis.internal.conjecture import providers
from scipy.special import _ufuncs

CLIP: np.ufunc = np._core.umath.clip  # type: ignore[attr-defined]
"""The ufunc that `np.clip` and `ndarray.clip` call."""

RIEMANN_ZETA: np.ufunc = _ufuncs._riemann_zeta
HURWITZ_ZETA: np.ufunc = _ufuncs._zeta
"""The ufuncs that `scipy.special.zeta` calls."""


@contextmanager
def without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in literals from whatever modules are imported, which would tie a result to test selection."""
    original = providers._get_local_constants
    providers.CONSTANTS_CACHE.cache.clear()
    providers._get_local_constants = providers.Constants  # type: ignore[attr-defined]
    try:
        yield
    finally:
        providers._get_local_constants = original
        providers.CONSTANTS_CACHE.cache.clear()
