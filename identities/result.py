"""The verdict on a statement and its evidence, as plain data. Every report is drawn from this record."""

import dataclasses
import math
import re
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, TypeVar, cast

from identities.reports.terminal import full_text
from identities.statements import Kind

Verdict = Literal["holds", "refuted", "undecided", "error"]
Style = Literal["line", "steps", "points", "guide"]

Data = TypeVar("Data")

FORMAT = 1
"""The version of the JSON form. A field may be added under it, but none removed or changed."""


_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _printable(data: Data) -> Data:
    if isinstance(data, str):
        return cast(Data, _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], data))
    if isinstance(data, list):
        return cast(Data, [_printable(item) for item in data])
    if isinstance(data, dict):
        return cast(Data, {_printable(name): _printable(item) for name, item in data.items()})
    if isinstance(data, float) and not math.isfinite(data):
        return cast(Data, None)  # JSON has no such number.
    return data


@dataclass(frozen=True)
class Series:
    label: str
    style: Style
    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Figure:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False


class RelationMeasures(TypedDict):
    """Of one statistical relation. None stands for a number that is not finite."""

    claimed: float | None
    within: float | None
    estimate: float | None
    low: float | None
    high: float | None


class Measures(TypedDict, total=False):
    """Which of these a result has depends on its kind and its verdict."""

    judged: int
    unsettled: int
    rejected: int
    margin: float | None
    proved: bool
    certified: bool
    estimated: bool
    events: dict[str, float]
    """The share of the inputs judged at which each `hypothesis.event` was recorded."""
    screened: int
    relations: list[RelationMeasures]


@dataclass(frozen=True)
class Result:
    """The verdict on a statement, and its evidence. `str(result)` is the report.

    Attributes:
        verdict: `"holds"`, `"refuted"` or `"undecided"`; under pytest also `"error"`.
        passed: Whether it holds or, for an erratum, is refuted.
        counterexample: Its arguments as `@example` takes them, or None.
        example: The same as source text.
        evidence: The grounds, in one line.
        measures: The figures behind `evidence`, as in the JSON report.
        samples: The inputs evaluated, or the samples drawn.
        seed: Repeats the check.

    Example:
        >>> result = check(claim(n=integer(1, 9))(lambda n: at_most(n, n * n)))
        >>> assert result.passed and result.measures["proved"]
    """

    name: str
    kind: Kind
    statement: str
    seed: int
    verdict: Verdict
    samples: int = 0
    """Inputs evaluated, or the sum of `size` over all calls."""
    evidence: str = ""
    """The grounds, in one line."""
    details: list[str] = field(default_factory=list)
    """The lines that show a failure."""
    measures: Measures = field(default_factory=Measures)
    """The figures behind `evidence`."""
    example: dict[str, str] | None = None
    """The counterexample as source text."""
    counterexample: dict[str, Any] | None = None
    """The counterexample as values that `@example` accepts. The JSON form has only `example`."""
    erratum: str | None = None
    figures: list[Figure] = field(default_factory=list)
    module: str = ""
    topic: str = ""
    """The module's docstring, or else its name."""
    source: str = ""

    @property
    def passed(self) -> bool:
        return self.verdict == ("holds" if self.erratum is None else "refuted")

    def __str__(self) -> str:
        return full_text(self)

    def printable(self) -> "Result":
        """A copy whose text any file or terminal can take. A NUL or a lone surrogate is spelled out."""
        fields = dataclasses.asdict(dataclasses.replace(self, counterexample=None))
        return dataclasses.replace(Result.from_json(_printable(fields)), counterexample=self.counterexample)

    def to_json(self) -> dict[str, object]:
        record = dataclasses.asdict(dataclasses.replace(self, counterexample=None))
        del record["counterexample"]
        return record | {"passed": self.passed, "report": str(self)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Result":
        figures = [Figure(**f | {"series": [Series(**s) for s in f["series"]]}) for f in record["figures"]]
        known = {f.name for f in dataclasses.fields(cls)}
        fields = {name: value for name, value in record.items() if name in known - {"figures"}}
        return cls(**fields, figures=figures)
