"""Moves the real arguments of a claim by one rounding, and keeps them in their domains."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, entries
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import Real, is_typed_integer
from identities.domains.cells import Interval
from identities.domains.held import numbers_in
from identities.domains.points import read_exactly
from identities.domains.space import Space


class Movable:
    """Exact arguments, with their real coordinates in one row."""

    def __init__(self, space: Space, arguments: Mapping[str, object]) -> None:
        self._space = space
        self._arguments = arguments
        self._counts = {name: self._count(name, value) for name, value in arguments.items()}
        self.count = sum(self._counts.values())

    def _count(self, name: str, value: object) -> int:
        if name not in self._space.domains:
            return sum(map(_count_in, _real_arrays(value)))
        is_real = isinstance(self._space.domains[name].cell, Interval)
        return math.prod(self._box_shape(name, value)) if is_real else 0

    def _box_shape(self, name: str, value: object) -> tuple[int, ...]:
        shape = entries(value).shape
        return (*shape, *map(int, self._space.domains[name].axes[len(shape) :]))

    def moved(self, signs: NDArray[np.int_], rounding: float) -> dict[str, object] | None:
        """Each coordinate moves by its sign times `rounding` times the largest entry of its argument.

        None if that leaves a domain.
        """
        arguments, start = dict(self._arguments), 0
        for name, count in self._counts.items():
            own, start = signs[start : start + count], start + count
            if not own.any():
                continue
            if name not in self._space.domains:
                arguments[name] = _moved_draw(arguments[name], own, rounding)
                continue
            value, domain = as_exact(arguments[name]), self._space.domains[name]
            steps = own.reshape(self._box_shape(name, value)) * (_largest([value]) * rounding)
            arguments[name] = domain.admit(domain.moved(value, steps), self._space.widest_cell(name))
            if arguments[name] is None:
                return None
        return arguments


def _largest(arrays: list[Array]) -> float:
    parts = (part for array in arrays for x in entries(array).flat for part in (x.real, x.imag))
    sizes = (abs(part.nearest()) for part in parts if type(part) is Real)
    return max((size for size in sizes if size < math.inf), default=0.0)


def _is_real(array: Array) -> bool:
    return not all(map(is_typed_integer, entries(array).flat))


def _count_in(array: Array) -> int:
    return entries(array).size * (2 if is_complex(array) else 1)


def _real_arrays(value: object) -> list[Array]:
    """Those in the value of a strategy, scalars among them."""
    found: list[Array] = []
    numbers_in(value, found.append)
    return [array for array in found if _is_real(array)]


def _moved_draw(value: object, signs: NDArray[np.int_], rounding: float) -> object:
    """Nothing is known of a strategy's range, so every move counts."""
    steps = iter((signs * (_largest(_real_arrays(value)) * rounding)).tolist())

    def move(array: Array) -> object:
        if not _is_real(array):
            return as_exact(array)
        own = [complex(next(steps), next(steps)) if is_complex(array) else next(steps) for _ in range(array.size)]
        return as_exact(array) + read_exactly(np.reshape(own, array.shape))

    return numbers_in(value, move)
