"""Arithmetic with proven error bounds, behind NumPy's interface. Importing it fills the dispatch tables."""

from identities.arithmetic.functions import elementary, routines, special
from identities.arithmetic.linalg import factorisations, spectra

__all__ = ["elementary", "factorisations", "routines", "special", "spectra"]
