"""The private names of other libraries that this package needs. Each has a test that names it when it goes."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from hypothesis.internal.conjecture import providers
from scipy.special import _ufuncs

CLIP: np.ufunc = np._core.umath.clip  # type: ignore[attr-defined]
"""The ufunc that `np.clip` and `ndarray.clip` call."""

RIEMANN_ZETA: np.ufunc = _ufuncs._riemann_zeta
HURWITZ_ZETA: np.ufunc = _ufuncs._zeta
"""The ufuncs that `scipy.special.zeta` calls."""


def is_rewritten_by_pytest(module_globals: Mapping[str, object]) -> bool:
    return "@pytest_ar" in module_globals


def rewrite_asserts(tree: ast.Module, source: str, filename: str) -> None:
    """As pytest did when it imported the file."""
    from _pytest.assertion import rewrite

    rewrite.rewrite_asserts(tree, source.encode(), filename)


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
