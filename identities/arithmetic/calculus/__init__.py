"""Derivatives and integrals of functions of exact numbers."""
