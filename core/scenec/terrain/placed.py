"""Finds the terrain in a scene with its world transform, so that no stage overlooks the transforms of its nodes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.errors import InputError, OutputError
from scenec.geo import crs
from scenec.geo.curved_surface import CurvedSurface
from scenec.geo.ellipsoid import Ellipsoid, planet_of
from scenec.scene import HeightField, Heights, Node, Place, Scene
from scenec.terrain.placing import GROUND_AXES

_ROUNDING = 1e-9


class PlacedTerrain(NamedTuple):
    """A height field together with the transform that positions it in the scene.

    `heights` and `place` require flat, level terrain. They raise `InputError` if the terrain is tilted, or if the
    `globe` pass has put it on a planet.

    Example:
        ```python
        import numpy as np

        from scenec.scene import HeightField, Node, Place, Scene, Transform
        from scenec.terrain import placed_terrain

        georeference = Place(np.array([[30, 0, 500_000], [0, -30, 4_000_000], [0, 0, 1]]))
        field = HeightField(np.full((2, 2), 100, np.float32), spacing=(30, 30), place=georeference)
        (terrain,) = placed_terrain(Scene([Node("hill", Transform((60, 5, 0)), content=[field])]))

        assert terrain.heights.max() == 105  # The node raises the terrain by 5 m,
        assert round(terrain.place.matrix[0, 2]) == 500_060  # and moves it 60 m east.
        ```
    """

    node: Node
    """The node that contains the height field."""
    field: HeightField
    """The height field, in its local frame."""
    world: Floats
    """The 4 x 4 matrix from the field's local frame to the scene's."""

    @property
    def ground(self) -> Floats:
        """Returns the 3 x 3 matrix that maps horizontal positions (X, Z, 1) from the height field to the scene."""
        return self._level_world()[GROUND_AXES]

    @property
    def height_map(self) -> tuple[float, float]:
        """Returns the scale and offset that convert the field's heights to Y in the scene."""
        factor, offset = self._level_world()[1, [1, 3]].tolist()
        return factor, offset

    @property
    def heights(self) -> Heights:
        """Returns the Y coordinate of each sample in the scene, as a (rows, columns) array with NaN for holes."""
        factor, offset = self.height_map
        return self.field.heights if (factor, offset) == (1, 0) else self.field.heights * factor + offset

    @property
    def is_on_earth(self) -> bool:
        """Returns whether the terrain is georeferenced on the Earth or another planet."""
        return self.field.place is not None and crs.is_on_earth(self.field.place.crs)

    @property
    def is_scaled_or_rotated(self) -> bool:
        """Returns whether the terrain has been scaled or rotated horizontally since it was georeferenced."""
        return not np.allclose(self._displacement()[:2, :2], np.eye(2), rtol=0, atol=1e-6)

    @property
    def place(self) -> Place | None:
        """Returns the field's georeference, updated for any horizontal transform, or None if it has none."""
        place = self.field.place
        displacement = self._displacement()
        if place is None or np.allclose(displacement, np.eye(3), rtol=0, atol=1e-6):
            return place
        to_ground = self.field.grid_to_ground
        return Place(place.matrix @ np.linalg.inv(to_ground) @ displacement @ to_ground, place.crs)

    def on_a_planet(self, ellipsoid: Ellipsoid | None = None, exaggeration: float = 1) -> CurvedSurface:
        """Returns the terrain's curved surface on `ellipsoid`, or by default on the planet that its CRS refers to."""
        place = self.place
        if place is None or not self.is_on_earth:
            raise InputError(
                f"{self.node.name or 'the terrain'} is not georeferenced; "
                "give its `crs`, and its `extent` if it has none"
            )
        factor, offset = np.multiply(self.height_map, exaggeration).tolist()
        return CurvedSurface.of(self.field.shape, place, ellipsoid or planet_of(place.crs), factor, offset)

    def _displacement(self) -> Floats:
        """Returns the 3 x 3 transform from the georeferenced position to the current one, in the field's frame."""
        home = self.field.home
        return self.ground if home is None else np.asarray(np.linalg.solve(home, self.ground))

    @property
    def is_level(self) -> bool:
        """Returns whether the terrain's up axis is the scene's +Y."""
        return bool(np.abs(self.world[[1, 1, 0, 2], [0, 2, 1, 1]]).max() <= _ROUNDING * self.world[1, 1])

    def _level_world(self) -> Floats:
        if self.field.surface:
            raise InputError("this stage needs flat terrain, but `globe` has put it on a planet")
        if not self.is_level:
            raise InputError("this stage needs level terrain, but the terrain is tilted; rotate it only about Y")
        return self.world


def required_terrain(scene: Scene, output: Path) -> list[PlacedTerrain]:
    """Returns the scene's terrain for an output that supports nothing else. Raises OutputError if there is none."""
    terrains = list(placed_terrain(scene))
    if not terrains:
        raise OutputError(
            "this format supports only terrain, and the scene has none (`solid` turns terrain into a mesh)", output
        )
    return terrains


def placed_terrain(scene: Scene) -> Iterator[PlacedTerrain]:
    """Yields each visible height field in a scene, with its node and its world transform.

    A height field that is instanced several times is yielded once for each instance.

    Args:
        scene: The scene to search. It is not changed.

    Example:
        ```python
        import numpy as np

        from scenec.scene import HeightField, Node, Scene, Transform
        from scenec.terrain import placed_terrain

        hill = Node("hill", content=[HeightField(np.full((2, 2), 100, np.float32))])
        scene = Scene([Node("exaggerated", Transform(scale=(1, 2, 1)), children=[hill])])

        for terrain in placed_terrain(scene):
            assert (terrain.node.name, terrain.heights.max()) == ("hill", 200)
        ```
    """
    for node, world in scene.walk():
        yield from (PlacedTerrain(node, item, world) for item in node.content if isinstance(item, HeightField))
