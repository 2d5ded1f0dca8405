"""The simple movements of one hand, as offsets from its starting pose."""

import math

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import unit_vectors
from scenec.spatial import rotation
from scenec_plugins.sigml.directions import across, direction, direction_of, roll
from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.hands import MILLIMETRE
from scenec_plugins.sigml.tables import Movements
from scenec_plugins.sigml.tracks import eased

_WAVES = 3
_VERTICAL = 1e-6  # A direction is vertical if its horizontal part is less than this.
_WAVES_PER_CIRCLE = 6
_OSCILLATIONS = 2
_GROWTH = {"increasing": (0.4, 1.4), "decreasing": (1.4, 0.4)}
_ELLIPSE_AXES = {"h": "l", "v": "u", "ur": "ur", "ul": "ul"}
_CROSS_STROKES = {"plus": ("d", "r"), "x": ("dr", "dl")}
# The hand's axes about which a wrist movement oscillates: in phase, and a quarter of a cycle later
_WRIST_AXES = {
    "nodding": ((1, 0, 0), (0, 0, 0)),
    "swinging": ((0, -1, 0), (0, 0, 0)),
    "twisting": ((0, 0, -1), (0, 0, 0)),
    "stircw": ((-1, 0, 0), (0, 1, 0)),
    "stirccw": ((1, 0, 0), (0, 1, 0)),
}


def growth(kind: str, fractions: Floats) -> Floats:
    """Returns the factor for the size of an `increasing` or `decreasing` movement at each fraction of its time."""
    return np.asarray(np.interp(fractions, (0, 1), _GROWTH.get(kind, (1, 1))))


def straight_path(element: Element, fractions: Floats, sizes: Movements, distance: float | None) -> Floats:
    """Returns the offsets along a `directedmotion`. `distance` replaces its length if it has a target."""
    forward = direction_of(element, "direction")
    length = MILLIMETRE * sizes.straight.of(element.get("size")) if distance is None else distance
    # A movement that halts is at full speed when it stops, and waves are evenly spaced in time.
    done = fractions**2 if element.flag("halt") else fractions if element.get("zigzag_style") else eased(fractions)
    offsets = np.outer(done * length, forward)
    if curve := element.get("curve"):
        height = sizes.arc.of(element.get("curve_size"))
        # The arc is circular, until it is a semicircle. A higher one is a stretched semicircle.
        half_angle = 2 * math.atan(2 * min(max(height, 1e-6), 0.5))
        angles = half_angle * (2 * done - 1)
        offsets = np.outer(length / 2 * (1 + np.sin(angles) / math.sin(half_angle)), forward)
        bulge = (np.cos(angles) - math.cos(half_angle)) / (1 - math.cos(half_angle))
        offsets += np.outer(length * height * bulge, across(forward, roll(curve)))
    if element.get("zigzag_style"):
        offsets += np.outer(_waves(element, done, _WAVES, sizes), _first_wave(element, forward))
    return offsets


def _first_wave(element: Element, forward: Floats) -> Floats:
    """Returns the side to which a wavy path first swings: to the right of its course, or left if it is vertical."""
    if plane := element.get("ellipse_direction"):
        return across(forward, roll(_ELLIPSE_AXES[plane]))
    side = np.cross(forward, direction("u"))
    return unit_vectors(side) if np.abs(side).max() > _VERTICAL else direction("l")


def _waves(element: Element, fractions: Floats, count: float, sizes: Movements) -> Floats:
    wave = np.sin(math.tau * count * fractions)
    if element.get("zigzag_style") == "zigzag":
        wave = np.arcsin(wave) * 2 / np.pi
    amplitude = MILLIMETRE * sizes.zigzag.of(element.get("zigzag_size"))
    return np.asarray(wave * amplitude * growth(element.get("zigzag_incrdecr"), fractions))


def _circle_start(element: Element) -> Floats:
    """Returns the direction from a circle's centre to its start, which by default is its leftmost point."""
    axis, start = direction_of(element, "axis"), element.get("start")
    if start and element.get("end"):
        return across(axis, roll(start))
    # Animgen reads the start of a whole circle as an angle along the path: `u` is none, and `l` is a quarter turn.
    turn = rotation.from_axis_angle(axis, roll("u") - roll(start or "u"))
    return rotation.rotate(turn, across(axis, roll("l")))


