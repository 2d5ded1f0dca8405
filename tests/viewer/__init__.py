"""Tests the pages in a browser. This is a package so that all its tests can share one browser."""
