"""Counterexamples kept between runs, in Hypothesis's example database."""

import ast
import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hypothesis.database import DirectoryBasedExampleDatabase

from identities.arithmetic.evaluation import outside_claims
from identities.domains.kinds import Domain, Drawn
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_source

FORMAT = 1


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
        for data in sorted(self._database.fetch(self._key)):
            with contextlib.suppress(ValueError, LookupError, TypeError, SyntaxError):
                record = json.loads(data)
                values = {name: _read(text, space.domains[name]) for name, text in record["arguments"].items()}
                outside_claims(admit, space, values)
                entries.append(Entry(record["seed"], values))
        return entries

    def save(self, seed: int, arguments: Mapping[str, str]) -> None:
        self.clear()
        self._database.save(self._key, json.dumps({"format": FORMAT, "seed": seed, "arguments": arguments}).encode())

    def clear(self) -> None:
        for data in list(self._database.fetch(self._key)):
            self._database.delete(self._key, data)


def _read(text: str, domain: Domain) -> object:
    """Saved text is never run. A value of a strategy counts only if the strategy gave it again."""
    if not isinstance(domain, Drawn):
        return ast.literal_eval(text)
    return {as_source(value, is_quoted=False): value for value in domain.values}[text]
