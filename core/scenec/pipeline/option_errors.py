"""Words pydantic's findings for people: one sentence for each wrong option."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scenec.errors import InputError, ScenecError, UsageError, quoted, suggestion
from scenec.pipeline.document import Location
from scenec.stages import Stage
from scenec.stages.option_types import MISSING_FILE

Finding = tuple[type[ScenecError], str, Location]

_NUMBER = "should be a number"
_WHOLE_NUMBER = "should be a whole number"
_LIST = "should be a list"
_WORDING = {
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "int_parsing": _WHOLE_NUMBER,
    "int_type": _WHOLE_NUMBER,
    "int_from_float": _WHOLE_NUMBER,
    "tuple_type": _LIST,
    "list_type": _LIST,
    "path_type": "should be the path of a file",
}


def explain(error: ValidationError, stage: Stage, given: dict[str, Any], rivals: Sequence[Stage]) -> Iterator[Finding]:
    """`rivals` are the other stages that could have been meant, such as `dem` for a picture."""
    by_option: dict[Location, list[ErrorDetails]] = {}
    for details in error.errors(include_url=False):
        by_option.setdefault(details["loc"][:1], []).append(details)
    misspelt = any(group[0]["type"] == "extra_forbidden" for group in by_option.values())
    for group in by_option.values():
        # A union fails once for each of its kinds. The one that got furthest is the one that was meant.
        details = max(group, key=lambda d: (len(_reach(d["loc"], given)[0]), not d["type"].endswith("_type")))
        if not (misspelt and details["type"] == "missing" and len(details["loc"]) == 1):
            yield _finding(details, stage, given, rivals)


def _reach(location: Location, value: Any) -> tuple[Location, Any]:
    """The part of `location` that leads through the user's data, without the names of a union's kinds."""
    path: Location = ()
    for part in location:
        in_list = isinstance(value, list | tuple) and isinstance(part, int) and part < len(value)
        if in_list or (isinstance(value, dict) and part in value):
            path = (*path, part)
            value = value[part]
    return path, value


def _finding(details: ErrorDetails, stage: Stage, given: dict[str, Any], rivals: Sequence[Stage]) -> Finding:
    location, value = _reach(details["loc"], given)
    name = ".".join(map(str, location))
    kind = details["type"]
    last = details["loc"][-1:]
    if kind == MISSING_FILE:
        return InputError, details["msg"], location
    if kind == "extra_forbidden" and len(location) == 1:
        words = [*stage.options.model_fields, "type", *([] if stage.kind == "pass" else ["path"])]
        owners = [rival.name for rival in rivals if name in rival.options.model_fields]
        hint = f"{owners[0]} has, so did you mean `type: {owners[0]}`?" if owners else suggestion(name, words)
        message = f"{stage.name} has no option {quoted(name)}; {hint}"
    elif kind == "missing" and isinstance(last[0], str):
        message = f"{name or stage.name} needs `{last[0]}`"
    elif kind in ("missing", "too_short"):
        message = f"{name} has too few values: {quoted(value)}"
    elif kind == "too_long":
        message = f"{name} has too many values: {quoted(value)}"
    elif kind == "literal_error":
        choices = re.findall(r"'([^']*)'", details["ctx"]["expected"])
        message = f"{name} cannot be {quoted(value)}; {suggestion(value, choices)}"
    elif kind == "value_error":
        message = f"{name or stage.name}: {details['ctx']['error']}"
    else:
        wording = _WORDING.get(kind) or details["msg"].removeprefix("Input ").replace("a valid ", "a ")
        message = f"{name} {wording}, not {quoted(value)}"
    return UsageError, message, location
