"""Finds the name of the opposite bone or morph."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PAIRS = [
    *(("l", "r"), ("lt", "rt"), ("left", "right")),
    # The morphs of CAS signing avatars
    *(("jawl", "jawr"), ("ulpl", "ulpr"), ("pufl", "pufr"), ("tngl", "tngr"), ("lbru", "rbru"), ("lbrd", "rbrd")),
    *(("eylc", "eyrc"), ("eyls", "eyrs"), ("eywl", "eywr"), ("leye", "reye")),
]
_OPPOSITES = {
    case(word): case(other)
    for pair in _PAIRS
    for word, other in (pair, pair[::-1])
    for case in (str.lower, str.title, str.upper)
}


def opposite_name(name: str) -> str:
    """Returns a name with left and right exchanged, such as `hand_R` for `hand_L`. Other names are unchanged."""
    return _WORDS.sub(lambda word: _OPPOSITES.get(word[0], word[0]), name)
