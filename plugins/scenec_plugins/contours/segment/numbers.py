"""Reads the numbers that are printed on a map, wherever the segmenter sees one."""

import re
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.special import softmax

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Bytes, group_means
from scenec_plugins.contours.inference import load_network
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.segment.segmenter import COARSE, Marks

_WEIGHTS = Path(__file__).with_name("reader.onnx")
_CHARACTERS = " 0123456789-."  # The first is the blank between characters.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,4})(\.\d+)?")
# pixels of the strip that the reader was trained on
_STRIP = (24, 80)
_DIGIT_HEIGHT = 13
_LONGEST = 66
_MARKED_HEIGHT = 0.6  # of a number's
_SMALLEST = 8  # samples in a number's mark
_MOST = 3000  # numbers on a map
# A number's height and way are known only roughly, so it is read at each of these sizes and turns.
_TRIALS = ((0.8, 0), (1, 0), (0.65, 0), (0.85, 0.07), (0.85, -0.07))
_ROOM = (0.45, 1.1)  # heights, for each character
_BY_LENGTH = {1: 0.4, 2: 0.8}  # A ring or a letter passes for a digit or two far more often than for more.
_SURE = 0.3
_SURE_IF_SHORT = 0.75
_BEYOND_DOUBT = 0.5


class Number(NamedTuple):
    """A number that was read on the map. Lengths are in cells."""

    value: float
    centre: Floats
    """Its row and column."""
    way: Floats
    """The unit vector along which it reads."""
    length: float
    height: float
    certainty: float

    @property
    def up(self) -> Floats:
        """The unit vector toward its top."""
        return np.array([-self.way[1], self.way[0]])


def read_numbers(cells: Bytes, marks: Marks) -> list[Number]:
    """Those that can be read with some certainty."""
    blobs, _ = ndimage.label(marks.number > 115)
    boxes = ndimage.find_objects(blobs)
    sizes = np.bincount(blobs[blobs > 0], minlength=1)
    numbers = []
    for blob in np.sort(np.argsort(-sizes, kind="stable")[: min(_MOST, np.count_nonzero(sizes >= _SMALLEST))]):
        box = boxes[blob - 1]
        places = (np.argwhere(blobs[box] == blob) + [part.start + 0.5 for part in box]) * COARSE - 0.5
        number = _read(cells, places)
        if number:
            numbers.append(number)
    return numbers


def without_digits(lines: Lines, numbers: list[Number], shape: tuple[int, ...]) -> Lines:
    """Less the strokes of those numbers: a nought that passed for a ring, or a digit that a line ran on into."""
    covered = Image.new("1", (shape[1], shape[0]))
    pen = ImageDraw.Draw(covered)
    for number in numbers:
        if number.certainty > _BEYOND_DOUBT:
            reach = number.way * (number.length / 2 + 1)
            ends = np.array([number.centre - reach, number.centre + reach])
            pen.line(ends[:, ::-1].ravel().tolist(), 1, round(number.height))
    is_covered = np.asarray(covered)[lines.cells(shape)]
    is_a_digit = lines.is_ring & (group_means(lines.owners, is_covered, len(lines.sizes)) > 0.5)
    runs = np.cumsum(np.diff(is_covered, prepend=False) | (np.diff(lines.owners, prepend=0) > 0))
    is_a_hook = is_covered & np.isin(runs, runs[lines.ends])
    return lines.only(~(is_a_digit[lines.owners] | is_a_hook))


def _read(cells: Bytes, places: Floats) -> Number | None:
    """Both ways along the mark; or every way, if it is too short to show one."""
    centre = places.mean(axis=0)
    spread = np.cov(places.T, bias=True) + np.eye(2) * COARSE**2 / 12
    variances, axes = np.linalg.eigh(spread)
    length, thickness = np.sqrt(12 * variances[::-1])
    is_long = length > 2 * thickness
    ways = np.exp(2j * np.pi * np.arange(0, 1, 1 / 2 if is_long else 1 / 12)) * (axes[:, 1] @ (1, 1j) if is_long else 1)
    height = thickness / _MARKED_HEIGHT
    trials = _TRIALS if is_long else _TRIALS[:2]
    strips = [
        _strip(cells, centre, way * np.exp(1j * turn), length, height * size)
        for way, (size, turn) in product(ways, trials)
    ]
    steps = softmax(load_network(_WEIGHTS).run(None, {"pixels": np.stack(strips)})[0], axis=1)
    best = None
    share = 1.0
    for way, own in zip(ways, np.split(steps, len(ways)), strict=True):
        for text in sorted({_likeliest(trial) for trial in own}):
            room = length / height / max(1, len(text))
            if _NUMBER.fullmatch(text) and _ROOM[0] < room < _ROOM[1] * (1 + 1 / len(text)):
                # Where a number reads both ways, as 6 and 9 do, it is more likely to be upright.
                certainty = np.sort(_chances(text, own))[-2:].mean() * (0.95 + 0.05 * way.imag)
                if certainty > (best.certainty if best else _SURE if is_long else _SURE_IF_SHORT):
                    best = Number(float(text), centre, np.array([way.real, way.imag]), length, height, certainty)
                    share = _BY_LENGTH.get(len(text), 1)
    return best and best._replace(certainty=best.certainty * share)


def _strip(cells: Bytes, centre: Floats, way: complex, length: float, height: float) -> Floats:
    down = height / _DIGIT_HEIGHT
    along = max(down, length / _LONGEST)
    axes = np.array([[way.imag, way.real], [-way.real, way.imag]]) * (down, along)
    offset = centre - axes @ (np.subtract(_STRIP, 1) / 2)
    planes = (cells[..., channel] for channel in range(3))
    sampled = [ndimage.affine_transform(plane, axes, offset, _STRIP, np.float32, 1, "nearest") for plane in planes]
    return np.asarray(np.stack(sampled) / 255)


def _likeliest(probabilities: Floats) -> str:
    """The likeliest character at each step, with repeats and blanks left out."""
    return "".join(_CHARACTERS[code] for code, _ in groupby(probabilities.argmax(axis=0)) if code)


def _chances(text: str, probabilities: Floats) -> Floats:
    """That each strip says this, summed over the ways to spell it in steps: the forward pass of CTC."""
    codes = np.array([_CHARACTERS.index(character) for character in f" {' '.join(text)} "])
    may_skip = codes[2:] != codes[:-2]
    states = np.zeros((len(probabilities), len(codes)))
    states[:, 0] = 1
    for step in probabilities[:, codes].transpose(2, 0, 1):
        arriving = states.copy()
        arriving[:, 1:] += states[:, :-1]
        arriving[:, 2:] += states[:, :-2] * may_skip
        states = arriving * step
    return np.asarray(states[:, -2:].sum(axis=1))
