"""Tests when `scenec label` counts a terrain as confirmed, and when it stops asking for heights."""

from types import SimpleNamespace

import numpy as np
import pytest

from scenec_plugins.contours.draft import DraftTerrain, KnownHeight
from scenec_plugins.contours.evidence.observations import HeightSource, Pick
from scenec_plugins.contours.labelling.progress import Outcome, has_stalled, has_wide_margin, is_confirmed
from scenec_plugins.contours.pieces.noise import NoiseModel
from scenec_plugins.contours.surface.sample_grid import SampleGrid

SLOPE = np.mgrid[:200, :200][0].astype(np.float32)
ACCEPTED_ERROR = 4.5  # This is 45% of the interval, as on any broken scan.
REACH = 10


def picks_every(distance, count):
    return [Pick(100, 5 + distance * number, 5 + distance * number) for number in range(count)]


def draft_of(picks, error_ratio):
    known = [KnownHeight(np.array([pick.y, pick.x]), pick.height, HeightSource.PICK, True, pick) for pick in picks]
    lines = SimpleNamespace(linked=SimpleNamespace(noise=NoiseModel(0.02)))
    area = SampleGrid(range(200), range(200))
    return DraftTerrain(area, SLOPE, None, 10, None, "", known, error_ratio * ACCEPTED_ERROR, lines=lines)


@pytest.mark.parametrize(
    ("distance", "changed", "change", "expected"),
    [
        (40, np.s_[:], 1, True),
        (40, np.s_[:], 5, False),  # The whole terrain moved.
        (40, np.s_[160:170, 95:105], 30, False),  # The last pick was a surprise.
        (2, np.s_[:], 0, False),  # The picks are too close together to test anything.
    ],
)
def test_a_narrowly_accepted_terrain_must_predict_the_latest_picks(distance, changed, change, expected):
    picks, before = picks_every(distance, 5), SLOPE.copy()
    before[changed] += change
    outcomes = {tuple(picks[:2]): Outcome(before, 1)}
    assert is_confirmed(draft_of(picks, 0.9), picks, REACH, lambda old: outcomes[tuple(old)]) == expected


@pytest.mark.parametrize(("count", "error_ratio", "expected"), [(5, 0.1, True), (5, 0.4, False), (50, 0.4, True)])
def test_a_low_estimate_is_trusted_if_enough_heights_support_it(count, error_ratio, expected):
    assert has_wide_margin(draft_of(picks_every(2, count), error_ratio)) == expected


@pytest.mark.parametrize(
    ("count", "before", "now", "expected"),
    [(12, 2.6, 2.3, True), (12, 1.0, 1.1, True), (12, 1.16, 1.06, False), (12, 3, 2, False), (11, 5, 5, False)],
)
def test_heights_are_requested_only_while_they_promise_to_be_enough(count, before, now, expected):
    picks = picks_every(15, count)
    assert has_stalled(draft_of(picks, now), picks, REACH, lambda _: Outcome(SLOPE, before)) == expected
