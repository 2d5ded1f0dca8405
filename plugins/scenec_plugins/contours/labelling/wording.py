"""Rewrites the importer's messages for the labelling page, which has no options and no pixel coordinates."""

import re

_PIXEL = r"\(-?[\d.e+]+, -?[\d.e+]+\)"
_REPLACEMENTS = {
    rf"; [^;]*would help most at {_PIXEL}(, {_PIXEL})*": "",
    rf" at {_PIXEL}": "",
    r"cut them apart in `scenec label`": "separate them with Cut",
    r"; measure them from .*": "",
    r"`(interval|crop|ink)`": r"the \1",
    r"picks have the same height": "given heights are equal",
    r"`picks`": "picks",
    r"(\d+ )picks": r"\1given heights",
    r"\bpick(s?)\b": r"height\1",
    r"; [^;]*`[^;]*": "",  # The remaining options are not on the page, so advice about them cannot be followed.
    r"`": "",
}


def page_wording(message: str) -> str:
    """Rewrites an importer's message as a sentence for the labelling page, without option syntax or coordinates."""
    for pattern, replacement in _REPLACEMENTS.items():
        message = re.sub(pattern, replacement, message)
    return f"{message[:1].upper()}{message[1:]}."
