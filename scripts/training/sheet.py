"""A map while it is drawn, with what the networks must find in it."""

from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from training.canvas import Canvas
from training.lettering import MINUS, Face
from training.styles import Style

MARKS = ("number", "water", "index", "tick", "cliff", "other")


class Text(NamedTuple):
    number: str
    """Empty for a word."""
    centre: np.ndarray
    angle: float
    """In radians, from x toward y."""
    length: float
    height: float

    def box(self, length: float, height: float) -> np.ndarray:
        """The corners of a box of that size about the text."""
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (length / 2, height / 2)
        return Affine2D().rotate(self.angle).translate(*self.centre).transform(corners)

    def covers(self, points: np.ndarray, margin: float, side_margin: float) -> np.ndarray:
        """Which points lie within those margins of its ends and of its top and foot."""
        along, aside = Affine2D().translate(*-self.centre).rotate(-self.angle).transform(points).T
        return (abs(along) < self.length / 2 + margin) & (abs(aside) < self.height / 2 + side_margin)


class Sheet:
    """The picture, the true lines at twice its size, and `MARKS` at half."""

    def __init__(self, random: np.random.Generator, heights: np.ndarray, style: Style) -> None:
        self.random = random
        self.heights = heights
        self.style = style
        self.shape = heights.shape
        self.picture = Canvas(self.shape, is_smooth=style.is_printed or random.random() < 0.9)
        self.lines = Canvas(self.shape, 2)
        self.marks = {name: Canvas(self.shape, 0.5) for name in MARKS}
        self.texts: list[Text] = []
        self.water_level = -np.inf

    def chance(self, probability: float) -> bool:
        """True that often."""
        return bool(self.random.random() < probability)

    def count(self, in_a_tile: float) -> int:
        """How many things to draw, where 320 x 320 pixels hold that many on average."""
        return int(self.random.poisson(in_a_tile * self.heights.size / 320**2))

    def anywhere(self) -> np.ndarray:
        """An x and y."""
        return self.random.uniform(0, self.shape[::-1])

    def erase(self, outline: Path) -> None:
        """Removes the true lines and marks within an outline, which something opaque has covered."""
        for canvas in (self.lines, *self.marks.values()):
            canvas.fill(outline, (0, 0, 0))

    def write(
        self, words: str, face: Face, centre: np.ndarray, angle: float, color: np.ndarray, *, is_number: bool
    ) -> Text | None:
        """Nothing is written over other text."""
        outline = face.outline(words, self.random)
        number = (
            "".join(letter for letter in words.replace(MINUS, "-") if letter in "0123456789-.") if is_number else ""
        )
        text = Text(number, centre, angle, np.ptp(outline.vertices[:, 0]), face.height)
        middle = np.linspace(*text.box(text.length, 0)[:2], 9)
        if any(other.covers(middle, text.height / 2, 0.65 * text.height).any() for other in self._near(text)):
            return None
        edge = self.random.choice([0, 0, 0, 0.04]) * face.height
        outline = outline.transformed(Affine2D().rotate(angle).translate(*centre))
        if self.style.has_halos:
            self.picture.fill(outline, self.style.paper, 0.25 * face.height)
        self.picture.fill(outline, color, edge)
        if is_number:  # Narrow, so that a ladder of labels does not run together.
            self.marks["number"].fill(text.box(text.length, 0.6 * text.height))
        self.marks["other"].fill(text.box(text.length, text.height))
        self.texts.append(text)
        return text

    def _near(self, text: Text) -> list[Text]:
        return [other for other in self.texts if abs(other.centre - text.centre).max() < other.length + text.length]
