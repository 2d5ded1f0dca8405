"""Reads what a map shows about its scale: scale bars, ratios and coordinates."""
