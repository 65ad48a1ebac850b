"""Prints the benchmarks as ratios between contenders that ran in the same session."""

import statistics
import warnings
from collections import defaultdict

import pytest

TABLES = defaultdict(lambda: defaultdict(dict))
"""TABLES[title][row][column] is a figure."""


@pytest.fixture
def race(benchmark):
    """race(title, row, contender, function) times the function, and files its milliseconds divided by `per`."""

    def run(title, row, contender, function, per=1, rounds=5):
        benchmark.group = f"{title}: {row}"
        with warnings.catch_warnings(action="ignore"):
            result = benchmark.pedantic(function, rounds=rounds, warmup_rounds=1)
        TABLES[title][str(row)][contender] = 1000 * benchmark.stats.stats.min / per
        return result

    return run


@pytest.fixture
def tables(benchmark):
    """For figures that are not times. Using `benchmark` makes the test a benchmark, which a plain run skips."""
    benchmark.skipped = True  # Or it warns that nothing was timed.
    return TABLES


def _with_ratios(cells):
    peers = {name: cells[name] for name in ("scikit-learn", "NumPy", "JAX") if name in cells}
    if "ours" not in cells or not peers:
        return cells
    ratios = {"× fastest peer": min(peers.values()) / cells["ours"]} if len(peers) > 1 else {}
    ratios |= {
        f"× {name}": peers[name] / cells["ours"] for name in list(peers)[:1] if name == "scikit-learn" or not ratios
    }
    return cells | ratios


def pytest_terminal_summary(terminalreporter):
    for title, rows in TABLES.items():
        rows = {row: _with_ratios(cells) for row, cells in rows.items()}
        columns = sorted(dict.fromkeys(c for cells in rows.values() for c in cells), key=lambda c: c.startswith("×"))
        ratios = [column for column in columns if column.startswith("×")]
        rows["median"] = {c: statistics.median(cells[c] for cells in rows.values() if c in cells) for c in ratios}
        table = [["", *columns]]
        table += [
            [row, *(_text(cells[c]) if c in cells else "" for c in columns)] for row, cells in rows.items() if cells
        ]
        terminalreporter.section(title)
        for line in _aligned(table):
            terminalreporter.line(line)


def _aligned(table):
    """As Markdown, with the figures to the right."""
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in others)]
    for name, *cells in [table[0], rule, *table[1:]]:
        yield f"| {' | '.join([name.ljust(first), *map(str.rjust, cells, others)])} |"


def _text(x):
    return f"{x:,.0f}" if abs(x) >= 100 else f"{x:.3g}"
