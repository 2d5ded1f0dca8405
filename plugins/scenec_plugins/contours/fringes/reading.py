"""From a dense map and its picks to heights."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from scenec.errors import InputError
from scenec.scene import Color
from scenec.stages import Context
from scenec_plugins.contours.edges import Area, cropped_area
from scenec_plugins.contours.edits import stroke
from scenec_plugins.contours.fringes.checking import check_picks
from scenec_plugins.contours.fringes.pieces import Pieces, find_pieces
from scenec_plugins.contours.fringes.surface import Fit, fitted_surface
from scenec_plugins.contours.ink import ink_strength
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.picks import Pick

_ERASER = 7  # pixels


class DenseMap(NamedTuple):
    pieces: Pieces
    """Placed within the area."""
    area: Area

    @classmethod
    def of(cls, image: Image.Image, options: ContourOptions) -> "DenseMap":
        area, erased = cropped_area(image.size, options.crop), np.zeros(image.size[::-1], bool)
        for kind, *ends in options.edits:
            erased[stroke(erased.shape, *ends)] |= kind != "join"
        erased = ndimage.maximum_filter(erased[area], _ERASER)
        return cls(find_pieces(_dark_on_light(image, options.paper)[area], options.ink, erased), area)

    @property
    def corner(self) -> NDArray[np.int64]:
        return np.array([part.start for part in self.area])

    def fitted(
        self, picks: list[Pick], interval: float | None, step: tuple[int, int], path: Path, context: Context
    ) -> Fit:
        """Heights at every `step` (across, down) pixels from the picture's own corner, to the area's end."""
        if interval is None or len({pick.height for pick in picks}) < 2:
            needs = "`picks` of several heights: summits, valleys and labelled lines" if interval else "`interval`"
            raise InputError(
                f"its lines are not traced one by one, as they are too dense or `method` says so; it needs {needs}"
            )
        clicks, levels = np.array([(p.y, p.x) for p in picks]), np.array([p.height for p in picks]) / interval
        for pick in np.array(picks)[~self.area.holds(clicks, -1)]:
            raise pick.error(f"the click at ({pick.x:g}, {pick.y:g}) is outside the picture")
        before = self.corner // step[::-1]
        origin, end = before * step[::-1], np.array([part.stop for part in self.area])
        pieces = self.pieces._replace(places=self.pieces.places + (self.corner - origin).astype(np.float32))
        fit = fitted_surface(pieces, (clicks.clip(0, end - 1) - origin).clip(0), levels, tuple(end - origin), step)
        check_picks(picks, fit, interval, path, context)
        return fit._replace(surface=np.pad(fit.surface * np.float32(interval), [(n, 0) for n in before], "edge"))


def _dark_on_light(image: Image.Image, paper: Color | None) -> NDArray[np.uint8]:
    if image.mode == "L" or paper:
        return np.dstack([(255 - 200 * ink_strength(image, paper)).astype(np.uint8)] * 3)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.asarray(image)
