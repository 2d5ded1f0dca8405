"""Renders a scene with an orthographic camera, and with lights that are fixed relative to the camera."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from scenec.arrays import Floats
from scenec.images import convert_mode, open_image_bytes
from scenec.scene import WHITE, Color, Material, Mesh, Scene, Texture, TextureMap, world_meshes
from scenec.scene.geometry import concatenated, vertex_layout
from scenec.scene.operations import add_default_view
from scenec.spatial import rotation
from scenec.spatial.vectors import normalize
from scenec.stages import Context
from scenec_plugins.thumbnail.options import ThumbnailOptions
from scenec_plugins.thumbnail.raster import Fragments, fragments_of

_SUPERSAMPLING = 2  # The scene is rendered at this multiple of the image's size, to smooth its edges.
_MARGIN = 0.04
_KEY_LIGHT = np.array([-0.36, 0.6, 0.714])  # The unit vector towards the main light, in the camera's frame.
_AMBIENT = 0.36
_KEY = 0.46
_HEADLIGHT = 0.22
_BRIGHTEST_UNLIT = 0.95
_UNLIT = 0.6  # Unlit shapes get a little shading too, or they would be flat silhouettes.
_HIGHLIGHT = 0.15
_BACK_FACE_OFFSET = 4.0  # This exceeds any difference in depth within the scene.
_LINE_OFFSET = 0.002  # This lifts lines and points off the surfaces that they lie on.
_DITHER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16
"""An ordered dither matrix. A transparent surface covers the pixels where its opacity exceeds the matrix's value."""
_BATCH_INDICES = 2**21  # Meshes are merged and drawn in batches of about this many indices, to limit memory.
_LARGEST_TEXTURE = (1024, 1024)


def write_thumbnail(scene: Scene, path: Path, options: ThumbnailOptions, context: Context) -> None:
    """Renders a scene and writes it as a PNG file. It warns if the image is empty."""
    image = _render(scene, options.width, options.turn, options.tilt, options.background)
    if image.getchannel("A").getbbox() is None:
        context.warn("the image is blank, since the scene has no visible shapes", path)
    with context.create(path) as stream:
        image.save(stream, "PNG")


def _render(scene: Scene, width: int, turn: float, tilt: float, background: Color | None) -> Image.Image:
    """Renders a scene as a square RGBA image, scaled so that the shapes fill it."""
    axes = camera_axes(turn, tilt)
    scene = add_default_view(scene, lights=False, camera=False)
    corners = [np.empty((0, 3))]
    batches: list[list[Mesh]] = []
    for batch in mesh_batches(scene):
        batches = [batch] if len(corners) == 1 else []
        corners.append(view_corners(batch, axes))
    renderer = Renderer(width, axes, np.concatenate(corners), background)
    return renderer.render(chain.from_iterable(batches or mesh_batches(scene)))


def camera_axes(turn: float, tilt: float) -> Floats:
    """Returns the matrix whose columns are a camera's right, up and backward directions. The angles are in degrees."""
    return rotation.to_matrix(rotation.from_turns(np.radians([-tilt, turn]), "xy"))


def view_corners(meshes: Iterable[Mesh], axes: Floats) -> Floats:
    """Returns two opposite corners of each mesh's bounding box in the camera's axes, as one (n, 3) array."""
    positions = (axes.T @ mesh.points.T for mesh in meshes)
    return np.array([(rows.min(axis=1), rows.max(axis=1)) for rows in positions]).reshape(-1, 3)


