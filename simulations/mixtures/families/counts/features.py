"""Rows of counts as sparse rows of the features that `kernels/rising.py` describes."""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from simulations.arrays import Columns, Floats, Indices
from simulations.mixtures.data.rows import Piece, Rows, SparsePiece, read_only, row_count
from simulations.mixtures.families.counts.multinomial import as_flat
from simulations.mixtures.kernels import rising
from simulations.mixtures.kernels.vectors import STRIP


class Features(NamedTuple):
    columns: Columns
    counts: Floats

    def table(self, concentrations: Floats) -> Floats:
        """`concentrations` has a row for each column, and then one for their sums."""
        table = np.zeros((3, len(self.columns) * concentrations.shape[1] + STRIP))
        rising.fill_table(concentrations, self.columns, self.counts, table)
        return table

    def checked(self) -> Self:
        if self.counts.max(initial=0) > rising.LARGEST:
            raise ValueError(f"X has a row whose total is beyond {rising.LARGEST:g}, which is too large for counts.")
        return self


class Entries(NamedTuple):
    indptr: Indices
    features: Features
    """One for each entry."""

    def as_rows(self, features: Columns, d: int) -> SparsePiece:
        """A total's rising factorial divides the likelihood, where the others multiply it."""
        signs = np.where(self.features.columns == d, -1.0, 1.0)
        return SparsePiece(read_only(self.indptr, np.intp), read_only(features, np.int32), read_only(signs))


def entries_of(piece: Piece, d: int) -> Entries:
    flat, count = as_flat(piece), row_count(piece)
    room = len(flat.values) + count + 1
    indptr, columns, counts = np.zeros(count + 1, dtype=np.intp), np.empty(room, dtype=np.int32), np.empty(room)
    rising.list_entries(*flat, d, indptr, columns, counts)
    return Entries(indptr, Features(columns[: indptr[-1]], counts[: indptr[-1]]))


def _distinct(features: Features) -> Features:
    """In order of column, and then of count."""
    counts = np.unique(features.counts)
    keys = np.sort(features.columns.astype(np.int64) * len(counts) + counts.searchsorted(features.counts))
    columns, ranks = np.divmod(keys[np.diff(keys, prepend=-1) > 0], max(len(counts), 1))
    return Features(columns.astype(np.int32), counts[ranks])


def _features_in(d: int, piece: Piece, weights: Floats) -> Features:
    indptr, features = entries_of(piece, d)
    if len(weights):
        counts = np.repeat(weights > 0, np.diff(indptr))
        features = Features(features.columns[counts], features.counts[counts])
    return _distinct(features)


@dataclass(frozen=True)
class Vocabulary:
    """The features that occur in some rows."""

    features: Features
    firsts: Indices
    """The first feature of each column, and then their number."""
    d: int

    @classmethod
    def of(cls, rows: Rows) -> Self:
        parts = [Features(np.array([rows.width], dtype=np.int32), np.ones(1))]  # So that there is at least one.
        parts += rows.collect(functools.partial(_features_in, rows.width))
        features = _distinct(Features(*map(np.concatenate, zip(*parts, strict=True)))).checked()
        return cls(features, features.columns.searchsorted(np.arange(rows.width + 2)), rows.width)

    def encode(self, piece: Piece) -> SparsePiece:
        entries = entries_of(piece, self.d)
        found = np.empty_like(entries.features.columns)
        rising.look_up(*entries.features, self.firsts, self.features.counts, found)
        return entries.as_rows(found, self.d)
