"""Writes the files that an output refers to into one folder beside it, so that the output is self-contained."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from scenec.scene import Scene, Texture
from scenec.stages import Context, safe_file_name
from scenec_plugins.vrml.native import Attachment, FileSource, ScriptFiles
from scenec_plugins.vrml.syntax.elements import Document, Element, Head
from scenec_plugins.vrml.syntax.printer import Printer
from scenec_plugins.vrml.syntax.values import Strings
from scenec_plugins.vrml.writing.prototypes import ProtoPruner

_SCRIPT_INDEX = "script-files.json"


class AssetFolder:
    """The folder of textures, Inlines and other referenced files beside one output."""

    def __init__(self, output: Path, syntax: str, origins: list[FileSource], context: Context) -> None:
        """Chooses the folder for an output. `syntax` is the suffix that inlined files get."""
        self._syntax = syntax
        # The name includes the output's suffix, because a.wrl and a.wrz may have different content.
        self._folder = output.with_name(f"{safe_file_name(output.name)}_files")
        self._context = context
        self._attachments = {key: found for origin in origins for key, found in origin.attachments.items()}
        linked = [found.content for _, found in self._attachments.values() if isinstance(found.content, Document)]
        documents = {*linked, *(origin.document for origin in origins)}
        externs = (id(proto.urls) for document in documents for proto in document.externs)
        self._libraries = [self._attachments[key][1].content for key in externs if key in self._attachments]
        self._names: dict[bytes | Document, str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._unwritten: list[bytes | Document] = []

    def attach(self, texture: Texture) -> Strings:
        """Registers a texture to be written into the folder, and returns the `url` value that refers to it."""
        name = f"{PurePath(texture.name).stem or 'texture'}.{'jpg' if texture.format == 'jpeg' else 'png'}"
        urls = Strings([name])
        self._attachments[id(urls)] = urls, Attachment(0, name, texture.data)
        return urls

    def add_script_files(self, inputs: list[ScriptFiles]) -> None:
        """Registers for copying the files that Scripts name, and writes a JSON map from each name to its copy."""
        for warning in (warning for files in inputs for warning in files.warnings):
            self._context.warn(warning)
        named = {url: found for files in reversed(inputs) for url, found in files.named.items()}
        if not named:
            return
        for files in inputs:
            self._attachments |= files.attachments
        # No copy may have a name that a Script in the folder uses for another file.
        self._taken |= {_SCRIPT_INDEX, *(url.lower().removeprefix("./") for url in named)}
        index = {url: self._name(found) for url, found in named.items()}
        with self._context.create(self._folder / _SCRIPT_INDEX) as stream:
            stream.write(json.dumps(index, indent=2).encode())

    def urls(self, given: Strings, *, from_within: bool = False) -> list[str]:
        """Returns a `url` field's list, with the URL that was loaded replaced by that of the copy beside the output."""
        _, found = self._attachments.get(id(given), (None, None))
        # An inlined model of another format is written as nodes, so it has no copy.
        if not (found and found.name) or isinstance(found.content, Scene):
            return given
        url = self._name(found) if from_within else f"{self._folder.name}/{self._name(found)}"
        return [*given[: found.index], url + (found.fragment and f"#{found.fragment}"), *given[found.index + 1 :]]

    def write_files(
        self, pruner: ProtoPruner, printer_for: Callable[[Head | None, Mapping[Element, Element]], Printer]
    ) -> Counter[str]:
        """Writes every file that the output refers to, and returns the counts of the features left out of them."""
        left_out = Counter[str]()
        while self._unwritten:
            content = self._unwritten.pop()
            path = self._folder / self._names[content]
            with self._context.create(path) as stream:
                if isinstance(content, bytes):
                    stream.write(content)
                    continue
                replaced = pruner.replaced
                scope = replace(content.scope, root=replaced.get(content.scope.root, content.scope.root))
                # A file that an EXTERNPROTO refers to needs its declarations, even if it is also inlined.
                if scope.root is not content.scope.root and content not in self._libraries:
                    scope, replaced = pruner.pruned(scope, path)
                printer = printer_for(content.head, replaced)
                stream.writelines(printer.text(replace(content, scope=scope)))
                printer.renaming.report(path, self._context)
                left_out += printer.left_out
        return left_out

    def _name(self, found: Attachment) -> str:
        assert not isinstance(found.content, Scene)
        if found.content not in self._names:
            path = PurePath(_url_safe(found.name))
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


def _url_safe(name: str) -> str:
    """Returns a file name that needs no escapes in a URL, because viewers disagree on how to decode them."""
    return re.sub(r"[^\w.$-]|^\.", "_", name, flags=re.ASCII)[-150:]
