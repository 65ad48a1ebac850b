"""A race of starts on one sample: many short runs, fewer and longer ones, then rearrangements of the best."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.em.driver import OutsideModel, Run, run_em
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.family import Family, Steps
from simulations.mixtures.kernels.tiles import POSTERIORS, SCORES

FINALISTS = 3
_ROUNDS = ((6, 0.5), (20, 0.4), (50, 0.3))
"""The plain steps that a run has made by the end of a round, and the share of the runs that go on."""
_FINAL_PASSES = 200
_FIRST_BATCH = 14


def fresh(start: Any) -> Run:
    return Run(start, [], 0, False)


def _may_reach(run: Run, objective: float, steps: int) -> bool:
    """Whether that many more steps like its last one would take the run there."""
    return run.trace[-1] + steps * (run.trace[-1] - run.trace[-2:][0]) > objective


@dataclass
class Race:
    family: Family
    sample: Rows
    steps: Steps
    max_iter: int
    accelerate: bool

    @property
    def tol(self) -> float:
        """Enough to rank the runs: a hundredth of a nat, or less where the weights are small."""
        return 1e-2 * min(1.0, self.sample.total_weight / self.sample.count)

    def resume(self, run: Run, passes: int, tol: float, accelerate: bool) -> Run | None:
        """Take a run to `passes` in all. None if it ends in a singular covariance."""
        left = max(0, min(passes, self.max_iter) - run.passes)
        try:
            more = run_em(
                *self.steps, run.parameters, tol=tol, max_iter=left, accelerate=accelerate and self.accelerate
            )
        except OutsideModel:
            return None
        return Run(more.parameters, run.trace[:-1] + more.trace, run.passes + more.passes, more.converged)

    def _advanced(self, runs: Iterable[Run], passes: int, accelerate: bool) -> list[Run]:
        resumed = (run if run.converged else self.resume(run, passes, self.tol, accelerate) for run in runs)
        return sorted(filter(None, resumed), key=lambda run: -run.trace[-1])

    def ranked(self, runs: Iterable[Run], passes: int, accelerate: bool = True, keep: int = FINALISTS) -> list[Run]:
        """Take each run to `passes` in all. Returns the best `keep`, without repeats; flawed ones only if all are."""
        ordered = self._advanced(runs, passes, accelerate)
        distinct = ordered[:1] + [
            run
            for better, run in itertools.pairwise(ordered)
            if not (better.converged and run.converged) or better.trace[-1] - run.trace[-1] > self.tol
        ]
        sound = (run for run in distinct if not self._is_flawed(run))
        return list(itertools.islice(sound, keep)) or distinct[:keep]

    def _is_flawed(self, run: Run) -> bool:
        return self.family.is_flawed(run.parameters, self.sample)

    def finalists(self, starts: Iterator[Any], count: int, adaptive: bool, rng: np.random.Generator) -> list[Run]:
        """The best runs from `count` starts. An `adaptive` race may end sooner, and goes on to rearrange its winner."""
        runs = map(fresh, itertools.islice(starts, count))
        leaders = self._advanced(itertools.islice(runs, _FIRST_BATCH), _ROUNDS[0][0], False)
        agreeing = sum(run.converged and run.trace[-1] > leaders[0].trace[-1] - self.tol for run in leaders)
        if adaptive and 2 * agreeing > len(leaders) and not self._is_flawed(leaders[0]):
            return leaders[:1]  # The clusters are so plain that most kinds of start fall into one optimum at once.

        field: Iterable[Run] = itertools.chain(leaders, runs)
        keep, rounds = count, []
        for passes, share in _ROUNDS:
            keep = max(FINALISTS, math.ceil(keep * share))
            rounds.append(leaders := self.ranked(field, passes, False, keep))
            field = [run for run in leaders if _may_reach(run, leaders[0].trace[-1] - 30, 100)]
        leaders = self.ranked(field, _FINAL_PASSES)
        if not leaders or self._is_flawed(leaders[0]):
            # They led only because they were collapsing, so the runs that they beat get their turn.
            leaders = self.ranked([*rounds[0][::-1][:_FIRST_BATCH], *leaders], _FINAL_PASSES // 3)
        k = self.family.components
        return (
            self._rearranged(leaders, max(count // 7, min(k // 2, 8)), rng)
            if leaders and adaptive and k > 2
            else leaders
        )

    def _rearranged(self, runs: list[Run], patience: int, rng: np.random.Generator) -> list[Run]:
        """Try moves from the best run, and from each better one that they find, until `patience` in a row have failed.

        Fresh starts seldom put every one of many components right, but often all but one (Ueda and others 2000).
        """
        for _ in range(self.family.components):
            best = runs[0].trace[-1]
            for start in itertools.islice(self._moves(runs[0].parameters, rng), patience):
                trial = self.resume(fresh(start), 10, self.tol, False)
                if trial and _may_reach(trial, best, 10):
                    runs = self.ranked([*runs, trial], _FINAL_PASSES // 3)
                    if runs[0].trace[-1] > best + 10 * self.tol:
                        break
            else:
                break
        return runs

    def _moves(self, theta: Any, rng: np.random.Generator) -> Iterator[Any]:
        """Starts that give up a component which overlaps others, to split one which fits its rows loosely."""
        sample, k, score = self.sample, self.family.components, self.family.scorer(theta)
        posteriors = sample.map(functools.partial(score, wanted=POSTERIORS), (k,), float)
        scores = np.nan_to_num(sample.map(functools.partial(score, wanted=SCORES), (), float), neginf=0)
        shares = posteriors * sample.weights[:, None] + 1e-100
        shares /= shares.sum(axis=0)
        overlap = 1 + 1e-9 - np.einsum("ik,ik->k", shares, posteriors)
        loosest_first = np.argsort(np.einsum("ik,i->k", shares, scores))
        while True:
            dropped = rng.choice(k, p=overlap / overlap.sum())
            kept = loosest_first[loosest_first != dropped][(rng.geometric(2.5 / max(k, 5)) - 1) % (k - 1)]
            yield self.family.split(theta, kept, dropped, sample.x[[rng.choice(sample.count, p=shares[:, kept])]])
