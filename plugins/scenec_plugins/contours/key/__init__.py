"""Reads a map's colour key, and converts the map's colours to heights with it."""
