"""The files that an output names. They go into one folder beside it, so that it stands alone."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from scenec.scene import Scene, Texture
from scenec.stages import Context, plain_name
from scenec_plugins.vrml.native import Attachment, Origin
from scenec_plugins.vrml.syntax.elements import Document, Element, Head
from scenec_plugins.vrml.syntax.printer import Printer
from scenec_plugins.vrml.syntax.values import Strings


class AssetFolder:
    """The folder beside one output."""

    def __init__(self, output: Path, syntax: str, origins: list[Origin], context: Context) -> None:
        """`syntax` is the suffix for inlined files."""
        self._syntax = syntax
        # It keeps the output's suffix, since a.wrl and a.wrz may differ.
        self._folder = output.with_name(f"{plain_name(output.name)}_files")
        self._context = context
        self._attachments = {key: found for origin in origins for key, found in origin.attachments.items()}
        self._names: dict[bytes | Document, str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._unwritten: list[bytes | Document] = []

    def attach(self, texture: Texture) -> Strings:
        """The address for a texture that is to be written there."""
        name = f"{PurePath(texture.name).stem or 'texture'}.{'jpg' if texture.format == 'jpeg' else 'png'}"
        addresses = Strings([name])
        self._attachments[id(addresses)] = addresses, Attachment(0, name, texture.data)
        return addresses

    def addresses(self, given: Strings, *, from_within: bool = False) -> list[str]:
        """The addresses, with the one that was found replaced by its copy's."""
        _, found = self._attachments.get(id(given), (None, None))
        if not (found and found.name) or isinstance(
            found.content, Scene
        ):  # Another format's model is written in place.
            return given
        address = self._name(found) if from_within else f"{self._folder.name}/{self._name(found)}"
        return [*given[: found.index], address + (found.fragment and f"#{found.fragment}"), *given[found.index + 1 :]]

    def write_files(self, replaced: Mapping[Element, Element], printer_for: Callable[[Head | None], Printer]) -> None:
        """Writes each file that has been named. `replaced` is as for the `Printer`."""
        while self._unwritten:
            content = self._unwritten.pop()
            with self._context.create(self._folder / self._names[content]) as stream:
                if isinstance(content, bytes):
                    stream.write(content)
                    continue
                scope = replace(content.scope, root=replaced.get(content.scope.root, content.scope.root))
                stream.writelines(printer_for(content.head).text(replace(content, scope=scope)))

    def _name(self, found: Attachment) -> str:
        assert not isinstance(found.content, Scene)
        if found.content not in self._names:
            path = PurePath(_plain(found.name))
            if isinstance(found.content, Document):
                path = PurePath(f"{PurePath(path.name.removesuffix('.gz')).stem}{self._syntax}")
            name = path.name
            while name.lower() in self._taken:
                self._uses[path.name.lower()] += 1
                name = f"{path.stem}-{self._uses[path.name.lower()] + 1}{path.suffix}"
            self._taken.add(name.lower())
            self._names[found.content] = name
            self._unwritten.append(found.content)
        return self._names[found.content]


def _plain(name: str) -> str:
    """Viewers disagree on escapes in an address, so a name needs none."""
    return re.sub(r"[^\w.$-]|^\.", "_", name, flags=re.ASCII)[-150:]
