"""The private names of other libraries that this package needs. Each has a test that names it when it goes."""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing import Signature
from numba.extending import intrinsic
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints

__all__ = [
    "HELPER_OPTIONS",
    "KERNEL_OPTIONS",
    "Interval",
    "StrOptions",
    "address_of",
    "call_at",
    "cgutils",
    "check_parameters",
    "target_features",
]

KERNEL_OPTIONS = {"no_cfunc_wrapper": True, "_nrt": False}
"""Numba's options for a function that allocates nothing, and so needs no reference counts."""
HELPER_OPTIONS = KERNEL_OPTIONS | {"no_cpython_wrapper": True}
"""The same, for one that Python never calls."""


def address_of(function: Dispatcher, arguments: tuple[types.Type, ...]) -> int:
    """Of the machine code for these types of arguments, which is compiled if need be."""
    function.compile(arguments)
    compiled = function.overloads[arguments]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic  # type: ignore[untyped-decorator]
def call_at(_: object, address: types.Integer, arguments: types.BaseTuple) -> tuple[Signature, Callable[..., ir.Value]]:
    """Call a function that returns a float and cannot raise, by its `address_of`. The arguments are not checked."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]) -> ir.Value:
        kinds, convention = list(signature.args[1]), context.call_conv
        function = builder.inttoptr(args[0], convention.get_function_type(types.float64, kinds).as_pointer())
        return convention.call_function(
            builder, function, types.float64, kinds, cgutils.unpack_tuple(builder, args[1])
        )[1]

    return types.float64(address, arguments), emit


def target_features() -> list[str]:
    """The features of the CPU that Numba compiles for, such as "+avx"."""
    return cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def check_parameters(estimator: BaseEstimator, constraints: dict[str, list[object]]) -> None:
    """Refuse a parameter as scikit-learn's own estimators do."""
    values = {name: value for name, value in vars(estimator).items() if name in constraints}
    validate_parameter_constraints(constraints, values, type(estimator).__name__)
