"""Samples until the evidence settles a simulation, at each of its drawn parameters."""

import itertools
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

from identities.arithmetic.evaluation import evaluation
from identities.checking.claims.judge import exception_text
from identities.checking.claims.order import at_lines
from identities.checking.search.shrinking import Shrinker
from identities.checking.simulations.batches import Sampler
from identities.checking.simulations.trackers import Tracker, tracker_for
from identities.domains.cells import Regime
from identities.domains.constructors import Drawn
from identities.domains.drawing import CYCLE, draw
from identities.domains.space import Point, Space, as_box, as_plain_numbers, key
from identities.errors import Rejected, StatementError
from identities.reports.notation import plain_value
from identities.result import Verdict
from simulations import sequential

MAX_SAMPLES = 3_000_000_000
"""The budget at one value of the parameters, at an effort of 1."""
MAX_SECONDS = 600
HOPELESS_AFTER = 2_000_000
"""Samples spent looking for a gross error where the budget plainly cannot confirm."""
DRAWS = 24
SCREENED, SCREEN_SAMPLES = 50, 300
MAX_ENUMERATED = 50
SHRINK_RUNS = 40

_EXTREME = 1e150
_RARE_REGIMES: tuple[Regime, ...] = ("wild", "spread", "scaled")


@dataclass
class _Run:
    """The outcome at one value of the parameters."""

    verdict: Verdict
    values: Mapping[str, Any]
    samples: int
    trackers: list[Tracker] = field(default_factory=list)
    reason: str = ""
    culprit: int | None = None


