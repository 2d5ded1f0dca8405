"""Checks the manual part of a gestural sign, so that the synthesiser can trust its elements and attributes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import pairwise

from scenec.errors import quoted, suggestion
from scenec_plugins.sigml.elements import MAX_DEPTH, Element
from scenec_plugins.sigml.tables import Tables
from scenec_plugins.sigml.unused import unused_parts

CONFIGURATIONS = ("handconfig", "split_handconfig")
LOCATIONS = ("location_bodyarm", "location_hand", "split_location", "handconstellation")
GROUPS = ("seq_motion", "par_motion", "split_motion", "rpt_motion", "tgt_motion")
PATHS = ("directedmotion", "circularmotion", "crossmotion")
MOVEMENTS = (*GROUPS, *PATHS, "wristmotion", "fingerplay", "changeposture", "nomotion", "nonman_motion")

_CHILDREN = {
    "sign_manual": ("sign_manual", *CONFIGURATIONS, *LOCATIONS, *MOVEMENTS),
    "split_handconfig": ("handconfig",),
    "split_location": ("location_bodyarm", "location_hand"),
    "handconstellation": ("location_bodyarm", "location_hand"),
    "location_bodyarm": ("location_hand",),
    "location_hand": ("location_hand",),
    **dict.fromkeys(GROUPS, MOVEMENTS),
    "tgt_motion": (*CONFIGURATIONS, *LOCATIONS, *MOVEMENTS),
}
_REQUIRED = {"directedmotion": "direction", "circularmotion": "axis", "wristmotion": "motion"}
_REQUIRED |= {"rpt_motion": "repetition", "location_bodyarm": "location"}
_IGNORED = ("approx_", "abs_")  # These say how exact the transcription is, or ask for what happens anyway.

_Values = Collection[str] | re.Pattern[str]
_BOOLEAN = ("true", "false")
_SIZE = ("small", "medium", "big")
_GROWTH = ("increasing", "decreasing")
# A direction is one to three letters, no two of which are opposite.
_DIRECTION = re.compile(r"(?!.*(u.*d|d.*u|l.*r|r.*l|o.*i|i.*o))[udlroi]{1,3}")
_ROLL = re.compile(rf"(?=.*[udlr]){_DIRECTION.pattern}")
_DIGITS = re.compile(r"[1-5][1-5 ]*")
_SIDES = ("left_beside", "left_at", "right_at", "right_beside", "front", "back", "dorsal", "palmar", "radial", "ulnar")
_CONTACTS = ("touch", "close", "medium", "armextended", "interlock", "cross")
_REPETITIONS = ("fromstart", "fromstart_several", "manyrandom", "continue", "continue_several", "reverse", "tofroto")
_TIMING = ("speed", "timescale", "duration")
_FACTOR_RANGE = (0.01, 100)


def positive_number(element: Element, name: str, default: float = 1) -> float:
    """Returns a numeric attribute such as `speed`, and rejects values outside a plausible range."""
    if name not in element.attributes:
        return default
    low, high = _FACTOR_RANGE
    try:
        if low <= (value := float(element.get(name))) <= high:
            return value
    except ValueError:
        pass
    raise element.error(f"`{name}` must be a number from {low} to {high}, not {quoted(element.get(name))}")


def _with_seconds(attributes: Mapping[str, _Values]) -> dict[str, _Values]:
    return {prefix + name: values for name, values in attributes.items() for prefix in ("", "second_")}


def _supported_attributes(tables: Tables) -> dict[str, Mapping[str, _Values]]:
    """Returns the attributes that the synthesiser uses, and their valid values, for each element."""
    bend = re.compile("|".join([*map(re.escape, tables.bends), r"\d( ?\d){2,4}"]))
    shape: dict[str, _Values] = {
        "handshape": tables.handshapes,
        "thumbpos": tables.thumbs,
        "ceeopening": tables.cee_openings,
        "thumbcontact": tables.finger_sites,
        "thumbenclosed": _BOOLEAN,
        **dict.fromkeys(["mainbend", *(f"bend{digit}" for digit in "12345")], bend),
        **dict.fromkeys(["specialfingers", "exempteddigits", "thumbbetween"], _DIGITS),
    }
    manner: dict[str, _Values] = dict.fromkeys(["fast", "slow", "tense", "rest"], _BOOLEAN)
    sized = manner | {"size": _SIZE}
    path = sized | {"zigzag_style": ("wavy", "zigzag"), "zigzag_size": _SIZE, "zigzag_incrdecr": _GROWTH}
    path |= {"ellipse_direction": ("h", "v", "ur", "ul")}
    straight: dict[str, _Values] = {"curve": _ROLL, "curve_size": _SIZE, "halt": _BOOLEAN}
    repeated: dict[str, _Values] = {"alternating": _BOOLEAN, "repetition_incrdecr": _GROWTH}
    repeated |= {"repetition_baseshift": _DIRECTION, "baseshift_size": _SIZE}
    symmetry = ("both_hands", "lr_symm", "ud_symm", "oi_symm", "outofphase", "nondominant")
    hand_sites = [*tables.hand_sites, *tables.finger_sites, *tables.arm_sites]
    contact: dict[str, _Values] = {"contact": _CONTACTS}
    return dict.fromkeys(MOVEMENTS, manner) | {
        "hamgestural_sign": {"gloss": re.compile(".*", re.DOTALL)},
        "sign_manual": dict.fromkeys(symmetry, _BOOLEAN),
        "handconfig": _with_seconds(shape | {"extfidir": _DIRECTION, "palmor": _ROLL}),
        "location_bodyarm": _with_seconds({"location": [*tables.locations, *tables.arm_sites], "side": _SIDES})
        | contact
        | {"behind": _BOOLEAN},
        "location_hand": _with_seconds({"location": hand_sites, "side": _SIDES, "digits": _DIGITS}) | contact,
        "handconstellation": contact,
        "directedmotion": path | _with_seconds({"direction": _DIRECTION}) | straight,
        "circularmotion": path
        | _with_seconds({"axis": _DIRECTION, "clockplus": _BOOLEAN})
        | {"start": _ROLL, "end": _ROLL, "ellipse_size": _SIZE, "incrdecr": _GROWTH},
        "crossmotion": sized | {"cross": ("plus", "x")},
        "wristmotion": sized | {"motion": ("nodding", "swinging", "twisting", "stircw", "stirccw")},
        "fingerplay": sized | {"digits": _DIGITS},
        "seq_motion": manner | {"fused": _BOOLEAN},
        "rpt_motion": manner | _with_seconds({"repetition": (*_REPETITIONS, "swap")}) | repeated,
    }


def _check_order(manual: Element) -> None:
    """Rejects children of a SiGML `sign_manual` that could not be performed in the order in which they are written."""
    for before, child in pairwise(manual.children):
        if before.tag == "sign_manual" and child.tag in (*CONFIGURATIONS, *LOCATIONS, *MOVEMENTS):
            raise child.error(f"<{child.tag}> follows a nested <sign_manual>; put it inside one")
        if before.tag in MOVEMENTS and child.tag in (*CONFIGURATIONS, *LOCATIONS):
            raise child.error(f"<{child.tag}> follows a movement; to end the movement there, put both in <tgt_motion>")


class Validator:
    """Rejects invalid elements and values, and counts the attributes and elements that have no effect."""

    def __init__(self, tables: Tables, unsupported: Counter[str]) -> None:
        self._tables = tables
        self._attributes = _supported_attributes(tables)
        self._unsupported = unsupported

    def check(self, element: Element, depth: int = 0) -> None:
        """Checks an element of a `sign_manual`, and its descendants."""
        if depth > MAX_DEPTH:
            raise element.error(f"movements are nested more than {MAX_DEPTH} deep")
        if element.tag == "nonman_motion":
            self._unsupported["<nonman_motion>"] += 1
            return
        self.check_attributes(element)
        if element.tag.startswith("split_") and len(element.children) != 2:
            raise element.error(f"<{element.tag}> needs two children, one for each hand")
        if element.tag == "handconstellation" and len(element.tagged("location_hand")) not in (0, 2):
            raise element.error("<handconstellation> needs two <location_hand> children, or none")
        if element.tag in GROUPS and not element.children:
            raise element.error(f"<{element.tag}> is empty; put the movements that it applies to inside it")
        if element.tag == "sign_manual":
            _check_order(element)
        self._unsupported.update(unused_parts(element, self._tables))
        allowed = _CHILDREN.get(element.tag, ())
        for child in element.children:
            if child.tag in allowed:
                self.check(child, depth + 1)
            elif child.tag in ("def_locname", "use_locname", "nonmanualconfig"):
                self._unsupported[f"<{child.tag}>"] += 1
            elif element.tag in PATHS and child.tag in LOCATIONS:
                self._unsupported["brushing contact"] += 1
            else:
                hint = suggestion(child.tag, allowed) if allowed else f"close it with <{element.tag} ... />"
                raise child.error(f"<{element.tag}> cannot contain <{child.tag[:40]}>; {hint}")

    def check_attributes(self, element: Element) -> None:
        """Checks an element's own attributes."""
        if (required := _REQUIRED.get(element.tag)) and required not in element.attributes:
            raise element.error(f"<{element.tag}> needs the attribute `{required}`")
        supported = self._attributes.get(element.tag, {})
        for name, value in element.attributes.items():
            if name in _TIMING and element.tag in (*MOVEMENTS, "sign_manual", "hamgestural_sign"):
                positive_number(element, name)
            elif (values := supported.get(name)) is None:
                if not name.startswith(_IGNORED) and value != "false":
                    self._unsupported[f"{name} in <{element.tag}>"] += 1
            elif not (values.fullmatch(value) if isinstance(values, re.Pattern) else value in values):
                hint = "" if isinstance(values, re.Pattern) else f"; {suggestion(value, values)}"
                raise element.error(f"{quoted(value)} is not a valid `{name}` in <{element.tag}>{hint}")
            elif value in ("interlock", "cross"):
                self._unsupported[f"details of the contact {quoted(value)}"] += 1
            elif values is _ROLL and (depth := re.search("[oi]", value)):
                self._unsupported[f"{quoted(depth[0])} in {name}"] += 1
