"""One picture's clicks and edits, and the pipeline that keeps them."""

import os
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from scenec.errors import InputError
from scenec.geo.units import METRES, unit_named
from scenec.stages import Context
from scenec_plugins.contours.control.picks import holds_depths, load_picks
from scenec_plugins.contours.frame.page import open_map
from scenec_plugins.contours.labelling.preview import Preview
from scenec_plugins.contours.options import ContourOptions

_KEPT = ("picks", "edits", "interval", "pixel_size", "height_unit", "ink", "crop")


class Work:
    """A picture that is being labelled, and the pipeline that keeps each change."""

    def __init__(self, picture: Path, pipeline: Path) -> None:
        self._path = picture
        self._pipeline = pipeline
        with Context() as context:
            context.name_input(picture)
            self.image = open_map(picture, self._options(self._opened()[1]), context).image
        self.preview = Preview(self.image, picture)

    @property
    def state(self) -> dict[str, Any]:
        """The picks, edits and options, for the page."""
        _, entry = self._opened()
        options = self._options(entry)
        found, heading = load_picks(options.picks or [])
        sign = -1 if holds_depths(heading, [pick.height for pick in found]) else 1
        picks = [[pick.x, pick.y, sign * pick.height] for pick in found]
        edits = list(map(list, options.edits))
        size = options.pixel_size and options.pixel_size[0] * METRES[options.ground_unit or "m"]
        return {
            "picks": picks,
            "edits": edits,
            "interval": options.interval,
            "pixel_size": size,
            "height_unit": options.height_unit or unit_named(heading) or "m",
            "ink": entry.get("ink"),
            "crop": options.crop and list(options.crop),
        }

    def update(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Saves it first, so that no click is lost to a mistake in another."""
        document, entry = self._opened()
        before = self.state
        state = before | changes
        if state["picks"] != before["picks"] and isinstance(file := self._options(entry).picks, Path):
            if unit := unit_named(load_picks(file)[1]):  # The picks leave their file, and its heading, as they are.
                entry.setdefault("height_unit", unit)
            entry["picks"], before["picks"] = [], []
        for name in (name for name in _KEPT if state[name] != before[name]):
            if not state[name]:
                entry.pop(name, None)
            elif name in ("picks", "edits"):
                _change_rows(entry.setdefault(name, []), before[name], state[name])
            elif name == "pixel_size":
                unit = self._options(entry).ground_unit
                entry[name] = state[name] / METRES[unit] if unit else state[name]
            else:
                entry[name] = _on_one_line(state[name]) if isinstance(state[name], list) else state[name]
        options = self._options(entry)
        with Context() as context, context.create(self._pipeline) as stream:
            yaml = YAML()
            yaml.indent(mapping=2, sequence=4, offset=2)
            yaml.dump(document, stream)
        answer = self.preview.of(load_picks(options.picks or [])[0], options)
        return answer | {"saved": self._pipeline.name, "state": self.state}

    def _opened(self) -> tuple[Any, dict[str, Any]]:
        """Read anew each time, so that what the user writes in it stays."""
        if not self._pipeline.exists():
            entry = {"path": Path(os.path.relpath(self._path, self._pipeline.parent)).as_posix(), "type": "contours"}
            return {"inputs": [entry], "passes": ["simplify-terrain"], "outputs": [f"{self._path.stem}.glb"]}, entry
        try:
            document = YAML().load(self._pipeline.read_text(encoding="utf-8-sig"))
            return document, next(
                entry
                for entry in document["inputs"]
                if (self._pipeline.parent / entry["path"]).resolve() == self._path.resolve()
            )
        except MarkedYAMLError as error:
            raise InputError(str(error.problem), self._pipeline, error.problem_mark.line + 1) from None
        except (YAMLError, ValueError, TypeError, KeyError, StopIteration):
            raise InputError(
                f"is no pipeline that reads {self._path.name}; name another with --pipeline", self._pipeline
            ) from None

    def _options(self, entry: dict[str, Any]) -> ContourOptions:
        given = {name: value for name, value in entry.items() if name not in ("path", "type")}
        try:
            return ContourOptions.model_validate(given, context={"folder": self._pipeline.parent})
        except ValueError:
            raise InputError("has a mistake; `scenec run --check` names it", self._pipeline) from None


def _change_rows(rows: list[Any], old: list[Any], new: list[Any]) -> None:
    """In place, so that the rows that stay keep their comments."""
    for _, start, stop, first, last in reversed(
        SequenceMatcher(None, [*map(tuple, old)], [*map(tuple, new)], False).get_opcodes()
    ):
        if old[start:stop] != new[first:last]:
            for number in reversed(range(start, stop)):
                del rows[number]
            for row in reversed(new[first:last]):
                rows.insert(start, _on_one_line(row))


def _on_one_line(row: list[Any]) -> CommentedSeq:
    line = CommentedSeq(row)
    line.fa.set_flow_style()
    return line
