"""Measures, summarises and plots how far retargeted motion deviates from its source."""

import io
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.humanoid import FINGER_COUNT, Landmarks

_TOUCH_DISTANCE = 0.02  # metres
_FACE_DISTANCE = 0.1  # metres
_REACH_TOLERANCE = 1e-4  # metres
_VISIBLE_TILT = 5  # degrees
_PLOT_TITLES = {
    "hand": "distance of a wrist from its scaled position (including shifts that keep a contact)",
    "touch": "change in the gap between touching fingertips",
    "face": "distance of a fingertip from its position on the face",
    "reach": "distance by which a wrist is out of reach",
}
_WHEN_ABSENT = {
    "hand": "no hand contact",
    "touch": "no touch",
    "face": "no face contact",
    "reach": "no frame out of reach",
}


class RetargetErrors(NamedTuple):
    """The retargeting errors of the worse hand in each frame, in millimetres. NaN where an error does not apply."""

    hand: Floats
    touch: Floats
    face: Floats
    reach: Floats
    tilt: float
    """The largest angle by which a hand's orientation was changed, in degrees."""

    @classmethod
    def of(
        cls, source: Landmarks, result: Landmarks, goals: Floats, shortfalls: Floats, tilt: float = 0
    ) -> "RetargetErrors":
        """Compares the landmarks of a result with those of its source.

        `goals` contains the intended wrist positions, and `shortfalls` the distance by which each was out of reach.
        `tilt` is in radians.
        """
        frames = np.arange(len(source.eyes))
        gaps = _squared_fingertip_gaps(source)
        left, right = np.divmod(gaps.argmin(axis=1), FINGER_COUNT)
        old, new = (
            np.linalg.norm(marks.hands[0, frames, left] - marks.hands[1, frames, right], axis=1)
            for marks in (source, result)
        )
        touch = np.where(old < _TOUCH_DISTANCE, np.abs(new - old), np.nan)
        source_offsets, result_offsets = (
            marks.hands[:, :, :FINGER_COUNT] - marks.eyes[:, None] for marks in (source, result)
        )
        distances = np.sqrt(np.vecdot(source_offsets, source_offsets))
        moved = np.linalg.norm(
            np.take_along_axis(result_offsets - source_offsets, distances.argmin(axis=2)[..., None, None], 2)[:, :, 0],
            axis=-1,
        )
        face = np.fmax(*np.where(distances.min(axis=2) < _FACE_DISTANCE, moved, np.nan))
        reach = np.where(shortfalls.max(axis=0) > _REACH_TOLERANCE, shortfalls.max(axis=0), np.nan)
        hand = np.linalg.norm(result.wrists - goals, axis=-1).max(axis=0)
        return cls(1000 * hand, 1000 * touch, 1000 * face, 1000 * reach, float(np.degrees(tilt)))


def _squared_fingertip_gaps(marks: Landmarks) -> Floats:
    """Returns the squared distance between every left fingertip and every right fingertip, in each frame."""
    left, right = marks.hands[:, :, :FINGER_COUNT] - marks.hands[0, :, :1]
    squares = np.vecdot(left, left)[:, :, None] + np.vecdot(right, right)[:, None] - 2 * left @ right.mT
    return np.asarray(squares.reshape(len(left), -1))


def summarize_errors(errors: RetargetErrors) -> str:
    """Returns a line that gives the median and the maximum of each error, in millimetres."""
    parts = []
    for name in _PLOT_TITLES:
        values = getattr(errors, name)
        if count := np.count_nonzero(~np.isnan(values)):
            frames = "" if name == "hand" else f" in {count:,} frames"
            parts.append(f"{name} {np.nanmedian(values):.1f}/{np.nanmax(values):.1f}{frames}")
        else:
            parts.append(_WHEN_ABSENT[name])
    if errors.tilt >= _VISIBLE_TILT:
        parts.append(f"a hand was tilted by up to {errors.tilt:.0f} degrees")
    return f"{len(errors.hand):,} frames; errors in mm, median/worst: {'; '.join(parts)}"


def plot_errors(runs: list[tuple[Floats, RetargetErrors, RetargetErrors]], suffix: str) -> bytes:
    """Plots the errors of consecutive clips over time, and returns an image file in the format of `suffix`.

    Each item of `runs` has a clip's times, its errors, and the errors that copying rotations would give.
    """
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    ends = np.cumsum([0, *(times[-1] for times, *_ in runs)])
    times = np.concatenate([clip_times + start for (clip_times, *_), start in zip(runs, ends, strict=False)])
    figure = Figure(figsize=(9, 8), layout="constrained")
    panels = figure.subplots(len(_PLOT_TITLES), sharex=True)
    for number, (panel, title) in enumerate(zip(panels, _PLOT_TITLES.values(), strict=True)):
        for which, label, color in ((2, "copied rotations", "#c0392b"), (1, "retargeted", "#1f5fa8")):
            panel.plot(
                times,
                np.concatenate([run[which][number] for run in runs]),
                ".-",
                markersize=3,
                label=label,
                color=color,
            )
        panel.set(title=title, ylabel="mm", ylim=(0, max(panel.get_ylim()[1], 10)))
    panels[0].legend()
    panels[-1].set_xlabel("seconds")
    stream = io.BytesIO()
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
    with rc_context({"svg.hashsalt": "scenec"}):
        figure.savefig(stream, format=suffix[1:], metadata=undated.get(suffix))
    return stream.getvalue()
