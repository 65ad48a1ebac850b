"""Each private name of another library still does what it is borrowed for."""

from numbers import Real

import numba
import numpy as np
import pytest

from simulations import GaussianMixture, private


def test_numba_magic_tuple_lists_the_features():
    assert all(feature[:1] in ("+", "-", "") for feature in private.target_features())


def test_numba_cgutils_has_what_the_intrinsics_use():
    assert {"get_or_insert_function", "pack_array", "voidptr_t"} <= set(dir(private.cgutils))


def test_numba_takes_the_options_of_a_helper():
    first = numba.njit(lambda x: x[0], **private.HELPER_OPTIONS)
    assert numba.njit(lambda x: first(x))(np.ones(1)) == 1


def test_numba_calls_a_kernel_by_its_address():
    scaled, call_at = numba.njit(lambda x, n: x[0] * n, **private.KERNEL_OPTIONS), private.call_at
    address = private.address_of(scaled, (numba.float64[::1], numba.intp))
    assert numba.njit(lambda address, x, n: call_at(address, (x, n)))(address, np.array([1.5]), 4) == 6


def test_sklearn_param_validation_names_the_parameter():
    constraints = {"tol": [private.Interval(Real, 0, None, closed="left"), private.StrOptions({"auto"})]}
    private.check_parameters(GaussianMixture(tol="auto"), constraints)
    with pytest.raises(ValueError, match="'tol' parameter of GaussianMixture"):
        private.check_parameters(GaussianMixture(tol=-1.0), constraints)
