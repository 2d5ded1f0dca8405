"""Translates HamNoSys into gestural SiGML by recursive descent. Each method's docstring gives its grammar rule.

In the rules, `[a]` is optional, `{a}` repeats, and `<a + b>` is `parbegin a plus b parend`, which gives the dominant
and the other hand their own values.
"""

from collections import Counter
from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from difflib import get_close_matches

from scenec.errors import quoted
from scenec.text import Attributes
from scenec_plugins.sigml.elements import MAX_DEPTH, Element, NotationError
from scenec_plugins.sigml.symbols import DIRECTIONS, SYMBOL_NAMES


def _terminals(prefix: str, values: str, **others: str) -> dict[str, str]:
    """Maps symbol names, without their `ham`, to the attribute values that they stand for."""
    return {prefix + value: value for value in values.split()} | others


_CLOCK = "u ul l dl d dr r ur"
_HANDSHAPES = _terminals(
    "",
    "fist finger2 finger23 finger23spread finger2345 pinch12 pinchall pinch12open cee12 ceeall",
    flathand="flat",
    ceeopen="cee12open",
)
_THUMBS = {"thumboutmod": "out", "thumbacrossmod": "across", "thumbopenmod": "opposed"}
_CEE_OPENINGS = {"across": "tight", "opposed": "slack", "out": "slack"}
_BENDS = {"fingerstraightmod": "bent", "fingerbendmod": "round", "fingerhookmod": "hooked"}
_BENDS |= {"doublebent": "dblbent", "doublehooked": "dblhooked"}
_DIGITS = {"thumb": "1", "indexfinger": "2", "middlefinger": "3", "ringfinger": "4", "pinky": "5"}
_FINGER_PARTS = _terminals("finger", "tip nail pad midjoint base side")
_HAND_PARTS = _terminals("", "wristback wristpulse thumbball palm handback thumbside pinkyside")
_HAND_SITES = _DIGITS | _FINGER_PARTS | _HAND_PARTS
_SURFACES = {"handback": "dorsal", "palm": "palmar", "thumbside": "radial", "pinkyside": "ulnar"}
_ARM_PARTS = _terminals("", "upperarm elbow elbowinside lowerarm")
_BODY_PARTS = _ARM_PARTS | _terminals(
    "",
    "head headtop forehead eyebrows eyes nose nostrils ear earlobe cheek lips tongue teeth chin underchin neck "
    "shouldertop shoulders chest stomach belowstomach neutralspace",
)
_SIDES = _terminals("lr", "at beside")
_SITES = _BODY_PARTS | _HAND_SITES | _SIDES
_CONTACTS = _terminals("", "touch close interlock cross armextended")
_FINGER_DIRECTIONS = _terminals("extfinger", DIRECTIONS)
_PALM_DIRECTIONS = _terminals("palm", _CLOCK)
_CONFIGURATIONS = _HANDSHAPES | _FINGER_DIRECTIONS | _PALM_DIRECTIONS
_STRAIGHT = _terminals("move", DIRECTIONS)
_CIRCLES = _terminals("circle", DIRECTIONS)
_CROSSES = {"movecross": "plus", "moveX": "x"}
_WRIST = _terminals("", "nodding swinging twisting stircw stirccw")
_WRIST_BENDS = _terminals("wristto", "pulse back thumb pinky")
_CLOCKS = _terminals("clock", _CLOCK)
_ARCS = _terminals("arc", "u d l r")
_ZIGZAGS = _terminals("", "wavy zigzag")
_ELLIPSES = _terminals("ellipse", "h v ur ul")
_SIZES = {"smallmod": "small", "largemod": "big"}
_GROWTH = _terminals("", "increasing decreasing")
_MANNERS = _terminals("", "fast slow tense rest halt")
_REPEATS = _terminals(
    "repeat",
    "fromstart continue reverse",
    repeatfromstartseveral="fromstart_several",
    repeatcontinueseveral="continue_several",
    alternatingmotion="swap",
)
_SYMMETRY_MODIFIERS = {"fingerstraightmod": "oi_symm", "largemod": "ud_symm", "alternatingmotion": "outofphase"}
_BRACKETS = {"parbegin": "parend", "seqbegin": "seqend", "fusionbegin": "fusionend", "altbegin": "altend"}
_MOVEMENTS = {*_STRAIGHT, *_CIRCLES, *_CROSSES, *_WRIST, *_BRACKETS, "fingerplay", "nomotion", "replace"}

