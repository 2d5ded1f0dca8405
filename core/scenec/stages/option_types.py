"""Types for options that several stages share."""

import os
from dataclasses import dataclass
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, PositiveFloat, PositiveInt, ValidationInfo
from pydantic_core import PydanticCustomError

from scenec.errors import InputError, quoted
from scenec.runtime.paths import require_file, typed_path
from scenec.scene import Color
from scenec.units import UnitName, unit_named

MISSING_FILE = "missing_file"


def single_or_tuple(count: int, item: Any) -> BeforeValidator:
    """Lets a tuple option also accept a single value, which is repeated to fill the tuple.

    Args:
        count: The length of the tuple.
        item: The type of each item, for the JSON Schema.

    Returns:
        A validator to use in `Annotated`.

    Example:
        ```python
        from typing import Annotated

        from scenec.stages import Options, single_or_tuple

        class ScaleOptions(Options):
            factor: Annotated[tuple[float, float, float], single_or_tuple(3, float)] = (1, 1, 1)

        assert ScaleOptions(factor=2).factor == (2, 2, 2)
        ```
    """

    def repeat_single(value: object) -> object:
        return value if isinstance(value, list | tuple) else (value,) * count

    return BeforeValidator(repeat_single, json_schema_input_type=item | GenericAlias(tuple, (item,) * count))


def _input_file(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, str | os.PathLike):
        return value
    path = typed_path(value, info.context["folder"] if info.context else Path())
    try:
        require_file(path)
    except InputError as error:
        raise PydanticCustomError(MISSING_FILE, "{reason}", {"reason": str(error)}) from None
    return path


@dataclass(frozen=True)
class Destination:
    """The path of an additional output. It is not a `Path`, so that a job does not mistake it for an input."""

    path: Path


def _output_file(value: object, info: ValidationInfo) -> Destination:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"should be the path of a file, not {quoted(value)}")
    return Destination(typed_path(value, info.context["folder"] if info.context else Path()))


def _normalise_unit(value: object) -> object:
    return unit_named(value) or value if isinstance(value, str) else value


def _wkt(name: str) -> str:
    from scenec.geo.crs import to_wkt

    return to_wkt(name)


def _color(value: object) -> Color:
    from PIL.ImageColor import getrgb

    try:
        red, green, blue = getrgb(str(value))[:3]
    except ValueError:
        raise ValueError(f'{quoted(value)} is not a colour; write a name, or "#rrggbb" in quotes') from None
    return red / 255, green / 255, blue / 255


InputFile = Annotated[Path, BeforeValidator(_input_file)]
"""An option type for a file to read, relative to the pipeline file.

It must exist, and the job will not overwrite it.
"""

OutputFile = Annotated[Destination, PlainValidator(_output_file, json_schema_input_type=Path)]
"""An option type for an additional file to write, relative to the pipeline file.

Pass its `path` to `Context.create`.
"""

Unit = Annotated[UnitName, BeforeValidator(_normalise_unit)]
"""An option type for a unit of length, such as `ft` or `feet`. The stage receives a key of `scenec.units.METRES`."""

Crs = Annotated[str, AfterValidator(_wkt), BeforeValidator(str, json_schema_input_type=str | int)]
"""An option type for a coordinate reference system: an EPSG code, a PROJ string or WKT. The stage receives WKT."""

ColorName = Annotated[Color, BeforeValidator(_color, json_schema_input_type=str)]
"""An option type for a CSS colour. The stage receives red, green and blue, each from 0 to 1."""

StepPair = Annotated[tuple[PositiveInt, PositiveInt], single_or_tuple(2, PositiveInt)]
"""An option type for two positive integers, horizontal and vertical. A single value sets both."""

_Size = Annotated[PositiveFloat, Field(lt=1e12)]

SizePair = Annotated[tuple[_Size, _Size], single_or_tuple(2, PositiveFloat)]
"""An option type for two positive lengths, horizontal and vertical. A single value sets both."""
