"""The standard primitives: box, sphere, cylinder and cone. All are centred on the origin."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from scenec.arrays import Rows
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.polygons import quads_of
from scenec.scene.model.primitive import Form
from scenec.spatial.vectors import normalize

_SLICES = 32
# For each side of a box: its outward normal, and the right and up directions of its texture.
_BOX_SIDES = (
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
)


@dataclass(frozen=True)
class Box(Form):
    """An axis-aligned box, centred on the origin."""

    size: tuple[float, ...] = (2.0, 2.0, 2.0)
    """The lengths along X, Y and Z."""

    def surface(self) -> Mesh:
        """Returns the box's triangles. Each side shows the whole texture."""
        out, right, up = np.moveaxis(np.array(_BOX_SIDES, float), 1, 0)[:, :, None]
        on_side = np.array([(0, 0), (0, 1), (1, 1), (1, 0)], float)
        points = (out + right * (2 * on_side[:, :1] - 1) - up * (2 * on_side[:, 1:] - 1)) * np.abs(self.size) / 2
        triangles = (4 * np.arange(6)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
        return Mesh(points.reshape(-1, 3), triangles, out.repeat(4, 1).reshape(-1, 3), None, np.tile(on_side, (6, 1)))


@dataclass(frozen=True)
class Sphere(Form):
    """A sphere that is centred on the origin, with its poles on the Y axis."""

    radius: float = 1.0
    """The radius."""

    def surface(self) -> Mesh:
        """Returns the sphere's triangles. The texture wraps around it, starting at the back."""
        down = np.linspace(0, np.pi, _SLICES // 2 + 1)
        outward = np.column_stack([np.sin(down), np.cos(down)]).round(15)
        return _merged([_revolve(outward * abs(self.radius), outward)])


@dataclass(frozen=True)
class Cylinder(Form):
    """A cylinder along the Y axis, centred on the origin."""

    radius: float = 1.0
    """The radius."""
    height: float = 2.0
    """The length along Y."""
    side: bool = True
    """Whether the curved side is present."""
    top: bool = True
    """Whether the top cap is present."""
    bottom: bool = True
    """Whether the bottom cap is present."""

    def surface(self) -> Mesh:
        """Returns the cylinder's triangles: those of its side, top and bottom, where each is enabled."""
        radius = abs(self.radius)
        half = abs(self.height) / 2
        side = _revolve(np.array([(radius, half), (radius, -half)]), np.array([(1.0, 0), (1, 0)]))
        parts = [side, _disc(radius, half, 1), _disc(radius, half, -1)]
        return _merged(list(compress(parts, (self.side, self.top, self.bottom))))


@dataclass(frozen=True)
class Cone(Form):
    """A cone that points along +Y, with the origin halfway between its base and its apex."""

    radius: float = 1.0
    """The radius of the base."""
    height: float = 2.0
    """The distance from the base to the apex."""
    side: bool = True
    """Whether the curved side is present."""
    bottom: bool = True
    """Whether the base is present."""

    def surface(self) -> Mesh:
        """Returns the cone's triangles: those of its side and its base, where each is enabled."""
        radius = abs(self.radius)
        half = abs(self.height) / 2
        side = _revolve(np.array([(0, half), (radius, -half)]), np.array([(2 * half, radius)] * 2))
        parts = [side, _disc(radius, half, -1)]
        return _merged(list(compress(parts, (self.side, self.bottom))))


def _revolve(profile: Rows, outward: Rows) -> Mesh:
    """Revolves a profile of (radius, y) rows, listed from top to bottom, about the Y axis.

    `outward` has the normal at each row. The texture starts at the back and runs anticlockwise.
    """
    fractions = np.linspace(0, 1, _SLICES + 1)
    around = np.column_stack([-np.sin(2 * np.pi * fractions), 0 * fractions, -np.cos(2 * np.pi * fractions)]).round(15)
    points, normals = (
        (rows[:, :1, None] * around + rows[:, 1:, None] * (0, 1, 0)).reshape(-1, 3) for rows in (profile, outward)
    )
    triangles = quads_of(len(profile), len(fractions))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    on_axis = (profile[:, 0] == 0).repeat(len(fractions))
    uvs = np.stack(np.meshgrid(fractions, np.linspace(0, 1, len(profile))), axis=-1).reshape(-1, 2)
    return Mesh(points, triangles[on_axis[triangles].sum(axis=1) < 2], normalize(normals), None, uvs)


def _disc(radius: float, half: float, up: int) -> Mesh:
    disc = _revolve(np.array([(0, up * half), (radius, up * half)])[::up], np.array([(0.0, up)] * 2))
    disc.texture_coordinates = 0.5 + disc.points[:, ::2] * (1, up) / (2 * radius or 1)
    return disc


def _merged(parts: list[Mesh]) -> Mesh:
    if not parts:
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.intp))
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    points, normals, uvs = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("points", "normals", "texture_coordinates")
    )
    triangles = np.concatenate([part.indices + start for part, start in zip(parts, starts, strict=False)])
    return Mesh(points, triangles, normals, None, uvs)
