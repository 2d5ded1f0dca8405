"""Options that name nodes."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import BeforeValidator

from scenec.errors import quoted, suggestion
from scenec.scene import Node
from scenec.stages.context import Context


def _as_list(value: object) -> object:
    return [str(item) for item in (value if isinstance(value, list | tuple) else [value])]


NamePatterns = Annotated[tuple[str, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
"""One name or several, in which `*` and `?` are wildcards."""


def nodes_named(nodes: Sequence[Node], patterns: Sequence[str], option: str, context: Context) -> list[Node]:
    """Those that the patterns of this option fit. A pattern that fits none gets a warning."""
    found = []
    for pattern in patterns:
        named = [node for node in nodes if node.name and (node.name == pattern or fnmatchcase(node.name, pattern))]
        if not named:
            hint = suggestion(pattern, {node.name for node in nodes if node.name})
            context.warn(
                f"`{option}` finds no node named {quoted(pattern)}" + (f"; {hint}" if hint.endswith("?") else "")
            )
        found += named
    return found
