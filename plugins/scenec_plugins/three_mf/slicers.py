"""Reads what the projects of PrusaSlicer, Bambu Studio and their relatives add to 3MF: parts, names and filaments."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from scenec.text import Attributes
from scenec_plugins.three_mf.model import rgba_of
from scenec_plugins.three_mf.package import Package

_OBJECT_SETTINGS = ("Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config")
_BAMBU_SETTINGS = "Metadata/project_settings.config"
_PRUSA_SETTINGS = "Metadata/Slic3r_PE.config"
_SOLID = ("normal_part", "ModelPart")
_OTHER_KINDS = {
    **dict.fromkeys(("negative_part", "NegativeVolume"), "negative volume, which is not subtracted"),
    **dict.fromkeys(("support_blocker", "SupportBlocker"), "support blocker"),
    **dict.fromkeys(("support_enforcer", "SupportEnforcer"), "support enforcer"),
}


@dataclass(eq=False)
class Settings:
    """A slicer's settings for an object, or for one of its parts."""

    name: str = ""
    filament: int = 0
    """The number of the filament, from 1. With 0, a part has the filament of its object."""
    kind: str = _SOLID[0]
    id: int | None = None
    """The object of the component that this part is, in a Bambu project."""
    triangles: range | None = None
    """The triangles of the object's mesh that this part consists of, in a Prusa project."""
    parts: list["Settings"] = field(default_factory=list)

    @property
    def purpose(self) -> str:
        """Describes a part that is not printed, such as a support blocker. It is empty for a solid part."""
        return "" if self.kind in _SOLID else _OTHER_KINDS.get(self.kind, "slicer modifier")

    def part_for(self, position: int, object_id: int) -> "Settings | None":
        """Returns the slicer's settings for the component at `position` in this object, or None.

        Parts that share a mesh have the same id, so the part at that position is tried before any other with the id.
        """
        return next(
            (part for part in (*self.parts[position : position + 1], *self.parts) if part.id == object_id), None
        )


def object_settings(package: Package) -> dict[int, Settings]:
    """Returns the slicer's settings for the objects of the root model, by their ids."""
    objects: dict[int, Settings] = {}
    open_elements: list[Settings | None] = [None]

    def start(tag: str, attributes: Attributes, line: int) -> None:
        owner = open_elements[-1]
        settings = None
        if tag == "object":
            settings = objects[int(attributes["id"])] = Settings()
        elif owner and tag in ("part", "volume"):
            settings = Settings(kind=attributes.get("subtype", _SOLID[0]))
            if "lastid" in attributes:
                settings.triangles = range(int(attributes["firstid"]), int(attributes["lastid"]) + 1)
            else:
                settings.id = int(attributes["id"])
            owner.parts.append(settings)
        elif owner and tag == "metadata":
            _set(owner, attributes.get("key", ""), attributes.get("value", ""))
        open_elements.append(settings)

    def end(tag: str) -> None:
        open_elements.pop()

    for name in filter(package.__contains__, _OBJECT_SETTINGS):
        package.parse(name, start, end)
    return objects


def _set(settings: Settings, key: str, value: str) -> None:
    if key == "name":
        settings.name = value
    elif key == "extruder" and value.isdecimal():
        settings.filament = int(value)
    elif key in ("volume_type", "part_type"):
        settings.kind = value
    elif (key, value) == ("modifier", "1") and not settings.purpose:  # Older versions write only this.
        settings.kind = "ParameterModifier"


def filament_colors(package: Package) -> dict[int, tuple[float, ...]]:
    """Returns the colour in which the slicer shows each filament, by its number from 1."""
    lists = []
    if _BAMBU_SETTINGS in package:
        with suppress(orjson.JSONDecodeError, KeyError, TypeError):
            lists.append(list(orjson.loads(package.read(_BAMBU_SETTINGS))["filament_colour"]))
    if _PRUSA_SETTINGS in package:
        text = package.read(_PRUSA_SETTINGS).decode(errors="replace")
        for key in ("filament_colour", "extruder_colour"):  # An extruder's colour overrides its filament's.
            lists += [line.split(";") for line in re.findall(rf"^; {key} = (.*)", text, re.MULTILINE)]
    return {
        number: (*color[:3], 1.0)
        for colors in lists
        for number, text in enumerate(colors, 1)
        if (color := rgba_of(str(text).strip('"\r ')))
    }


def painted_filaments(code: str) -> list[int]:
    """Returns the filaments that a triangle is painted with, the most extensive first. 0 means unpainted.

    The code is a tree of subdivisions in hexadecimal digits, and is read from its end. A digit's low two bits are the
    number of sides that are split. If there are none, its high bits are the filament, or 3 if more digits follow.

    Raises:
        ValueError: The code is not such a tree.
    """
    digits = [int(digit, 16) for digit in code]
    areas = Counter[int]()
    pending = [2**60]
    try:
        while pending:
            area = pending.pop()
            filament, splits = divmod(digits.pop(), 4)
            if splits:
                pending += [area // (splits + 1)] * (splits + 1)
                continue
            has_more = filament == 3
            while has_more:
                has_more = digits[-1] == 15
                filament += digits.pop()
            areas[filament] += area
    except IndexError:
        raise ValueError(code) from None
    return [filament for filament, _ in areas.most_common()]
