"""Draws all that is not relief: woods, water, roads, grids, words, spot heights and frames."""

from collections.abc import Callable

import numpy as np
from matplotlib import colormaps
from matplotlib.path import Path
from scipy import ndimage

from training.contours import contours_of
from training.ground import log_uniform, noise
from training.land_use import winding_path
from training.lettering import Face, any_number, any_word
from training.sheet import Sheet
from training.styles import color

_SYMBOLS = {
    "cross": [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]],
    "plus": [[(-1.2, 0), (1.2, 0)], [(0, 1.2), (0, -1.2)]],
    "triangle": [[(0, -1.3), (1.2, 0.8), (-1.2, 0.8), (0, -1.3)]],
}


def draw_tints(sheet: Sheet) -> None:
    """Woods and towns, whose borders are no contours."""
    for hues, probability in (((0.19, 0.36), 0.75), ((0.88, 1.1), 0.12)):
        if sheet.chance(probability):
            field = noise(sheet.random, sheet.shape, log_uniform(sheet.random, 60, 400), sheet.random.uniform(2.5, 5))
            cover = ((field - sheet.random.uniform(-1.5, 1)) * 30).clip(0, 1)[..., None]
            screen = 1 + sheet.random.choice([0, 0.1, 0.25]) * sheet.random.standard_normal((*sheet.shape, 1))
            tint = color(sheet.random, hues, (0.1, 0.36), (0.85, 1))
            sheet.picture.pixels[..., :3] = sheet.picture.pixels[..., :3] * (1 - cover * screen * (1 - tint)).clip(0, 1)


def draw_water(sheet: Sheet) -> None:
    """Streams that run down the valleys, and lakes in the lowest ground."""
    random = sheet.random
    blue = color(random, (0.45, 0.62), (0.45, 1), (0.5, 0.95))
    slopes = np.gradient(ndimage.gaussian_filter(sheet.heights, 2.5))
    places = random.uniform(0, sheet.shape, (sheet.count(4) + 1, 2))
    courses, heading = [], np.zeros_like(places)
    for _ in range(170):
        uphill = np.column_stack([ndimage.map_coordinates(slope, places.T, order=1) for slope in slopes])
        heading = 0.6 * heading - 0.4 * uphill / (np.hypot(*uphill.T)[:, None] + 1e-9)
        places = places + 2 * heading
        courses.append(places[:, ::-1])
    streams = np.stack(courses[random.integers(10, 50) :], axis=1)
    width = log_uniform(random, 0.6, 2.4)
    sheet.picture.stroke(streams, width, blue, (9, 2, 1, 2, 1, 2) if sheet.chance(0.2) else ())
    sheet.marks["water"].stroke(streams, 3)
    if sheet.chance(0.25):
        sheet.water_level = np.quantile(sheet.heights, random.uniform(0.01, 0.45))
        depth = sheet.water_level - sheet.heights
        is_lake = depth > 0
        sheet.picture.pixels[is_lake, :3] = 255 * color(random, (0.48, 0.6), (0.06, 0.45), (0.8, 1))
        shore = contours_of(depth.clip(-0.5, 0.5)) if sheet.chance(0.7) else []
        sheet.picture.stroke([line for _, line in shore], width, blue)
        sheet.lines.pixels[is_lake.repeat(2, 0).repeat(2, 1), :3] = 0
        sheet.marks["water"].pixels[is_lake[::2, ::2], :3] = 255
        sheet.marks["number"].pixels[is_lake[::2, ::2], :3] = 0
        sheet.texts = [
            text
            for text in sheet.texts
            if not is_lake[*text.centre[::-1].astype(int).clip(0, np.subtract(sheet.shape, 1))]
        ]


