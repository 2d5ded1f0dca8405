"""Loads a VRML or X3D file and the files that it refers to."""

import base64
import binascii
import re
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from urllib.parse import unquote

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.images import without_metadata
from scenec.scene import Scene
from scenec.stages import Context
from scenec_plugins.vrml.native import Attachment
from scenec_plugins.vrml.reading.loading import load_document
from scenec_plugins.vrml.reading.media import is_image, is_movie, is_script, is_sound
from scenec_plugins.vrml.syntax.elements import URL_FIELDS, Document, Element, Proto
from scenec_plugins.vrml.syntax.values import Strings

_OTHER_MODELS = (".glb", ".gltf", ".obj", ".ply", ".stl")  # X3D 4 allows an Inline to refer to these.
_INLINE_CODE = re.compile(r"\s*(?:javascript|vrmlscript|ecmascript|castlescript|kambiscript|compiled):", re.IGNORECASE)
_KINDS: dict[str, tuple[str, Callable[[Path, bytes], bool]]] = {
    "ImageTexture": ("an image", is_image),
    "Background": ("an image", is_image),
    "MovieTexture": ("a video", is_movie),
    "AudioClip": ("an audio file", is_sound),
    "Script": ("a script", is_script),
}


class FileLibrary:
    """Loads the files of one input. Each file is loaded once, however often it is referenced."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._documents: dict[Path, Document] = {}
        self._data: dict[tuple[Path, str], bytes | None] = {}
        self._tried: dict[int, Strings] = {}
        self._unlinked: list[Document] = []
        self.models: dict[Path, Scene] = {}
        """The scenes of inlined files that are in other formats, such as glTF, by path."""
        self.attachments: dict[int, tuple[Strings, Attachment]] = {}

    @property
    def documents(self) -> list[Document]:
        """All the loaded documents. The first is the file that the user named."""
        return list(self._documents.values())

    @property
    def scripts(self) -> list[Element]:
        """The Script nodes of all the loaded documents, without the copies in PROTO instances."""
        return [node for document in self.documents for node in document.nodes_with_urls if node.type == "Script"]

    def open(self, path: Path) -> Document:
        """Loads a file, and every file that it refers to directly or indirectly."""
        document = self._document(path)
        self._link_all()
        return document

    def link(self, element: Element) -> None:
        """Loads the files that an element refers to.

        The elements of a PROTO expansion need this, because they are not in any document's `nodes_with_urls`.
        """
        self._attach_to(element)
        self._link_all()

    def load_if_present(self, url: str, origins: Iterable[Path], kind: str, element: Element) -> Attachment | None:
        """Loads a URL as a node of type `kind`, such as Inline, would load it, or returns None if it is not found.

        The URL is resolved against the first path in `origins` for which the file exists.
        """
        urls = Strings([url])
        urls.origin = next((origin for origin in origins if self._find(url, origin, exact=True)), None)
        self._attach(urls, element, kind)
        self._link_all()
        return self.attached(urls)

    def attached(self, urls: Strings) -> Attachment | None:
        """Returns the file that was loaded for a `url` field, or None if there is none."""
        return self.attachments[id(urls)][1] if id(urls) in self.attachments else None

    def definition(self, proto: Proto) -> Proto | None:
        """Returns the PROTO that defines an EXTERNPROTO, or None if it is not found. A PROTO is its own definition."""
        seen = set()
        while proto.urls is not None:
            found = self.attached(proto.urls)
            if proto in seen or not found or not isinstance(found.content, Document):
                return None
            seen.add(proto)
            protos = found.content.scope.protos
            named = [p for p in protos if p.head.type == found.fragment or (not found.fragment and p.urls is None)]
            if not named:
                self.warn(f"no matching PROTO was found at {quoted(proto.urls[found.index])}", proto.head)
                return None
            declaring_file = proto.head.text
            defining_file = named[0].head.text
            # There is no way to know which of the PROTO's fields are lengths.
            if declaring_file and defining_file and declaring_file.metres != defining_file.metres:
                raise proto.head.error(
                    f"the file that defines {quoted(proto.head.type)} has a different length UNIT; "
                    "use the same unit in both files"
                )
            proto = named[0]
        return proto

    def warn(self, message: str, element: Element) -> None:
        """Reports a warning at an element's file and line."""
        text = element.text
        self._context.warn(message, text.path if text else None, text.line(element.token) if text else None)

    def _link_all(self) -> None:
        while self._unlinked:
            document = self._unlinked.pop()
            for element in document.nodes_with_urls:
                self._attach_to(element)
            for proto in document.externs:
                self._attach(proto.urls or Strings(), proto.head, "Inline")

    def _attach_to(self, element: Element) -> None:
        for name in URL_FIELDS[element.type]:
            self._attach(element[name], element, element.type)

    def _attach(self, urls: Strings, element: Element, kind: str) -> None:
        """Loads the first URL in a list that leads to a file, as a browser does."""
        origin = urls.origin
        if id(urls) in self._tried or not origin:
            return
        self._tried[id(urls)] = urls
        wanted = [(n, a) for n, a in enumerate(urls) if a.strip() and not _INLINE_CODE.match(a)]
        # A later URL that names a file exactly is better than a guess at an earlier one.
        for exact, (index, url) in product((True, False) if len(wanted) > 1 else (False,), wanted):
            if url.startswith("data:"):
                found = self._embedded(index, url, kind)
            else:
                name, _, fragment = url.rpartition("#") if "#" in url and kind == "Inline" else (url, "", "")
                path = self._find(url, origin, exact) if fragment else None
                path, fragment = (path, "") if path else (self._find(name, origin, exact), fragment)
                content = path and self._content(path, kind, element)
                found = Attachment(index, path.name, content, fragment) if path and content else None
                if path and not found:
                    wanted = []
            if found:
                self.attachments[id(urls)] = urls, found
                return
        if wanted and len(wanted) == len([a for a in urls if a.strip()]):
            self._context.warn_of_missing(wanted[0][1], origin)

    def _find(self, url: str, origin: Path, exact: bool) -> Path | None:
        plain = re.sub(r"^file:(//)?", "", url.strip(), flags=re.IGNORECASE)
        find = self._context.find_file
        return find(plain, origin, exact=exact) or find(unquote(plain), origin, exact=exact)

    def _embedded(self, index: int, url: str, kind: str) -> Attachment | None:
        try:
            data = base64.b64decode(url.partition(";base64,")[2])
        except (binascii.Error, ValueError):
            return None
        return Attachment(index, "", data) if kind in _KINDS and _KINDS[kind][1](Path(), data) else None

    def _content(self, path: Path, kind: str, element: Element) -> bytes | Document | Scene | None:
        if kind == "Inline" and path.suffix.lower() in _OTHER_MODELS:
            if path.resolve() not in self.models:
                self.models[path.resolve()] = self._context.read(path)
            return self.models[path.resolve()]
        if kind == "Inline":
            return self._document(path)
        what, is_of_kind = _KINDS[kind]
        key = path.resolve(), what
        if key not in self._data:
            limits.BYTES.check(path.stat().st_size, path)
            data = path.read_bytes()
            self._data[key] = _stripped(data) if is_of_kind(path, data) else None
        if self._data[key] is None:
            self.warn(f"{quoted(path.name)} is not {what} in a supported format, so it is skipped", element)
        return self._data[key]

    def _document(self, path: Path) -> Document:
        key = path.resolve()
        if key not in self._documents:
            self._unlinked.append(self._documents.setdefault(key, load_document(path, self._context)))
        return self._documents[key]


def _stripped(data: bytes) -> bytes | None:
    """Returns a file's bytes without image metadata, or None if the image is damaged."""
    try:
        return without_metadata(data)
    except InputError:
        return None
