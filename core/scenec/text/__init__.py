"""Reads numbers from text as people type it and as spreadsheets save it."""

from scenec.text.numbers import LARGEST_NUMBER, parse_numbers, read_text, without_comments
from scenec.text.table import Table, read_table

__all__ = ["LARGEST_NUMBER", "Table", "parse_numbers", "read_table", "read_text", "without_comments"]
