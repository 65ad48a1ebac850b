"""Compiled loops. Each trusts the shapes that it is given, and releases the GIL."""
