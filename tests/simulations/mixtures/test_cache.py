"""Machine code is never stale, and a cache is never needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import sparse

import simulations
from simulations.mixtures.kernels import counts, gaussian_maximisers, gaussian_terms, kmeans, rising, strides, sweeps
from tests.mixtures import Shape

PROGRAM = """
import numpy as np
from simulations.mixtures.kernels import counts
from simulations.mixtures.kernels.vectors import aligned_zeros

terms = aligned_zeros((2, 8))
counts.make_terms(np.array([1.0, 1, 1, 0]), 2, np.zeros((1, 1)), np.empty((0, 0, 0)), np.empty((1, 2)), terms)
print(terms[1, 1], sum(counts.make_terms.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(simulations.__file__).parent, tmp_path / "simulations", ignore=ignored)


def run(package, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", PROGRAM]
    return subprocess.check_output(command, cwd=package.parent, env=inherited | variables, text=True).split()


def test_a_change_in_what_a_kernel_calls_compiles_it_again(package):
    assert [run(package), run(package)] == [["-1e+200", "0"], ["-1e+200", "1"]]
    softmax = package / "mixtures/kernels/softmax.py"
    softmax.write_text(softmax.read_text("utf-8").replace("LOG_ZERO = -1e200", "LOG_ZERO = -1e199"), "utf-8")
    assert run(package) == ["-1e+199", "0"]


def test_it_runs_where_no_folder_can_be_written(package):
    blocker = package / "mixtures/kernels/__pycache__"
    blocker.touch()  # A file in a folder's place stops even root.
    assert run(package, HOME=str(blocker), XDG_CACHE_HOME=str(blocker)) == ["-1e+200", "0"]


def test_each_kernel_is_compiled_for_one_signature():
    """A stride calls them by address, and Numba's cache can mix two signatures up under concurrent writes."""
    x = Shape("counts", 300, 50, 2).draw()[0]
    wide = sparse.csr_array(x)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    for data in (x, np.float32(x), sparse.csr_matrix(x), wide):
        for model in (simulations.MultinomialMixture(np.int32(2)), simulations.DirichletMultinomialMixture(2, tol=1)):
            model.fit(data).predict(data)
    for kind in ("full", "tied", "diag", "spherical"):
        simulations.GaussianMixture(np.int32(2), covariance_type=kind).fit(x[:, :3]).score(x[:, :3])
    modules = (counts, gaussian_maximisers, gaussian_terms, kmeans, rising, strides, sweeps)
    compiled = [each for module in modules for each in vars(module).values() if numba.extending.is_jitted(each)]
    assert not [each for each in compiled if each.stats.cache_path and len(each.signatures) > 1]
