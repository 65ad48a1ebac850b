"""The judge: evaluates a claim at one input in ball arithmetic. Only it may say that an input refutes the claim."""

import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from identities.arithmetic.arrays import has_exact
from identities.arithmetic.evaluation import MAX_WORK, evaluation, is_ours, package_of, place, state
from identities.arithmetic.numbers import HANDED_OVER
from identities.arithmetic.source.standins import StandIns
from identities.checking.claims.assessment import Standing, assess, describe, severity
from identities.errors import Exhausted, NotDefined, Rejected, StatementError, Unsettled
from identities.relations.comparisons import Relation
from identities.relations.statistical import Observation
from identities.statements import Statement

PRECISIONS = (384, 1536, 6144)
"""Bits, tried in turn. Sides must agree to two thirds of them."""

SECONDS_PER_INPUT = 20
_CHEAP = 20_000
"""Work below which an input is worth judging again at a precision that it does not strictly need."""
_COSTLY = 200_000
"""Work above which an open input is given up, since the next precision would cost ten times as much."""

_FLOATING_POINT_LIBRARIES = ("scipy", "sklearn", "numba", "pandas", "jax", "torch")
_SLIPS = (TypeError, NameError, AttributeError, ImportError)

Arguments = Callable[[], dict[str, Any]]
"""Builds the exact arguments anew, since a claim may change its arrays."""


@dataclass(frozen=True)
class Outcome:
    status: Literal["holds", "violated", "unsettled", "rejected"]
    margin: float = math.inf
    """The tightest margin of any relation but an equality that holds."""
    failure: str = ""
    """The kind of a violation: "sides", "undefined", or the type of an exception."""
    lines: list[str] = field(default_factory=list)
    symbols: frozenset[str] = frozenset()
    checked: bool = False
    """Whether anything was related or asserted."""
    agreed: bool = False
    """Whether it holds only by counting sides that agree as equal."""
    estimated: bool = False
    inexact: str = ""
    work: int = 0


def parts(returned: Any) -> Iterator[Any]:
    """The relations and truth values in what a claim returned."""
    if isinstance(returned, list | tuple | Iterator):
        for part in returned:
            yield from parts(part)
    elif isinstance(returned, Relation | bool) or getattr(returned, "dtype", None) == np.bool_:
        yield returned
    elif isinstance(returned, Observation):
        raise StatementError(f"{returned.relation}() is a statistical relation: use @simulation, not @claim.")
    elif returned is not None:
        raise StatementError(f"A claim must return a relation such as equal(a, b), or a bool, not {returned!r}.")


