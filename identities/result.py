"""The verdict on a statement and its evidence, as plain data. Every report is drawn from this record."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["holds", "refuted", "undecided", "error"]

FORMAT = 1
"""The version of the JSON form. A field may be added under it, but none removed or changed."""


@dataclass(frozen=True)
class Series:
    label: str
    style: Literal["line", "steps", "points", "guide"]
    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Figure:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False


@dataclass(frozen=True)
class Result:
    name: str
    kind: str
    statement: str
    seed: int
    verdict: Verdict
    samples: int = 0
    """Inputs evaluated, or the sum of `size` over all calls."""
    evidence: str = ""
    """The grounds, in one line."""
    details: list[str] = field(default_factory=list)
    """The lines that show a failure."""
    measures: dict[str, Any] = field(default_factory=dict)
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

    @property
    def headline(self) -> str:
        says = {"holds": "holds", "refuted": "is refuted", "undecided": "is undecided", "error": "cannot be checked"}
        first_paragraph = " ".join(self.statement.partition("\n\n")[0].split())
        return f"{self.name} {says[self.verdict]}" + (f": {first_paragraph}" if first_paragraph else "")

    def __str__(self) -> str:
        lines = [self.headline, *(self.details or [f"    {self.evidence}"])]
        if self.erratum is not None:
            lines.append(
                f"This confirms the erratum: {self.erratum}"
                if self.passed
                else f"As an erratum ({self.erratum}) it had to be refuted. Pin a witness, or remove @erratum."
            )
        if self.example:
            lines.append(f"To keep this case: @example({', '.join(map('='.join, self.example.items()))})")
        return "\n".join([*lines, f"To repeat this run: --claims-seed={self.seed}"])

    def to_json(self) -> dict[str, Any]:
        record = dataclasses.asdict(dataclasses.replace(self, counterexample=None))
        del record["counterexample"]
        return record | {"passed": self.passed, "report": str(self)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Result":
        figures = [Figure(**f | {"series": [Series(**s) for s in f["series"]]}) for f in record["figures"]]
        known = {f.name for f in dataclasses.fields(cls)}
        plain = {name: value for name, value in record.items() if name in known - {"figures"}}
        return cls(**plain, figures=figures)
