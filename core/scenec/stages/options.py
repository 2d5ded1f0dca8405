"""The base of every stage's options."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationInfo, field_validator, model_validator


def plain_key(key: object) -> str:
    """`Pixel-Size` is `pixel_size`."""
    return "_".join(str(key).lower().replace("-", " ").split())


class Options(BaseModel):
    """Subclass it with a field for each option, and a docstring under each field: that is its help."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Adds the docstrings. pydantic's own way reads every plugin's source at each start, a tenth of a small job."""
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for owner in cls.__mro__[: cls.__mro__.index(Options)]:
            for name, text in _field_docstrings(owner):
                if name in cls.model_fields:
                    properties.get(cls.model_fields[name].alias or name, {}).setdefault("description", text)
        return schema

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


def _field_docstrings(owner: type) -> Iterator[tuple[str, str]]:
    try:
        source = textwrap.dedent(inspect.getsource(owner))
        definition = ast.parse(source).body[0]
    except (OSError, TypeError, IndentationError):  # It was typed at a prompt, or made by a function.
        return
    for statements in pairwise(getattr(definition, "body", ())):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, inspect.cleandoc(text)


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
