"""The judge: evaluates a claim at one input in exact arithmetic. Only it may say that an input refutes the claim."""

import contextlib
import enum
import itertools
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import hypothesis
import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from identities.arithmetic.arrays import entries, has_exact
from identities.arithmetic.calculus import bounding
from identities.arithmetic.evaluation import FIRST_PRECISION, MAX_WORK, Evaluation, Findings, Meter, Mode, Options
from identities.arithmetic.numbers import Infinity, Undefined, without_slopes
from identities.arithmetic.source.program import Program
from identities.checking.claims.assessment import Standing, WorstElement, assess
from identities.checking.claims.outcomes import (
    Obstacle,
    Outcome,
    Position,
    ReturnedFalse,
    SidesFail,
    Status,
)
from identities.checking.claims.parts import Part, parts
from identities.checking.claims.raising import failure_of
from identities.checking.claims.sensitivity import Arguments, Sensitivity
from identities.checking.watchdog import interruptible
from identities.domains.space import Space
from identities.errors import (
    Exhausted,
    Interruption,
    Overdue,
    Rejected,
    StatementError,
    TooLarge,
    Unsettled,
)
from identities.relations.accuracy import surrounded_by
from identities.relations.comparisons import Comparison, Premise, Relation, assume

PRECISIONS = (FIRST_PRECISION, 4 * FIRST_PRECISION, 16 * FIRST_PRECISION)
"""Bits, tried in turn."""

SECONDS_PER_INPUT = 20

_CHEAP_WORK = 20_000
"""Below this, an input is worth judging again at a precision that it does not strictly need."""
_COSTLY_WORK = 200_000
"""Above this, an open input is given up, since the next precision would cost ten times as much."""
_CALL_WORK = 30
"""The price of setting up one evaluation."""
_MAX_PATHS = 250
"""Ways through a claim that are tried, where its comparisons were too close to call."""
_MODERATE = 30
"""Sampling is trusted to refute only at inputs within this factor of 1, since others may make a peak narrow."""

_OBSTACLES = {Standing.FAINT: Obstacle.FAINT, Standing.TIED: Obstacle.TIE, Standing.OPEN: Obstacle.WIDE}
_TOO_CLOSE = "a comparison in the claim is too close to call"


class Care(enum.Enum):
    """How hard the judge looks at an input."""

    QUICK = enum.auto()
    """It trusts estimated integrals, and tries few moves for `accurate`, so its word is not final."""
    ROUTINE = enum.auto()
    """It is quick if that shows the claim to hold, and else takes the usual care."""
    USUAL = enum.auto()
    THOROUGH = enum.auto()
    """It goes on to higher precisions while the sides merely agree."""


