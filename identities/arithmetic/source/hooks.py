"""What rewritten code calls. While floating-point code is running, each hook does just what Python would."""

import cmath
import functools
import math
import operator
from collections.abc import Callable
from types import GeneratorType, SimpleNamespace
from typing import Any

import numpy as np
from flint import arb

from identities.arithmetic.arrays import ExactArray, as_exact, has_exact, plain_key
from identities.arithmetic.callers import current_line
from identities.arithmetic.conversion import Written, as_number, parse_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import EULER_GAMMA, INFINITY, PI, ZERO, Complex, Constant, Dual, E, Number, Real
from identities.arithmetic.sides import Heard
from identities.arithmetic.source.operators import NOT_IN_PLACE, check_repetition, on_plain_operands
from identities.arithmetic.source.written import Operation, is_exact_code, written
from identities.errors import StatementError

_TAU = Constant(lambda: 2 * arb.pi())
_CONSTANTS: list[tuple[float, Number]] = [
    *((module.pi, PI) for module in (np, math, cmath)),
    *((module.e, E) for module in (np, math, cmath)),
    *((module.tau, _TAU) for module in (math, cmath)),
    *((module.inf, INFINITY) for module in (np, math, cmath)),
    (np.euler_gamma, EULER_GAMMA),
]
"""The very objects that the libraries export. Another float of the same value is a result, and so approximate."""

_EXACT_TYPES = frozenset((Real, ExactArray, Complex, Dual))
_PLAIN_TYPES = frozenset((int, float, np.float64, np.ndarray))


@functools.lru_cache(maxsize=4096)
def _literal(value: complex, text: str) -> Written:
    exact = as_number(parse_number(text.replace("_", "").rstrip("jJ")))
    return written(value, Complex(ZERO, exact) if isinstance(value, complex) else exact)


class Hooks:
    """It also has a method for each arithmetic operator, under its name in `operator`."""

    def __init__(self, exact_callee: Callable[[Any], object], meet: Callable[[object], None]) -> None:
        """`exact_callee` gives what to call in place of a function, and `meet` is shown each unusual operand."""
        self._exact_callee = exact_callee
        for op in (*NOT_IN_PLACE, *NOT_IN_PLACE.values()):
            setattr(self, op.__name__, _operator_hook(op, meet))

    def callee(self, function: object) -> object:
        return self._exact_callee(function) if is_exact_code.get() else function

    @staticmethod
    def literal(value: complex, text: str) -> object:
        return _literal(value, text) if is_exact_code.get() else value

    @staticmethod
    def constant(value: object) -> object:
        if type(value) is float and is_exact_code.get():
            for known, exact in _CONSTANTS:
                if value is known:
                    return written(value, as_number(exact))
        return value

    @staticmethod
    def compared(value: object) -> object:
        """A truth value shows no trace of the floats that it came from, so they are noted here."""
        is_float = type(value) is float or (isinstance(value, np.ndarray | np.inexact) and value.dtype.kind in "fc")
        if is_float and is_exact_code.get():
            current().findings.note_float_code()
        return value

    @classmethod
    def left_side(cls, value: object) -> object:
        """Of an equation or an inequality."""
        listener = current().listener
        return Heard(value, listener) if listener and is_exact_code.get() else cls.compared(value)

    @staticmethod
    def key(value: object) -> object:
        """A plain array takes no array of exact integers as an index."""
        return plain_key(value) if type(value) is ExactArray else value

    @staticmethod
    def pieces(key: object) -> object:
        """In `np.r_[...]` and `np.c_[...]` the key holds numbers. If one is exact, all are."""
        if not has_exact(key):
            return key
        parts = key if type(key) is tuple else (key,)
        return tuple(part if isinstance(part, str | slice) else np.atleast_1d(as_exact(part)) for part in parts)

    @staticmethod
    def invert(value: Any) -> object:
        """Exact scalars compare to Python's truth values, of which ~ would make −1 or −2, and both are true."""
        return not value if type(value) is bool and is_exact_code.get() else ~value

    @staticmethod
    def dropped_test(value: object) -> None:
        if is_exact_code.get() and value is not None:
            raise StatementError(f"The comparison at {current_line()} checks nothing: return, yield or assert it.")

    @staticmethod
    def dropped(value: object) -> None:
        if is_exact_code.get() and isinstance(value, GeneratorType):
            raise StatementError(f"The generator at {current_line()} is never run: write `yield from` before it.")

    @staticmethod
    def asserted_several(value: object) -> object:
        if is_exact_code.get():
            raise StatementError(f"The assertion at {current_line()} checks nothing: write assert all(...).")
        return value

    @staticmethod
    def holding(value: object) -> SimpleNamespace:
        return SimpleNamespace(value=value)


def _operator_hook(op: Operation, meet: Callable[[object], None]) -> Operation:
    may_repeat = op in (operator.mul, operator.imul)

    def hook(a: object, b: object) -> object:
        is_left_exact, is_right_exact = type(a) in _EXACT_TYPES, type(b) in _EXACT_TYPES
        if (is_left_exact and is_right_exact) or not is_exact_code.get():
            return op(a, b)
        for x in (a, b):
            if type(x) not in _EXACT_TYPES and type(x) not in _PLAIN_TYPES:
                meet(x)
                if may_repeat:
                    check_repetition(a, b)
        return op(a, b) if is_left_exact or is_right_exact else on_plain_operands(op, a, b)

    return hook
