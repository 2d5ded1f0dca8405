"""Coordinate systems, planets, units, and rasters that have a place.
Import the module that you need: most of them load rasterio or pyproj.
"""
