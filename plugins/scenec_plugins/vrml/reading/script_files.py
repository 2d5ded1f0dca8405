"""Loads the files that Scripts name in strings, which a world needs only when it runs."""

import re
from collections.abc import Iterator
from pathlib import Path

from scenec.errors import InputError, quoted, with_location
from scenec.scene import Scene
from scenec.stages import Context
from scenec_plugins.vrml.native import Attachment, ScriptFiles
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.graph import GraphBuilder
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.syntax.elements import Document, Element
from scenec_plugins.vrml.syntax.values import Strings

_SUFFIXES = {
    "Inline": ("wrl", "wrz", "vrml", "x3d", "x3dv", "x3dz", "x3dvz", "gz"),
    "ImageTexture": ("png", "jpg", "jpeg", "gif", "webp", "bmp"),
    "MovieTexture": ("mp4", "webm", "ogv", "mpg", "mpeg", "mov"),
    "AudioClip": ("wav", "mp3", "ogg", "flac", "mid", "midi"),
}
"""The suffixes that mark a string as a file name, by the type of the node that loads such a file."""
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
# The quotes are not paired, so that a name is also found inside VRML text that a Script builds.
_FILE_NAME = re.compile(
    rf"""(?:^|(?<=["']))([^"'\n]{{1,255}}\.({"|".join(_KINDS)}))(?=(?:#[^"'\n]*)?(?:\\*["']|\Z))""", re.IGNORECASE
)


def load_script_files(path: Path, library: FileLibrary, expander: Expander, context: Context) -> ScriptFiles:
    """Loads the files that an input's Scripts name, and those that the Scripts of such files name in turn.

    A string only looks like a file name, so a missing file is ignored, and one that cannot be read is only a warning.
    """
    deferring = _DeferringContext(context)
    loader = _Loader(path, deferring)
    loader.search(library, expander)
    while loader.search(loader.library, loader.expander):
        pass
    return ScriptFiles(loader.named, loader.library.attachments, deferring.warnings)


class _DeferringContext(Context):
    """Reads a job's files but stores the warnings, which matter only to an output that includes the files."""

    def __init__(self, job: Context) -> None:
        super().__init__(job.files)
        self._job = job
        self.warnings: list[str] = []

    def read(self, path: Path, **options: object) -> Scene:
        return self._job.read(path, **options)

    def warn(self, message: str, file: Path | None = None, line: int | None = None) -> None:
        self.warnings.append(with_location(message, self.files.display_path(file), line))


class _Loader:
    """Loads the files that Scripts name into a separate `FileLibrary`, so their contents stay out of the scene."""

    def __init__(self, main_path: Path, context: Context) -> None:
        self.library = FileLibrary(context)
        self.expander = Expander(self.library)
        self.named: dict[str, Attachment] = {}
        self._main_path = main_path
        self._tried: set[tuple[str, Path]] = set()

    def search(self, library: FileLibrary, expander: Expander) -> bool:
        """Loads the files named by the Scripts in `library`, and returns whether any name had not been tried yet."""
        count = len(self._tried)
        for script in (*library.scripts, *expander.scripts):
            for text, origin in _strings_of(script, library):
                for url, suffix in _FILE_NAME.findall(text):
                    if (url, origin) not in self._tried:
                        self._tried.add((url, origin))
                        self._load(url, _KINDS[suffix.lower()], origin, script)
        return len(self._tried) > count

    def _load(self, url: str, kind: str, origin: Path, script: Element) -> None:
        try:
            # A browser resolves a URL against the file of the node that receives it, which is often the main file.
            found = self.library.load_if_present(url, (origin, self._main_path), kind, script)
            if found and isinstance(found.content, Document):
                # PROTO instances give URLs to their nodes only when they are expanded.
                GraphBuilder(self.library, self.expander).build(found.content.scope.nodes)
        except InputError as error:
            self.library.warn(f"a Script names {quoted(url)}, which is not read: {error.message}", script)
            return
        if found and self.named.setdefault(url, found).content != found.content:
            self.library.warn(f"Scripts name different files as {quoted(url)}, and only the first is used", script)


def _strings_of(script: Element, library: FileLibrary) -> Iterator[tuple[str, Path]]:
    """Yields a Script's code and the strings in its fields, each with the file that its URLs are relative to."""
    if script.text is None:
        return
    path = script.text.path
    if (found := library.attached(script["url"])) and isinstance(found.content, bytes):
        yield found.content.decode(errors="surrogateescape"), path
    for value in script.fields.values():
        if isinstance(value, Strings):
            yield from ((text, value.origin or path) for text in value)
        elif isinstance(value, str):
            yield value, path
