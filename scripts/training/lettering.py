"""Numbers and words as outlines, in many faces."""

import pathlib
import string
from dataclasses import dataclass
from functools import cache

import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

MINUS = "\N{MINUS SIGN}"

# fonts.txt pins the Debian 12 packages that provide these families.
_FAMILIES = (
    "urw-base35",
    "liberation",
    "roboto",
    "routed-gothic",
    "comic-neue",
    "oldstandard",
    "open-sans",
    "crosextra",
)
_SYMBOLS = ("D050000L", "StandardSymbols", "Z003")
_OWN = pathlib.Path(matplotlib.get_data_path(), "fonts", "ttf")


@cache
def _faces() -> list[list[pathlib.Path]]:
    """By family, so that one with many weights is no likelier than another."""
    installed = [path for path in sorted(pathlib.Path("/usr/share/fonts").rglob("*.[ot]tf")) if _is_text(path)]
    families = [[path for path in installed if family in str(path).lower()] for family in _FAMILIES]
    own = [
        sorted(_OWN.glob(pattern)) for pattern in ("DejaVuS[ae][nr]*[!y].ttf", "STIXGeneral*.ttf", "cm[rs][s1]*.ttf")
    ]
    return [family for family in (*families, *families[:2], *own, [_OWN / "DejaVuSans.ttf"]) if family]


def missing_font_families() -> list[str]:
    """Returns the font families that training needs and that are not installed."""
    files = " ".join(str(path).lower() for family in _faces() for path in family)
    return [family for family in _FAMILIES if family not in files]


def _is_text(path: pathlib.Path) -> bool:
    return not path.name.startswith(_SYMBOLS)


@cache
def _glyph(face: pathlib.Path, character: str) -> tuple[np.ndarray, np.ndarray]:
    """Its points, from x = 0, with digits 1 high and y downward; and their codes."""
    if character == MINUS:  # Not every face has one.
        points, codes = _glyph(face, "-")
        return (points - (0, points[:, 1].mean())) * (0.82 / points[:, 0].max(), 1) + (0, 0.06), codes
    outline, zero = (TextPath((0, 0), text, 100, FontProperties(fname=face)) for text in (character, "0"))
    points = outline.vertices / zero.vertices[zero.codes != Path.CLOSEPOLY, 1].max() * (1, -1)
    points[outline.codes == Path.CLOSEPOLY] = points[0]
    return points - (points[:, 0].min(), -0.5), outline.codes


@dataclass(frozen=True)
class Face:
    file: pathlib.Path
    height: float
    """Of a digit, in pixels."""
    stretch: float
    slant: float
    tracking: float
    """Between letters, in heights."""
    shake: float
    """Of the hand, in heights."""

    @classmethod
    def any(cls, random: np.random.Generator, height: float) -> "Face":
        """A face chosen at random."""
        family = _faces()[random.integers(len(_faces()))]
        file = family[random.integers(len(family))]
        is_slanted = "ital" in file.name.lower() or "obli" in file.name.lower()
        slant = random.uniform(0.1, 0.4) * (not is_slanted and random.random() < 0.3)
        tracking = random.uniform(0.08, 0.32) - 0.13 * is_slanted
        shake = random.choice([0, 0, 0.05])
        return cls(file, height, random.uniform(0.85, 1.35), slant, tracking, shake)

    def outline(self, text: str, random: np.random.Generator) -> Path:
        """Centred on the origin."""
        points, codes = [], []
        x = 0.0
        least_advance = random.choice([0, 0.62])  # Some faces give a 1 the room of any digit.
        for character in text:
            if character == " ":
                x += 0.4
                continue
            own, own_codes = _glyph(self.file, character)
            width = own[:, 0].max()
            padding = max(0, least_advance - width) / 2 * character.isdigit()
            own = own + self.shake * np.sin(own @ random.normal(0, 3, (2, 2)) + random.uniform(0, 7, 2))
            points.append(own + np.array([x + padding, 0]))
            codes.append(own_codes)
            x += width + 2 * padding + self.tracking
        centred = np.concatenate(points) - ((x - self.tracking) / 2, 0)
        return Path(centred @ [[self.stretch, 0], [-self.slant, 1]] * self.height, np.concatenate(codes))


def any_number(random: np.random.Generator) -> str:
    """A height, as contours are labelled."""
    step = random.choice([1, 1, 5, 10, 20, 25, 50, 100, 100, 200, 500])
    value = int(step * random.integers(random.random() < 0.7, random.choice([12, 40, 100, 1000])))
    if value > 15000:
        value = int(random.integers(1000, 10000))
    kind = random.random()
    if kind < 0.1:
        text = f"{value % 1000 / random.choice([10, 100]):.{random.integers(1, 4)}f}"
    elif kind < 0.15:
        text = f"{value:.{random.choice([1, 1, 2])}f}"
    else:
        text = f"{value:,}" if kind < 0.18 else str(value)
    return "-" + text if value and random.random() < 0.1 else text


def signed_number(random: np.random.Generator) -> str:
    """More often negative, and with the long minus that plots have."""
    text = any_number(random)
    return MINUS + text.lstrip("-") if text != "0" and random.random() < 0.22 else text


def round_number(random: np.random.Generator) -> str:
    """A height, as a survey's index lines are labelled."""
    step = random.choice([50, 100, 200, 500, 1000])
    return str(step * random.integers(1, min(10_000 // step, 60)))


def any_word(random: np.random.Generator) -> str:
    """Letters, as in a name."""
    word = "".join(random.choice(list(string.ascii_lowercase + "aeinorst"), random.integers(1, 10)))
    return word.upper() if random.random() < 0.35 else word.capitalize()
