"""Lowers clips to the keys that a format holds."""

from dataclasses import replace

import numpy as np

from scenec.export.capabilities import Feature
from scenec.scene import Channel, Clip

_STEPS_OF_A_CURVE = 8
_NEEDS = {"scale": Feature.SCALE_KEYS, "weights": Feature.MORPHS}


def lower_clips(clips: list[Clip], features: Feature) -> list[Clip]:
    """Each clip that needs no change stays the same object."""
    return [_lowered(clip, features) for clip in clips] if Feature.ANIMATION in features else []


def _lowered(clip: Clip, features: Feature) -> Clip:
    channels = [channel for channel in clip.channels if _NEEDS.get(channel.property, Feature.ANIMATION) in features]
    if Feature.CURVES not in features:
        channels = list(map(_with_linear_keys, channels))
    return clip if channels == clip.channels else replace(clip, channels=channels)


def _with_linear_keys(channel: Channel) -> Channel:
    """Two keys at one time make a step."""
    if channel.interpolation == "linear":
        return channel
    if channel.interpolation == "step":
        times = channel.times.repeat(2)[1:]
        values = channel.values.repeat(2, axis=0)[:-1]
    else:
        keys = np.arange(len(channel.times))
        times = np.interp(np.arange(keys[-1] * _STEPS_OF_A_CURVE + 1) / _STEPS_OF_A_CURVE, keys, channel.times)
        values = channel.at(times)
    return replace(channel, times=times, values=values, interpolation="linear")
