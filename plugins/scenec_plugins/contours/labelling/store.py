"""Loads and saves the picks, edits and options of one image on the labelling page.

They are stored only in the pipeline file, so that several browser tabs and a text editor can all change them.
"""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveFloat

from scenec.stages import Unit
from scenec.units import METRES, unit_named
from scenec_plugins.contours.conventions import stated_depths
from scenec_plugins.contours.evidence.picks import load_picks
from scenec_plugins.contours.labelling.pipeline_file import PipelineFile, flow_sequence
from scenec_plugins.contours.options import ContourOptions, Edit

Row = tuple[float, float, float]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Rows(_StrictModel):
    picks: list[Row] = []
    edits: list[Edit] = []


class _Settings(_StrictModel):
    interval: PositiveFloat | None = None
    pixel_size: PositiveFloat | None = None
    """The size of a pixel on the ground, in metres."""
    height_unit: Unit | None = None
    depths: bool | None = None
    ink: str | None = None
    crop: tuple[int, int, int, int] | None = None


class Change(_StrictModel):
    """Describes the changes from one user action on the labelling page.

    It contains only what changed, so that it cannot overwrite changes that were made elsewhere.
    """

    add: _Rows = _Rows()
    remove: _Rows = _Rows()
    set: _Settings = _Settings()


class LabelStore:
    """Reads and updates the labelling of one image, which is saved in a pipeline file."""

    def __init__(self, image_path: Path, pipeline: Path) -> None:
        self.image_path = image_path
        self.pipeline = pipeline
        self._parsed: PipelineFile | None = None

    @property
    def _saved(self) -> PipelineFile:
        """The pipeline as it is saved, for reading only. Parsing is slow, so it is repeated only after a change."""
        if not (self._parsed and self._parsed.is_current):
            self._parsed = PipelineFile(self.pipeline, self.image_path)
        return self._parsed

    @property
    def options(self) -> ContourOptions:
        """The image's options, as they are currently saved in the pipeline file."""
        return self._saved.options

    @property
    def state(self) -> dict[str, Any]:
        """The picks, edits and settings for the page, in the format that `web/src/label/labelling.ts` describes."""
        file = self._saved
        options = file.options
        picks, heading = _picks_of(options)
        settings = {
            "interval": options.interval,
            "pixel_size": options.pixel_size and options.pixel_size[0] * METRES[options.ground_unit or "m"],
            "height_unit": options.height_unit or unit_named(heading),
            "depths": stated_depths(heading, options),
            "ink": file.get("ink"),
            "crop": options.crop,
        }
        saved = self.pipeline.name if self.pipeline.exists() else None
        return {"picks": picks, "edits": options.edits, "settings": settings, "savedIn": saved}

    @property
    def has_other_steps(self) -> bool:
        """Whether the pipeline has other inputs or passes, whose effect the labelling page does not show."""
        return self._saved.has_other_steps

    def change(self, change: Change) -> None:
        """Applies a change to the pipeline file, and saves the file if the resulting options are valid."""
        load_picks(change.add.picks)  # This rejects the numbers that would make the saved picks unreadable.
        file = PipelineFile(self.pipeline, self.image_path)
        options = file.options
        if isinstance(options.picks, Path) and (change.add.picks or change.remove.picks):
            # The picks are copied into the pipeline, so the information in their file's heading is saved as options.
            picks, heading = _picks_of(options)
            file.set("height_unit", options.height_unit or unit_named(heading))
            file.set("depths", stated_depths(heading, options))
            file.set("picks", [_yaml_row(pick) for pick in picks])
        for name in ("picks", "edits"):
            _change_rows(file, name, getattr(change.add, name), getattr(change.remove, name))
        for name, value in change.set.model_dump(exclude_unset=True).items():
            unit_size = METRES[options.ground_unit or "m"] if name == "pixel_size" else 1
            file.set(name, _int_if_whole(value / unit_size) if isinstance(value, float) else value)
        if file.options != options or not self.pipeline.exists():
            if file.get("picks") and file.get("interval"):  # A conversion might now skip the text that the page uses.
                file.set("read_text", True)
            file.save()


def _picks_of(options: ContourOptions) -> tuple[list[Row], str]:
    """Returns the picks as (x, y, height) rows, and the heading of the height column if they come from a file."""
    picks, heading = load_picks(options.picks or [])
    return [(pick.x, pick.y, pick.height) for pick in picks], heading


def _change_rows(file: PipelineFile, name: str, added: list[Any], removed: list[Any]) -> None:
    """Adds and removes rows of a list option in place, so that the remaining rows keep their comments."""
    if not added and not removed:
        return
    rows = file.get(name) or []
    for row in removed:
        numbers = [number for number, old in enumerate(rows) if tuple(old) == row]
        if numbers:
            del rows[numbers[-1]]
    for row in added:
        rows.append(_yaml_row(row))
    file.set(name, rows)


def _yaml_row(row: tuple[Any, ...]) -> list[Any]:
    return flow_sequence(tuple(_int_if_whole(value) if isinstance(value, float) else value for value in row))


def _int_if_whole(number: float) -> float:
    return int(number) if number.is_integer() else number
