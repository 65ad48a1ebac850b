"""Runs a copy of a claim with stand-ins for the names that NumPy's dispatch cannot reach.

`np.array([x, y])`, `np.zeros(n)`, `scipy.special.logsumexp(x)` and `math.exp(x)` call no hook of an exact value, and
would round it in silence. The user's own function and modules are never changed.
"""

import dis
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from identities.arithmetic.arrays import ExactArray, as_exact, each, has_exact
from identities.arithmetic.callers import is_engine
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.functions import routines, special
from identities.errors import StatementError, handed_to_floating_point

_LIBRARIES = {"numpy", "scipy", "sklearn", "numba", "hypothesis", "pytest", "_pytest", "flint"}
_PROXIED_MODULES = {"numpy", "numpy.linalg", "scipy", "scipy.special", "math", "cmath"}
_EXACT_MATH = {"prod", "floor", "ceil", "trunc", "gcd", "lcm", "isqrt"}
_COUNTING_MATH = {"factorial", "comb", "perm"}
_FLOATING_POINT_NAMES = {"float", "float64", "float32", "close"}
_JOINING = (np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack, np.linalg.multi_dot)
_ASSERTIONS = {"AssertionError", "@pytest_ar", "raises"}


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def _is_users(value: Any) -> bool:
    """Whether a function or module is neither a library's nor the checker's."""
    name = (value.__name__ if isinstance(value, types.ModuleType) else value.__module__) or ""
    package = name.partition(".")[0]
    return not (name == "identities" or is_engine(name) or package in _LIBRARIES or package in sys.stdlib_module_names)


class _Module:
    def __init__(self, module: types.ModuleType, replace: Callable[[Any], Any]) -> None:
        self._module, self._replace = module, replace

    def __getattr__(self, name: str) -> Any:
        value = self._replace(getattr(self._module, name))
        setattr(self, name, value)
        return value


class _StandIn:
    """Called as `call`, but in every other way the `original`."""

    def __init__(self, original: Any, call: Callable[..., Any]) -> None:
        self._original, self._call = original, call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._original, name)
        return _lifting_lists(value) if isinstance(self._original, np.ufunc) and callable(value) else value

    def __eq__(self, other: object) -> bool:
        return bool(self._original == other)

    def __hash__(self) -> int:
        return hash(self._original)


def _lifting_lists(function: Any) -> Callable[..., Any]:
    """Lets a NumPy function or ufunc take a list of exact values as it takes an array of them."""

    def lift(x: Any) -> Any:
        return as_exact(x) if type(x) in (list, tuple, np.ndarray) and has_exact(x) else x

    if function in _JOINING:
        return lambda parts, *args, **kwargs: function([lift(x) for x in parts], *args, **kwargs)
    if isinstance(function, np.ufunc):
        return lambda *args, **kwargs: function(*map(lift, args), **kwargs)
    if function is np.block:
        return lambda parts: np.block(parts)
    # After the first argument a tuple is a shape or a list of axes.
    return lambda *args, **kwargs: function(
        *(x if i and type(x) is tuple else lift(x) for i, x in enumerate(args)), **kwargs
    )


