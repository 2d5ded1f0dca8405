"""XML with line numbers, and without entities."""

from collections.abc import Callable
from pathlib import Path
from xml.parsers import expat

from scenec.errors import InputError, quoted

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

    def fault(message: str) -> InputError:
        return InputError(message, path, lines_before + parser.CurrentLineNumber)

    def refuse_entity(name: str, *_: object) -> None:
        raise fault(f"has the XML entity {quoted(name)}; scenec expands none")

    def on_start(tag: str, attributes: Attributes) -> None:
        try:
            start(tag, attributes, lines_before + parser.CurrentLineNumber)
        except KeyError as error:
            raise fault(f"<{tag}> needs the attribute {error}") from None
        except ValueError as error:
            reason = str(error).replace("could not convert string to float:", "expected a number, not")
            raise fault(f"in <{tag[:40]}>, {reason[:200]}") from None

    parser.buffer_text = True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.StartElementHandler = on_start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = text
    parser.CommentHandler = comment
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        what = expat.ErrorString(error.code)
        reason = "is cut short" if what in _ENDS_EARLY else f"is not valid XML: {what}"
        raise InputError(reason, path, lines_before + error.lineno, error.offset + 1) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"is in an encoding that scenec does not read ({error})", path, 1) from None
