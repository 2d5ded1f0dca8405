"""The base class of every stage's options."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationInfo, field_validator, model_validator


def normalise_key(key: object) -> str:
    """Normalises the spelling of an option's name, so that `Pixel-Size` becomes `pixel_size`."""
    return "_".join(str(key).lower().replace("-", " ").split())


class Options(BaseModel):
    """The base class for a stage's options, which is an immutable pydantic model.

    Declare a field for each option. The docstring under a field becomes that option's help. Unknown options are
    rejected, and an option's name may be written in any letter case, with hyphens or underscores.

    Example:
        ```python
        from pydantic import PositiveFloat

        from scenec.stages import ColorName, Options

        class OutlineOptions(Options):
            line_width: PositiveFloat = 1.0
            '''The width of the outline, in pixels.'''
            color: ColorName = (0, 0, 0)
            '''The colour of the outline.'''

        options = OutlineOptions(**{"line-width": 2, "color": "red"})
        assert (options.line_width, options.color) == (2, (1, 0, 0))
        ```
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Adds the fields' docstrings to the JSON Schema.

        pydantic's `use_attribute_docstrings` would parse every plugin's source at startup, which takes a tenth of the
        time of a small job.
        """
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for owner in cls.__mro__[: cls.__mro__.index(Options)]:
            for name, text in _field_docstrings(owner):
                if name in cls.model_fields:
                    properties.get(cls.model_fields[name].alias or name, {}).setdefault("description", text)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _normalise_keys(cls, given: object) -> object:
        """Normalises the names of the options. Keys within a value, such as bone names, are left unchanged."""
        if not isinstance(given, dict):
            return given
        return {key if key in cls.model_fields else normalise_key(key): value for key, value in given.items()}

    @field_validator("*", mode="before")
    @classmethod
    def _normalise_value(cls, value: object, info: ValidationInfo) -> object:
        """Rejects true or false for an option that is not boolean, and matches `Literal` choices in any letter case."""
        allowed = list(_leaf_types(cls.model_fields[str(info.field_name)].annotation))
        if bool not in allowed and _contains_bool(value):  # pydantic would convert `true` to 1.
            raise ValueError("cannot be true or false")
        if isinstance(value, str):
            return next((word for word in allowed if isinstance(word, str) and word == value.lower()), value)
        return value


def _field_docstrings(owner: type) -> Iterator[tuple[str, str]]:
    try:
        source = textwrap.dedent(inspect.getsource(owner))
        definition = ast.parse(source).body[0]
    except (OSError, TypeError, IndentationError):  # The class was defined interactively or dynamically.
        return
    for statements in pairwise(getattr(definition, "body", ())):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, inspect.cleandoc(text)


def _leaf_types(annotation: object) -> Iterator[object]:
    """Yields the simple types and the literal values within a type annotation."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield bool  # A nested model validates its own values.
    elif arguments := get_args(annotation):
        for argument in arguments:
            yield from _leaf_types(argument)
    else:
        yield annotation


def _contains_bool(value: object) -> bool:
    value = list(value.values()) if isinstance(value, dict) else value
    return any(map(_contains_bool, value)) if isinstance(value, list | tuple) else isinstance(value, bool)
