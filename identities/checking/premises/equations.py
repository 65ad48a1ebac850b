"""Puts a point exactly on the equations among a claim's premises. Its coordinates may then be fractions.

An equation that is linear in some coordinate is solved for it. A quadratic one is met along the chord from a small
rational solution through the point: the chord's other end is rational too.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import NamedTuple, TypeAlias

from identities.checking.premises import roots
from identities.checking.premises.tracer import Condition, Tracer
from identities.domains.cells import Interval, Regime
from identities.domains.points import Coordinate, Place, Point, changed
from identities.domains.space import Space

_MOST_EXAMINED = 24
"""Coordinates that are tried as the one to solve for."""
_MOST_EQUATIONS, _MOST_NESTED = 12, 2
"""Each equation that shares its coordinate with an earlier one triples the cost."""
_MOST_UNKNOWNS_TRIED = 4
"""At one point, before it is scaled towards the equation."""
_TINY = 1e-300
"""An end that leaves out only 0 lies under this."""
_CHECKS = 3
"""Points of some sizes that meet all the premises, after which no further equation is looked for there."""
_SMALL_SOLUTION_TRIES = 150
_SMALL_NUMBERS = [Fraction(n, d) for d in (1, 1, 1, 2, 3, 5) for n in range(-2, 6)]

Measure: TypeAlias = Callable[[Point], Fraction | None]


class _Unknown(NamedTuple):
    """A coordinate in which an equation is linear, perhaps only once a denominator is cleared."""

    place: Place
    is_fractional: bool


@dataclass
class _Equation:
    condition: Condition
    involved: list[Place]
    unknowns: list[_Unknown]
    is_quadratic: bool
    is_nested: bool
    """Whether solving it disturbs earlier equations, which are then solved again at each sample."""
    solutions: dict[Hashable, Point | None] = field(default_factory=dict)
    """A small one, by the values of the integers that are involved."""


def free_coordinates(space: Space, point: Point) -> list[Coordinate]:
    """Those that can change without changing a shape."""
    return [c for c in space.coordinates(point) if c.place.name not in space.sizes]


def _at(point: Point, place: Place) -> Fraction:
    return Fraction(point[place.name][place.position])


def with_fractions(point: Point, values: dict[Place, Fraction]) -> Point:
    return changed(point, values)  # type: ignore[arg-type]


class Equations:
    def __init__(self, space: Space, tracer: Tracer, random: Random) -> None:
        self._space = space
        self._tracer = tracer
        self._random = random
        self._known: dict[Hashable, list[_Equation]] = defaultdict(list)
        """By the sizes."""
        self._unsolvable: set[tuple[Hashable, Condition]] = set()
        self._checks: Counter[Hashable] = Counter()

    @property
    def are_any(self) -> bool:
        return any(self._known.values())

    def solve(self, point: Point) -> Point | None:
        """A point near this one that lies on every equation which can be solved. None if none is found."""
        sizes = self._space.sizes_at(point)
        known = self._known[sizes]
        while True:
            solved = self._solve_all(known, point, may_approach=True)
            if self._checks[sizes] >= _CHECKS or len(known) >= _MOST_EQUATIONS or solved is None:
                return solved
            culprit = self._tracer.culprit(solved)
            if culprit is None:
                self._checks[sizes] += 1
            if culprit is None or not culprit.is_equation or (sizes, culprit) in self._unsolvable:
                return solved
            if any(equation.condition == culprit for equation in known):
                return None
            extended = self._with(culprit, point, known)
            if extended is None:
                self._unsolvable.add((sizes, culprit))
                return solved
            known[:] = extended

    def _with(self, condition: Condition, point: Point, known: list[_Equation]) -> list[_Equation] | None:
        """The quadratic ones come last, since a chord can keep to linear equations but not the other way round."""
        equations = [equation for equation in known if not equation.is_quadratic]
        for each in (condition, *(equation.condition for equation in known if equation.is_quadratic)):
            equation = self._examine(each, point, equations)
            if equation is None:
                return None
            equations.append(equation)
        return equations

    def scaled(self, point: Point) -> Point:
        """The point scaled to lie about on the first equation. Unlike solving, that keeps its coordinates in order."""
        known = self._known[self._space.sizes_at(point)]
        return (self._approach(known[0], (), point) if known else None) or point

    def _measure(self, condition: Condition, nested: Sequence[_Equation], must_be_exact: bool = True) -> Measure:
        def measure(point: Point) -> Fraction | None:
            solved: Point | None = point
            for i, equation in enumerate(nested):
                if solved is not None and equation.unknowns:
                    inner = self._measure(equation.condition, nested[:i] if equation.is_nested else ())
                    solved = self._solved_for(equation.unknowns[0], inner, solved)
            residual = None if solved is None else self._tracer.residual(condition, solved)
            return residual.value if residual and (residual.is_exact or not must_be_exact) else None

        return measure

    def _examine(self, condition: Condition, point: Point, earlier: Sequence[_Equation]) -> _Equation | None:
        """It looks at an ordinary point, since a zero in this one may hide a coordinate."""
        coordinates = free_coordinates(self._space, point)
        reals = [c for c in coordinates if isinstance(c.cell, Interval)]
        ordinary = changed(point, {c.place: c.cell.draw(self._random, Regime.MODERATE, 1.0) for c in reals})
        taken = {place for equation in earlier for place in equation.involved}
        candidates = [*reversed(reals), *(c for c in coordinates if not isinstance(c.cell, Interval))]
        plain = self._measure(condition, ())
        involved, unknowns = self._unknowns_of(plain, ordinary, [c.place for c in candidates])
        if untaken := [unknown for unknown in unknowns if unknown.place not in taken]:
            return _Equation(condition, involved, untaken, is_quadratic=False, is_nested=False)
        is_nested, measure = not taken.isdisjoint(involved), plain
        if is_nested:
            is_on_a_chord = any(equation.is_quadratic for equation in earlier)
            if is_on_a_chord or sum(equation.is_nested for equation in earlier) >= _MOST_NESTED:
                return None
            measure = self._measure(condition, earlier)
            involved, unknowns = self._unknowns_of(measure, ordinary, [c.place for c in reals])
        is_quadratic = not unknowns and self._is_quadratic(measure, ordinary, list(filter(self._is_real, involved)))
        return _Equation(condition, involved, unknowns, is_quadratic, is_nested) if unknowns or is_quadratic else None

    def _unknowns_of(self, measure: Measure, point: Point, places: list[Place]) -> tuple[list[Place], list[_Unknown]]:
        """The coordinates that an equation involves, and those in which it is linear."""
        involved, unknowns = places[_MOST_EXAMINED:], []
        for place in places[:_MOST_EXAMINED]:
            values = roots.sampled(_along(measure, point, place), len(roots.SAMPLES))
            if values is not None and roots.degree(values) == 0:
                continue
            involved.append(place)
            if values is not None and roots.degree(values) == 1:
                unknowns.append(_Unknown(place, is_fractional=False))
            elif values is not None:
                root = roots.fractional_root(values)
                if root is not None and measure(with_fractions(point, {place: root})) == 0:
                    unknowns.append(_Unknown(place, is_fractional=True))
        return involved, unknowns

    def _is_quadratic(self, measure: Measure, point: Point, places: Sequence[Place]) -> bool:
        other = with_fractions(point, {place: Fraction(self._random.random()) for place in places})
        values = roots.sampled(lambda t: measure(_on_line(point, other, places, t)), len(roots.SAMPLES))
        return values is not None and roots.degree(values) == 2

    def _solve_all(self, equations: Sequence[_Equation], point: Point, may_approach: bool) -> Point | None:
        for i, equation in enumerate(equations):
            nested = equations[:i] if equation.is_nested else ()
            solved = self._solve_one(equation, nested, point)
            if solved is None and may_approach:
                nearer = self._approach(equation, nested, point)
                solved = None if nearer is None else self._solve_one(equation, nested, nearer)
            if solved is not None and nested:
                solved = self._solve_all(nested, solved, may_approach=False)
            if solved is None:
                return None
            point = solved
        return point

    def _solve_one(self, equation: _Equation, nested: Sequence[_Equation], point: Point) -> Point | None:
        measure = self._measure(equation.condition, nested)
        if equation.is_quadratic:
            return self._on_chord(equation, measure, point)
        for unknown in equation.unknowns[:_MOST_UNKNOWNS_TRIED]:
            solved = self._solved_for(unknown, measure, point)
            if solved is not None and (inside := self._inside(solved, [unknown.place])):
                return inside
        return None

    def _solved_for(self, unknown: _Unknown, measure: Measure, point: Point) -> Point | None:
        values = roots.sampled(_along(measure, point, unknown.place), 3 if unknown.is_fractional else 2)
        if values is None:
            return None
        if not any(values):  # The other coordinates meet it on their own.
            return point
        root = roots.fractional_root(values) if unknown.is_fractional else roots.linear_root(values)
        return None if root is None else with_fractions(point, {unknown.place: root})

    def _inside(self, point: Point, places: Sequence[Place]) -> Point | None:
        """The point, if these coordinates lie in their ranges, with an int or a float for each that is one."""
        plain: dict[Place, float] = {}
        for place in places:
            cell, value = self._space.layout(place.name, point).cell, _at(point, place)
            if not cell.lo <= value <= cell.hi:
                return None
            if cell.clip(value) == value:  # type: ignore[arg-type]
                plain[place] = cell.clip(value)  # type: ignore[arg-type]
            elif not isinstance(cell, Interval):
                return None
        point = changed(point, plain)
        has_moved_an_end = any(place.name in self._space.integer_names for place in places)
        return None if has_moved_an_end and not self._space.contains(point) else point

    def _is_real(self, place: Place) -> bool:
        return isinstance(self._space.domains[place.name].cell, Interval)

    def _approach(self, equation: _Equation, nested: Sequence[_Equation], point: Point) -> Point | None:
        """The point scaled until it lies about on the equation, so that solving it takes only a small step."""
        places, measure = (
            list(filter(self._is_real, equation.involved)),
            self._measure(equation.condition, nested, must_be_exact=False),
        )
        cells = {place: self._space.layout(place.name, point).cell for place in places}
        origin = changed(
            point, {place: cell.clip(0) if abs(cell.clip(0)) > _TINY else 0.0 for place, cell in cells.items()}
        )
        factor = roots.positive_root(lambda t: measure(_on_line(origin, point, places, t)))
        if factor is None:
            return None
        scaled = _on_line(origin, point, places, factor)
        return changed(point, {place: cell.clip(scaled[place.name][place.position]) for place, cell in cells.items()})

    def _on_chord(self, equation: _Equation, measure: Measure, point: Point) -> Point | None:
        places = list(filter(self._is_real, equation.involved))
        integers = tuple(_at(point, place) for place in equation.involved if not self._is_real(place))
        if integers not in equation.solutions:
            equation.solutions[integers] = next(self._small_solutions(measure, point, places), None)
        small = equation.solutions[integers]
        if small is None:
            return None
        start = with_fractions(point, {place: _at(small, place) for place in places})
        # Along the line, the residual over t is linear.
        values = roots.sampled(lambda t: _over(measure(_on_line(start, point, places, t)), t), 2)
        if values is not None and not any(values):
            return point
        root = None if values is None else roots.linear_root(values)
        return self._inside(_on_line(start, point, places, root), places) if root else None

    def _small_solutions(self, measure: Measure, point: Point, places: Sequence[Place]) -> Iterator[Point]:
        """They need not lie in the domains. The first tries have all the other coordinates alike."""
        alike = (dict.fromkeys(places, Fraction(x)) for x in (0, 1, 2, 3))
        mixed = ({place: self._random.choice(_SMALL_NUMBERS) for place in places} for _ in range(_SMALL_SOLUTION_TRIES))
        for i, values in enumerate(itertools.chain(alike, mixed)):
            small, place = with_fractions(point, values), places[i % len(places)]
            sampled = roots.sampled(_along(measure, small, place), 3)
            for root in reversed(roots.quadratic_roots(sampled, must_be_exact=True) if sampled else ()):
                yield with_fractions(small, {place: root})


def _over(value: Fraction | None, divisor: Fraction) -> Fraction | None:
    return None if value is None else value / divisor


def _along(measure: Measure, point: Point, place: Place) -> roots.Function:
    return lambda x: measure(with_fractions(point, {place: x}))


def _on_line(start: Point, end: Point, places: Sequence[Place], t: Fraction) -> Point:
    return with_fractions(
        end, {place: _at(start, place) + t * (_at(end, place) - _at(start, place)) for place in places}
    )
