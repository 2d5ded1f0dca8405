"""Converts interpolator fractions to seconds, and combines several looping TimeSensors into one clip."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenec.scene import Channel, Clip
from scenec_plugins.vrml.syntax.elements import Element

_MAX_CYCLES = 12  # The search for a common period stops at this multiple of the slowest sensor's cycle.
_MAX_REPEATED_VALUES = 1_000_000  # The limit on the numbers in one channel after its keyframes are repeated.


def loops_from_start(sensor: Element) -> bool:
    """Checks whether a TimeSensor loops from the moment that the world is loaded."""
    return bool(sensor["enabled"] and sensor["loop"] and sensor["stopTime"] <= sensor["startTime"])


def over_one_cycle(channel: Channel, sensor: Element) -> Channel:
    """Converts a channel's times from fractions of a sensor's cycle to seconds.

    The fractions need not span 0 to 1. A looping sensor keeps the phase that its start time gives it.
    """
    seconds = sensor["cycleInterval"]
    channel = _from_0_to_1(channel)
    if loops_from_start(sensor) and (delay := sensor["startTime"] / seconds % 1):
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


def combined_loops(running: dict[Element, list[Channel]]) -> Iterator[Clip]:
    """Combines the animation channels of several looping TimeSensors into as few clips as possible.

    A loop gets a separate clip if it is so slow that the keyframes of the others would be repeated too often.
    """
    group: dict[Element, list[Channel]] = {}
    densest = 0.0
    for sensor in sorted(running, key=lambda sensor: sensor["cycleInterval"]):
        if (
            densest * sensor["cycleInterval"] > _MAX_REPEATED_VALUES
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
    """Returns one clip that repeats the animation of each looping TimeSensor until all their cycles end together."""
    cycles = np.array([sensor["cycleInterval"] for sensor in running])
    lengths = cycles.max() * np.arange(1, _MAX_CYCLES + 1)
    repeats = lengths[:, None] / cycles
    # If the cycles have no common period, each is stretched slightly, which is less visible than a jump.
    length = lengths[np.abs(np.rint(repeats) / repeats - 1).max(axis=1).round(3).argmin()]
    channels = []
    for cycle, sensor_channels in zip(cycles, running.values(), strict=True):
        for channel in sensor_channels:
            count = round(length / cycle)
            times = ((channel.times / cycle + np.arange(count)[:, None]) * (length / count)).ravel()
            channels.append(
                replace(channel, times=np.maximum.accumulate(times), values=np.tile(channel.values, (count, 1)))
            )
    return Clip(next(iter(running)).name if len(running) == 1 else "all", channels)
