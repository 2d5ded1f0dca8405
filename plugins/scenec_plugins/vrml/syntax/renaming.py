"""Keeps links working when DEF names must change, and reports the changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from scenec.errors import quoted
from scenec.stages import Context
from scenec_plugins.vrml.syntax.elements import Element
from scenec_plugins.vrml.syntax.values import Strings

_MAX_NAMES_SHOWN = 5
_NAME_IN_TEXT = re.compile(r"""["'#]([^\s"'#\\]+)""")
"""Matches a string literal of a script, or the fragment of a URL."""


@dataclass
class Renaming:
    """The DEF names of a VRML or X3D input that had to be changed in the output."""

    changes: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each old name with its new one."""
    mentioned: set[str] = field(default_factory=set)
    """The old names that occur in text which cannot be updated safely, such as a Script's code."""

    def report(self, path: Path, context: Context) -> None:
        """Reports the changed DEF names, and warns of those that a Script or a PROTO instance mentions."""
        if self.changes:
            changes = _listed([f"{quoted(old)} to {quoted(new)}" for old, new in self.changes])
            context.report(f"{path.name}: DEF names are changed to be valid and unambiguous: {changes}")
        if self.mentioned:
            names = _listed(list(map(quoted, sorted(self.mentioned))))
            problem = f"a Script or a PROTO instance mentions DEF names that had to be changed: {names}"
            context.warn(f"{problem}; give those nodes unique names of letters and digits in the input", path)


def relinked(anchor: Element, names: Mapping[str, str]) -> Element:
    """Returns an Anchor whose links to viewpoints in its own file use their new names, or itself if none changes."""
    urls = Strings(anchor["url"])
    for index, url in enumerate(urls):
        if url.startswith("#") and names.get(old := unquote(url[1:]), old) != old:
            urls[index] = f"#{names[old]}"
    return anchor if urls == list(anchor["url"]) else anchor.with_fields(anchor.fields | {"url": urls})


def names_mentioned_by(nodes: Iterable[Element]) -> set[str]:
    """Returns the words in the nodes' text fields that may be the names of other nodes."""
    lists = (value for node in nodes for value in node.fields.values() if type(value) is Strings)
    return {name for texts in lists for text in texts for name in _NAME_IN_TEXT.findall(text)}


def _listed(items: list[str]) -> str:
    more = len(items) - _MAX_NAMES_SHOWN
    return ", ".join(items[:_MAX_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
