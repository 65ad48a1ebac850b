"""A figure as an SVG image."""

import base64
import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure as Canvas

from identities.result import Figure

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


def as_data_url(figure: Figure) -> str:
    """For an `img`, in which nothing of a label can act on the page."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        canvas = Canvas(figsize=(4.6, 3.1))
        axes = canvas.add_axes((0.18, 0.16, 0.79, 0.73), xlabel=figure.x_label, ylabel=figure.y_label)
        labels = list(dict.fromkeys(series.label for series in figure.series))
        handles = {}
        for series in figure.series:
            position = labels.index(series.label)
            styles: dict[str, dict[str, Any]] = {
                "line": {"linewidth": 1.3 if position else 3.2},
                "steps": {"linewidth": 1.3 if position else 3.2, "drawstyle": "steps-post"},
                "points": {
                    "linestyle": "",
                    "marker": "os^D"[position % 4],
                    "markersize": 3 if len(series.x) > 30 else 6,
                },
                "guide": {"linestyle": "--", "linewidth": 1, "color": "#555"},
            }
            options: dict[str, Any] = {"color": _COLOURS[position % len(_COLOURS)]} | styles[series.style]
            (handles[series.label],) = axes.plot(series.x, series.y, **options)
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