def draw_roads(sheet: Sheet) -> None:
    """Single, double and dashed ones, in inks other than the contours'."""
    random = sheet.random
    for _ in range(sheet.count(2)):
        road = winding_path(sheet)
        angles = np.arctan2(*np.gradient(road, axis=0).T[::-1])
        ink = sheet.style.other_ink if sheet.chance(0.75) else color(random, (0.8, 1), (0.6, 1), (0.7, 1))
        dashes = [(), (), (5, 3), (3, 2), (14, 3, 3, 3)][random.integers(5)]
        if sheet.chance(0.4):
            aside = random.uniform(1.2, 3) * np.column_stack([-np.sin(angles), np.cos(angles)])
            sheet.picture.stroke([road + aside, road - aside], random.uniform(0.5, 1.1), ink, dashes)
        else:
            sheet.picture.stroke([road], log_uniform(random, 0.6, 3), ink, dashes)
        sheet.marks["other"].stroke([road], 4)
        for house in road[random.integers(0, len(road), random.choice([0, 0, 25]))]:
            _dot(sheet, house + random.normal(0, 7, 2), random.uniform(1.2, 3), sheet.style.other_ink)


def draw_rules(sheet: Sheet) -> None:
    """A grid, and straight lines such as a section's, which may be in the contours' own ink."""
    random, style = sheet.random, sheet.style
    for _ in range(random.choice([0, 1, 2], p=[0.25, 0.5, 0.25] if style.is_printed else [0.65, 0.35, 0])):
        angle = random.normal(0, 0.03) * sheet.chance(0.7 if style.is_printed else 0.15)
        axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        apart, reach = log_uniform(random, 45, 260), 2 * max(sheet.shape)
        offsets = np.arange(-reach, reach, apart) + random.uniform(0, apart)
        rules = [np.array([(-reach, offset), (reach, offset)]) @ axes[::way] for offset in offsets for way in (1, -1)]
        inks = [
            style.other_ink,
            (1, 0.15, 0.1) if style.is_printed else style.ink,
            np.full(3, random.uniform(0.3, 0.8)),
        ]
        _rule(sheet, rules, log_uniform(random, 0.5, 1.6), inks[random.integers(3)])
    for _ in range(sheet.count(1.8) * sheet.chance(0.5)):
        way = random.normal(0, 170, 2)
        middle = sheet.anywhere()
        inks = [style.other_ink, style.other_ink if style.is_printed else style.ink, (0.9, 0.1, 0.1)]
        _rule(sheet, [np.array([middle - way, middle + way])], log_uniform(random, 0.7, 3), inks[random.integers(3)])


def _rule(sheet: Sheet, rules: list[np.ndarray], width: float, ink: np.ndarray) -> None:
    dashes = [(), (), (), (6, 3), (1.5, 2.5), (16, 3, 3, 3)][sheet.random.integers(6)]
    sheet.picture.stroke(rules, width, ink, dashes)
    sheet.marks["other"].stroke(rules, 3)


def _dot(sheet: Sheet, place: np.ndarray, radius: float, ink: np.ndarray) -> None:
    sheet.picture.fill(Path.circle(place, radius), ink)
    sheet.marks["other"].fill(Path.circle(place, radius + 1))


def draw_words(sheet: Sheet) -> None:
    """Names, stray numbers, and on plots some markers."""
    random, style = sheet.random, sheet.style
    for _ in range(sheet.count(4 if style.is_printed else 2)):
        face = Face.any(random, log_uniform(random, 7, 26) if sheet.chance(0.8) else random.uniform(26, 50))
        angle = random.uniform(-1.6, 1.6) * sheet.chance(0.35)
        ink = style.other_ink if sheet.chance(0.8) else color(random, (0.5, 1), (0.7, 1), (0.6, 1))
        is_number = sheet.chance(0.12)
        words = str(random.integers(1, 37)) if is_number else any_word(random)
        sheet.write(words, face, sheet.anywhere(), angle, ink, is_number=is_number)
    if not style.is_printed and sheet.chance(0.1):
        ink, radius = color(random, (0, 1), (0, 1), (0, 1)), random.uniform(1.5, 5)
        for _ in range(sheet.count(20)):
            _dot(sheet, sheet.anywhere(), radius, ink)


