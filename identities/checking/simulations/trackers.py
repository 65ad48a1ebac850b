"""Feeds one statistical relation's batches to its sequential test, and puts the state of that test into words."""

from typing import Any

import numpy as np

from identities.errors import StatementError
from identities.figures import series
from identities.relations.statistical import Observation
from identities.result import Figure
from simulations.sequential.distribution import DistributionTest, law_from_cdf
from simulations.sequential.mean import BoundedMean, MeanTest, MeanWithMaxStd

_SIDES = {"mean_at_most": (1,), "mean_at_least": (-1,)}
_SHOWN_ELEMENTS = 64


class Tracker:
    def __init__(self, first: Observation) -> None:
        self.first, self.shape = first, first.batches[0].shape[1:]
        self.broken = ""

    def update(self, observation: Observation) -> None:
        if (observation.relation, observation.batches[0].shape[1:]) != (self.first.relation, self.shape):
            raise StatementError(
                f"{observation.relation}() got samples of shape {self.shape}, then {observation.batches[0].shape[1:]}: "
                "samples run along the first axis, and a simulation returns the same relations at every call."
            )
        for name in ("value", "within", "bounds", "max_std"):
            if not np.array_equal(getattr(observation, name), getattr(self.first, name)):
                raise StatementError(
                    f"{observation.relation}() got another {name} at a later call: it must not depend on the samples."
                )
        self._feed(*(batch.reshape(len(batch), len(self.first.within)) for batch in observation.batches))

    def element(self, j: int) -> str:
        return f"element {[int(i) for i in np.unravel_index(j, self.shape)]}: " if self.shape else ""

    def _feed(self, *batches: Any) -> None:
        raise NotImplementedError

    def status(self) -> tuple[bool, bool]:
        """Whether any element is refuted, and whether all are confirmed."""
        raise NotImplementedError

    def samples_needed(self) -> float:
        raise NotImplementedError

    def summary(self) -> tuple[list[str], dict[str, Any], Figure]:
        """For the worst element: what was claimed and what was measured, the same as numbers, and a figure."""
        raise NotImplementedError


class MeanTracker(Tracker):
    def __init__(self, first: Observation, alpha: float, beta: float) -> None:
        super().__init__(first)
        rest = _SIDES.get(first.relation, (1, -1)), alpha, beta
        self.test: MeanTest
        if first.bounds is None:
            self.test = MeanWithMaxStd(first.value, first.within, first.max_std, *rest)
        else:
            self.test = BoundedMean(first.value, first.within, *first.bounds, *rest)
        self.history: list[tuple[int, Any, Any]] = []

    def _feed(self, *batches: Any) -> None:
        self.test.update(batches[0].astype(float, copy=False))
        self.broken = self.test.broken
        if self.test.count > (self.history[-1][0] * 1.1 if self.history else 0):
            shown = slice(_SHOWN_ELEMENTS)
            self.history.append(
                (self.test.count, self.test.estimate[shown].copy(), self.test.standard_error[shown].copy())
            )

    def status(self) -> tuple[bool, bool]:
        return bool(self.test.refuted.any()), bool(self.test.confirmed.all())

    def samples_needed(self) -> float:
        return self.test.samples_needed()

    def summary(self) -> tuple[list[str], dict[str, Any], Figure]:
        test, first = self.test, self.first
        errors = np.max([side * (test.estimate - first.value) / first.within for side in test.sides], axis=0)
        j = int(np.lexsort((errors, ~test.confirmed, test.refuted))[-1])
        value, within, estimate, reach = first.value[j], first.within[j], test.estimate[j], 3 * test.standard_error[j]
        noun = "chance" if first.relation == "probability_is" else "mean"
        verb = "" if len(test.sides) > 1 else "at most " if test.sides[0] > 0 else "at least "
        shown = int(np.clip(np.log10(abs(estimate) / within + 1) + 4, 4, 17))
        lines = [
            f"{self.element(j)}a {noun} of {verb}{value:.{shown + 2}g}, within {within:g}",
            f"{estimate:.{shown}g} ± {reach:.2g} (3 standard errors)",
        ]
        measures = {"claimed": value, "within": within, "estimate": estimate, "low": estimate - reach}

        history = [(n, means[j], errors[j]) for n, means, errors in self.history if j < _SHOWN_ELEMENTS]
        counts, means, spreads = np.array([*history, (test.count, estimate, reach / 3)]).T
        figure = Figure(f"{self.element(j)}The estimate and the claimed band", "samples", noun, [], log_x=True)
        figure.series.append(series("estimate", "line", counts, means))
        figure.series.extend(series("± 3 standard errors", "line", counts, means + s * spreads) for s in (3, -3))
        figure.series.extend(
            series("claimed ± within", "guide", counts[[0, -1]], value + s * within) for s in test.sides
        )
        return lines, measures | {"high": estimate + reach}, figure


