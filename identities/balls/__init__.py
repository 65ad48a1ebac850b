"""Arithmetic with proven error bounds, behind NumPy's interface. Importing it fills the dispatch tables."""

from identities.balls import elementary, linalg, routines, special, spectrum

__all__ = ["elementary", "linalg", "routines", "special", "spectrum"]
