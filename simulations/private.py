"""The private names of other libraries that this package needs. Each has a test that names it when it goes."""

from numba.core import cgutils
from numba.core.registry import cpu_target
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints

__all__ = ["HELPER_OPTIONS", "Interval", "StrOptions", "cgutils", "check_parameters", "target_features"]

HELPER_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
"""Numba's options for a function that Python never calls, and that needs no reference counts."""


def target_features() -> list[str]:
    """The features of the CPU that Numba compiles for, such as "+avx"."""
    return cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def check_parameters(estimator: BaseEstimator, constraints: dict[str, list[object]]) -> None:
    """Refuse a parameter as scikit-learn's own estimators do."""
    validate_parameter_constraints(constraints, estimator.get_params(deep=False), type(estimator).__name__)
