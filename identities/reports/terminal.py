"""A result as text, and the closing summary of a pytest run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from identities.catalogue import TOPICS

if TYPE_CHECKING:
    from identities.result import Result

_LONGEST_EXAMPLE, _LONGEST_TITLE = 600, 60
"""Characters."""
_MOST_TOPICS = 30
"""With more, the summary has no line for each."""
_VERDICT_WORDS = {"holds": "holds", "refuted": "is refuted", "undecided": "is undecided", "error": "cannot be checked"}


def headline(result: Result) -> str:
    says = f"{result.name} {_VERDICT_WORDS[result.verdict]}"
    first_paragraph = " ".join(result.statement.partition("\n\n")[0].split())
    return f"{says}: {first_paragraph}" if first_paragraph else says


def full_text(result: Result, may_abridge: bool = True) -> str:
    lines = [headline(result), *(result.details or [f"    {result.evidence}"])]
    if is_confirmed_erratum(result):
        lines.append(f"This confirms the erratum: {result.erratum}")
    elif result.erratum is not None:
        lines.append(f"As an erratum ({result.erratum}) it had to be refuted. Pin a witness, or remove @erratum.")
    if result.example:
        arguments = ", ".join(f"{name}={text}" for name, text in result.example.items())
        if may_abridge and len(arguments) > _LONGEST_EXAMPLE:
            lines.append(f"To keep this case: pytest -vv prints its @example, of {len(arguments):,} characters.")
        else:
            lines.append(f"To keep this case: @example({arguments})")
    lines.append(f"To repeat this run: --claims-seed={result.seed}")
    return "\n".join(lines)


def is_confirmed_erratum(result: Result) -> bool:
    return result.erratum is not None and result.passed


def tally(results: Iterable[Result], omits_zeros: bool = False) -> str:
    counts = Counter("errata" if is_confirmed_erratum(result) else result.verdict for result in results)
    parts = [
        f"{counts['holds']} {'holds' if counts['holds'] == 1 else 'hold'}",
        f"{counts['refuted']} refuted",
        f"{counts['undecided']} undecided",
    ]
    if counts["error"]:
        parts.append(f"{counts['error']} written wrongly")
    if counts["errata"]:
        parts.append(f"{counts['errata']} {'erratum' if counts['errata'] == 1 else 'errata'} confirmed")
    return ", ".join(part for part in parts if not (omits_zeros and part.startswith("0 ")))


def summary(results: Sequence[Result], seed: int, is_verbose: bool) -> Iterator[str]:
    if is_verbose:
        for result in results:
            yield f"{result.name}: {result.verdict}: {' '.join(result.evidence.split())}"
        for result in filter(is_confirmed_erratum, results):
            yield f"erratum confirmed: {result.name}: {result.erratum}"
    yield from _topic_lines(results)
    yield f"{tally(results)}. To repeat this run: --claims-seed={seed}"


def _topic_lines(results: Sequence[Result]) -> Iterator[str]:
    """A topic is a module, under the first line of its docstring."""
    topics: dict[str, list[Result]] = {}
    for result in in_reading_order(results):
        topics.setdefault(result.topic.partition("\n")[0][:_LONGEST_TITLE], []).append(result)
    if 1 < len(topics) <= _MOST_TOPICS:
        width = max(map(len, topics))
        for title, own in topics.items():
            yield f"{title:{width}}  {tally(own, omits_zeros=True)}"


def in_reading_order(results: Iterable[Result]) -> list[Result]:
    """The catalogue's topics have one. Other modules come before them, as they are."""
    order = {f"identities.catalogue.{topic}": i for i, topic in enumerate(TOPICS)}
    return sorted(results, key=lambda result: order.get(result.module, -1))


def statistics(test: str, result: Result) -> str:
    """For `--hypothesis-show-statistics`, laid out as Hypothesis lays out its own."""
    lines = [f"{test}:", "", f"  - {result.verdict}: {result.evidence}"]
    events = result.measures.get("events", {})
    if events:
        lines.append("  - Events:")
        for event in sorted(events, key=lambda event: -events[event]):
            lines.append(f"    * {events[event]:.2%}, {event}")
    return "\n".join(lines)
