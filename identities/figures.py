"""Figures for the HTML report, as data."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from identities.annotations import Numbers
from identities.result import Figure, Series, Style

MAX_POINTS = 200

_VISIBLE_HEIGHTS = 100
_FLAT_RANGE = 1e-6
"""A series that spans less than this counts as level."""

_collected: ContextVar[dict[str, Figure] | None] = ContextVar("figures", default=None)


def series(label: str, style: Style, x: Numbers, y: Numbers) -> Series:
    """A series of finite points, thinned evenly to at most `MAX_POINTS`."""
    xs, ys = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    finite = np.flatnonzero(np.isfinite(xs) & np.isfinite(ys))
    kept = finite[np.linspace(0, len(finite) - 1, min(len(finite), MAX_POINTS)).astype(int)]
    return Series(str(label), style, xs[kept].tolist(), ys[kept].tolist())


def _detail(drawn: list[Series]) -> int:
    """The heights that the eye can tell apart."""
    halves = (np.divide(s.y, 2) for s in drawn if s.y)  # So that no difference overflows.
    heights = ((y - y[0]) / (np.ptp(y) + _FLAT_RANGE / 2) * _VISIBLE_HEIGHTS for y in halves)
    return sum(len(np.unique(np.round(y))) for y in heights)


def plot(
    title: str,
    *,
    lines: Mapping[str, tuple[Numbers, Numbers]] | None = None,
    points: Mapping[str, tuple[Numbers, Numbers]] | None = None,
    x_label: str = "",
    y_label: str = "",
) -> None:
    """Show a figure beside the running statement, on the page that `--claims-report` writes.

    A statement runs many times. Of the plots with one title, the first with the most detail is kept.

    Args:
        title: The caption.
        lines: Curves, as `{label: (x, y)}`.
        points: Markers, in the same form.
        x_label: Text under the figure.
        y_label: Text beside it.

    Example:
        >>> @claim
        ... def harmonic_numbers_rise():
        ...     sums = np.cumsum([1 / k for k in range(1, 20)])
        ...     plot("Harmonic numbers", lines={"Hₙ": (range(1, 20), sums)}, x_label="n")
        ...     return less(sums[:-1], sums[1:])
    """
    figures = _collected.get()
    if figures is None:
        return
    title, x_label, y_label = str(title), str(x_label), str(y_label)
    drawn = [series(label, "line", *xy) for label, xy in (lines or {}).items()]
    drawn += [series(label, "points", *xy) for label, xy in (points or {}).items()]
    if title not in figures or _detail(drawn) > _detail(figures[title].series):
        figures[title] = Figure(title, x_label, y_label, drawn)


@contextmanager
def collecting() -> Iterator[dict[str, Figure]]:
    """Gather what `plot` is given, by title, for the length of a block."""
    figures: dict[str, Figure] = {}
    token = _collected.set(figures)
    try:
        yield figures
    finally:
        _collected.reset(token)
