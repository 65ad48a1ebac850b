"""Runs a function that has no source, as at a prompt. Its floats are approximate, but its calls can still be reached.

A copy of it looks up its globals among stand-ins.
"""

import builtins
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType

import numpy as np

from identities.arithmetic.source.recompiling import codes_in

_PROXIED_MODULES = {"numpy", "numpy.fft", "numpy.linalg", "scipy.linalg", "scipy", "scipy.special", "math", "cmath"}


class _Module:
    def __init__(self, module: ModuleType, replace: Callable[[object], object]) -> None:
        self._module, self._replace = module, replace

    def __getattr__(self, name: str) -> object:
        return self._replace(getattr(self._module, name))


class StandIns:
    def __init__(self, callee: Callable[[object], object]) -> None:
        self._callee = callee
        self._stand_ins: dict[object, object] = {}

    def copy(self, function: FunctionType) -> FunctionType:
        names = {name for code in codes_in(function.__code__) for name in code.co_names}
        namespace = {"range": self._callee(builtins.range), **function.__globals__}
        namespace |= {name: self._replace(function.__globals__[name]) for name in names & function.__globals__.keys()}
        cells = tuple(map(self._cell_for, function.__closure__ or ()))
        copy = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy

    def within(self, argument: object) -> object:
        """An argument with stand-ins for the functions in it, so that `f is g` still tells whether they are one."""
        if type(argument) is list or type(argument) is tuple:
            return type(argument)(map(self.within, argument))
        return self._replace(argument)

    def _cell_for(self, cell: CellType) -> CellType:
        """A cell that needs no stand-in stays the user's own, so that `nonlocal` still reaches it."""
        stand_in = self._replace(cell.cell_contents)
        return cell if stand_in is cell.cell_contents else CellType(stand_in)

    def _replace(self, value: object) -> object:
        """A ufunc has methods, and reaches the exact layer by itself, so it needs no stand-in."""
        if isinstance(value, ModuleType):
            return _Module(value, self._replace) if value.__name__ in _PROXIED_MODULES else value
        if not isinstance(value, type(np.sum) | type(len) | FunctionType):
            return value
        if value not in self._stand_ins:
            self._stand_ins[value] = self._callee(value)
        return self._stand_ins[value]
