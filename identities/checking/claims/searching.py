"""Sets up the search for one claim: over its domains, and then over the numbers that its strategies drew."""

from collections.abc import Callable
from random import Random

from identities.checking.claims.judge import Judge
from identities.checking.claims.outcomes import Status
from identities.checking.claims.trials import Trials
from identities.checking.premises.steering import Steering
from identities.checking.search.explorer import Explorer
from identities.checking.search.margins import Probe
from identities.checking.search.stages import search
from identities.domains.cells import Regime
from identities.domains.held import held_at
from identities.domains.opened import Form, OpenedSpace
from identities.domains.points import Point, key
from identities.domains.space import Space
from identities.relations.comparisons import Comparison

_EFFORT_WITH_EQUATIONS = 5
"""There the search runs on exact numbers, and is given about as many steps as it would get in floats."""
_EFFORT_IN_STRATEGIES = 4
"""There each step also pays for a run of the strategies."""
_MOST_FORMS, _OTHER_CANDIDATES = 4, 8
_COSTLY_WORK = 30_000
"""The mean work of an input above which a probe is not run for the sake of its price."""
_TRIAL_PROBES = 3
_MAX_INTEGER_IN_FLOATS = 10**6
"""Larger integers soon outgrow a double, so the search runs on balls."""


class ClaimSearch:
    """A counterexample ends it, by way of `trials`."""

    def __init__(self, space: Space, judge: Judge, trials: Trials, steering: Steering, random: Random) -> None:
        self._space = space
        self._judge = judge
        self._trials = trials
        self._steering = steering
        self._random = random
        self.probes = 0

    def run(self, effort: float, deadline: float) -> None:
        has_equations = self._steering.has_equations
        if self._space.domains:
            factor = _EFFORT_WITH_EQUATIONS if has_equations else 1
            self._search(self._space, self._steering, lambda point: point, effort * factor, deadline)
        forms = [] if has_equations else self._forms()
        for form in forms:
            opened = OpenedSpace(self._space, form)
            steering = Steering(opened, self._judge, self._random)
            steering.is_on = self._steering.is_on
            self._search(opened, steering, opened.closed, effort * _EFFORT_IN_STRATEGIES / len(forms), deadline)

    def _forms(self) -> list[Form]:
        """A few, where the claim has held: that of the tightest input, that of the most varied, and any others."""
        judged = [each for each in self._trials.seen.values() if each.outcome.status is Status.HOLDS]
        judged.sort(key=lambda each: each.outcome.margin)
        helds = list(dict.fromkeys(held for each in judged if (held := held_at(each.point))))
        if not helds:
            return []
        others = self._random.sample(helds, min(len(helds), _OTHER_CANDIDATES))
        most_varied = max(helds, key=lambda held: held.variety)
        forms = (Form(self._space, held) for held in (helds[0], most_varied, *others))
        return list({form.key: form for form in forms if form.cells}.values())[:_MOST_FORMS]

    def _search(
        self, space: Space, steering: Steering, closed: Callable[[Point], Point | None], effort: float, deadline: float
    ) -> None:
        """`closed` turns a point of this space into one of the claim's own."""
        trials, outcomes = self._trials, self._trials.outcomes
        comparisons = frozenset().union(*(outcome.comparisons for outcome in outcomes))
        if any(outcome.tests_accuracy for outcome in outcomes):  # It may be asserted, and not returned.
            comparisons |= {Comparison.ACCURATE}
        are_integers_small = all(max(-r.lo, r.hi) <= _MAX_INTEGER_IN_FLOATS for r in space.ranges.values())
        is_safe = are_integers_small and not any(outcome.has_hazard_in_floats for outcome in outcomes)
        is_safe &= not steering.has_equations  # Floats would miss them by rounding.
        probe = Probe(self._judge, space, in_floats=is_safe and Comparison.CLOSE not in comparisons)

        def propose(point: Point) -> None:
            solved = steering.solve(point)
            own = None if solved is None else closed(solved)
            if own is not None and key(own) not in trials.seen:
                probe.charge_work(trials.try_point(own).work)

        def skips(point: Point) -> bool:
            own = closed(point) if trials.extreme_failure else None
            return own is not None and trials.is_passed_over(own)

        try:
            drawn = [steering.draw(Regime.MODERATE) for _ in range(_TRIAL_PROBES)]
            solved = [steering.solve(point) or point for point in drawn]
            probe.choose_arithmetic(solved)
            if sum(outcome.work for outcome in outcomes) < _COSTLY_WORK * len(outcomes):
                probe.set_price(solved)
            search(Explorer(space, probe, steering, self._random, propose, deadline, skips), comparisons, effort)
        finally:
            self.probes += probe.calls
