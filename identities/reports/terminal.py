"""The closing summary of a pytest run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from identities.result import Result


def is_confirmed_erratum(result: Result) -> bool:
    return result.erratum is not None and result.passed


def tally(results: Iterable[Result]) -> str:
    counts = Counter("errata" if is_confirmed_erratum(result) else result.verdict for result in results)
    parts = [f"{counts['holds']} hold{'s' * (counts['holds'] == 1)}"]
    parts += [f"{counts['refuted']} refuted", f"{counts['undecided']} undecided"]
    parts += [f"{counts['error']} written wrongly"] * bool(counts["error"])
    parts += [f"{counts['errata']} errat{'um' if counts['errata'] == 1 else 'a'} confirmed"] * bool(counts["errata"])
    return ", ".join(parts)


def summary(results: Sequence[Result], seed: int, verbose: bool) -> Iterator[str]:
    for result in results:
        if verbose:
            yield f"{result.name}: {result.verdict}: {' '.join(result.evidence.split())}"
    for result in filter(is_confirmed_erratum, results):
        yield f"erratum confirmed: {result.name}: {result.erratum}"
    yield f"{tally(results)}. To repeat this run: --claims-seed={seed}"