class SimulationCheck:
    def __init__(self, space: Space, fixtures: Mapping[str, Any], random: Random, effort: float) -> None:
        self.space, self.fixtures, self.random, self.effort = space, fixtures, random, effort
        self.samples = 0

    def run(self, first: Sequence[Mapping[str, Any]], last: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The fields of the result. `first` and `last` are plain values to try before and after the drawn ones."""
        points = self.space.enumerate(MAX_ENUMERATED)
        wanted = len(points) if points else max(1, round(DRAWS * self.effort))
        # The runs share the chance of a false refutation. Shrinking only follows a refutation, and takes no share.
        screened = 0 if points else round(SCREENED * self.effort)
        alpha = sequential.ALPHA / (wanted + screened + len(first) + len(last))
        runs: list[_Run] = []
        for values, point in self._inputs(first, points, last, runs, wanted + len(first)):
            run = self._settle(values, alpha)
            if run and run.verdict != "holds":
                return self._result(self._shrink(run, point) if point and run.verdict == "refuted" else run, 1)
            runs += filter(None, [run])
        if len(runs) < (1 if points else wanted / 4):
            reason = "assume() rejected nearly all the parameters: build the premise into the domains."
            return self._result(_Run("undecided", {}, 0, reason=reason), 0)
        # More extreme parameters get a few samples each: too few to confirm anything, enough to show a gross fault.
        budget = min(SCREEN_SAMPLES, sum(run.samples for run in runs) // (2 * screened + 1))
        for regime in itertools.islice(itertools.cycle(_RARE_REGIMES), screened if budget >= 100 else 0):
            point = self._draw(regime)
            run = self._settle(self.space.values(point), alpha, budget)
            if run and run.verdict == "refuted":
                return self._result(self._shrink(run, point), 1)
        return self._result(max(runs, key=lambda run: run.samples), len(runs))

    def _inputs(
        self, first: Sequence[Any], points: list[Point] | None, last: Sequence[Any], runs: list[_Run], enough: int
    ) -> Iterator[tuple[Mapping[str, Any], Point | None]]:
        yield from ((self._admit(values), None) for values in first)
        drawn = map(self._draw, itertools.cycle(CYCLE))
        seen = set()
        for point in points or itertools.islice(drawn, 100 * enough):
            if len(runs) < enough and key(point) not in seen:
                seen.add(key(point))
                yield self.space.values(point), point
        yield from ((self._admit(values), None) for values in last)

    def _draw(self, regime: Regime) -> Point:
        """A sampler computes in doubles, so keep to sizes whose squares and reciprocals do not overflow."""

        def tamed(x: Any) -> Any:
            return math.copysign(min(max(abs(x), 1 / _EXTREME), _EXTREME), x) if isinstance(x, float) and x else x

        point = draw(self.space, self.random, regime)
        return self.space.fit({n: as_box(list(map(tamed, box.flat)), box.shape) for n, box in point.items()}) or point

    def _admit(self, values: Mapping[str, Any]) -> dict[str, Any]:
        with evaluation():
            exact = self.space.admit(values)
            return {n: values[n] if isinstance(self.space.domains[n], Drawn) else plain_value(exact[n]) for n in exact}

    def _settle(self, values: Mapping[str, Any], alpha: float, budget: float | None = None) -> _Run | None:
        """None if `assume` rejects the parameters."""
        statement, arguments = self.space.statement, as_plain_numbers(values, self.space)
        names = statement.sampling_parameters
        sampler = Sampler(
            lambda *given: statement.function(**dict(zip(names, given, strict=True)), **self.fixtures, **arguments),
            np.random.default_rng(self.random.getrandbits(128)),
        )
        run = _Run("undecided", values, 0)
        try:
            self._sample(sampler, run, alpha, budget or MAX_SAMPLES * self.effort)
        except Rejected:
            return None
        except (StatementError, MemoryError):
            raise
        except Exception as error:
            run.verdict, run.trackers, run.reason = "refuted", [], f"The simulation raised {exception_text(error)}"
        finally:
            self.samples += sampler.samples
        run.samples = sampler.samples
        return run

    def _sample(self, sampler: Sampler, run: _Run, alpha: float, budget: float) -> None:
        deadline = time.monotonic() + MAX_SECONDS * self.effort
        while not run.reason:
            observations = sampler.draw()
            run.trackers = run.trackers or [
                tracker_for(o, alpha / len(observations), sequential.BETA) for o in observations
            ]
            for i, (tracker, observation) in enumerate(zip(run.trackers, observations, strict=True)):
                for batch in observation.batches:
                    if batch.size and np.isnan(batch.min()):
                        where = tracker.element(int(np.isnan(batch).any(axis=0).argmax()))
                        run.reason = f"{where}{np.isnan(batch).sum()} of {batch.size} samples in one batch are NaN."
                        run.verdict, run.trackers = "refuted", []
                        return
                tracker.update(observation)
                if tracker.broken:
                    run.reason, run.trackers = f"{tracker.broken} Correct that premise, or the sampler.", []
                    return
                if sampler.calls > 1 and tracker.status()[0]:  # The second call shows whether the batches are fresh.
                    run.verdict, run.culprit = "refuted", i
                    run.reason = f"A true statement would get here with chance at most {sequential.ALPHA:g}."
                    return
            open_trackers = [tracker for tracker in run.trackers if not tracker.status()[1]]
            if sampler.calls > 1 and not open_trackers:
                run.verdict = "holds"
                return
            needed = max((tracker.samples_needed() for tracker in open_trackers), default=0)
            if sampler.samples >= (min(budget, HOPELESS_AFTER) if needed > budget else budget):
                run.reason = (
                    f"The budget ran out: confirming takes {max(needed, budget):.1g} samples or more, "
                    f"and {budget:.1g} are allowed. Raise within, or the effort."
                )
            elif time.monotonic() > deadline:
                run.reason = f"The budget of {MAX_SECONDS * self.effort:g} s ran out. Raise within, or the effort."

    def _shrink(self, run: _Run, point: Point) -> _Run:
        """Simpler parameters that are refuted about as quickly."""
        best, left = run, SHRINK_RUNS

        def fails(candidate: Point) -> bool:
            nonlocal best, left
            left -= 1
            trial = self._settle(self.space.values(candidate), sequential.ALPHA / SHRINK_RUNS, 3 * run.samples)
            if trial is None or trial.verdict != "refuted" or bool(trial.trackers) != bool(run.trackers):
                return False
            best = trial
            return True

        if self.space.arguments:
            Shrinker(self.space, point, fails, lambda: left <= 0).run(self.random, restarts=0)
        return best

    def _result(self, run: _Run, settled: int) -> dict[str, Any]:
        shown = list(enumerate(run.trackers)) if run.culprit is None else [(run.culprit, run.trackers[run.culprit])]
        summaries = [(i, *tracker.summary()) for i, tracker in shown]
        details = at_lines(run.values)
        for i, (claimed, measured), _, _ in summaries:
            details += [f"    in relation {i + 1} of {len(run.trackers)}"] * (len(run.trackers) > 1)
            details += [f"    claimed   {claimed}", f"    measured  {measured}, from {run.samples:,} samples"]
        evidence = [f"{claimed}: measured {measured}" for _, (claimed, measured), _, _ in summaries[:3]] or [run.reason]
        evidence.append(f"{self.samples:,} samples" + f" at {settled} values of the parameters" * (settled > 1))
        refuted = run.verdict == "refuted"
        numbers = [{name: float(x) if np.isfinite(x) else None for name, x in m.items()} for _, _, m, _ in summaries]
        return {
            "verdict": run.verdict,
            "samples": self.samples,
            "evidence": "; ".join(evidence),
            "details": [*details, run.reason] if run.reason else [],
            "measures": {"relations": numbers},
            "counterexample": dict(run.values) if refuted else None,
            "example": self.space.sources(run.values) if refuted else None,
            "figures": [figure for *_, figure in summaries[:3]],
        }
