"""The limit on BLAS's threads, which belongs to the whole process."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401  Loads SciPy's BLAS and NumPy's.
from threadpoolctl import threadpool_info

from simulations.mixtures.data.blas import one_blas_thread


def blas_threads():
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]


@pytest.mark.parametrize("ending", [(0, 1), (1, 0)])
def test_fits_that_overlap_lift_the_limit_whichever_ends_first(ending):
    before = blas_threads()
    if max(before, default=1) == 1:
        pytest.skip("BLAS has no threads to limit here")
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        fits = [(first, one_blas_thread()), (second, one_blas_thread())]
        for thread, limit in fits:
            thread.submit(limit.__enter__).result()
        during = first.submit(blas_threads).result()
        for thread, limit in (fits[i] for i in ending):
            thread.submit(limit.__exit__, None, None, None).result()
    assert set(during) == {1}
    assert blas_threads() == before
