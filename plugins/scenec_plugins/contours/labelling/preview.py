"""Converts a map's analysis to what `scenec label` shows. `web/src/label/reading.ts` describes the result."""

import io
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from PIL import Image

from scenec.scene import HeightField, Node, Scene, Texture, TextureMap
from scenec.units import METRES
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.evidence.observations import LEGIBLE_CERTAINTY
from scenec_plugins.contours.height_units import UNIT_NAMES
from scenec_plugins.contours.labelling.advice import advice_for
from scenec_plugins.contours.labelling.reading import MapReading
from scenec_plugins.contours.labelling.wording import page_wording
from scenec_plugins.contours.pieces.edits import WIPE_RADIUS
from scenec_plugins.contours.text.numbers import Number
from scenec_plugins.contours.view import flatten_alpha

_MAX_TEXTURE_SIZE = 2048  # The greatest width or height, in pixels.
_DARK_PAPER = 100  # A brightness from 0 to 255.
_MAX_PRINTED = 300
_READ = "read from the map"


def facts_of(reading: MapReading) -> dict[str, Any]:
    """Returns the labelling page's JSON data about a map, such as advice and units, without its lines or terrain."""
    draft, units = reading.draft, reading.units
    notes = list(reading.notes)
    if not reading.is_ink_used:
        notes.append("the ink is not used, because the terrain is more certain without it")
    summary = draft and f"{draft.origin}; {verdict.describe_agreement(draft)} {units.unit}"
    return {
        "advice": [asdict(step) for step in advice_for(reading)],
        "unit": {"symbol": units.unit, "metres": METRES[units.unit], "isAssumed": units.is_assumed},
        "isDepth": units.is_depth,
        "found": _found_settings(reading),
        "summary": summary and page_wording(summary),
        "notes": list(map(page_wording, notes)),
        "printed": _printed_heights(reading)[:_MAX_PRINTED],
        "suspects": [(pick.x, pick.y, pick.height) for pick in reading.suspects],
        "suggestedPicks": reading.suggestions,
        "wipeWidth": 2 * WIPE_RADIUS * (reading.linked.view.scale if reading.linked else 1),
    }


def _found_settings(reading: MapReading) -> dict[str, dict[str, Any]]:
    """Returns the value that is used for each setting that the user has not given, and the source of that value."""
    draft, units = reading.draft, reading.units
    stated = reading.sheet and reading.sheet.notes.interval
    interval = stated if not draft else draft.step if not draft.lines or draft.lines.levels else None
    no_interval = "uneven" if draft else "unknown"
    found = {
        "interval": (interval, no_interval if not interval else _READ if interval == stated else "inferred"),
        "pixel_size": _found_pixel_size(reading),
        "height_unit": (UNIT_NAMES.get(units.unit, units.unit), "assumed" if units.is_assumed else _READ),
        "depths": ("depths", _READ) if units.is_depth else ("heights", "assumed"),
    }
    return {name: {"value": value, "source": source} for name, (value, source) in found.items()}


def _found_pixel_size(reading: MapReading) -> tuple[float | None, str]:
    """Returns the size of a pixel in metres, if it is known, and the source of that value."""
    if scale := reading.map_scale:
        return float(np.mean(scale.pixel_size)), f"read from {scale.source}"
    size = None
    if reading.has_scale and reading.draft and reading.terrain:
        (field,) = Scene([reading.terrain]).find(HeightField)
        size = float(np.mean(field.spacing)) / reading.draft.area.columns.step
    return size, "from the georeference" if reading.has_scale else "unknown"


def _printed_heights(reading: MapReading) -> list[dict[str, Any]]:
    """Returns the heights that were read on the map, including the legible ones that the terrain does not use."""

    def entry(pixel: Any, height: float, number: Number | None, is_used: bool) -> dict[str, Any]:
        text = number and number.box.centre[::-1].round(1).tolist()
        return {"pick": (*pixel[::-1].round(1).tolist(), height), "text": text, "isUsed": is_used}

    if reading.draft:
        return [entry(item.pixel, item.height, item.number, item.fits) for item in reading.draft.known if not item.pick]
    numbers = reading.linked.sheet.numbers if reading.linked else []
    return [entry(item.box.centre, item.value, item, False) for item in numbers if item.certainty > LEGIBLE_CERTAINTY]


def draped(terrain: Node, texture: TextureMap) -> Scene:
    """Returns a scene of the terrain, with a texture of the whole map image on it."""
    scene = Scene([terrain])
    for ground in scene.find(HeightField):
        if ground.extent:
            ground.material = replace(ground.material, color_map=texture)
    return scene


def preview_texture(image: Image.Image) -> TextureMap:
    """Returns a map image as a texture that is small enough to send after every change."""
    image = flatten_alpha(image, None).convert("RGB")
    image.thumbnail((_MAX_TEXTURE_SIZE, _MAX_TEXTURE_SIZE))
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=88)
    return TextureMap(Texture(stream.getvalue(), "jpeg"))


def ink_at(image: Image.Image, position: list[float]) -> str:
    """Returns the colour of the darkest pixel near an (x, y) position, or of the palest on dark paper."""
    x, y = np.clip(position, 0, np.subtract(image.size, 1)).astype(int)
    pixels = np.asarray(flatten_alpha(image, None))
    near = pixels[max(0, y - 2) : y + 4, max(0, x - 2) : x + 4].reshape(-1, 3)
    is_dark = np.median(pixels[::8, ::8].max(axis=2)) < _DARK_PAPER
    shades = near.sum(axis=1)
    return "#" + bytes(near[shades.argmax() if is_dark else shades.argmin()]).hex()


def encode_png(image: Image.Image) -> bytes:
    """Encodes an image as PNG, quickly and with little compression."""
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=1)
    return stream.getvalue()