class Judge:
    def __init__(self, statement: Statement, fixtures: Mapping[str, Any], effort: float) -> None:
        self.name, self.fixtures, self.seconds = statement.name, fixtures, SECONDS_PER_INPUT * max(effort, 1)
        self.stand_ins = StandIns()
        self.stand_ins.note_written(list(fixtures.values()))
        self._fixtures = {name: self.stand_ins.replace(x) if callable(x) else x for name, x in fixtures.items()}
        self._function = self.stand_ins.copy(statement.function)

    def call(self, arguments: Mapping[str, Any]) -> list[Any]:
        """Run the claim on exact arguments, inside an evaluation."""
        given = {name: self.stand_ins.replace_within(x) for name, x in arguments.items()}
        return list(parts(self._function(**self._fixtures, **given)))

    def evaluation(self, precision: int, **options: Any) -> Any:
        return evaluation(
            precision, written=self.stand_ins.written, deadline=time.monotonic() + self.seconds, **options
        )

    def __call__(
        self, arguments: Arguments, *, thorough: bool = False, quick: bool = False, max_work: int = MAX_WORK
    ) -> Outcome:
        """Raise the precision until the input is settled.

        `thorough` goes on while the sides merely agree. `quick` trusts estimated integrals, so its word is not final.
        """
        work, agreeing = 0, None
        for precision in PRECISIONS:
            outcome = self._once(arguments, precision, careful=False, max_work=max_work)
            if outcome.status == "violated" and outcome.estimated and not quick:
                work += outcome.work
                outcome = self._once(arguments, precision, careful=True)
            work += outcome.work
            if outcome.status == "holds" and outcome.agreed:
                agreeing = outcome
                if not thorough or outcome.work > _CHEAP or outcome.inexact:
                    break
            elif outcome.status != "unsettled" or outcome.work > _COSTLY or outcome.failure == "exhausted":
                break
        return replace(agreeing if agreeing and outcome.status == "unsettled" else outcome, work=work)

    def _once(self, arguments: Arguments, precision: int, **options: Any) -> Outcome:
        with self.evaluation(precision, **options):
            try:
                outcome = self._decide(self.call(arguments()))
            except (Rejected, UnsatisfiedAssumption):
                outcome = Outcome("rejected")
            except Unsettled as error:
                outcome = Outcome("unsettled", lines=[str(error)])
            except (Exhausted, OverflowError, MemoryError, RecursionError) as error:
                outcome = Outcome("unsettled", failure="exhausted", lines=[str(error)])
            except StatementError:
                raise
            except Exception as error:
                outcome = _raised(error)
            if outcome.status == "violated" and state.guessed:
                outcome = Outcome("unsettled", lines=["a comparison in the claim is too close to call"])
            return replace(
                outcome,
                agreed=outcome.agreed or state.guessed,
                estimated=state.estimated,
                inexact=state.converted or state.inexact,
                work=state.work + 30,
            )

    def _decide(self, returned: list[Any]) -> Outcome:
        def position(i: int) -> str:
            return f"relation {i + 1} of {len(returned)}" if len(returned) > 1 else ""

        for i, part in enumerate(returned):
            if not isinstance(part, Relation) and not np.all(part):
                element = f" at element {np.argwhere(~part)[0].tolist()}" if np.ndim(part) else ""
                where = f" in {position(i)}" if position(i) else ""
                return Outcome("violated", -1, "False", [f"The claim returned False{where}{element}."])
        relations = {i: part for i, part in enumerate(returned) if isinstance(part, Relation)}
        findings = {i: finding for i, part in relations.items() if (finding := assess(part))}
        checked = bool(findings) or len(returned) > len(relations) or self.stand_ins.asserts
        symbols = frozenset(relation.symbol for relation in relations.values())
        if not findings:
            return Outcome("holds", checked=checked)
        i = max(findings, key=lambda i: severity(findings[i]))
        if findings[i].standing is Standing.VIOLATED:
            return Outcome("violated", findings[i].margin, *describe(findings[i], position(i)), symbols=symbols)
        if findings[i].standing is Standing.OPEN:
            reason = "the sides cannot be told apart, or bounded closely enough to count as equal"
            return Outcome("unsettled", lines=[reason], symbols=symbols, checked=True)
        margin = min((f.margin for f in findings.values() if f.relation.symbol != "="), default=math.inf)
        return Outcome("holds", margin, symbols=symbols, checked=True, agreed=findings[i].standing is Standing.AGREES)


def where_raised(error: BaseException) -> str:
    """The innermost line of the user's code in the traceback."""
    steps = list(traceback.walk_tb(error.__traceback__))
    libraries = ("numpy", *_FLOATING_POINT_LIBRARIES)
    users = [step for step in steps if not is_ours(step[0]) and package_of(step[0]) not in libraries]
    return place(*(users or steps)[-1])


def exception_text(error: BaseException) -> str:
    """Refuses an exception that shows a slip in the code, since that says nothing of the mathematics."""
    text = f"{type(error).__name__} at {where_raised(error)}" + (f": {error}" if str(error) else "")
    if isinstance(error, _SLIPS):
        raise StatementError(f"The code raised {text}") from error
    return text


def _raised(error: Exception) -> Outcome:
    where = where_raised(error)
    if isinstance(error, NotDefined):
        return Outcome("violated", -1, "undefined", [f"The claim is undefined ({error}), so a premise is missing."])
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if package_of(frame) in _FLOATING_POINT_LIBRARIES and has_exact(list(frame.f_locals.values())):
            raise StatementError(f"At {where}, " + HANDED_OVER.format(package_of(frame))) from error
    if isinstance(error, IndexError) and "used as indices must be of integer" in str(error):
        raise StatementError(f"At {where}, exact integers index a plain array: add .astype(int) to them.") from error
    if isinstance(error, AssertionError):
        return Outcome("violated", -1, "assert", [f"The assertion at {where} failed.", *str(error).splitlines()[:12]])
    return Outcome("violated", -1, type(error).__name__, [f"The claim raised {exception_text(error)}"])
