"""Converts the terrain that the labelling page shows to a single file for download."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

import scenec
from scenec.browser import Download
from scenec.scene import HeightField, Scene
from scenec.terrain import as_print, drape_image
from scenec.units import METRES
from scenec_plugins.contours.labelling.preview import draped
from scenec_plugins.contours.labelling.reading import MapReader, MapReading

_MAX_TEXTURE = 4096  # The greatest width or height, in pixels.


class DownloadRequest(BaseModel):
    """The format and the vertical exaggeration of the terrain file that the user asked to download."""

    suffix: Literal[".glb", ".wrl", ".tif", ".stl"]
    exaggeration: float = Field(default=1, gt=0, allow_inf_nan=False)


def download(request: DownloadRequest, reader: MapReader, reading: MapReading) -> Download:
    """Returns the terrain that was read from the map as a file to download, with a description that gives its size.

    A GLB has the map draped over it as a texture. An STL is a closed solid with Z up, as slicers expect.
    """
    if not reading.terrain:
        raise scenec.InputError("There is no terrain to download yet.")
    picture = reader.page.picture
    terrain = reader.full_terrain(reading)
    scene = Scene([terrain])
    (field,) = scene.find(HeightField)
    size = _ground_size(field, reading, request.exaggeration)
    # The page has already shown the warnings about the map.
    with TemporaryDirectory(prefix="scenec-") as folder, warnings.catch_warnings(action="ignore"):
        if request.suffix == ".glb" and (texture := drape_image(field, picture, _MAX_TEXTURE, lambda *_: None)):
            scene = draped(terrain, texture)
        if request.suffix != ".tif":
            scene = scenec.apply(scene, "simplify-terrain")
        scene = scenec.apply(scene, "transform", exaggerate=request.exaggeration)
        if request.suffix == ".stl":
            scene, _ = as_print(scene)
            size = _print_size(scene)
        path = Path(folder, "terrain", f"{picture.path.stem}{request.suffix}")
        scenec.write(scene, path)
        is_alone = len(list(path.parent.iterdir())) == 1
        suffix, data = (request.suffix, path.read_bytes()) if is_alone else (".zip", _zipped(path.parent))
    return Download(suffix, data, " ".join([size, *_cautions(reading, request.exaggeration)]))


def _ground_size(field: HeightField, reading: MapReading, exaggeration: float) -> str:
    unit = reading.units.unit
    width, depth = np.divide(field.size, METRES[unit])
    low, high = np.multiply(field.height_range, exaggeration / METRES[unit])
    stored = "" if unit == "m" else " The file stores them in metres."
    return f"It is {width:.0f} by {depth:.0f} {unit}, with heights from {low:.5g} to {high:.5g} {unit}.{stored}"


def _print_size(scene: Scene) -> str:
    bounds = scene.bounds()
    assert bounds is not None
    width, height, depth = 1000 * (bounds[1] - bounds[0])
    return f"It is {width:.0f} by {depth:.0f} mm, and {height:.1f} mm high."


def _cautions(reading: MapReading, exaggeration: float) -> list[str]:
    cautions = {
        f"Its heights are exaggerated {exaggeration:g} times.": exaggeration != 1,
        "The unit of its heights is only assumed.": reading.units.is_assumed,
        "The map has no scale yet, so its proportions are arbitrary.": not reading.has_scale,
        "The terrain may be wrong, so follow the advice above the map.": reading.problem,
        "The terrain is not confirmed yet.": reading.needs_confirmation,
        "Check the heights that are marked in red.": reading.suspects,
    }
    return [text for text, applies in cautions.items() if applies]


def _zipped(folder: Path) -> bytes:
    """Returns a folder as a ZIP archive, for outputs that have several files, such as VRML with a texture."""
    from shutil import make_archive

    return Path(make_archive(str(folder), "zip", folder)).read_bytes()