def draw_spot_heights(sheet: Sheet, count: int, height_at: Callable[[np.ndarray], str]) -> None:
    """A small symbol, with its height beside it."""
    random, style = sheet.random, sheet.style
    face = Face.any(random, style.digit_height * log_uniform(random, 0.9, 1.6))
    ink = style.other_ink if sheet.chance(0.75) else style.ink
    suffix = random.choice(["", "", "", "T", " m", "m", "ft"])
    for _ in range(count):
        place = sheet.anywhere()
        words = height_at(place) + suffix
        side = np.array([(1, 0), (1, 0), (-1, 0), (1, -1), (0.6, 1.3), (0, -1.3), (0, 1.3)][random.integers(7)])
        centre = place + side * face.height * (0.45 * len(words) * face.stretch + 0.7, 1)
        if not sheet.write(words, face, centre, 0, ink, is_number=True):
            continue
        size = face.height * random.uniform(0.22, 0.4)
        symbol = random.choice(["cross", "cross", "plus", "triangle", "dot", "dot", "peak"])
        if symbol == "dot":
            _dot(sheet, place, random.uniform(0.35, 0.7) * size, ink)
        elif symbol == "peak":
            sheet.picture.fill(place + 1.2 * size * np.array(_SYMBOLS["triangle"][0]), ink)
        else:
            sheet.picture.stroke(place + size * np.array(_SYMBOLS[symbol]), random.uniform(0.7, 1.3), ink)


def draw_collar(sheet: Sheet) -> None:
    """Cuts the map off at a frame or a margin, and puts ticks, numbers and perhaps a colour bar beyond it."""
    random, style = sheet.random, sheet.style
    size = np.array(sheet.shape[::-1])
    left, top = size * random.uniform(-0.15, 0.35, 2)
    right, bottom = size * random.uniform(0.65, 1.15, 2)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    if sheet.chance(0.3):
        corners[:4] += random.normal(0, 4, (4, 2))
        corners[4] = corners[0]
    around = np.array([(-9, -9), (-9, 9), (9, 9), (9, -9), (-9, -9)]) * size
    outside = Path.make_compound_path(Path(around, closed=True), Path(corners, closed=True))
    sheet.picture.fill(outside, style.paper)
    sheet.erase(outside)
    inside = Path(corners, closed=True)
    sheet.texts = [text for text in sheet.texts if inside.contains_points(text.box(text.length, text.height)).all()]
    width = log_uniform(random, 0.7, 2.5)
    if sheet.chance(0.85):
        sheet.picture.stroke([corners], width, style.other_ink)
        sheet.marks["other"].stroke([corners], 3)
    face = Face.any(random, log_uniform(random, 7, 18))
    for start, end, outward in zip(corners, corners[1:], np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]), strict=False):
        if outward[0] == 1 and sheet.chance(0.6):
            start, end = _color_bar(sheet, start[0] + random.uniform(8, 25), top, bottom, width)
        elif sheet.chance(0.3):
            continue
        tick = random.uniform(3, 8) * random.choice([1, 1, -1])
        for place in np.linspace(start, end, random.integers(3, 9)):
            sheet.picture.stroke([np.array([place, place + tick * outward])], width, style.other_ink)
            words = any_number(random)
            centre = place + outward * (10 + face.height * np.array([0.45 * len(words), 0.7]))
            sheet.write(words, face, centre, 0, style.other_ink, is_number=True)


def _color_bar(sheet: Sheet, left: float, top: float, bottom: float, width: float) -> np.ndarray:
    """Gives the ends of its right side."""
    right = left + sheet.random.uniform(10, 28)
    edges = np.linspace(top, bottom, sheet.random.choice([6, 9, 14, 80]))
    colors = (sheet.style.fills or colormaps["viridis"])(np.linspace(1, 0, len(edges)))
    for edge, fill in zip(edges, colors, strict=True):
        sheet.picture.fill(np.array([(left, edge), (right, edge), (right, bottom), (left, bottom)]), fill)
    outline = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    sheet.picture.stroke([outline], width, sheet.style.other_ink)
    return outline[1:3]
