"""XML with line numbers, and without entities."""

from collections.abc import Callable
from pathlib import Path
from xml.parsers import expat

from scenec.errors import InputError, quoted
from scenec.text.long_numbers import LongNumbers

Attributes = dict[str, str]

_ENDS_EARLY = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)


def parse_xml(
    data: bytes,
    path: Path,
    start: Callable[[str, Attributes, int], None],
    end: Callable[[str], object] | None = None,
    text: Callable[[str], None] | None = None,
    comment: Callable[[str], None] | None = None,
) -> None:
    """`start` is given each element's tag, attributes and line. A ValueError or KeyError from it gets that line.

    An outside DTD is never fetched, and a file that declares an entity is refused.
    """
    parser = expat.ParserCreate()
    body = data.lstrip()
    lines_before = data.count(b"\n", 0, len(data) - len(body))
    numbers = LongNumbers(body)

    def line() -> int:
        return lines_before + numbers.lines + parser.CurrentLineNumber

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"has the XML entity {quoted(name)}; scenec expands none", path, line())

    def on_start(tag: str, attributes: Attributes) -> None:
        at = line()
        try:
            if numbers:
                attributes = {name: numbers.restored(value) for name, value in attributes.items()}
            start(tag, attributes, at)
        except KeyError as error:
            raise InputError(f"<{tag}> needs the attribute {error}", path, at) from None
        except ValueError as error:
            reason = str(error).replace("could not convert string to float:", "expected a number, not")
            raise InputError(f"in <{tag[:40]}>, {reason[:200]}", path, at) from None

    def restoring(take: Callable[[str], None] | None) -> Callable[[str], object] | None:
        if not numbers:
            return take
        return (lambda own: take(numbers.restored(own))) if take else numbers.restored

    parser.buffer_text = True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.StartElementHandler = on_start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = restoring(text)
    parser.CommentHandler = restoring(comment)
    parser.DefaultHandlerExpand = restoring(None)
    try:
        parser.Parse(numbers.rest, True)
    except expat.ExpatError as error:
        what = expat.ErrorString(error.code)
        reason = "is cut short" if what in _ENDS_EARLY else f"is not valid XML: {what}"
        raise InputError(reason, path, lines_before + numbers.lines + error.lineno, error.offset + 1) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"is in an encoding that scenec does not read ({error})", path, 1) from None
