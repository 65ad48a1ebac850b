"""Numba's cache does not notice a change in a function that a kernel calls, so key it on all the kernels' source."""

import hashlib
import os
import platform
from pathlib import Path

_ROOT = Path(__file__).parent
_SOURCE = b"".join(path.read_bytes() for path in sorted((_ROOT / "simulations/mixtures/kernels").glob("*.py")))
os.environ["NUMBA_CACHE_DIR"] = str(
    _ROOT / ".numba_cache" / f"{platform.node()}-{hashlib.sha256(_SOURCE).hexdigest()[:12]}"
)

pytest_plugins = ["pytester"]