def _bounded_range(*args: Any) -> range:
    result = range(*args)
    length = (result.stop - result.start) // result.step
    check_length(length, "the length of a range")
    current().meter.spend(max(length, 0) // 8)
    return result


def _math(function: Any) -> Callable[..., Any]:
    name = function.__name__

    def guarded(*args: Any, **kwargs: Any) -> Any:
        if name in _COUNTING_MATH:
            n, k = operator.index(args[0]), operator.index(args[-1])
            factors = min(k, n - k) if name == "comb" else k
            check_length(factors * 100, f"the size of math.{name}")
            current().meter.spend(max(factors, 0) // 8)
            result = function(*args)
            return as_exact(result) if has_exact(args) else result
        args = tuple(list(x) if isinstance(x, Iterator) else x for x in args)
        if has_exact(args):
            raise StatementError(handed_to_floating_point(f"math.{name}"))
        return function(*args, **kwargs)

    return guarded


def _builder(function: Any, eager: bool) -> Callable[..., Any]:
    """A builder of arrays that gives exact ones: always if `eager`, else when an argument is exact."""

    def build(*args: Any, dtype: Any = None, **kwargs: Any) -> Any:
        converting = function in (np.array, np.asarray)
        if converting and len(args) > 1:
            args, dtype = args[:1], args[1]
        kinds = "O" if converting else "Ofci"
        if not (eager or has_exact(args)) or (dtype is not None and np.dtype(dtype).kind not in kinds):
            if converting and dtype is not None and np.dtype(dtype).kind == "c" and eager:
                return as_exact(args[0])
            return function(*args, **kwargs, **({} if dtype is None else {"dtype": dtype}))
        return _EXACT_BUILDERS[function](*args, **kwargs)

    return build


def _array(values: Any, ndmin: int = 0, copy: bool | None = True) -> Any:
    if not has_exact(values) and (plain := np.asarray(values)).dtype.kind in "bUS":
        return plain
    result = as_exact(values)
    result = result.copy() if copy and isinstance(values, ExactArray) else result
    return np.reshape(result, (1,) * (ndmin - result.ndim) + result.shape) if ndmin else result


def _eye(N: Any, M: Any = None, k: Any = 0) -> Any:
    check_length(N * (N if M is None else M), "the size of an array")
    return as_exact(np.eye(N, M, operator.index(k), dtype=int))


_EXACT_BUILDERS: dict[Any, Callable[..., Any]] = {
    np.array: _array,
    np.asarray: functools.partial(_array, copy=False),
    np.zeros: lambda shape: routines.full(shape, 0),
    np.empty: lambda shape: routines.full(shape, 0),
    np.ones: lambda shape: routines.full(shape, 1),
    np.full: routines.full,
    np.eye: _eye,
    np.identity: _eye,
    np.arange: routines.arange,
    np.linspace: routines.linspace,
}


def _special(function: Any) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        if not has_exact((*args, *kwargs.values())):
            return function(*args, **kwargs)
        if function in special.SCALAR_FUNCTIONS:
            return each(special.SCALAR_FUNCTIONS[function], *args)
        return special.ARRAY_FUNCTIONS[function](as_exact(args[0]), *args[1:], **kwargs)

    return stand_in


class StandIns:
    """Makes the copies for one claim, and notes what their source holds."""

    def __init__(self) -> None:
        self.written: dict[int, Any] = {}
        """The floats that stand in the source, by `id`."""
        self.names: set[str] = set()
        self._copies: dict[types.FunctionType, types.FunctionType] = {}
        self._stand_ins: dict[Any, Any] = {}

    @property
    def asserts(self) -> bool:
        """Whether the claim, or a function that it calls, has an assertion."""
        return bool(self.names & _ASSERTIONS) or any(name.startswith("assert") for name in self.names)

    def note_written(self, value: Any) -> None:
        if isinstance(value, float | complex):
            self.written[id(value)] = value
        elif isinstance(value, tuple | list | frozenset):
            for item in value:
                self.note_written(item)

    def copy(self, function: types.FunctionType) -> types.FunctionType:
        """The function, looking up its globals and closure among the stand-ins."""
        if function in self._copies:
            return self._copies[function]
        codes = list(_codes(function.__code__))
        names = {name for code in codes for name in code.co_names}
        self.names |= names
        if any(step.opname == "LOAD_ASSERTION_ERROR" for code in codes for step in dis.get_instructions(code)):
            self.names.add("AssertionError")
        self.note_written([*(code.co_consts for code in codes), function.__defaults__])
        # A function that speaks of floats may be building arrays for floating-point code.
        replace = functools.partial(self.replace, eager=not names & _FLOATING_POINT_NAMES)

        def cell_for(cell: types.CellType) -> types.CellType:
            """A cell that needs no stand-in stays the user's own, so that `nonlocal` still reaches it."""
            stand_in = replace(cell.cell_contents)
            return cell if stand_in is cell.cell_contents else types.CellType(stand_in)

        self._copies[function] = function  # For now, so that a recursive function is not copied for ever.
        namespace = {"range": _bounded_range, **function.__globals__}
        namespace.update({name: replace(namespace[name]) for name in names & function.__globals__.keys()})
        cells = tuple(map(cell_for, function.__closure__ or ()))
        copy = types.FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        self._copies[function] = copy
        return copy

    def replace(self, value: Any, eager: bool = True) -> Any:
        """The stand-in for a value that a claim names, or else the value itself. One value has one stand-in."""
        self.note_written(value)
        if isinstance(value, types.ModuleType):
            proxied = value.__name__ in _PROXIED_MODULES or _is_users(value)
            return _Module(value, functools.partial(self.replace, eager=eager)) if proxied else value
        if not isinstance(value, np.ufunc | type(np.sum) | types.BuiltinFunctionType | types.FunctionType):
            return value
        if value in _EXACT_BUILDERS:
            return _builder(value, eager)
        if value not in self._stand_ins:
            call = self._call_for(value)
            self._stand_ins.setdefault(value, _StandIn(value, call) if call else value)
        return self._stand_ins[value]

    def replace_within(self, value: Any) -> Any:
        """An argument with stand-ins for the functions in it."""
        if type(value) in (list, tuple):
            return type(value)(map(self.replace_within, value))
        return self.replace(value) if callable(value) else value

    def _call_for(self, function: Any) -> Callable[..., Any] | None:
        if function in special.ARRAY_FUNCTIONS or function in special.SCALAR_FUNCTIONS:
            return _special(function)
        if isinstance(function, types.BuiltinFunctionType):
            is_math = function.__module__ in ("math", "cmath") and function.__name__ not in _EXACT_MATH
            return _math(function) if is_math else None
        if not isinstance(function, types.FunctionType):
            return _lifting_lists(function)
        if not _is_users(function):
            return None
        self.copy(function)
        # A helper that is called without exact values may be the floating-point code under test, and runs untouched.
        return lambda *args, **kwargs: (self._copies[function] if has_exact((*args, *kwargs.values())) else function)(
            *args, **kwargs
        )
