"""Shrinks a counterexample to what a person would write on a whiteboard."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from identities.checking.search.simplicity import complexity, roundings, simpler_values, smaller_sizes
from identities.domains.cells import Cell, Regime
from identities.domains.drawing import draw
from identities.domains.held import Held, held_at, holding
from identities.domains.points import Place, Point, changed, key
from identities.domains.space import Space

RESTARTS = 150
"""Small random points to try. Local steps cannot leave one region of failure for a simpler one, and these can."""


class Shrinker:
    def __init__(
        self,
        space: Space,
        point: Point,
        fails: Callable[[Point], bool],
        is_spent: Callable[[], bool],
        solve: Callable[[Point], Point | None] = lambda point: point,
    ) -> None:
        """`solve` puts a point on the equations among the premises."""
        self._space = space
        self._solve = solve
        self._solved = point
        self._point = space.fit(point) or point
        """The same, with its fractions rounded."""
        self._fails = fails
        self._is_spent = is_spent
        self._complexity = complexity(space, point)
        self._tried = {key(point)}

    def run(self, random: Random, restarts: int = RESTARTS) -> Point:
        """The simplest failing point found, which may be the first one itself."""
        self._take_local_steps()
        self._shrink_held_values()
        for attempt in range(1, restarts + 1):
            sizes = {name: random.randint(0, self._point[name].item()) for name in self._space.sizes}
            restart = draw(self._space, random, Regime.SMALL, sizes, held_at(self._point))
            if self._adopt(restart) or attempt == restarts:
                self._take_local_steps()
        self._shrink_held_values()
        return self._solved

    def _adopt(self, point: Point | None) -> bool:
        """Move to a point if it is simpler and fails too."""
        if point is None or self._is_spent() or key(point) in self._tried:
            return False
        self._tried.add(key(point))
        solved = self._solve(point)
        if solved is None:
            return False
        its_complexity = complexity(self._space, solved)
        if its_complexity >= self._complexity or not self._fails(solved):
            return False
        self._point, self._solved, self._complexity = self._space.fit(solved) or point, solved, its_complexity
        return True

    def _adopt_first(self, points: Iterable[Point | None]) -> bool:
        return any(self._adopt(point) for point in points)

    def _take_local_steps(self) -> None:
        before = None
        while before != self._complexity and not self._is_spent():
            before = self._complexity
            while self._adopt_first(smaller_sizes(self._space, self._point)):
                pass
            self._adopt_first(roundings(self._space, self._point))
            self._simplify_coordinates()

    def _value_at(self, place: Place) -> float:
        value: float = self._point[place.name][place.position]
        return value

    def _simplify_coordinates(self) -> None:
        free = [c for c in self._space.coordinates(self._point) if c.place.name not in self._space.sizes]
        for place, cell, _ in free:
            if self._is_spent():
                return
            # Equal coordinates are often equal for a reason, so they first move together.
            x = self._value_at(place)
            twins = [c.place for c in free if type(c.cell) is type(cell) and self._value_at(c.place) == x]
            if len(twins) == 1 or not self._simplify(twins, cell, x):
                self._simplify([place], cell, x)

    def _simplify(self, places: Sequence[Place], cell: Cell, x: float) -> bool:
        moved = (changed(self._point, dict.fromkeys(places, value)) for value in simpler_values(x, cell))
        return self._adopt_first(map(self._space.fit, moved))

    def _shrink_held_values(self) -> None:
        """Hypothesis knows best how to shrink the values of its strategies."""
        held = held_at(self._point)
        if held is None:
            return
        failing: dict[Held, Point | None] = {held: self._solved}

        def fails(candidate: Held) -> bool:
            if candidate not in failing:
                point = None if self._is_spent() else self._space.fit(self._point | holding(candidate))
                solved = None if point is None else self._solve(point)
                failing[candidate] = solved if solved is not None and self._fails(solved) else None
            return failing[candidate] is not None

        self._solved = failing[self._space.strategies.shrunk(held, fails)] or self._solved
        self._point = self._space.fit(self._solved) or self._point
        self._complexity = complexity(self._space, self._solved)
