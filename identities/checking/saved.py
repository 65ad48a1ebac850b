"""Counterexamples kept between runs, in Hypothesis's example database."""

import ast
import base64
import contextlib
import json
from collections.abc import Mapping
from typing import NamedTuple, NotRequired, TypedDict, cast

import numpy as np
from hypothesis.database import ExampleDatabase

from identities.arithmetic.evaluation import outside_claims
from identities.domains.draw_arrays import ArrayOfDraws
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_source, held_values, sources
from identities.errors import Interruption

FORMAT = 1


class _Record(TypedDict):
    format: int
    seed: int
    arguments: dict[str, str]
    choices: NotRequired[str]
    """In Base64, those from which Hypothesis drew the values of the strategies."""


class Entry(NamedTuple):
    seed: int
    """Of the run that found it."""
    values: Values


class SavedFailure:
    """The last counterexample of one test: `{"format": 1, "seed": 7, "arguments": {"x": "0.5"}}`."""

    def __init__(self, database: ExampleDatabase, test: str) -> None:
        self._database, self._key = database, f"identities:{test}".encode()

    def load(self, space: Space) -> list[Entry]:
        """An entry that no longer fits the statement is passed over."""
        entries = []
        for record in self._records().values():
            with contextlib.suppress(Exception, Interruption):
                values = _read(record, space)
                outside_claims(admit, space, values, may_be_large=space.statement.kind == "claim")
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

    def save(self, seed: int, arguments: Mapping[str, str], choices: bytes | None) -> None:
        """A disk that is full or read-only must not cost the verdict, whose report has the counterexample too."""
        record = _Record(format=FORMAT, seed=seed, arguments=dict(arguments))
        if choices is not None:
            record["choices"] = base64.b64encode(choices).decode()
        self.clear()
        with contextlib.suppress(OSError):
            self._database.save(self._key, json.dumps(record).encode())

    def clear(self) -> None:
        for data in self._records():
            self._database.delete(self._key, data)


def _read(record: _Record, space: Space) -> dict[str, object]:
    """Saved text is never run. The values of strategies are drawn again, so that they lie in today's strategies."""
    held = space.strategies.replayed(base64.b64decode(record["choices"])) if "choices" in record else None
    drawn = held_values(space, held) if held else {}
    values = {}
    for name, text in record["arguments"].items():
        if name not in space.strategies.given:
            values[name] = ast.literal_eval(text)
        elif name in drawn:
            values[name] = drawn[name]
        else:
            values[name] = _by_its_text(space, name, text, record["seed"])
    return values


def _by_its_text(space: Space, name: str, text: str, seed: int) -> object:
    """The value of a strategy that was saved without choices. Raises `KeyError` if the strategy does not give it."""
    strategy = space.strategies.given[name]
    if not isinstance(strategy, ArrayOfDraws):
        some, _ = space.strategies.sample(strategy, seed)
        return {sources(space, {name: value})[name]: value for value in some}[text]
    value = ast.literal_eval(text)
    some, is_everything = space.strategies.sample(strategy.of, seed)
    possible = {as_source(entry) for entry in some}
    entries = np.array(value, dtype=object)
    if is_everything and entries.ndim == len(strategy.axes) and not possible.issuperset(map(as_source, entries.flat)):
        raise KeyError(text)
    return value