class Judge:
    def __init__(self, space: Space, fixtures: Mapping[str, object], effort: float) -> None:
        self.fixtures = fixtures
        self.most_premises = 0
        """The most calls of `assume` at any input so far."""
        self._space = space
        self._seconds = SECONDS_PER_INPUT * max(effort, 1)
        self._program = Program(space.statement.function, {hypothesis.assume: _assume})

    def call(self, arguments: Arguments, most_parts: int | None = None) -> list[Part]:
        """Run the claim on exact arguments, inside an evaluation."""
        with surrounded_by(Sensitivity(self._space, arguments, self._run, bounding.is_careful())):
            return self._run(arguments(), most_parts)

    def _run(self, arguments: Mapping[str, object], most_parts: int | None = None) -> list[Part]:
        with self._program.running():
            return list(itertools.islice(parts(self._program.call({**self.fixtures, **arguments})), most_parts))

    def check_arguments(self, arguments: Arguments) -> None:
        with Evaluation(Options(Mode.JUDGE, FIRST_PRECISION)), contextlib.suppress(Interruption):
            arguments()

    def meter(self, max_work: int = MAX_WORK) -> Meter:
        """For one evaluation, which begins now."""
        return Meter(max_work, time.monotonic() + self._seconds)

    def __call__(self, arguments: Arguments, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        """Raise the precision until the input is settled."""
        if care is Care.ROUTINE:
            quick = self(arguments, Care.QUICK, max_work)
            is_final = not (quick.estimated or (quick.tests_accuracy and quick.status is Status.VIOLATED))
            if quick.status is Status.HOLDS or _is_hopeless(quick) or is_final:
                return quick
            return self(arguments, Care.USUAL, max_work)
        work, agreeing = 0, None
        for precision in PRECISIONS:
            with bounding.careful(care is not Care.QUICK):
                outcome = self._on_every_path(arguments, precision, max_work)
            work += outcome.work
            if outcome.status is Status.VIOLATED and outcome.sampled and not _is_moderate(arguments()):
                why = "sampling may have missed a narrow peak in an integral of floating-point code"
                outcome = replace(_unsettled(Obstacle.WIDE, why), estimated=True, inexact_at=outcome.inexact_at)
                break
            if outcome.status is not Status.VIOLATED and outcome.agreed and outcome.obstacle is None:
                agreeing = outcome
            if not _is_worth_more_precision(outcome, care):
                break
        if agreeing and outcome.status is Status.UNSETTLED:
            outcome = agreeing
        return replace(outcome, work=work)

    def rerun(self, arguments: Arguments, outcome: Outcome) -> Exception | None:
        """Run the claim once more, just as far as the failure that it had. Returns what it raises."""
        position = getattr(outcome.failure, "position", None)
        with Evaluation(Options(Mode.JUDGE, outcome.precision), self.meter()), contextlib.suppress(Interruption):
            try:
                with interruptible():
                    self.call(arguments, position and position.part + 1)
            except Exception as error:
                return error
        return None

    def _on_every_path(self, arguments: Arguments, precision: int, max_work: int) -> Outcome:
        """A violation that comes after close comparisons stands only if it does however they come out."""
        first = self._once(arguments, Options(Mode.JUDGE, precision), max_work)
        if first.status is not Status.VIOLATED or not first.guesses:
            return first
        work, paths, pending = first.work, 0, _other_paths((), first.guesses)
        while pending and paths + len(pending) <= _MAX_PATHS and work <= max_work:
            signs = pending[-1]
            try:
                other = self._once(arguments, Options(Mode.JUDGE, precision, signs=signs), max_work)
            except StatementError:  # This path may be one that no input takes.
                break
            work, paths = work + other.work, paths + 1
            if other.status is not Status.VIOLATED:
                break
            pending[-1:] = _other_paths(signs, other.guesses)
        if pending:
            first = replace(first, status=Status.UNSETTLED, failure=None, margin=math.inf)
            first = replace(first, obstacle=Obstacle.TIE, explanation=_TOO_CLOSE)
        return replace(first, work=work)

    def _once(self, arguments: Arguments, options: Options, max_work: int) -> Outcome:
        with Evaluation(options, self.meter(max_work)) as evaluation:
            findings = evaluation.findings
            try:
                with interruptible():
                    outcome = self._decide(self.call(arguments), findings)
            except (Rejected, UnsatisfiedAssumption):
                outcome = Outcome(Status.REJECTED)
            except Unsettled as error:
                outcome = _unsettled(Obstacle.WIDE, str(error))
            except OverflowError as error:
                outcome = _unsettled(Obstacle.FAINT, f"a float overflows ({error})")
            except (TooLarge, Overdue, MemoryError) as error:
                findings.note_hazard_in_floats()
                outcome = _unsettled(Obstacle.LIMIT, str(error) or "it needs more memory than there is")
            except (Exhausted, RecursionError) as error:
                outcome = _unsettled(Obstacle.LIMIT, str(error))
            except StatementError:
                raise
            except Exception as error:
                outcome = Outcome(Status.VIOLATED, -1, failure_of(error))
        self.most_premises = max(self.most_premises, findings.premises)
        if outcome.status is Status.VIOLATED and findings.conjectured:
            outcome = _unsettled(Obstacle.WIDE, _TOO_CLOSE)
        if outcome.obstacle in (Obstacle.WIDE, Obstacle.TIE) and findings.has_extreme_float:
            outcome = replace(outcome, obstacle=Obstacle.FAINT)
        return replace(
            outcome,
            precision=options.precision,
            agreed=outcome.agreed or findings.guessed,
            has_hazard_in_floats=findings.has_hazard_in_floats,
            guesses=findings.guesses,
            sampled=findings.sampled,
            summed=findings.summed,
            has_lost_integral=findings.has_lost_integral,
            premises=findings.premises,
            tests_accuracy=findings.accuracy_type is not None,
            float_type=findings.type_under_test or findings.accuracy_type,
            estimated=findings.estimated,
            inexact_at=findings.float_code_at or findings.float_entered_at,
            work=evaluation.meter.work + _CALL_WORK,
        )

    def _decide(self, returned: Sequence[Part], findings: Findings) -> Outcome:
        findings.check_all_used(returned, "return, yield or assert it")
        for i, part in enumerate(returned):
            if not isinstance(part, Relation) and not np.all(part):
                element = tuple(np.argwhere(np.logical_not(part))[0].tolist())
                return Outcome(Status.VIOLATED, -1, ReturnedFalse(Position(i, len(returned), element)))
        relations = {i: part for i, part in enumerate(returned) if isinstance(part, Relation)}
        worst_of = {i: worst for i, relation in relations.items() if (worst := assess(relation))}
        if not worst_of:
            return Outcome(Status.HOLDS, checked=len(returned) > len(relations) or self._program.asserts)

        comparisons = frozenset(relation.comparison for relation in relations.values())
        i = max(worst_of, key=lambda i: worst_of[i].assessment.severity)
        standing, margin = worst_of[i].assessment
        if standing is Standing.VIOLATED:
            return Outcome(Status.VIOLATED, margin, _sides_fail(worst_of[i], i, len(returned)), comparisons=comparisons)
        if standing.is_unsettled:
            why = "the sides cannot be told apart, or bounded closely enough to count as equal"
            return replace(_unsettled(_OBSTACLES[standing], why), comparisons=comparisons, checked=True)
        margins = (w.assessment.margin for w in worst_of.values() if w.relation.comparison is not Comparison.EQUAL)
        tightest = min(margins, default=math.inf)
        return Outcome(
            Status.HOLDS, tightest, comparisons=comparisons, checked=True, agreed=standing is Standing.AGREES
        )


def _assume(condition: Premise) -> bool:
    """For `hypothesis.assume`, so that inputs are steered into its premise too."""
    assume(condition if isinstance(condition, Relation | np.ndarray) else bool(condition))
    return True


def _unsettled(obstacle: Obstacle, explanation: str) -> Outcome:
    return Outcome(Status.UNSETTLED, obstacle=obstacle, explanation=explanation)


def _other_paths(signs: tuple[int, ...], guesses: int) -> list[tuple[int, ...]]:
    """The paths that branch off one which began with these signs, and then took each close comparison for a tie."""
    return [signs + (0,) * ties + (sign,) for ties in range(min(guesses - len(signs), _MAX_PATHS)) for sign in (-1, 1)]


def _is_moderate(arguments: Mapping[str, object]) -> bool:
    numbers = (x for value in arguments.values() if has_exact(value) for x in entries(value).flat)
    sizes = (abs(part.nearest()) for x in numbers for part in (x.real, x.imag))
    return all(size == 0 or 1 / _MODERATE <= size <= _MODERATE for size in sizes)


def _is_hopeless(outcome: Outcome) -> bool:
    """Quadrature has only two precisions, so an integral that is lost at the second stays lost."""
    is_lost = outcome.has_lost_integral and outcome.precision > FIRST_PRECISION
    return outcome.obstacle is Obstacle.LIMIT or (outcome.status is Status.UNSETTLED and is_lost)


def _is_worth_more_precision(outcome: Outcome, care: Care) -> bool:
    is_first_try = outcome.precision == FIRST_PRECISION
    if outcome.status is Status.VIOLATED:
        return outcome.sampled and is_first_try  # The next try samples more densely.
    if outcome.status is Status.UNSETTLED:
        return outcome.work <= _COSTLY_WORK and not (_is_hopeless(outcome) or outcome.sampled)
    if not outcome.agreed or outcome.work > _CHEAP_WORK:
        return False
    # A float lowers the bar for agreement. A second try tells apart what it does not blur.
    return care is Care.THOROUGH or (bool(outcome.inexact_at) and is_first_try)


def _sides_fail(worst: WorstElement, part: int, count: int) -> SidesFail:
    relation = worst.relation
    left, right = without_slopes(relation.left[worst.element]), without_slopes(relation.right[worst.element])
    gap = allowance = None
    if not {type(left), type(right)} & {Undefined, Infinity}:
        gap = abs(left - right)
        allowance = relation.tolerance.allowance(right) if relation.tolerance else None
    return SidesFail(
        Position(part, count, worst.element), relation.comparison, left, right, gap, allowance, relation.accuracy
    )
