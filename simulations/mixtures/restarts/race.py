"""A race of starts on one sample: many short runs, fewer and longer ones, then rearrangements of the best."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from simulations.arrays import Floats
from simulations.em.driver import OutsideModel, Run, Steps, climb
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.family import Family, overlaps, per_row
from simulations.mixtures.kernels.layout import Wanted

Fit: TypeAlias = Run[Floats]


class _Round(NamedTuple):
    passes: int
    """The plain steps that a run has made by its end."""
    survivors: float
    """The share of the runs that go on."""


FINALISTS = 3
_ROUNDS = (_Round(6, 0.5), _Round(20, 0.4), _Round(50, 0.3))
_FINAL_PASSES, LATE_PASSES = 200, 66
"""For the finalists, and for runs that join them later."""
_FIRST_BATCH = 14
"""Starts after which a race may end, if most of them agree."""
_RANKING_NATS = 1e-2
"""The tolerance that is enough to rank the runs."""
_HOPE_NATS, _HOPE_STEPS = 30, 100
"""A run stays in if this many more steps like its last would bring it this near the leader."""
_PASSES_AFTER_RENEWAL = 2
"""A run whose prior was renewed gets at least these, so that its objective is that of the new one."""

_STARTS_PER_MOVE, _MOST_PATIENCE_BY_COMPONENTS = 7, 8
"""Failed moves in a row that end the rearranging: one for so many starts, or one for two components up to this."""
_TRIAL_PASSES = 10
_CLEAR_GAIN = 10
"""In tolerances."""
_LEAST_SHARE = 1e-100
_LOOSEST_COMPONENTS, _LEAST_COMPONENTS = 2.5, 5
"""A move splits the loosest component with the chance 2.5/K, and at most a half; else the next, and so on."""


def fresh(start: Floats) -> Fit:
    return Run(start, [], 0, False)


def _may_reach(run: Fit, objective: float, steps: int) -> bool:
    """Whether that many more steps like its last one would take the run there."""
    last_gain = run.trace[-1] - run.trace[-2] if len(run.trace) > 1 else 0
    return run.trace[-1] + steps * last_gain > objective


@dataclass
class Race:
    family: Family
    sample: Rows
    steps: Steps[Floats]
    max_iter: int
    accelerate: bool

    @property
    def tol(self) -> float:
        """Less where the weights are small."""
        return _RANKING_NATS * self.sample.unit_weight

    def resume(self, run: Fit, passes: int, tol: float, accelerate: bool, renewals: int = 1) -> Fit | None:
        """Take a run to `passes` in all. None if it ends in a singular covariance.

        If its prior no longer suits it then, it goes on under one that does, and its trace begins again.
        """
        try:
            if not run.trace:
                run = self._renewed(run) or run
            run = self._climbed(run, passes, tol, accelerate)
            for _ in range(renewals):
                renewed = self._renewed(run) if run.passes < self.max_iter else None
                if renewed is None:
                    break
                run = self._climbed(renewed, max(passes, run.passes + _PASSES_AFTER_RENEWAL), tol, accelerate)
        except OutsideModel:
            return None
        return run

    def _renewed(self, run: Fit) -> Fit | None:
        theta = self.family.with_prior_renewed(run.parameters, self.sample)
        return None if theta is None else Run(theta, [], run.passes, False)

    def _climbed(self, run: Fit, passes: int, tol: float, accelerate: bool) -> Fit:
        left = max(0, min(passes, self.max_iter) - run.passes)
        more = climb(self.steps, run.parameters, tol, left, accelerate and self.accelerate)
        return Run(more.parameters, run.trace[:-1] + more.trace, run.passes + more.passes, more.converged)

    def _advanced(self, runs: Iterable[Fit], passes: int, accelerate: bool) -> list[Fit]:
        """The best first."""
        resumed = (run if run.converged else self.resume(run, passes, self.tol, accelerate) for run in runs)
        return sorted((run for run in resumed if run is not None), key=lambda run: -run.trace[-1])

    def ranked(self, runs: Iterable[Fit], passes: int, accelerate: bool = True, keep: int = FINALISTS) -> list[Fit]:
        """Take each run to `passes` in all. Returns the best `keep`, without repeats; flawed ones only if all are."""
        ordered = self._advanced(runs, passes, accelerate)
        distinct = ordered[:1]
        for better, run in itertools.pairwise(ordered):
            if not (better.converged and run.converged) or better.trace[-1] - run.trace[-1] > self.tol:
                distinct.append(run)
        sound = (run for run in distinct if not self._is_flawed(run))
        return list(itertools.islice(sound, keep)) or distinct[:keep]

    def _is_flawed(self, run: Fit) -> bool:
        return self.family.is_flawed(run.parameters, self.sample)

    def finalists(self, starts: Iterator[Floats], count: int, is_adaptive: bool, rng: np.random.Generator) -> list[Fit]:
        """The best runs from `count` starts. An adaptive race may end sooner, and goes on to rearrange its winner."""
        waiting = map(fresh, itertools.islice(starts, count))
        leaders = self._advanced(itertools.islice(waiting, _FIRST_BATCH), _ROUNDS[0].passes, accelerate=False)
        agreeing = sum(run.converged and run.trace[-1] > leaders[0].trace[-1] - self.tol for run in leaders)
        if is_adaptive and 2 * agreeing > len(leaders) and not self._is_flawed(leaders[0]):
            return leaders[:1]  # The clusters are so plain that most kinds of start fall into one optimum at once.

        leaders = self._after_rounds(itertools.chain(leaders, waiting), count)
        k = self.family.components
        if not (leaders and is_adaptive and k > 2):
            return leaders
        return self._rearranged(leaders, max(count // _STARTS_PER_MOVE, min(k // 2, _MOST_PATIENCE_BY_COMPONENTS)), rng)

    def _after_rounds(self, field: Iterable[Fit], count: int) -> list[Fit]:
        keep, standings = count, []
        for passes, survivors in _ROUNDS:
            keep = max(FINALISTS, math.ceil(keep * survivors))
            leaders = self.ranked(field, passes, accelerate=False, keep=keep)
            standings.append(leaders)
            field = [run for run in leaders if _may_reach(run, leaders[0].trace[-1] - _HOPE_NATS, _HOPE_STEPS)]
        leaders = self.ranked(field, _FINAL_PASSES)
        if leaders and not self._is_flawed(leaders[0]):
            return leaders
        # They led only because they were collapsing, so the runs that they beat get their turn.
        beaten = standings[0][::-1][:_FIRST_BATCH]
        return self.ranked([*beaten, *leaders], LATE_PASSES)

    def _rearranged(self, runs: list[Fit], patience: int, rng: np.random.Generator) -> list[Fit]:
        """Try moves from the best run, and from each better one that they find, until `patience` in a row have failed.

        Fresh starts seldom put every one of many components right, but often all but one (Ueda and others 2000).
        """
        for _ in range(self.family.components):
            best, has_improved = runs[0].trace[-1], False
            for start in itertools.islice(self._moves(runs[0].parameters, rng), patience):
                trial = self.resume(fresh(start), _TRIAL_PASSES, self.tol, accelerate=False)
                if trial and _may_reach(trial, best, _TRIAL_PASSES):
                    runs = self.ranked([*runs, trial], LATE_PASSES)
                    has_improved = runs[0].trace[-1] > best + _CLEAR_GAIN * self.tol
                if has_improved:
                    break
            if not has_improved:
                break
        return runs

    def _moves(self, theta: Floats, rng: np.random.Generator) -> Iterator[Floats]:
        """Starts that give up a component which overlaps others, to split one which fits its rows loosely."""
        sample, k, scorer = self.sample, self.family.components, self.family.scorer(theta)
        posteriors = per_row(scorer, sample, Wanted.POSTERIORS)
        scores = np.nan_to_num(per_row(scorer, sample, Wanted.SCORES), neginf=0)
        shares = posteriors * sample.all_weights[:, None] + _LEAST_SHARE
        shares /= shares.sum(axis=0)
        overlap = overlaps(posteriors, sample.all_weights)
        overlap[overlap < self.family.least_overlap] = 0
        loosest_first = np.argsort(np.einsum("ik,i->k", shares, scores))
        while overlap.any():
            dropped = rng.choice(k, p=overlap / overlap.sum())
            place = rng.geometric(_LOOSEST_COMPONENTS / max(k, _LEAST_COMPONENTS)) - 1
            kept = loosest_first[loosest_first != dropped][place % (k - 1)]
            yield self.family.split(theta, kept, dropped, sample.x[[rng.choice(sample.count, p=shares[:, kept])]])