class Renderer:
    """Draws square images through one orthographic camera, which frames some (n, 3) points given in its own axes."""

    def __init__(self, width: int, axes: Floats, framed: Floats, background: Color | None) -> None:
        low, high = (framed.min(axis=0), framed.max(axis=0)) if len(framed) else np.zeros((2, 3))
        self._side = width * _SUPERSAMPLING
        self._axes = axes
        self._centre = (low + high) / 2
        self._scale = max(self._side * (1 - 2 * _MARGIN) - 5, 0) / (float((high - low)[:2].max()) or 1)
        self._depth = float((high - low).max()) or 1
        self._background = background
        self._texels = cache(_texels)

    def render(self, meshes: Iterable[Mesh]) -> Image.Image:
        """Returns an RGBA image of meshes in world space. Whatever lies outside the frame is cropped."""
        canvas = _Canvas(self._side, self._texels)
        for mesh in meshes:
            centred = (self._axes.T @ mesh.points.T).T - self._centre
            canvas.add(mesh, centred * self._scale, centred[:, 2] / self._depth, self._axes)
        image = Image.fromarray(canvas.pixels.reshape(self._side, self._side, 4)).reduce(_SUPERSAMPLING)
        if self._background is None:
            return image
        red, green, blue = (round(255 * value) for value in self._background)
        return Image.alpha_composite(Image.new("RGBA", image.size, (red, green, blue)), image)


def mesh_batches(scene: Scene) -> Iterator[list[Mesh]]:
    """Yields the scene's meshes in world space, in batches of a limited size that are merged by material.

    For thousands of small shapes, the overhead of each mesh would cost more than its pixels.
    """
    groups: defaultdict[Hashable, list[Mesh]] = defaultdict(list)
    size = 0
    for _, mesh in world_meshes(scene):
        if size > _BATCH_INDICES:
            yield list(map(concatenated, groups.values()))
            groups.clear()
            size = 0
        groups[mesh.material, vertex_layout(mesh)].append(mesh)
        size += mesh.indices.size
    yield list(map(concatenated, groups.values()))


class _Canvas:
    """A square colour buffer and depth buffer that meshes are drawn into."""

    def __init__(self, side: int, texels: Callable[[Texture], np.ndarray]) -> None:
        self._side = side
        self._depths = np.full(side * side, -np.inf, np.float32)
        self._texels = texels
        self._dither = _DITHER
        self.pixels = np.zeros((side * side, 4), np.uint8)

    def add(self, mesh: Mesh, points: np.ndarray, depths: np.ndarray, axes: np.ndarray) -> None:
        """Draws a mesh whose `points` are in pixels from the image's centre, with Y up.

        `depths` increase towards the camera, and span at most 1 over the whole scene.
        """
        material = mesh.material
        screen_points = (points[:, :2] * (1, -1) + (self._side - 1) / 2).astype(np.float32, order="F")
        has_triangles = mesh.indices.shape[1] == 3
        depths = (depths + (0 if has_triangles else _LINE_OFFSET)).astype(np.float32)
        for fragments in fragments_of(screen_points, mesh.indices, self._side):
            if material.blending != "opaque":
                fragments = fragments.select(np.flatnonzero(self._covers(mesh, fragments)))
            pixels = fragments.rows * self._side + fragments.columns
            # The back of a single-sided surface is drawn only where nothing else is.
            nearness = fragments.interpolate(depths) - np.float32(_BACK_FACE_OFFSET) * ~(
                fragments.is_front | material.double_sided
            )
            np.maximum.at(self._depths, pixels, nearness)
            nearest = np.flatnonzero(nearness >= self._depths[pixels])
            fragments = fragments.select(nearest)
            colors = self._colors(mesh, fragments)[:, :3]
            if has_triangles:
                colors = _shade(colors, _normals(mesh, points, fragments, axes), material)
            if not material.unlit and any(material.emission):
                emission = self._sample(material.emission_map, mesh, fragments)[..., :3] * material.emission
                # Plain addition would saturate a pale surface, and hide its form.
                colors += emission.clip(max=1) * (1 - colors).clip(0)
            self.pixels[pixels[nearest], :3] = np.rint(colors.clip(0, 1) * 255)
            self.pixels[pixels[nearest], 3] = 255
        if material.blending == "blend":  # With the same dither pattern, one transparent surface would hide the next.
            self._dither = np.roll(self._dither, 1, axis=1).T

    def _covers(self, mesh: Mesh, fragments: Fragments) -> np.ndarray:
        """Returns which fragments of a masked or transparent mesh are drawn."""
        material = mesh.material
        opacities = self._colors(mesh, fragments)[:, 3]
        if opacity_map := material.opacity_map:
            opacities = opacities * self._sample(opacity_map, mesh, fragments)[:, "RGBA".index(opacity_map.channel)]
        if material.blending == "mask":
            return np.asarray(opacities >= material.alpha_cutoff)
        return np.asarray(opacities > self._dither[fragments.rows % 4, fragments.columns % 4])

    def _colors(self, mesh: Mesh, fragments: Fragments) -> np.ndarray:
        material = mesh.material
        colors = np.tile(np.array([*material.color, material.opacity], np.float32), (len(fragments.rows), 1))
        if mesh.colors is not None:
            colors[:, : mesh.colors.shape[1]] *= fragments.interpolate(mesh.colors)
        colors *= self._sample(material.color_map, mesh, fragments)
        return colors

    def _sample(self, texture_map: TextureMap | None, mesh: Mesh, fragments: Fragments) -> np.ndarray:
        """Samples a map at the nearest texel of each fragment, as (n, 4) RGBA. Returns ones if there is no map."""
        uvs = (mesh.texture_coordinates, *mesh.other_uv_sets)[texture_map.uv_set] if texture_map else None
        if texture_map is None or uvs is None:
            return np.ones(4, np.float32)
        texels = self._texels(texture_map.texture)
        u, v = texture_map.transformed(fragments.interpolate(uvs)).T
        columns = _texel_indices(u, texture_map.wrap[0], texels.shape[1])
        return np.asarray(texels[_texel_indices(v, texture_map.wrap[1], len(texels)), columns] / np.float32(255))


