"""Statements from outside the catalogue, written as a user would write them, on which the checker is measured."""
