"""Parses a COLLADA file into elements, and reads their numbers, sources and references."""

import io
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder

import numpy as np

import collada
from scenec import limits
from scenec.arrays import Floats, Integers
from scenec.errors import InputError, quoted
from scenec.text import LARGEST_NUMBER, Attributes, parse_numbers, parse_xml
from scenec_plugins.collada.archives import Archive

_WINDOWS_NAN = re.compile(r"-?1\.#\w+|-?nan\(\w+\)", re.IGNORECASE)


class Document:
    """The elements of a COLLADA file. `left_out` counts what the importer does not read."""

    def __init__(self, path: Path) -> None:
        limits.BYTES.check(path.stat().st_size, path)
        data = path.read_bytes()
        self.path = path
        self.archive = Archive(io.BytesIO(data), path) if data.startswith(b"PK") else None
        self.left_out = Counter[str]()
        self._lines: dict[Element, int] = {}
        self._by_id: dict[str, list[Element]] = {}
        self.root = self._parse(self.archive.read(self.archive.model) if self.archive else data)
        if self.root.tag != "COLLADA":
            raise self.error("the file is XML, but not COLLADA", self.root)
        self.table = cache(self._table)
        self._loader = collada.Collada()
        self._loader.tag = str  # The elements have no namespace.

    def _parse(self, data: bytes) -> Element:
        builder = TreeBuilder()

        def start(tag: str, attributes: Attributes, line: int) -> None:
            element = builder.start(tag.rpartition(":")[2], attributes)
            self._lines[element] = line
            if "id" in attributes:
                self._by_id.setdefault(attributes["id"], []).append(element)

        parse_xml(data, self.path, start, builder.end, builder.data)
        return builder.close()

    def error(self, message: str, element: Element) -> InputError:
        """Returns an error that gives an element's line."""
        return InputError(message, self.path, self._lines.get(element))

    def load(self, kind: Any, element: Element) -> Any:
        """Loads a small element, such as a camera, as the pycollada class `kind`. Returns None if it is invalid."""
        for part in element.iter():
            part.text = part.text and _with_decimal_points(part.text.strip())
        try:
            return kind.load(self._loader, {}, element)
        except (collada.DaeError, AttributeError, TypeError, ValueError):
            self.left_out[f"invalid <{element.tag}>"] += 1
            return None

    def find(self, reference: str | None, *tags: str) -> Element | None:
        """Returns the element that an id or a URL names. Exporters reuse ids, so `tags` says what is expected."""
        name = (reference or "").strip().removeprefix("#")
        found = self._by_id.get(name) or self._by_id.get(unquote(name), [])
        expected = [element for element in found if not tags or element.tag in tags]
        return max(expected, key=lambda element: len(element) > 0, default=None)  # An empty one is a placeholder.

    def instanced(self, instance: Element, *tags: str) -> Element | None:
        """Returns the element that an instance's `url` names. Counts it as left out if it is not in this file."""
        url = instance.get("url", "")
        if (found := self.find(url, *tags)) is None:
            place = "in another file" if url.find("#") > 0 else "that is missing"
            self.left_out[f"{tags[0]} {quoted(url)} {place}"] += 1
        return found

    def source(self, user: Element, *tags: str, within: Element | None = None) -> Element:
        """Returns the element that the `source` attribute of `user` refers to, preferring a child of `within`."""
        reference = user.get("source", "")
        siblings = () if within is None else within
        near = (part for part in siblings if part.tag in tags and part.get("id") == reference.removeprefix("#"))
        if (found := next(near, self.find(reference, *tags))) is None:
            raise self.error(f"<{user.tag}> refers to {quoted(reference)}, which is not in the file", user)
        return found

    def inputs(self, element: Element | None, within: Element) -> dict[str, Element]:
        """Maps the `semantic` of each <input> of an element to the <source> that the input refers to."""
        found = [] if element is None else element.findall("input")
        return {entry.get("semantic", ""): self.source(entry, "source", within=within) for entry in found}

    def numbers(self, element: Element) -> Floats:
        """Returns the numbers in an element's text, which may include NaN."""
        text = _with_decimal_points(element.text or "")
        if "#" in text or "(" in text:
            text = _WINDOWS_NAN.sub("nan", text)
        return parse_numbers(text, self.path, lambda line: self._lines[element] + line)

    def vector(self, element: Element, *sizes: int) -> Floats:
        """Returns the numbers in an element's text, which must be finite and as many as one of `sizes`."""
        numbers = self.finite(self.numbers(element), element)
        if len(numbers) not in sizes:
            raise self.error(f"<{element.tag}> has {len(numbers)} numbers, but needs {sizes[0]}", element)
        return numbers

    def finite(self, numbers: Floats, element: Element) -> Floats:
        """Returns `numbers` unchanged, or raises InputError at `element` if any is not finite or is too large."""
        if not (np.abs(numbers) < LARGEST_NUMBER).all():
            raise self.error(f"a number in <{element.tag}> is not finite, or is too large", element)
        return numbers

    def integers(self, element: Element | None, text: str | None = None) -> Integers:
        """Returns the integers in an element's text, or in `text`, which was collected from its children."""
        text = (element.text if text is None and element is not None else text) or ""
        if element is None or not text or text.isspace():
            return np.empty(0, np.int64)
        try:
            return np.fromstring(text, np.int64, sep=" ")
        except ValueError:
            raise self.error(f"<{element.tag}> has an index or a count that is not an integer", element) from None

    def count(self, element: Element, name: str, default: int) -> int:
        """Parses an XML attribute, such as `count` or `offset`, as a non-negative integer."""
        text = element.get(name, str(default)).strip()
        if not (text.isdecimal() and len(text) < 10):
            raise self.error(f"the `{name}` of <{element.tag}> must be a whole number, not {quoted(text)}", element)
        return int(text)

    def number(self, element: Element, name: str, default: float) -> float:
        """Parses an XML attribute as a finite number."""
        try:
            value = float(_with_decimal_points(element.get(name, str(default))))
        except ValueError:
            raise self.error(f"the `{name}` of <{element.tag}> is not a number", element) from None
        return float(self.finite(np.array(value), element))

    def _table(self, source: Element) -> Floats:
        """Returns the numbers of a <source>, with a row for each item of its accessor."""
        accessor = source.find("technique_common/accessor")
        array = next((part for part in source if part.tag in ("float_array", "int_array")), None)
        if array is None and accessor is not None:
            array = self.source(accessor, "float_array", "int_array")
        if array is None or accessor is None:
            raise self.error("<source> needs an array of numbers and an <accessor>", source)
        params = accessor.findall("param")
        stride = self.count(accessor, "stride", len(params)) or 1
        numbers = self.numbers(array)
        if 0 < len(numbers) < stride:
            raise self.error(f"the `stride` of <accessor> is {stride:,}, but its array is shorter", accessor)
        numbers = numbers[self.count(accessor, "offset", 0) :]
        if len(numbers) % stride:  # The last item may end before the stride does.
            numbers = np.append(numbers, np.full(-len(numbers) % stride, np.nan))
        rows = numbers.reshape(-1, stride)
        named = [column for column, param in enumerate(params[:stride]) if param.get("name")]
        return rows[:, named] if 0 < len(named) < len(params) else rows  # A parameter with no name is skipped.

    def names(self, source: Element) -> list[str]:
        """Returns the strings in the array of a <source>, such as joint names or the ids of morph targets."""
        return next(((part.text or "").split() for part in source if part.tag.endswith("_array")), [])


def name_of(element: Element) -> str:
    """Returns an element's name, or its id if it has no name."""
    return element.get("name") or element.get("id") or element.get("sid") or ""


def _with_decimal_points(text: str) -> str:
    """Replaces commas, which some exporters write as decimal marks and others between numbers."""
    return text.replace(",", " " if "." in text or ", " in text else ".") if "," in text else text
