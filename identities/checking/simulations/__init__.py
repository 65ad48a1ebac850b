"""Checking a simulation: its batches, its parameters, and the verdict."""
