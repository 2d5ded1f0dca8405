"""Shared code for terrain stages: positioning, finding, cropping, colouring and contouring height fields."""

from scenec.terrain.appearance import height_colors, remove_appearance, surface_image
from scenec.terrain.contour_lines import isolines
from scenec.terrain.cropping import GridWindow, cropped, longitude_period
from scenec.terrain.draping import crop_texture, drape_image
from scenec.terrain.filling import filled
from scenec.terrain.metadata import terrain_metadata
from scenec.terrain.placed import PlacedTerrain, placed_terrain, required_terrain
from scenec.terrain.placing import (
    arrange_terrain,
    ground_steps,
    is_mirrored,
    stated_spacing,
    terrain_node,
    with_stated_system,
)
from scenec.terrain.printing import USUAL_WIDTH, as_print, close_terrain

__all__ = [
    "USUAL_WIDTH",
    "GridWindow",
    "PlacedTerrain",
    "arrange_terrain",
    "as_print",
    "close_terrain",
    "crop_texture",
    "cropped",
    "drape_image",
    "filled",
    "ground_steps",
    "height_colors",
    "is_mirrored",
    "isolines",
    "longitude_period",
    "placed_terrain",
    "remove_appearance",
    "required_terrain",
    "stated_spacing",
    "surface_image",
    "terrain_metadata",
    "terrain_node",
    "with_stated_system",
]
