"""Exports a scene for the viewer, as a GLB, optional 3D Tiles, and a manifest of what those formats do not support."""

import base64
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scenec import api
from scenec.browser.character import character_metadata
from scenec.browser.outline import simplify_outline
from scenec.browser.server import ServedFiles
from scenec.scene import (
    ADDED_BY_DEFAULT,
    Background,
    Camera,
    HeightField,
    Node,
    PhysicalSize,
    Polylines,
    Scene,
    Surface,
)
from scenec.scene.operations import add_default_view
from scenec.stages import Context, cores, encoded
from scenec.terrain import placed_terrain, terrain_metadata

_MODEL = "model.glb"
_MAX_UNTILED_SAMPLES = 2**20  # samples
_MARKER_PREFIX = "scenec:terrain:"
_SLOPE_SAMPLES = 200  # along each side
_BOX_SAMPLES = 600  # along each side
# No viewer draws these, so their absence needs no warning.
_NEVER_DRAWN = ("Collision", "NavigationInfo", "WorldInfo", "metadata")


class SceneView(NamedTuple):
    """A scene that has been exported for the viewer."""

    manifest: dict[str, Any]
    """The JSON data that the viewer loads first. `web/src/scene/manifest.ts` documents it."""
    files: ServedFiles
    """The GLB and any tiles, keyed by the URLs that the manifest uses."""
    left_out: Counter[str]
    """The number of objects of each kind that the viewer cannot show."""

    def standalone(self) -> dict[str, Any]:
        """Returns the viewer's JSON manifest with the GLB embedded as a data URL. There must be no 3D Tiles."""
        (model,) = self.files.values()
        assert isinstance(model, bytes)
        return self.manifest | {"model": _data_url(model, "model/gltf-binary")}


class LossCounter(Context):
    """An export context that counts the features that the format does not support, and forwards other warnings."""

    def __init__(self, outer: Context | None = None) -> None:
        super().__init__()
        self.counts = Counter[str]()
        self._outer = outer or Context()

    def warn(self, message: str, file: Path | None = None, line: int | None = None) -> None:
        self._outer.warn(message, file, line)

    def warn_of_left_out(self, counts: Mapping[str, int], output: Path | str | None = None) -> None:
        self.counts.update(counts)


def scene_view(scene: Scene, prefix: str = "", tile_folder: Path | None = None) -> SceneView:
    """Exports a scene for the viewer, with URLs that start with `prefix`.

    If `tile_folder` is given, globes and large terrain are written to that folder as 3D Tiles.
    """
    has_own_camera = any(camera.native is not ADDED_BY_DEFAULT for camera in scene.find(Camera))
    background = scene.background
    slope = _terrain_only_slope(scene)
    scene = add_default_view(scene).copy(lambda item: item)
    scene.background = None  # The background is sent in the manifest instead.
    character = character_metadata(scene)
    simplify_outline(scene)
    files: ServedFiles = {}
    terrains = []
    for number, (node, field) in enumerate(_fields_in(scene)):
        metadata = terrain_metadata(field) | {"node": f"{_MARKER_PREFIX}{number}"}
        # The viewer finds the field's coordinate frame by this marker node, even if it is animated.
        node.children.append(Node(metadata["node"]))
        if tile_folder and _needs_tiles(field):
            node.content.remove(field)
            files |= _write_tiles(field, tile_folder / str(number), f"{prefix}{number}/")
            metadata["tileset"] = f"{prefix}{number}/tileset.json"
            if field.surface:
                metadata["corners"] = _bounding_box(field, field.surface)
        terrains.append(metadata)

    losses = LossCounter()
    files[prefix + _MODEL] = encoded(scene, _MODEL, losses)[_MODEL]
    manifest = {
        "model": prefix + _MODEL,
        "opensAtViewpoint": has_own_camera or any("planet" in metadata for metadata in terrains),
        "terrains": terrains,
        "slope": slope,
        "hasUnit": scene.size not in (PhysicalSize.UNKNOWN, PhysicalSize.UNSCALED_GROUND),
        "up": scene.up,
        "character": character,
        "background": background and _background_metadata(background),
    }
    left_out = Counter({kind: count for kind, count in losses.counts.items() if kind not in _NEVER_DRAWN})
    return SceneView(manifest, files, +left_out)


def _terrain_only_slope(scene: Scene) -> float | None:
    """Returns the typical slope of a scene that contains only level, planar terrain and lines, or else None."""
    others = (item for item in scene.content() if not isinstance(item, HeightField | Polylines | Camera))
    placed = list(placed_terrain(scene)) if next(others, None) is None else []
    if not placed or any(field.surface for _, field, _ in placed):
        return None
    _, field, world = placed[0]
    horizontal_scale, vertical_scale, _ = np.linalg.norm(world[:3, :3], axis=0).tolist()
    is_level = vertical_scale > 0 and horizontal_scale > 0 and world[1, 1] > 0.99 * vertical_scale
    return _typical_slope(field) * vertical_scale / horizontal_scale if is_level else None


def _typical_slope(field: HeightField) -> float:
    """Returns the root mean square slope (rise over run) of a height field, estimated from a subsample."""
    step = 1 + max(field.shape) // _SLOPE_SAMPLES
    here, east, south = (
        field.grid[down : field.shape[0] - 1 + down : step, across : field.shape[1] - 1 + across : step]
        for down, across in ((0, 0), (0, 1), (1, 0))
    )
    slopes = np.hypot((east - here) / field.spacing[0], (south - here) / field.spacing[1], dtype=float)
    slopes = slopes[slopes > 0]  # Ignore flat areas, such as the sea, which would hide the slope of the land.
    return float(np.sqrt(np.mean(slopes**2))) if len(slopes) else 1.0


def _fields_in(scene: Scene) -> list[tuple[Node, HeightField]]:
    return [(node, item) for node in scene.nodes() for item in node.content if isinstance(item, HeightField)]


def _needs_tiles(field: HeightField) -> bool:
    return field.surface is not None or field.shape[0] * field.shape[1] > _MAX_UNTILED_SAMPLES


def _bounding_box(field: HeightField, surface: Surface) -> list[list[float]]:
    """Returns the minimum and maximum corners of a globe's bounding box, estimated from a subsample."""
    step = 1 + max(field.shape) // _BOX_SAMPLES
    rows, columns = np.mgrid[: field.shape[0] : step, : field.shape[1] : step]
    heights = field.grid[::step, ::step]
    if np.isnan(heights).all():
        heights = np.full_like(heights, field.height_range[1])
    points = surface.points(rows, columns, heights).reshape(-1, 3)
    return [np.nanmin(points, axis=0).tolist(), np.nanmax(points, axis=0).tolist()]


def _write_tiles(field: HeightField, folder: Path, prefix: str) -> ServedFiles:
    local = replace(field, place=None)  # With a georeference, planar terrain would be positioned on the globe.
    api.write(Scene([Node(content=[local])]), folder / "tileset.json", jobs=cores())
    return {prefix + path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def _background_metadata(background: Background) -> dict[str, Any]:
    images = {side: _data_url(image.data, f"image/{image.format}") for side, image in background.panorama.items()}
    return {"sky": background.sky, "ground": background.ground, "panorama": images}


def _data_url(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
