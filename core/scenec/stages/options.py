"""The base of every stage's options."""

from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator


def plain_key(key: object) -> str:
    """`Pixel-Size` is `pixel_size`."""
    return "_".join(str(key).lower().replace("-", " ").split())


class Options(BaseModel):
    """Subclass it with a field for each option, and a docstring under each field: that is its help."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, frozen=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, given: object) -> object:
        """Only its own keys. Those within a value, such as bone names, are the user's."""
        if not isinstance(given, dict):
            return given
        return {key if key in cls.model_fields else plain_key(key): value for key, value in given.items()}

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: object, info: ValidationInfo) -> object:
        allowed = list(_leaves(cls.model_fields[str(info.field_name)].annotation))
        if bool not in allowed and _holds_truth_value(value):  # pydantic would take `true` for 1
            raise ValueError("cannot be true or false")
        if isinstance(value, str):
            return next((word for word in allowed if isinstance(word, str) and word == value.lower()), value)
        return value


def _leaves(annotation: object) -> Iterator[object]:
    """The plain types and the literal words within a type."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield bool  # A model within a model judges its own values.
    elif arguments := get_args(annotation):
        for argument in arguments:
            yield from _leaves(argument)
    else:
        yield annotation


def _holds_truth_value(value: object) -> bool:
    value = list(value.values()) if isinstance(value, dict) else value
    return any(map(_holds_truth_value, value)) if isinstance(value, list | tuple) else isinstance(value, bool)
