"""Writes terrain heights as a GeoTIFF."""

import html
from pathlib import Path

import numpy as np
from rasterio.io import MemoryFile

from scenec.errors import OutputError
from scenec.geo import crs
from scenec.geo.raster import gdal_settings, gdal_transform
from scenec.scene import Place, Scene
from scenec.stages import Context, Options
from scenec.terrain import PlacedTerrain, ground_steps, required_terrain
from scenec_plugins.terrain.sidecars import overriding_sidecars

_LAYOUT = {"tiled": True, "compress": "deflate", "predictor": 3, "zlevel": 1, "bigtiff": "if_safer"}


def write_heights(scene: Scene, path: Path, options: Options, context: Context) -> None:
    """Writes the scene's single height field as a GeoTIFF, with its transform applied."""
    terrain, *others = required_terrain(scene, path)
    if others:
        raise OutputError(
            f"a GeoTIFF stores one grid, but the scene has {len(others) + 1} that are not neighbouring tiles", path
        )
    place = _output_georeference(terrain, path, context)
    rows, columns = terrain.field.shape
    profile = {"width": columns, "height": rows, "count": 1, "dtype": "float32", "nodata": np.nan}
    # Build the file in memory, because GDAL does not always report a failed write.
    with gdal_settings(), MemoryFile() as memory:
        with memory.open(
            driver="GTiff", crs=place.crs, transform=gdal_transform(place), **profile, **_LAYOUT
        ) as raster:
            raster.write(terrain.heights, 1)
            raster.set_band_unit(1, "metre")
        aux_xml = path.with_name(f"{path.name}.aux.xml")
        with memory.open() as raster:
            needs_aux_xml = len(raster.files) > 1  # GeoTIFF cannot express some systems, such as a rotated pole.
        superseded = [sidecar for sidecar in overriding_sidecars(path) if not (needs_aux_xml and sidecar == aux_xml)]
        with context.create(path, superseding=superseded) as stream:
            stream.write(memory.getbuffer())
    if needs_aux_xml:
        with context.create(aux_xml) as stream:
            stream.write(f"<PAMDataset><SRS>{html.escape(place.crs or '', quote=False)}</SRS></PAMDataset>\n".encode())


def _output_georeference(terrain: PlacedTerrain, path: Path, context: Context) -> Place:
    """Returns the GeoTIFF's georeference: the terrain's own, or scene coordinates if it was scaled or rotated.

    Scene coordinates are also used if the terrain has no georeference.
    """
    field = terrain.field
    in_scene = terrain.ground @ field.grid_to_ground
    if place := terrain.place:
        rows, columns = field.shape
        true_steps = ground_steps(field.place or place, (columns - 1) / 2, (rows - 1) / 2)
        if np.abs(in_scene[:2, :2] - true_steps).max() <= 0.01 * np.abs(true_steps).max():
            return place
        context.warn(
            "the file has scene coordinates instead of map coordinates, because the terrain was scaled or rotated", path
        )
    return Place(np.diag([1, -1, 1]) @ in_scene, crs.plane_in("m"))
