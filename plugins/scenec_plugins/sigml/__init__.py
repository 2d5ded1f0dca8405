"""Synthesises sign-language animation from SiGML and HamNoSys notation."""

import re
from pathlib import Path

from scenec.stages import Importer, Stage, hookimpl, lazy_imports
from scenec_plugins.sigml.options import SigmlOptions

with lazy_imports():
    from scenec_plugins.sigml.importer import read_sigml


def _is_notation(path: Path, head: bytes) -> bool:
    """Tests whether a file starts as SiGML (a `sigml` root) or as HamNoSys text (a handshape and another symbol)."""
    is_xml = re.match(rb"(?s)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*(<|<!DOCTYPE\s+)sigml\b", head)
    return bool(is_xml or re.match(rb"[^\0<]*\xee\x80[\x80-\x8b]\xee[\x80-\x83]", head))


@hookimpl
def scenec_stages() -> list[Stage]:
    """Declares the `sigml` importer."""
    return [
        Importer(
            name="sigml",
            summary="Synthesises sign-language animation from SiGML or HamNoSys notation.",
            description=(
                "Reads SiGML in both of its dialects, `hns_sign` and `hamgestural_sign`, and HamNoSys as Unicode text "
                "with one sign on each line. It produces a standard signer's skeleton and one clip, with glosses and "
                "face weights. The signs of a file are performed in order, as one sentence.\n\n"
                "Use `retarget` to put the clip on a character. No signer has checked the output."
            ),
            example="scenec convert hello.sigml hello.glb",
            options=SigmlOptions,
            suffixes=(".sigml", ".hns"),
            recognise=_is_notation,
            read=read_sigml,
        )
    ]
