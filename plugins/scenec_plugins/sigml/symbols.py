"""The symbols of HamNoSys 4, and HamNoSys as Unicode text.

The names and code points are those that the notation's authors publish in the TeX package `hamnosys`.
"""

import re
from collections.abc import Iterator

from scenec_plugins.sigml.elements import Element

DIRECTIONS = "u ur r dr d dl l ul ol o or il i ir ui di do uo"

# Each entry gives a first code point, a prefix, and the names of consecutive symbols without their `ham`.
_RUNS = [
    (0xE000, "", "fist flathand finger2 finger23 finger23spread finger2345 pinch12 pinchall pinch12open cee12 ceeall"),
    (0xE00B, "", "ceeopen thumboutmod thumbacrossmod thumbopenmod"),
    (0xE010, "", "fingerstraightmod fingerbendmod fingerhookmod doublebent doublehooked"),
    (0xE020, "extfinger", DIRECTIONS),
    (0xE038, "palm", "u ur r dr d dl l ul"),
    (0xE040, "", "head headtop forehead eyebrows eyes nose nostrils ear earlobe cheek lips tongue teeth chin"),
    (0xE04E, "", "underchin neck shouldertop shoulders chest stomach belowstomach"),
    (0xE058, "", "lrbeside lrat coreftag corefref"),
    (0xE05F, "", "neutralspace upperarm elbow elbowinside lowerarm wristback wristpulse thumbball palm handback"),
    (0xE069, "", "thumbside pinkyside"),
    (0xE070, "", "thumb indexfinger middlefinger ringfinger pinky"),
    (0xE075, "finger", "tip nail pad midjoint base side"),
    (0xE07C, "wristto", "pulse back thumb pinky"),
    (0xE080, "move", DIRECTIONS),
    (0xE092, "circle", "o i d u l r ul dr ur dl ol ir or il ui do uo di"),
    (0xE0A4, "", "fingerplay nodding swinging twisting stircw stirccw replace"),
    (0xE0AD, "", "movecross moveX nomotion"),
    (0xE0B0, "clock", "u ul l dl d dr r ur full"),
    (0xE0B9, "", "arcl arcu arcr arcd wavy zigzag"),
    (0xE0C0, "", "ellipseh ellipseur ellipsev ellipseul increasing decreasing smallmod largemod fast slow tense rest"),
    (0xE0CC, "", "halt"),
    (0xE0D0, "", "close touch interlock cross armextended behind brushing"),
    (0xE0D8, "repeat", "fromstart fromstartseveral continue continueseveral reverse"),
    (0xE0DD, "", "alternatingmotion"),
    (0xE0E0, "", "seqbegin seqend parbegin parend fusionbegin fusionend between plus symmpar symmlr nondominant"),
    (0xE0EB, "", "nonipsi etc orirelative"),
    (0xE0F0, "", "mime version40"),
    (ord("{"), "", "altbegin metaalt altend"),
    (ord(" "), "", "space exclaim"),
    (ord(","), "", "comma"),
    (ord("."), "", "fullstop"),
    (ord("?"), "", "query"),
]
SYMBOL_NAMES = {
    chr(code): f"ham{prefix}{name}" for first, prefix, names in _RUNS for code, name in enumerate(names.split(), first)
}
"""The SiGML element name of each HamNoSys character."""

_SEPARATORS = " \t,;:"  # These may follow the gloss or the symbols, as in a spreadsheet's columns.
_FIRST_SYMBOL = re.compile(r"\{?[\ue000-\uf8ff]")


def read_lines(text: str) -> Iterator[Element]:
    """Yields an `hns_sign` for each line of HamNoSys text. Any text before a line's first symbol is the gloss."""
    for number, line in enumerate(text.splitlines(), 1):
        line = line.rstrip(_SEPARATORS)
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        start = first.start() if (first := _FIRST_SYMBOL.search(line)) else len(line)
        symbols = [
            Element(SYMBOL_NAMES.get(character, character), line=number, column=column)
            for column, character in enumerate(line[start:], start + 1)
            if not character.isspace()
        ]
        manual = Element("hamnosys_manual", {}, symbols, number)
        yield Element("hns_sign", {"gloss": line[:start].strip().rstrip(_SEPARATORS)}, [manual], number)
