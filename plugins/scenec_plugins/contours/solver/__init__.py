"""Solves jointly for the level of every piece of line, and for which of its sides is higher."""