_KNOWN = {name.removeprefix("ham") for name in SYMBOL_NAMES.values()}
_SPELLINGS = {"pinchopen": "pinch12open", "cee12open": "ceeopen", "versionfourzero": "version40"}
_PUNCTUATION = {"space", "comma", "fullstop", "exclaim", "query", "version40"}
_UNSUPPORTED = {"coreftag", "corefref", "nonipsi", "etc", "orirelative", "mime", *_WRIST_BENDS}

# The tier, element and attribute of the gestural form, for each non-manual element of an `hns_sign`
_NONMANUALS = {
    "hnm_shoulder": ("shoulder_tier", "shoulder_movement", "movement"),
    "hnm_body": ("body_tier", "body_movement", "movement"),
    "hnm_head": ("head_tier", "head_movement", "movement"),
    "hnm_eyegaze": ("eyegaze_tier", "eye_gaze", "direction"),
    "hnm_eyebrows": ("eyebrows_tier", "eye_brows", "movement"),
    "hnm_eyelids": ("eyelids_tier", "eye_lids", "movement"),
    "hnm_nose": ("nose_tier", "nose", "movement"),
    "hnm_mouthgesture": ("mouthing_tier", "mouth_gesture", "movement"),
    "hnm_mouthpicture": ("mouthing_tier", "mouth_picture", "picture"),
}


def to_gestural(sign: Element, unsupported: Counter[str]) -> Element:
    """Returns the `hamgestural_sign` for an `hns_sign`, and counts the symbols that have no effect."""
    children = []
    for part in sign.children:
        if part.tag.startswith("hamnosys_"):
            unsupported.update(f"{name} in <{part.tag}>" for name in part.attributes)
        if part.tag == "hamnosys_manual":
            children += [_Parser(part, unsupported).sign()] if part.children else []
        elif part.tag == "hamnosys_nonmanual":
            children.append(_nonmanual_tiers(part, unsupported))
        else:
            children.append(part)
    return Element("hamgestural_sign", sign.attributes, children, sign.line)


def _nonmanual_tiers(part: Element, unsupported: Counter[str]) -> Element:
    tiers: dict[str, Element] = {}
    for item in part.children:
        if item.tag not in _NONMANUALS:
            unsupported[f"<{item.tag}>"] += 1
            continue
        tier, tag, name = _NONMANUALS[item.tag]
        attributes = {name if key == "tag" else key: value for key, value in item.attributes.items()}
        tiers.setdefault(tier, Element(tier)).children.append(Element(tag, attributes, [], item.line))
    return Element("sign_nonmanual", {}, list(tiers.values()), part.line)