def _texels(texture: Texture) -> np.ndarray:
    """Decodes a texture as an RGBA array, and reduces it if it is large."""
    with open_image_bytes(texture.data) as image:
        image.draft("RGB", _LARGEST_TEXTURE)
        bands = convert_mode(image, "RGBA").split()
    factor = -(-max(bands[0].size) // _LARGEST_TEXTURE[0])
    return np.stack([np.asarray(band.reduce(factor)) for band in bands], axis=-1)


def _texel_indices(coordinates: np.ndarray, wrap: str, size: int) -> np.ndarray:
    """Converts texture coordinates along one axis to texel indices, with the given wrap mode."""
    fractions = (
        coordinates % 1 if wrap == "repeat" else 1 - np.abs(coordinates % 2 - 1) if wrap == "mirror" else coordinates
    )
    return np.asarray(np.nan_to_num(fractions * size).clip(0, size - 1).astype(int))


def _normals(mesh: Mesh, points: np.ndarray, fragments: Fragments, axes: np.ndarray) -> np.ndarray:
    """Returns each fragment's normal in the camera's frame, reversed for back faces."""
    if mesh.normals is None:
        first, second, third = points[fragments.vertices]
        normals = np.cross(second - first, third - first)
    else:
        normals = fragments.interpolate(mesh.normals) @ axes
    return np.asarray(normalize(normals) * np.where(fragments.is_front, 1, -1)[:, None])


def _shade(colors: np.ndarray, normals: np.ndarray, material: Material) -> np.ndarray:
    facing = (normals @ _KEY_LIGHT).clip(0)
    light = _AMBIENT + _KEY * facing + _HEADLIGHT * normals[:, 2].clip(0)
    # An unlit white material means that the shape has no material, so it is shaded normally.
    if material.unlit and (material.color != WHITE or material.maps):
        return np.asarray(colors * (_UNLIT + (_BRIGHTEST_UNLIT - _UNLIT) * light)[:, None])
    # The highlight shows the form of black parts.
    return np.asarray(colors * light[:, None] + (_HIGHLIGHT * facing**8)[:, None])