def circle_turns(element: Element) -> float:
    """Returns the number of revolutions of a `circularmotion`, which may be a fraction."""
    turns = 1.0
    if end := element.get("end"):
        axis = direction_of(element, "axis")
        first, last = _circle_start(element), across(axis, roll(end))
        turns = round(math.atan2(np.cross(first, last) @ axis, first @ last) / math.tau, 6) % 1 or 1
    return turns + element.flag("clockplus") + element.flag("second_clockplus")


def circular_path(element: Element, fractions: Floats, sizes: Movements, *, is_opposite: bool) -> Floats:
    """Returns the offsets along a `circularmotion`, which is clockwise when seen along its axis.

    With `is_opposite`, the hand goes around the same circle half a revolution later, so its first offset is not zero.
    """
    axis, start, turns = direction_of(element, "axis"), _circle_start(element), circle_turns(element)
    angles = math.tau * turns * fractions + np.pi * is_opposite
    radius = MILLIMETRE * sizes.circle.of(element.get("size")) / 2
    radii = radius * growth(element.get("incrdecr"), fractions)
    if element.get("zigzag_style"):
        radii += _waves(element, fractions, round(_WAVES_PER_CIRCLE * turns), sizes) / 2
    outward = np.outer(np.cos(angles), start) + np.outer(np.sin(angles), np.cross(axis, start))
    offsets = radii[:, None] * outward - radii[0] * start
    if ellipse := element.get("ellipse_direction"):
        short = unit_vectors(np.cross(axis, across(axis, roll(_ELLIPSE_AXES[ellipse]))))
        offsets -= np.outer(offsets @ short, short) * (1 - sizes.ellipse.of(element.get("ellipse_size")))
    return np.asarray(offsets)


def cross_path(element: Element, fractions: Floats, sizes: Movements) -> Floats:
    """Returns the offsets along a `crossmotion`: two strokes that cross at their middles."""
    length = MILLIMETRE * sizes.straight.of(element.get("size"))
    first, second = (length * direction(stroke) for stroke in _CROSS_STROKES[element.get("cross", "plus")])
    corners = np.array([np.zeros(3), first, (first - second) / 2, (first + second) / 2])
    stroke = np.minimum(3 * fractions, 2).astype(int)
    return np.asarray(corners[stroke] + np.diff(corners, axis=0)[stroke] * eased(3 * fractions - stroke)[:, None])


def _envelope(fractions: Floats) -> Floats:
    """Returns weights that fade an oscillation in and out, so that it starts and ends at rest."""
    return eased((np.minimum(fractions, 1 - fractions) * 4 * _OSCILLATIONS).clip(0, 1))


def wrist_rotations(element: Element, fractions: Floats, sizes: Movements, *, is_opposite: bool) -> Floats:
    """Returns the rotations of a right hand during a `wristmotion`, in the hand's own frame."""
    angles = math.tau * _OSCILLATIONS * fractions + np.pi * is_opposite
    amplitude = (sizes.twist if element.get("motion") == "twisting" else sizes.wrist).of(element.get("size"))
    amplitudes = np.radians(amplitude) * _envelope(fractions)
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=1) * amplitudes[:, None]
    return rotation.exp(waves @ np.array(_WRIST_AXES[element.get("motion")]) / 2)


def finger_flutter(element: Element, fractions: Floats, sizes: Movements) -> Floats:
    """Returns the (frames, 4) angles that `fingerplay` adds to the knuckles. Each finger lags behind the last."""
    angles = math.tau * _OSCILLATIONS * fractions[:, None] - np.arange(4) * np.pi / 2
    is_moving = [digit in element.get("digits", "2345") for digit in "2345"]
    amplitudes = np.radians(sizes.fingerplay.of(element.get("size"))) * _envelope(fractions)
    return np.asarray((np.sin(angles) + 0.5) * amplitudes[:, None] * is_moving)
