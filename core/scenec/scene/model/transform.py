"""The affine transform of a node."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scenec.arrays import Floats
from scenec.spatial import affine
from scenec.spatial.rotation import NO_ROTATION

Vector = tuple[float, ...]

_COMPONENTS = struct.Struct("17d")


class Transform(NamedTuple):
    """An affine transform, stored as the components that it was given. Each component is a tuple.

    As in VRML, a point is scaled and then rotated, both about `center`, and is then translated.

    Example:
        ```python
        from scenec.scene import Transform

        transform = Transform(translation=(1, 0, 0), scale=(2, 2, 2))
        assert (transform.matrix @ (1, 1, 1, 1)).tolist() == [3, 2, 2, 1]
        assert Transform.from_matrix(transform.matrix) == transform
        ```
    """

    translation: Vector = (0.0, 0.0, 0.0)
    """The translation along X, Y and Z."""
    rotation: Vector = NO_ROTATION
    """The rotation, as a unit quaternion in the order x, y, z, w."""
    scale: Vector = (1.0, 1.0, 1.0)
    """The scale factor along each axis. A negative factor mirrors."""
    scale_orientation: Vector = NO_ROTATION
    """The orientation of the axes along which `scale` applies, as a unit quaternion. It allows shear."""
    center: Vector = (0.0, 0.0, 0.0)
    """The point about which the scale and the rotation apply."""

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> "Transform":
        """Decomposes a matrix into a transform.

        Args:
            matrix: A 4 x 4 affine matrix for column vectors. It may include shear and mirroring.

        Returns:
            The equivalent transform.
        """
        return transforms_of(np.asarray(matrix, float)[None])[0]

    @property
    def matrix(self) -> Floats:
        """The 4 x 4 matrix, for column vectors."""
        return affine.compose(*self)


IDENTITY = Transform()
"""The transform that changes nothing."""


def parts_of(transforms: Sequence[Transform]) -> list[Floats]:
    """Returns five arrays, one for each component of `Transform`, with a row for each of the transforms."""
    pack = _COMPONENTS.pack
    # Packing is twice as fast as NumPy's conversion of tuples.
    packed = b"".join([pack(*a, *b, *c, *d, *e) for a, b, c, d, e in transforms])
    return np.split(np.frombuffer(packed).reshape(-1, 17), [3, 7, 10, 14], axis=1)


def matrices_of(transforms: Sequence[Transform]) -> Floats:
    """Returns the (n, 4, 4) matrices of n transforms."""
    return affine.compose(*parts_of(transforms))


def transforms_of(matrices: Floats) -> list[Transform]:
    """Decomposes (n, 4, 4) matrices into transforms. Rounding noise is removed, so a pure rotation has a scale of 1."""
    translation, rotation, scale, axes = affine.decompose(matrices)
    parts = _rounded(translation), rotation, _rounded(scale, each=True), axes
    return list(map(Transform, *(map(tuple, part.tolist()) for part in parts)))


def _rounded(rows: Floats, *, each: bool = False) -> Floats:
    """Removes rounding noise, by rounding each row at the 14th significant digit of its largest magnitude.

    With `each`, every number is rounded at its own 14th significant digit.
    """
    sizes = np.abs(rows) if each else np.abs(rows).max(axis=1, keepdims=True, initial=0)
    factors = 10.0 ** (13 - np.floor(np.log10(sizes.clip(1e-200)))).clip(0)
    return np.asarray(np.rint(rows * factors) / factors + 0.0)
