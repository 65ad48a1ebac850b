"""Counterexamples kept between runs, in Hypothesis's example database."""

import ast
import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from hypothesis.database import DirectoryBasedExampleDatabase

from identities.arithmetic.evaluation import outside_claims
from identities.domains.kinds import Domain, Drawn
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_source
from identities.errors import Interruption

FORMAT = 1


class _Record(TypedDict):
    format: int
    seed: int
    arguments: dict[str, str]


class Entry(NamedTuple):
    seed: int
    """Of the run that found it."""
    values: Values


class SavedFailure:
    """The last counterexample of one test: `{"format": 1, "seed": 7, "arguments": {"x": "0.5"}}`."""

    def __init__(self, folder: Path, test: str) -> None:
        self._database, self._key = DirectoryBasedExampleDatabase(folder), f"identities:{test}".encode()

    def load(self, space: Space) -> list[Entry]:
        """An entry that no longer fits the statement is passed over."""
        entries = []
        for record in self._records().values():
            with contextlib.suppress(Exception, Interruption):
                values = {name: _read(text, space.domains[name]) for name, text in record["arguments"].items()}
                outside_claims(admit, space, values)
                entries.append(Entry(record["seed"], values))
        return entries

    def _records(self) -> dict[bytes, _Record]:
        """Those in this format. One that is damaged, or from a later release, is left alone."""
        records = {}
        for data in sorted(self._database.fetch(self._key)):
            with contextlib.suppress(ValueError, RecursionError):
                record = json.loads(data)
                if isinstance(record, dict) and record.get("format") == FORMAT:
                    records[data] = cast(_Record, record)
        return records

    def save(self, seed: int, arguments: Mapping[str, str]) -> None:
        """A disk that is full or read-only must not cost the verdict, whose report has the counterexample too."""
        record = _Record(format=FORMAT, seed=seed, arguments=dict(arguments))
        self.clear()
        with contextlib.suppress(OSError):
            self._database.save(self._key, json.dumps(record).encode())

    def clear(self) -> None:
        for data in self._records():
            self._database.delete(self._key, data)


def _read(text: str, domain: Domain) -> object:
    """Saved text is never run. A value of a strategy counts only if the strategy gave it again."""
    if not isinstance(domain, Drawn):
        return ast.literal_eval(text)
    return {as_source(value, is_quoted=False): value for value in domain.values}[text]
