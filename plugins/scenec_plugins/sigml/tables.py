"""Loads and validates `tables.toml`, with the user's overrides."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from scenec import limits
from scenec.errors import InputError, quoted, suggestion
from scenec.text import read_text

Number = Annotated[float, Field(ge=-2000, le=2000)]
Vector = tuple[Number, Number, Number]
Seconds = Annotated[float, Field(gt=0, le=10)]
JointLimit = Annotated[float, Field(ge=10, le=360)]
Keyframes = Annotated[list[dict[str, Number]], Field(min_length=1)]

# These are the names in a non-manual keyframe that are not morphs.
_BODY_CURVES = [f"{part}.{angle}" for part in ("head", "body", "eyes") for angle in ("pitch", "yaw", "roll")]
_BODY_CURVES += ["head.push", "left.raise", "left.hunch", "right.raise", "right.hunch"]
_BODY_CURVES += ["eyes.dominant", "eyes.nondominant"]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Constellations(_Table):
    """The settings for hands that meet at an edge of the non-dominant hand: which edge to use, and the clearance."""

    swap_edges: bool
    clearance: Annotated[float, Field(ge=0, le=100)]
    max_shift: Annotated[float, Field(ge=0, le=200)]


class WristLimits(_Table):
    """The greatest angles of the wrist and the forearm."""

    flexion: JointLimit
    deviation: JointLimit
    pronation: JointLimit
    supination: JointLimit


class Handshape(_Table):
    """A basic handshape. `tables.toml` describes the fields of this and the other tables."""

    fingers: Annotated[str, Field(pattern="^[2-5]*$")]
    bend: str = "straight"
    others: str = "closed"
    spread: tuple[Number, Number, Number, Number] = (0, 0, 0, 0)
    thumb: str = "alongside"
    opening: Number | None = None
    points: bool = False


class Thumb(_Table):
    """The position of the thumb's tip, when the fingers are extended and when they are closed."""

    open: Vector
    closed: Vector


class Site(_Table):
    """A point on the hand's surface, and the outward direction there."""

    position: Vector
    normal: Vector


class FingerSite(_Table):
    """A point on a finger or on the arm."""

    along: Annotated[float, Field(ge=0, le=3)]
    side: Literal["end", "dorsal", "palmar", "radial", "ulnar"]


class Location(_Table):
    """A location on the head or the torso."""

    anchor: Literal["eyes", "shoulders"]
    centre: Vector
    at: Vector
    beside: Vector
    normal: Vector | None = None
    distances: str
    paired: bool = False


class Sideways(_Table):
    """How far from the body's midline a hand in the signing space is, for a location's centre, `at` and `beside`."""

    centre: Number = 0
    at: Number
    beside: Number


class Distances(_Table):
    """The gap that each kind of contact leaves."""

    unstated: Number
    close: Number
    medium: Number
    armextended: Number
    sideways: Sideways | None = None

    def of(self, contact: str) -> float:
        """Returns the gap for a `contact` attribute, which may be empty. Any kind of touch leaves none."""
        return float(getattr(self, contact or "unstated", 0))


class Sizes(_Table):
    """A measurement, such as a length or an angle, for the small, medium and big forms of a movement."""

    small: Number
    medium: Number
    big: Number

    def of(self, size: str) -> float:
        """Returns the quantity for a `size` attribute, which may be empty."""
        return float(getattr(self, size or "medium"))


class Movements(_Table):
    """The lengths, angles and proportions of each kind of hand movement, such as a straight line or a circle."""

    straight: Sizes
    circle: Sizes
    arc: Sizes
    zigzag: Sizes
    ellipse: Sizes
    wrist: Sizes
    twist: Sizes
    fingerplay: Sizes


class Durations(_Table):
    """The durations of the parts of a sign."""

    transition: Seconds
    movement: Seconds
    circle: Seconds
    oscillation: Seconds
    back: Seconds
    hold: Seconds
    phoneme: Seconds
    fast: Seconds
    slow: Seconds
    tense: Seconds


class Tables(_Table):
    """All the data from which signs are synthesised."""

    constellations: Constellations
    wrist_limits: WristLimits
    bends: dict[str, Vector]
    thumbs: dict[str, Thumb]
    cee_openings: dict[str, Number]
    handshapes: dict[str, Handshape]
    hand_sites: dict[str, Site]
    finger_sites: dict[str, FingerSite]
    arm_sites: dict[str, FingerSite]
    locations: dict[str, Location]
    distances: dict[str, Distances]
    movements: Movements
    durations: Durations
    visemes: dict[str, dict[str, Number]]
    nonmanuals: dict[str, dict[str, Keyframes]]

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        references = [("distances", location.distances) for location in self.locations.values()]
        for shape in self.handshapes.values():
            references += [("bends", shape.bend), ("bends", shape.others), ("thumbs", shape.thumb)]
        for table, name in references:
            if name not in getattr(self, table):
                raise ValueError(f"the table `{table}` has no entry {quoted(name)}")
        return self

    @model_validator(mode="after")
    def _check_curves(self) -> Self:
        keyframes = [keyframe for codes in self.nonmanuals.values() for code in codes.values() for keyframe in code]
        for name in (name for keyframe in [*keyframes, *self.visemes.values()] for name in keyframe):
            if "." in name and name not in _BODY_CURVES:
                raise ValueError(f"{quoted(name)} is not an angle of the signer; {suggestion(name, _BODY_CURVES)}")
        return self


def load_tables(overrides: Path | None) -> Tables:
    """Returns the built-in tables, merged with those of the user's TOML file if there is one."""
    if overrides is None:
        return _built_in_tables()
    limits.BYTES.check(overrides.stat().st_size, overrides)
    try:
        given = tomllib.loads(read_text(overrides))
        return Tables.model_validate(_merged(_built_in_tables().model_dump(), given))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"the file is not valid TOML: {error}", overrides) from None
    except ValidationError as error:
        first = error.errors()[0]
        place = f"in `{'.'.join(map(str, first['loc']))}`: " if first["loc"] else ""
        raise InputError(place + first["msg"].removeprefix("Value error, "), overrides) from None


@cache
def _built_in_tables() -> Tables:
    return Tables.model_validate(tomllib.loads(files(__package__).joinpath("tables.toml").read_text(encoding="utf-8")))


def _merged(base: Any, given: Any, path: tuple[str, ...] = ()) -> Any:
    """Merges nested tables. A viseme is replaced as a whole, because the weights that it omits are zero."""
    if not (isinstance(base, dict) and isinstance(given, dict)) or path[:-1] == ("visemes",):
        return given
    return base | {key: _merged(base.get(key), value, (*path, key)) for key, value in given.items()}
