"""Finds attributes and children that are supported in general, but have no effect where they are written."""

from collections.abc import Iterator

from scenec_plugins.sigml.elements import Element
from scenec_plugins.sigml.tables import Tables

# Each attribute has an effect only together with another.
_QUALIFIERS = {"curve_size": "curve", "zigzag_size": "zigzag_style", "zigzag_incrdecr": "zigzag_style"}
_QUALIFIERS |= {"ellipse_size": "ellipse_direction", "baseshift_size": "repetition_baseshift"}
_QUALIFIERS |= {"second_extfidir": "extfidir", "second_palmor": "palmor"}
_FREE_THUMB = ("thumbpos", "thumbbetween", "thumbenclosed", "bend1")
_OPPOSED_THUMB = ("thumbcontact", "ceeopening")
_SURFACES = ("dorsal", "palmar", "radial", "ulnar")


def unused_parts(element: Element, tables: Tables) -> Iterator[str]:
    """Yields a description of each part of a valid element that the synthesiser ignores."""
    given = {name: value for name, value in element.attributes.items() if value != "false"}
    qualifiers = _QUALIFIERS | ({"ellipse_direction": "zigzag_style"} if element.tag == "directedmotion" else {})
    yield from (f"{name} without {main}" for name, main in qualifiers.items() if name in given and main not in given)
    for prefix in ("", "second_"):
        own = {name.removeprefix(prefix): value for name, value in given.items() if name.startswith(prefix)}
        if (shape := own.get("handshape", "")) in tables.handshapes:
            unused = _OPPOSED_THUMB if tables.handshapes[shape].opening is None else _FREE_THUMB
            yield from (f"{name} of the handshape {shape}" for name in unused if name in own)
        if "1" in own.get("specialfingers", ""):
            yield "the thumb in specialfingers"
        if (location := own.get("location", "")) in tables.locations and own.get("side") in _SURFACES:
            yield f"the {own['side']} side of the location {location}"
        if "digits" in own and (location in tables.hand_sites or location in tables.arm_sites):
            yield f"digits of the location {location}"
    if element.tag == "fingerplay" and "1" in element.get("digits"):
        yield "the thumb in <fingerplay>"
    if "behind" in given and element.get("location") in tables.arm_sites:
        yield "behind for a location on the arm"
    if "nondominant" in given and given.keys() & {"both_hands", "lr_symm", "ud_symm", "oi_symm"}:
        yield "nondominant in a two-handed sign"
    yield from _unused_children(element)


def _unused_children(element: Element) -> Iterator[str]:
    if element.tag in ("location_bodyarm", "location_hand"):
        yield from (f"second part of the hand in <{element.tag}>" for _ in element.tagged("location_hand")[1:])
        if any(child.get("contact") not in ("", element.get("contact")) for child in element.children):
            yield f"contact of the part of the hand in <{element.tag}>"
    elif element.tag == "handconstellation":
        yield from ("second location of <handconstellation>" for _ in element.tagged("location_bodyarm")[1:])
        yield from ("part of the hand at a constellation's location" for child in element.children if child.children)
