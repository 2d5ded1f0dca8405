"""From an interpolator's fractions to seconds, and from several loops to one clip."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenec.scene import Channel, Clip
from scenec_plugins.vrml.syntax.elements import Element

_LONGEST_CYCLE = 12  # times the slowest sensor's, in the search for a time after which all repeat together
_MOST_REPEATED = 1_000_000  # numbers in one channel


def runs_by_itself(sensor: Element) -> bool:
    """Whether a TimeSensor loops from the start."""
    return bool(sensor["enabled"] and sensor["loop"] and sensor["stopTime"] <= sensor["startTime"])


def over_one_cycle(channel: Channel, sensor: Element) -> Channel:
    """The channel in seconds, from keys at fractions, which need not run from 0 to 1. A loop keeps its phase."""
    seconds = sensor["cycleInterval"]
    channel = _from_0_to_1(channel)
    if runs_by_itself(sensor) and (delay := sensor["startTime"] / seconds % 1):
        times = np.concatenate([channel.times + delay - 1, channel.times + delay])
        channel = _from_0_to_1(
            replace(channel, times=np.maximum.accumulate(times), values=np.tile(channel.values, (2, 1)))
        )
    return replace(channel, times=channel.times * seconds)


def _from_0_to_1(channel: Channel) -> Channel:
    inside = (channel.times >= 0) & (channel.times <= 1)
    ends = np.setdiff1d([0.0, 1.0], channel.times)
    times = np.concatenate([channel.times[inside], ends])
    values = np.concatenate([channel.values[inside], channel.at(ends)])
    order = np.argsort(times, kind="stable")
    return replace(channel, times=times[order], values=values[order])


def loops_together(running: dict[Element, list[Channel]]) -> Iterator[Clip]:
    """One clip for them all. A loop stays apart if it is so slow that the others' keys would be repeated endlessly."""
    group: dict[Element, list[Channel]] = {}
    densest = 0.0
    for sensor in sorted(running, key=lambda sensor: sensor["cycleInterval"]):
        if (
            densest * sensor["cycleInterval"] > _MOST_REPEATED
            and sensor["cycleInterval"] > 4 * next(iter(group))["cycleInterval"]
        ):
            yield _repeated(group)
            group = {}
            densest = 0.0
        group[sensor] = running[sensor]
        densest = max(densest, max(channel.values.size for channel in group[sensor]) * 4 / sensor["cycleInterval"])
    if group:
        yield _repeated(group)


def _repeated(running: dict[Element, list[Channel]]) -> Clip:
    cycles = np.array([sensor["cycleInterval"] for sensor in running])
    lengths = cycles.max() * np.arange(1, _LONGEST_CYCLE + 1)
    repeats = lengths[:, None] / cycles
    # If they never meet, each is stretched a little to fit: a jump would show more.
    length = lengths[np.abs(np.rint(repeats) / repeats - 1).max(axis=1).round(3).argmin()]
    channels = []
    for cycle, own in zip(cycles, running.values(), strict=True):
        for channel in own:
            count = round(length / cycle)
            times = ((channel.times / cycle + np.arange(count)[:, None]) * (length / count)).ravel()
            channels.append(
                replace(channel, times=np.maximum.accumulate(times), values=np.tile(channel.values, (count, 1)))
            )
    return Clip(next(iter(running)).name if len(running) == 1 else "all", channels)
