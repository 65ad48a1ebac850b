"""The order in which a claim's inputs are tried, and the verdict that follows."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from identities.arithmetic.evaluation import MAX_WORK
from identities.checking.claims.judge import Judge, Outcome
from identities.checking.search import margins as probe
from identities.checking.search.shrinking import Shrinker
from identities.checking.search.stages import Search
from identities.domains.drawing import CYCLE, draw
from identities.domains.space import Point, Space, key
from identities.errors import Interruption, StatementError
from identities.figures import series
from identities.reports.notation import short
from identities.result import Figure

DRAWS = 100
"""Random inputs to judge, at an effort of 1. Costly ones stop at `DRAW_WORK`, but not before `MIN_DRAWS`."""
MIN_DRAWS = 10
DRAW_WORK = 300_000
ATTEMPTS_PER_DRAW = 30
MAX_ENUMERATED = 20_000
SHRINK_WORK = 800_000
SECONDS = {"draws": 20, "enumeration": 40, "search": 10, "shrinking": 10}
"""Budgets count work, so that a seed repeats. These limits catch what that count misses, such as slow outside code."""

_THOROUGH_DRAWS = 12
_COSTLY_PROBE = 30_000
_PLAIN_TO_SEE = 1e-4
_MAX_INTEGER_IN_FLOATS = 10**6


@dataclass
class _Refuted(Interruption):
    outcome: Outcome
    point: Point | None = None
    values: Mapping[str, Any] | None = None


class ClaimCheck:
    def __init__(self, space: Space, fixtures: Mapping[str, Any], random: Random, effort: float) -> None:
        self.space, self.random, self.effort = space, random, effort
        self.judge = Judge(space.statement, fixtures, effort)
        self.outcomes: list[Outcome] = []
        self.seen: dict[tuple[Any, ...], Outcome] = {}
        self.probes = 0
        self.cut_short = False
        self.first_unsettled: Point | None = None

    def run(self, first: Sequence[Mapping[str, Any]], last: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The fields of the result. `first` and `last` are plain values to try before and after the search."""
        try:
            self._try_values(first)
            result = self._explore()
            self._try_values(last)
        except _Refuted as found:
            result = self._refutation(found)
        margins = sorted(o.margin for o in self.outcomes if o.margin < math.inf)
        figure = Figure("Margin at each input judged", "inputs, tightest first", "relative margin", [])
        figure.series.extend([series("margin", "points", range(len(margins)), margins)])
        figure.series.append(series("fails below", "guide", [0, len(margins) - 1], 0))
        return result | {"samples": len(self.outcomes) + self.probes, "figures": [figure] * (len(margins) > 4)}

    def _deadline(self, stage: str) -> float:
        return time.monotonic() + SECONDS[stage] * max(self.effort, 1)

    def _is_late(self, deadline: float) -> bool:
        late = time.monotonic() > deadline
        self.cut_short |= late
        return late

    def _try_values(self, examples: Sequence[Mapping[str, Any]]) -> None:
        for values in examples:
            self.outcomes.append(self.judge(lambda: self.space.admit(values), thorough=True))  # noqa: B023
            if self.outcomes[-1].status == "violated":
                raise _Refuted(self.outcomes[-1], values=values)

    def _try(self, point: Point, thorough: bool = False, max_work: int = MAX_WORK) -> Outcome:
        if key(point) not in self.seen:
            self.seen[key(point)] = outcome = self.judge(
                lambda: self.space.build(point), thorough=thorough, max_work=max_work
            )
            self.outcomes.append(outcome)
            if outcome.status == "violated":
                raise _Refuted(outcome, point)
            if outcome.status == "unsettled" and self.first_unsettled is None:
                self.first_unsettled = point
        return self.seen[key(point)]

    def _explore(self) -> dict[str, Any]:
        points = self.space.enumerate(round(MAX_ENUMERATED * max(self.effort, 1)))
        # Random inputs come first even in a finite domain, in case there is no time to reach its far end.
        drawn = self._draw() if points is None or len(points) > 3 * DRAWS else []
        if points is not None and self._enumerate(points) and self.space.is_complete:
            return self._verdict([self.seen[key(point)] for point in points], exhaustive=True)
        if points is None:
            self._search()
        return self._verdict(drawn or list(self.seen.values()), exhaustive=False)

    def _draw(self) -> list[Outcome]:
        wanted, deadline = max(1, round(DRAWS * self.effort)), self._deadline("draws")
        outcomes: list[Outcome] = []
        accepted = work = 0
        for regime in itertools.islice(itertools.cycle(CYCLE), max(wanted, MIN_DRAWS) * ATTEMPTS_PER_DRAW):
            # An extreme input that costs more than all before it is most likely hopeless.
            limit = MAX_WORK if regime in ("small", "moderate") else min(MAX_WORK, max(2 * DRAW_WORK, work))
            outcome = self._try(draw(self.space, self.random, regime), accepted < _THOROUGH_DRAWS, limit)
            outcomes.append(outcome)
            accepted += outcome.status != "rejected"
            work += outcome.work
            costly = work > DRAW_WORK * self.effort and accepted >= MIN_DRAWS
            if accepted >= wanted or costly or self._is_late(deadline):
                break
        return outcomes

    def _enumerate(self, points: list[Point]) -> bool:
        deadline = self._deadline("enumeration")
        for i, point in enumerate(points):
            if self._is_late(deadline):
                return False
            self._try(point, thorough=i < 3 * DRAWS)
        return True

    def _search(self) -> None:
        symbols = frozenset().union(*(outcome.symbols for outcome in self.outcomes))
        small = all(max(-r.lo, r.hi) <= _MAX_INTEGER_IN_FLOATS for r in self.space.ranges.values())
        prober = probe.Probe(self.judge, self.space, in_floats=small and "≈" not in symbols)
        deadline = self._deadline("search")

        def propose(point: Point) -> None:
            prober.cost += 0 if key(point) in self.seen else self._try(point).work / probe.WORK_PER_CALL

        try:
            with self.judge.evaluation(probe.PRECISION, rough=True):
                if sum(outcome.work for outcome in self.outcomes) < _COSTLY_PROBE * len(self.outcomes):
                    prober.calibrate([draw(self.space, self.random, "moderate") for _ in range(3)])
                Search(self.space, prober, self.random, propose, deadline).run(symbols, self.effort)
        finally:
            self.probes = prober.calls
        self._is_late(deadline)

    def _verdict(self, sample: list[Outcome], exhaustive: bool) -> dict[str, Any]:
        """`sample` is the inputs that stand for the domain: the search's own are chosen for being hard."""
        counts, totals = Counter(o.status for o in sample), Counter(o.status for o in self.outcomes)
        held = [outcome for outcome in self.outcomes if outcome.status == "holds"]
        if held and not any(outcome.checked for outcome in self.outcomes):
            raise StatementError(
                f"{self.space.statement.name} checks nothing: return a relation such as equal(a, b), or a bool."
            )
        judged = totals["holds"] + totals["unsettled"]
        margin = min((outcome.margin for outcome in held), default=math.inf)
        estimated, inexact = any(o.estimated for o in held), next((o.inexact for o in held if o.inexact), "")
        agreed = any(outcome.agreed for outcome in held)
        complete = exhaustive and not totals["unsettled"] and bool(held)
        proved = complete and not (estimated or inexact)

        evidence = [f"{_inputs(judged)} judged, {totals['unsettled']} unsettled"]
        if complete:
            evidence = [f"{'proved' if proved else 'checked'} by enumeration of {_inputs(judged)}"]
        evidence += [f"{self.probes:,} more searched"] * bool(self.probes)
        evidence += [f"{totals['rejected']:,} outside the premises"] * bool(totals["rejected"])
        evidence += [f"tightest margin {margin + 0:.3g}"] * (margin < math.inf)
        evidence += ["sides that agree to the precision tried count as equal"] * (complete and agreed)
        evidence += ["an integral's error is estimated"] * estimated
        evidence += [f"floating point enters at {inexact}"] * bool(inexact)
        evidence += ["the time limit ended the search early"] * self.cut_short
        doubt = self._doubt(counts, sample, exhaustive)
        return {
            "verdict": "undecided" if doubt else "holds",
            "evidence": "; ".join(evidence),
            "details": doubt,
            "measures": {
                "judged": judged,
                "unsettled": totals["unsettled"],
                "rejected": totals["rejected"],
                "margin": margin if margin < math.inf else None,
                "proved": proved,
                "estimated": estimated,
            },
        }

    def _doubt(self, counts: Counter[Any], sample: list[Outcome], exhaustive: bool) -> list[str]:
        """Why the claim is undecided, if it is."""
        accepted = counts["holds"] + counts["unsettled"]
        if self.first_unsettled is not None and counts["unsettled"] > (0 if exhaustive else counts["holds"]):
            return [
                *at_lines(self.space.values(self.first_unsettled)),
                f"{counts['unsettled']} of {_inputs(accepted)} could not be settled. "
                f"At this one, {self.seen[key(self.first_unsettled)].lines[0]}.",
            ]
        needed = 1 if exhaustive else min(MIN_DRAWS, max(1, round(DRAWS * self.effort)), len(sample) // 10 + 1)
        if accepted < needed:
            return [
                f"assume() rejected {counts['rejected']:,} of {_inputs(len(sample))}, which leaves too few. "
                "Build the premise into the domains, or construct inputs that meet it."
            ]
        return []

    def _refutation(self, found: _Refuted) -> dict[str, Any]:
        outcome, values = found.outcome, dict(found.values or {})
        if found.point is not None:
            outcome, values = self._shrink(found.point, outcome)
        certified = not (outcome.inexact or outcome.estimated)
        grounds = (
            ["Rounding cannot account for it: the result is certified."] * certified * (outcome.failure == "sides")
        )
        if outcome.inexact:
            grounds.append(f"This rests on floating point: exactness was lost at {outcome.inexact}.")
        if outcome.estimated:
            grounds.append("This rests on an integral whose error at a singular or infinite end is estimated.")
        place = ", ".join(f"{name} = {short(value)}" for name, value in values.items())
        return {
            "verdict": "refuted",
            "evidence": f"counterexample after {_inputs(len(self.outcomes) + self.probes)}"
            + f": {place}" * bool(place),
            "details": [*at_lines(values), *outcome.lines, *grounds],
            "measures": {"margin": outcome.margin, "certified": certified, "estimated": outcome.estimated},
            "counterexample": values,
            "example": self.space.sources(values),
        }

    def _shrink(self, point: Point, outcome: Outcome) -> tuple[Outcome, dict[str, Any]]:
        deadline, work = self._deadline("shrinking"), 0
        values = self.space.values(point)

        def fails(candidate: Point) -> bool:
            nonlocal work
            result = self.judge(lambda: self.space.build(candidate), quick=True)
            work += result.work + 3 * len(key(candidate))
            visible = result.margin <= max(outcome.margin / 2, -_PLAIN_TO_SEE)
            return result.status == "violated" and result.failure == outcome.failure and visible

        shrinker = Shrinker(self.space, point, fails, lambda: work > SHRINK_WORK or time.monotonic() > deadline)
        simplest = shrinker.run(self.random) if self.space.arguments else point
        again = outcome if simplest is point else self.judge(lambda: self.space.build(simplest))
        return (again, self.space.values(simplest)) if again.status == "violated" else (outcome, values)


def _inputs(count: int) -> str:
    return f"{count:,} input{'s' * (count != 1)}"


def at_lines(values: Mapping[str, Any]) -> list[str]:
    texts = [f"{name} = {short(value)}" for name, value in values.items()]
    if sum(map(len, texts)) < 90:
        return [f"    at {', '.join(texts)}"] * bool(texts)
    return [f"    {'at' if i == 0 else '  '} {text}" for i, text in enumerate(texts)]
