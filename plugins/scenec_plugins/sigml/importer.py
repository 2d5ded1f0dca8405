"""Reads a file of notation, and performs its signs in order as one clip."""

import codecs
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError, quoted
from scenec.scene import Clip, Face, Marker, Scene
from scenec.stages import Context
from scenec.text import decode_text
from scenec_plugins.sigml import tracks
from scenec_plugins.sigml.animation import animate
from scenec_plugins.sigml.arms import swinging
from scenec_plugins.sigml.elements import Element, NotationError, read_elements
from scenec_plugins.sigml.hamnosys import to_gestural
from scenec_plugins.sigml.movements import Performer, retimed
from scenec_plugins.sigml.nonmanuals import Tier, TierReader, add_curves, tier_seconds
from scenec_plugins.sigml.options import SigmlOptions
from scenec_plugins.sigml.symbols import read_lines
from scenec_plugins.sigml.tables import Tables, load_tables
from scenec_plugins.sigml.tracks import FRAME_RATE
from scenec_plugins.sigml.validation import Validator

_SIGN_TAGS = ("hns_sign", "hamgestural_sign")


class _Sign(NamedTuple):
    """A sign's gloss, the track of its hands from its first posture to its last, and its non-manual tiers."""

    gloss: str
    track: Floats
    tiers: list[Tier]


def read_sigml(path: Path, options: SigmlOptions, context: Context) -> Scene:
    """Reads SiGML or HamNoSys text as a scene with the standard signer's skeleton and one clip."""
    tables = load_tables(options.tables)
    unsupported = Counter[str]()
    synthesiser = _Synthesiser(tables, unsupported)
    signs = []
    frames = 0
    for number, element in enumerate(_read_signs(path, unsupported), 1):
        name = quoted(element.get("gloss")) if element.get("gloss") else f"number {number}"
        try:
            signs.append(synthesiser.sign(element))
            tracks.check_length(frames := frames + signs[-1].track.shape[1])
        except NotationError as error:
            raise InputError(f"in the sign {name}, {error}", path, error.line, error.column) from None
        except InputError as error:
            raise InputError(f"in the sign {name}, {error.message}", path, element.line) from None
    context.warn_of_unread(unsupported, path)
    return synthesiser.sentence(signs, path.name.partition(".")[0], options.speed)


def _read_signs(path: Path, unsupported: Counter[str]) -> list[Element]:
    """Returns the `hns_sign` and `hamgestural_sign` elements of an XML or text file."""
    limits.BYTES.check(path.stat().st_size, path)
    data = path.read_bytes()
    if path.suffix.lower() == ".sigml" or data.lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"<"):
        root = read_elements(data, path)
        elements = [root] if root.tag in _SIGN_TAGS else root.children
        unsupported.update(f"<{element.tag}>" for element in elements if element.tag not in _SIGN_TAGS)
        signs = [element for element in elements if element.tag in _SIGN_TAGS]
    else:
        signs = list(read_lines(decode_text(data, path)))
        if empty := next((sign for sign in signs if not sign.children[0].children), None):
            message = f"the line {quoted(empty.get('gloss'))} has no HamNoSys symbols; start a comment with #"
            raise InputError(message, path, empty.line)
    if not signs:
        raise InputError("the file has no signs: expected <hns_sign>, <hamgestural_sign> or lines of HamNoSys", path)
    return signs


class _Synthesiser:
    """Evaluates signs, and joins them into a sentence."""

    def __init__(self, tables: Tables, unsupported: Counter[str]) -> None:
        self._durations = tables.durations
        self._wrist_limits = tables.wrist_limits
        self._unsupported = unsupported
        self._validator = Validator(tables, unsupported)
        self._performer = Performer(tables)
        self._tier_reader = TierReader(tables, unsupported)

    def sign(self, element: Element) -> _Sign:
        """Synthesises a HamNoSys or gestural SiGML sign. The last hand pose is held until the face and body finish."""
        if element.tag == "hns_sign":
            element = to_gestural(element, self._unsupported)
        self._validator.check_attributes(element)
        for child in element.children:
            if child.tag not in ("sign_manual", "sign_nonmanual"):
                raise child.error(f"expected the sign's manual or non-manual part, but found <{child.tag[:40]}>")
        tiers = [tier for part in element.tagged("sign_nonmanual") for tier in self._tier_reader.tiers(part)]
        manual = Element("sign_manual", {}, [part for part in element.tagged("sign_manual") if part.children])
        if not (manual.children or tiers):
            raise element.error("there is nothing to perform: both its manual and its non-manual part are empty")
        self._validator.check(manual)
        rest = self._performer.rest
        track = self._performer.perform(manual).track if manual.children else rest.poses[:, None]
        # The tiers start halfway through the transition into the sign.
        available = (track.shape[1] - 1) / FRAME_RATE + self._durations.transition / 2
        hold = max([self._durations.hold, *(tier_seconds(tier) - available for tier in tiers)])
        track = tracks.joined([track, tracks.held(track[:, -1], hold)])
        return _Sign(element.get("gloss"), retimed(track, element), tiers)

    def sentence(self, signs: list[_Sign], name: str, speed: float) -> Scene:
        """Returns a scene in which the signer starts at rest, performs the signs and returns to rest."""
        rest = self._performer.rest.poses
        parts = [rest[:, None]]
        for track in [*(sign.track for sign in signs), rest[:, None]]:
            parts += [swinging(tracks.transition(parts[-1][:, -1], track[:, 0], self._durations.transition)), track]
        track = tracks.joined(parts)
        times = np.arange(track.shape[1]) / FRAME_RATE
        ends = times[np.cumsum([part.shape[1] - 1 for part in parts])].tolist()
        curves: dict[str, Floats] = {}
        markers = []
        for sign, start, first_posture, end in zip(signs, ends[::2], ends[1::2], ends[2::2], strict=False):
            markers.append(Marker(start / speed, sign.gloss))
            for tier in sign.tiers:
                add_curves(curves, times, tier, (start + first_posture) / 2, end)
        motion = animate(track, curves, times / speed, self._wrist_limits)
        morphs = {name: curve.clip(0, 1) for name, curve in curves.items() if "." not in name}
        face = Face(tuple(morphs), motion.times, np.stack(list(morphs.values()), axis=1)) if morphs else None
        return Scene(motion.nodes[:1], [Clip(name, motion.channels(), markers=markers, face=face)])