def _hint(symbol: Element) -> str:
    """Returns advice for an unknown symbol. There are too many symbols to list them all."""
    if symbol.column is not None:
        return "; only symbols may follow the gloss, with one sign on each line"
    nearest = get_close_matches(symbol.tag.lower(), SYMBOL_NAMES.values(), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def _are_hand_sites(*sites: Element) -> bool:
    """Returns whether all the locations can be `location_hand`s: at least one is on a hand, and the rest on an arm."""
    on_body = [site for site in sites if site.tag == "location_bodyarm"]
    return len(on_body) < len(sites) and all(site.get("location") in _ARM_PARTS for site in on_body)


class _Parser:
    """Parses the symbols of one sign."""

    def __init__(self, manual: Element, unsupported: Counter[str]) -> None:
        self._unsupported = unsupported
        self._symbols: list[Element] = []
        self._names: list[str] = []
        self._index = 0
        self._splits: set[int] = set()  # The indices of the brackets that directly contain a `plus`
        for symbol in manual.children:
            name = symbol.tag.removeprefix("ham")
            name = _SPELLINGS.get(name, name)
            if name not in _KNOWN:
                raise symbol.error(f"{quoted(symbol.tag)} is not a HamNoSys symbol{_hint(symbol)}")
            if symbol.children:
                raise symbol.error(f"<{symbol.tag}> cannot contain other symbols; write it as <{symbol.tag}/>")
            if name in _UNSUPPORTED:
                unsupported[symbol.tag] += 1
            elif name not in _PUNCTUATION:
                self._symbols.append(symbol)
                self._names.append(name)
        self._last = manual.children[-1]
        self._find_splits()

    def _find_splits(self) -> None:
        opened: list[int] = []
        for index, name in enumerate(self._names):
            if name in _BRACKETS:
                opened.append(index)
            elif opened and name in _BRACKETS.values():
                opened.pop()
            elif opened and name == "plus" and self._names[opened[-1]] == "parbegin":
                self._splits.add(opened[-1])
            if len(opened) > MAX_DEPTH:
                raise self._symbols[index].error(f"brackets are nested more than {MAX_DEPTH} deep")

    def _peek(self, ahead: int = 0) -> str:
        return self._names[self._index + ahead] if self._index + ahead < len(self._names) else ""

    def _accept(self, name: str) -> bool:
        found = self._peek() == name
        self._index += found
        return found

    def _take(self, terminals: Mapping[str, str]) -> str:
        """Consumes the next symbol if it is one of the terminals, and returns its value or an empty string."""
        value = terminals.get(self._peek(), "")
        self._index += bool(value)
        return value

    def _take_second(self, terminals: Mapping[str, str]) -> str:
        """Consumes `between` and one of the terminals, if they are next, and returns the terminal's value."""
        return self._take(terminals) if self._peek(1) in terminals and self._accept("between") else ""

    def _expect(self, name: str) -> None:
        if not self._accept(name):
            raise self._error(f"ham{name}")

    def _error(self, expected: str) -> NotationError:
        if self._index == len(self._symbols):
            return self._last.error(f"expected {expected} after {self._last.tag}, but the sign ends")
        symbol = self._symbols[self._index]
        after = f" after {self._symbols[self._index - 1].tag}" if self._index else ""
        return symbol.error(f"expected {expected}{after}, but found {symbol.tag}")

    def _element(self, tag: str, children: list[Element] | None = None, /, **attributes: str) -> Element:
        symbol = self._symbols[max(self._index - 1, 0)]
        given = {name: value for name, value in attributes.items() if value}
        return Element(tag, given, children or [], symbol.line, symbol.column)

    def _at_split(self, terminals: Container[str]) -> bool:
        """Returns whether the next symbols are `<a + b>`, where `a` starts with one of the terminals."""
        return self._index in self._splits and self._peek(1) in terminals

    def _split(self, rule: Callable[[], Element]) -> list[Element]:
        """Parses `<rule + rule>`."""
        self._expect("parbegin")
        dominant = rule()
        self._expect("plus")
        other = rule()
        self._expect("parend")
        return [dominant, other]

    def _alternatives(self, rule: Callable[[], Element]) -> Element:
        """Parses `rule {metaalt rule} altend`, and returns the first alternative."""
        first = rule()
        while self._accept("metaalt"):
            self._unsupported["alternative after hammetaalt"] += 1
            rule()
        self._expect("altend")
        return first

    def sign(self) -> Element:
        """Parses `part {plus part}`, which must be all of the symbols."""
        parts = [self._part()]
        while self._accept("plus"):
            parts.append(self._part())
        if self._peek():
            raise self._error("a movement or the end of the sign")
        return parts[0] if len(parts) == 1 else self._element("sign_manual", parts)

    def _part(self) -> Element:
        """Parses `[(symmpar | symmlr) {modifier}] [nondominant] posture {movement}`."""
        if self._accept("altbegin"):
            return self._alternatives(self._part)
        flags = []
        if symmetry := self._take({"symmpar": "both_hands", "symmlr": "both_hands lr_symm"}):
            flags += symmetry.split()
            while modifier := self._take(_SYMMETRY_MODIFIERS):
                flags.append(modifier)
        if self._accept("nondominant"):
            flags.append("nondominant")
        if not (posture := self._posture()):
            raise self._error("a handshape")
        return self._element("sign_manual", posture + self._movements(), **dict.fromkeys(flags, "true"))

    def _posture(self) -> list[Element]:
        """Parses `{configuration | <configuration [location] + configuration [location]>} [location]`."""
        found = []
        while self._peek() in _CONFIGURATIONS or self._at_split(_CONFIGURATIONS):
            if self._peek() != "parbegin":
                found.append(self._configuration())
                continue
            pair = self._split(self._one_hand)
            places = [hand.children.pop() for hand in pair if hand.children]
            found.append(self._element("split_handconfig", pair))
            if len(places) == 1:
                raise places[0].error("only one hand has a location before hamparend; give the other hand one too")
            found += [self._element("split_location", places)] if places else []
        return found + self._locations()

    def _one_hand(self) -> Element:
        """Parses one hand's `configuration [location]`. The location becomes a child of the returned element."""
        configuration = self._configuration()
        configuration.children += [self._location()] if self._peek() in _SITES else []
        return configuration

    def _configuration(self) -> Element:
        """Parses `[handshape] [orientation]`, of which there must be at least one."""
        found = self._handshape() if self._peek() in _HANDSHAPES else {}
        if not (found := found | self._orientation()):
            raise self._error("a handshape or an orientation")
        return self._element("handconfig", **found)

    def _handshape(self) -> Attributes:
        """Parses `shape [between shape]`."""
        attributes = self._shape()
        if self._peek(1) in _HANDSHAPES and self._accept("between"):
            attributes |= {f"second_{name}": value for name, value in self._shape().items()}
        return attributes

    def _shape(self) -> Attributes:
        """Parses `basic_shape {thumb_position | bend | digit [bend | between digit] | finger_part}`."""
        shape = self._take(_HANDSHAPES)
        found = {"handshape": shape}
        while True:
            if thumb := self._take(_THUMBS):
                if shape.startswith("cee"):
                    found["ceeopening"] = _CEE_OPENINGS[thumb]
                else:
                    found["thumbpos"] = thumb
            elif bend := self._take(_BENDS):
                found["mainbend"] = bend
            elif part := self._take(_FINGER_PARTS):
                found["thumbcontact"] = part
            elif not (digit := self._take(_DIGITS)):
                return found
            elif bend := self._take(_BENDS):
                found[f"bend{digit}"] = bend
            elif neighbour := self._take_second(_DIGITS):
                found["thumbbetween"] = digit + neighbour
            elif digit == "1":
                self._unsupported["hamthumb in a handshape"] += 1
            else:
                found["specialfingers"] = found.get("specialfingers", "") + digit

    def _orientation(self) -> Attributes:
        """Parses `[finger_direction [between finger_direction]] [palm_direction [between palm_direction]]`."""
        found: Attributes = {}
        for name, terminals in (("extfidir", _FINGER_DIRECTIONS), ("palmor", _PALM_DIRECTIONS)):
            if value := self._take(terminals):
                found |= {name: value, f"second_{name}": self._take_second(terminals)}
        return found

    def _locations(self) -> list[Element]:
        """Parses hand positions: `[location | <location + location> [contact [location]] | contact [location]]`."""
        if self._peek() in _SITES:
            return [self._location()]
        pair = self._split(self._location) if self._at_split(_SITES) else []
        contact = self._take(_CONTACTS)
        if pair and _are_hand_sites(*pair):
            pair = [replace(site, tag="location_hand") for site in pair]
        if any(site.tag == "location_bodyarm" for site in pair):
            for site in pair if contact else ():
                site.attributes.setdefault("contact", contact)
            return [self._element("split_location", pair)]
        if not (pair or contact):
            return []
        place = [self._location()] if self._peek() in _BODY_PARTS or self._peek() in _SIDES else []
        return [self._element("handconstellation", pair + place, contact=contact)]

    def _location(self) -> Element:
        """Parses `site [behind] [contact [hand_site] | seqbegin contact hand_site seqend]`."""
        location = self._site()
        if self._accept("behind"):
            location.attributes["behind"] = "true"
        is_bracketed = self._peek(1) in _CONTACTS and self._accept("seqbegin")
        if contact := self._take(_CONTACTS):
            location.attributes["contact"] = contact
            if self._peek() in _HAND_SITES:
                location.children.append(self._site())
        if is_bracketed:
            self._expect("seqend")
        return location

    def _site(self) -> Element:
        """Parses `point [between point]`."""
        site = self._point()
        if self._accept("between"):
            start = self._index
            second = self._point()
            if _are_hand_sites(site, second):
                site.tag = "location_hand"
            elif second.tag != site.tag:
                self._index = start
                raise self._error("a part of the hand" if site.tag == "location_hand" else "a part of the body")
            site.attributes |= {f"second_{name}": value for name, value in second.attributes.items()}
        return site

    def _point(self) -> Element:
        """Parses a point on the body: `[side] (body_part | hand_part | {digit | finger_part}) [surface] [side]`."""
        left = self._take(_SIDES)
        tag, digits, surface = "location_hand", "", ""
        if part := self._take(_BODY_PARTS):
            tag = "location_bodyarm"
        elif not (part := self._take(_HAND_PARTS)):
            while self._peek() in _DIGITS or (not part and self._peek() in _FINGER_PARTS):
                digits += self._take(_DIGITS)
                part = part or self._take(_FINGER_PARTS)
            if not (part or digits):
                raise self._error("a location")
        if tag == "location_hand" or part in _ARM_PARTS:
            surface = self._take(_SURFACES)
        right = "" if left else self._take(_SIDES)
        side = f"left_{left}" if left else f"right_{right}" if right else surface
        if surface and side != surface:
            self._unsupported["surface of a location that also has a side"] += 1
        return self._element(tag, location=part, digits=digits, side=side)

    def _movements(self) -> list[Element]:
        """Parses `{movement}`."""
        found = []
        while self._peek() in _MOVEMENTS:
            found.append(self._movement())
        return found

    def _sequence(self, tag: str = "seq_motion") -> Element:
        """Parses `movement {movement}`."""
        if not (movements := self._movements()):
            raise self._error("a movement")
        return movements[0] if len(movements) == 1 else self._element(tag, movements)

    def _movement(self) -> Element:
        """Parses `action {manner | brushing [location] | location | repetition}`."""
        movement = self._action()
        while True:
            while manner := self._take(_MANNERS):
                movement.attributes[manner] = "true"
            if self._accept("brushing"):
                self._unsupported["hambrushing"] += 1
                self._locations()
            elif target := self._locations():
                movement = self._element("tgt_motion", [movement, *target])
            elif self._peek() in _REPEATS or (self._peek() == "seqbegin" and self._peek(1) in _REPEATS):
                movement = self._repetition(movement)
            else:
                return movement

    def _repetition(self, movement: Element) -> Element:
        """Parses `repeats` or `seqbegin repeats [straight [size]] seqend`.

        `repeats` is `repeat [alternatingmotion] [repeat] [growth]`.
        """
        is_bracketed = self._accept("seqbegin")
        first = self._take(_REPEATS)
        alternating = self._take({"alternatingmotion": "true"})
        second = self._take(_REPEATS)
        if (first, second) == ("reverse", "fromstart"):
            first, second = "tofroto", ""
        found = {"repetition": first, "second_repetition": second, "alternating": alternating}
        found["repetition_incrdecr"] = self._take(_GROWTH)
        if is_bracketed:
            found |= {"repetition_baseshift": self._take(_STRAIGHT), "baseshift_size": self._take(_SIZES)}
            self._expect("seqend")
        return self._element("rpt_motion", [movement], **found)

    def _action(self) -> Element:
        """Parses `<movements + movements> | opening [body_part] movements closing | replace posture | simple`."""
        if self._index in self._splits:
            return self._element("split_motion", self._split(self._sequence))
        if self._accept("altbegin"):
            return self._alternatives(self._sequence)
        if closing := self._take(_BRACKETS):
            # A body part after the bracket is the part that moves.
            if self._take(_BODY_PARTS):
                self._sequence()
                self._expect(closing)
                return self._element("nonman_motion")
            group = self._sequence("par_motion" if closing == "parend" else "seq_motion")
            self._expect(closing)
            if closing == "fusionend" and group.tag == "seq_motion":
                group.attributes["fused"] = "true"
            return group
        if self._accept("replace"):
            if self._take(_SIZES):
                self._unsupported["size of hamreplace"] += 1
            manner = dict.fromkeys(iter(lambda: self._take(_MANNERS), ""), "true")
            if not (posture := self._posture()):
                raise self._error("a handshape, an orientation or a location")
            return self._element("tgt_motion", [self._element("changeposture"), *posture], **manner)
        return self._simple_movement()

    def _simple_movement(self) -> Element:
        """Parses `(straight [between straight] | circle [between circle] | cross | wrist | ...) {modifier}`."""
        if direction := self._take(_STRAIGHT):
            tag, found = "directedmotion", {"direction": direction, "second_direction": self._take_second(_STRAIGHT)}
        elif axis := self._take(_CIRCLES):
            tag, found = "circularmotion", {"axis": axis, "second_axis": self._take_second(_CIRCLES)}
        elif cross := self._take(_CROSSES):
            tag, found = "crossmotion", {"cross": cross}
        elif motion := self._take(_WRIST):
            tag, found = "wristmotion", {"motion": motion}
        else:
            tag, found = self._take({"fingerplay": "fingerplay", "nomotion": "nomotion"}), {}
        return self._element(tag, **found, **self._modifiers())

    def _modifiers(self) -> Attributes:
        """Parses `{size | growth | manner | arc | zigzag | ellipse | clock}`. A size refers to the shape before it."""
        found: Attributes = {}
        prefix = ""
        while True:
            if size := self._take(_SIZES):
                found[f"{prefix}size"] = size
            elif growth := self._take(_GROWTH):
                found["zigzag_incrdecr" if prefix == "zigzag_" else "incrdecr"] = growth
            elif manner := self._take(_MANNERS):
                found[manner] = "true"
            elif arc := self._take(_ARCS):
                found["curve"], prefix = arc + self._take_second(_ARCS), "curve_"
            elif style := self._take(_ZIGZAGS):
                found["zigzag_style"], prefix = style, "zigzag_"
            elif ellipse := self._take(_ELLIPSES):
                found["ellipse_direction"], prefix = ellipse, "ellipse_"
            elif clock := self._take(_CLOCKS):
                found["end" if "start" in found else "start"] = clock
            elif self._accept("clockfull"):
                found["second_clockplus" if "clockplus" in found else "clockplus"] = "true"
            else:
                return found
