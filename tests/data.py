"""Real data, which is not part of the project. IDENTITIES_DATA may name the folder of its CSV files."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

FOLDER = Path(os.environ.get("IDENTITIES_DATA", Path(__file__).parents[2] / "shared" / "data"))


def load(name):
    """The rows, and their weights or None."""
    if name == "iris":
        return load_iris().data, None
    if not (FOLDER / f"{name}.csv").exists():
        pytest.skip(f"{name}.csv is outside data, and is not in {FOLDER}")
    if name == "twins":
        return np.genfromtxt(FOLDER / "twins.csv", delimiter=",", skip_header=1)[:, 1:].T, None
    table = np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1)
    return (table[:, :2], table[:, 2]) if name == "saxony" else (table, None)
