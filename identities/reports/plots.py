"""A figure as an SVG image."""

import base64
import io
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure as Canvas

from identities.result import Figure, Series

_COLOURS = ("#5b9bd9", "#b34700", "#2e8b57", "#8a4fa3")
_STYLE = {
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "identities",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


_INCHES = (4.6, 3.1)
_AXES_BOX = (0.18, 0.16, 0.79, 0.73)
"""Left, bottom, width and height, as shares of the image."""
_MARKERS = "os^D"
_MANY_POINTS = 30
_HUGE = 1e300


def _line_style(series: Series, position: int) -> dict[str, Any]:
    """Matplotlib's options. The first line is the thickest, so that it shows under another that agrees with it."""
    colour = _COLOURS[position % len(_COLOURS)]
    if series.style == "guide":
        return {"color": "#555", "linestyle": "--", "linewidth": 1}
    if series.style == "points":
        size = 3 if len(series.x) > _MANY_POINTS else 6
        return {"color": colour, "linestyle": "", "marker": _MARKERS[position % len(_MARKERS)], "markersize": size}
    drawstyle = "steps-post" if series.style == "steps" else "default"
    return {"color": colour, "linewidth": 1.3 if position else 3.2, "drawstyle": drawstyle}


def _unit(values: Iterable[float]) -> float:
    """Matplotlib overflows as it lays out an axis near the largest double."""
    return _HUGE if any(abs(value) > _HUGE for value in values) else 1


def _label(text: str, unit: float) -> str:
    return text if unit == 1 else f"{text} (in units of {unit:g})".lstrip()


def as_data_url(figure: Figure) -> str:
    """For an `img`, in which nothing of a label can act on the page."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        canvas = Canvas(figsize=_INCHES)
        x_unit = _unit(x for series in figure.series for x in series.x)
        y_unit = _unit(y for series in figure.series for y in series.y)
        axes = canvas.add_axes(_AXES_BOX, xlabel=_label(figure.x_label, x_unit), ylabel=_label(figure.y_label, y_unit))
        labels = list(dict.fromkeys(series.label for series in figure.series))
        handles = {}
        for series in figure.series:
            style = _line_style(series, labels.index(series.label))
            (handles[series.label],) = axes.plot(np.divide(series.x, x_unit), np.divide(series.y, y_unit), **style)
        if figure.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.minorticks_off()
        canvas.legend(
            list(handles.values()), list(handles), loc="upper center", ncols=3, columnspacing=1, handlelength=1.4
        )
        image = io.BytesIO()
        canvas.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
