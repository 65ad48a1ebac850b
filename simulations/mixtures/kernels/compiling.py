"""How the kernels are compiled and cached. None allocates: the caller hands each its arrays."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numba
from numba.extending import register_jitable

from simulations import private
from simulations.em import stopping

Function = TypeVar("Function", bound=Callable[..., object])

_DIGEST_LENGTH = 12


def _digest() -> str:
    """Of all the source that a kernel may call, and of the CPU that it is compiled for."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(stopping.__file__), Path(private.__file__)]
    parts = [*(path.read_bytes() for path in sources), ",".join(private.target_features()).encode()]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:_DIGEST_LENGTH]


_DIGEST = _digest()


def kernel(function: Function) -> Function:
    """Compile an entry point. No fastmath, which would let the compiler reorder sums and assume away NaN."""
    # Numba notices a change only in the kernel's own file, but it names the cache's files after this.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", **private.KERNEL_OPTIONS)
    with contextlib.suppress(RuntimeError):  # No folder can be written to, so each process compiles afresh.
        compiled.enable_caching()
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return numba.njit(function, error_model="numpy", **private.HELPER_OPTIONS)


def shared_helper(function: Function) -> Function:
    """A plain Python function that kernels can call too."""
    return register_jitable(error_model="numpy")(function)
