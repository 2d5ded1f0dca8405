"""Puts a stage's options into words, for `scenec plugins` and the reference pages."""

import json
from typing import Any, NamedTuple

from scenec.stages.declarations import Stage

_WORDS = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "mapping"}


class OptionHelp(NamedTuple):
    """One option, in words."""

    name: str
    takes: str
    default: str
    """As it would be typed; "required"; or empty where the text tells."""
    text: str


def describe_options(stage: Stage) -> list[OptionHelp]:
    """Each of its options, in their order."""
    schema = stage.options.model_json_schema()
    return [
        OptionHelp(
            name,
            _takes(field),
            "required" if name in schema.get("required", ()) else _typed(field.get("default")),
            " ".join(field.get("description", "").split()),
        )
        for name, field in schema["properties"].items()
    ]


def _typed(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_typed, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _takes(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(_takes(choice) for choice in schema["anyOf"] if choice.get("type") != "null"))
    if "enum" in schema:
        return ", ".join(map(str, schema["enum"]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_takes, schema['prefixItems']))}]"
    if schema.get("type") == "array":
        return f"list of {_takes(schema.get('items', {}))}"
    kind = schema.get("format") or schema.get("type", "object")
    return str(_WORDS.get(kind, kind))