class DistributionTracker(Tracker):
    def __init__(self, first: Observation, alpha: float, beta: float) -> None:
        super().__init__(first)
        self.tests = [
            DistributionTest(within, None if first.law is None else self._law(j), alpha / len(first.within), beta)
            for j, within in enumerate(first.within)
        ]

    def _law(self, j: int) -> Any:
        def for_element(function: Any) -> Any:
            def evaluate(x: Any) -> Any:
                """A law may have parameters for each element."""
                try:
                    values = np.asarray(function(x.reshape(-1, *[1] * len(self.shape))), dtype=float)
                    return np.broadcast_to(values, (len(x), *self.shape)).T[np.unravel_index(j, self.shape)[::-1]]
                except (TypeError, ValueError) as error:
                    raise StatementError(
                        f"follows(law) must give the CDF at each entry of an array: {error}"
                    ) from error

            return function and evaluate

        law = self.first.law
        cdf, pmf = for_element(getattr(law, "cdf", law)), for_element(getattr(law, "pmf", None))
        return law_from_cdf(cdf, pmf, self.first.batches[0].dtype)

    def _feed(self, *batches: Any) -> None:
        try:
            for j, test in enumerate(self.tests):
                if not test.confirmed:
                    test.update(*(batch[:, j] for batch in batches))
        except FloatingPointError as error:
            raise StatementError(f"In follows(), {error}: define it on the whole line.") from None

    def status(self) -> tuple[bool, bool]:
        return any(test.refuted for test in self.tests), all(test.confirmed for test in self.tests)

    def samples_needed(self) -> float:
        return max(test.samples_needed() for test in self.tests)

    def summary(self) -> tuple[list[str], dict[str, Any], Figure]:
        j = max(range(len(self.tests)), key=lambda j: (self.tests[j].refuted, self.tests[j].gap))
        test = self.tests[j]
        names = ("samples", "law") if test.law else ("first sampler", "second sampler")
        chance = f"P(X {'<' if test.strictly_below else '≤'} {test.gap_at:.6g})"
        lines = [
            f"{self.element(j)}CDFs that differ nowhere by {test.within:g}",
            f"a largest gap of {test.gap:.3g} ± {test.radius:.2g}, where {chance} is "
            + " and ".join(f"{p:.4g} for the {name}" for p, name in zip(test.values_at_gap, names, strict=True)),
        ]
        measures = {"claimed": 0, "within": test.within, "estimate": test.gap, "low": max(test.gap - test.radius, 0)}
        figure = Figure(f"{self.element(j)}The two CDFs", "x", "P(X ≤ x)", [])
        if len(test.cuts):
            bulk = (test.cdfs[0][1] > 0.004) & (test.cdfs[0][0] < 0.996)
            style = "steps" if len(test.cuts) < 100 else "line"
            figure.series.extend(
                series(n, style, test.cuts[bulk], f[1][bulk]) for n, f in zip(names, test.cdfs, strict=True)
            )
        return lines, measures | {"high": min(test.gap + test.radius, 1)}, figure


def tracker_for(first: Observation, alpha: float, beta: float) -> Tracker:
    return (DistributionTracker if first.value is None else MeanTracker)(first, alpha, beta)
