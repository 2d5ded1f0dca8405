"""The three forms of the notation agree, and mistakes in them are reported."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenec
from scenec import InputError
from scenec.errors import ScenecWarning
from scenec.scene import Motion
from scenec_plugins.sigml.symbols import SYMBOL_NAMES
from support.signing import Performance, gestural, hamnosys, written

START = "flathand extfingero palmd chest close"
POSTURE = '<handconfig handshape="flat" extfidir="o" palmor="d"/><location_bodyarm location="chest" contact="close"/>'
UP = '<directedmotion direction="u"/>'
FIST = '<tgt_motion><changeposture/><handconfig handshape="fist"/></tgt_motion>'


@pytest.mark.parametrize(
    ("symbols", "elements"),
    [
        ("moveu smallmod arcl largemod fast", '<directedmotion direction="u" size="small" curve="l" curve_size="big" fast="true"/>'),
        ("moveu between mover wavy smallmod", '<directedmotion direction="u" second_direction="r" zigzag_style="wavy" zigzag_size="small"/>'),
        ("circleo clocku clockd ellipsev", '<circularmotion axis="o" start="u" end="d" ellipse_direction="v"/>'),
        ("parbegin moveu replace fist parend", f"<par_motion>{UP}{FIST}</par_motion>"),
        ("parbegin moveu plus nomotion parend", f"<split_motion>{UP}<nomotion/></split_motion>"),
        ("seqbegin moveu replace fist seqend repeatfromstart", f'<rpt_motion repetition="fromstart">{UP}{FIST}</rpt_motion>'),
        ("moveu repeatreverse repeatfromstart", f'<rpt_motion repetition="tofroto">{UP}</rpt_motion>'),
        ("moveu lrat chin touch indexfinger fingertip", f'<tgt_motion>{UP}<location_bodyarm location="chin" side="left_at" contact="touch"><location_hand location="tip" digits="2"/></location_bodyarm></tgt_motion>'),
        ("replace finger2 pinky thumboutmod between fist", '<tgt_motion><changeposture/><handconfig handshape="finger2" specialfingers="5" thumbpos="out" second_handshape="fist"/></tgt_motion>'),
    ],
)  # fmt: skip
def test_hamnosys_and_gestural_sigml_give_the_same_motion(symbols, elements):
    first, second = Performance(f"{START} {symbols}"), Performance(gestural(POSTURE + elements))
    np.testing.assert_allclose(first.motion.world.positions, second.motion.world.positions, atol=1e-9)


def test_each_hand_may_have_its_whole_posture_in_one_bracket():
    whole = Performance("parbegin fist extfingeru palml chin plus flathand extfingero palmu chest parend")
    parts = Performance(
        "parbegin fist plus flathand parend parbegin extfingeru palml plus extfingero palmu parend "
        "parbegin chin plus chest parend"
    )
    np.testing.assert_allclose(whole.motion.world.positions, parts.motion.world.positions)


def test_unicode_text_has_one_sign_on_each_line():
    symbols = "\ue001\ue029\ue03c\ue052\ue0d0"
    Path("two.hns").write_text(f"# A comment\ngood day,\t{symbols} \ue080\n\n;;\n{symbols};\n", encoding="utf-8")
    text = scenec.read("two.hns")
    xml = scenec.read(written(hamnosys(f"{START} moveu"), hamnosys(START)))
    assert [marker.label for marker in text.clips[0].markers] == ["good day", ""]
    np.testing.assert_allclose(*(Motion.of(scene, scene.clips[0]).world.positions for scene in (text, xml)))


def test_the_code_points_are_the_published_ones():
    published = {0xE00B: "ceeopen", 0xE031: "extfingeruo", 0xE054: "belowstomach", 0xE07A: "fingerside"}
    published |= {
        0xE0A3: "circledi",
        0xE0B8: "clockfull",
        0xE0CC: "halt",
        0xE0DD: "alternatingmotion",
        0xE0ED: "orirelative",
    }
    assert {code: SYMBOL_NAMES[chr(code)].removeprefix("ham") for code in published} == published


@pytest.mark.parametrize(
    ("sign", "message"),
    [
        (hamnosys("fist palmd parend", "dog"), r"sigml:3: in the sign 'dog', expected .* after hampalmd, but found hamparend"),
        (hamnosys("fist parbegin moveu", "dog"), "expected hamparend after hammoveu, but the sign ends"),
        (hamnosys("fsit"), "'hamfsit' is not a HamNoSys symbol; did you mean 'hamfist'"),
        (hamnosys("zzzzzzzzzzzzzzz"), "is not a HamNoSys symbol$"),
        (hamnosys("fist").replace("<hamfist/>", "<hamfist><hammoveu/></hamfist>"), "write it as <hamfist/>"),
        (hamnosys("fist").replace("<hamfist/>", "\ue000"), "contains text"),
        (gestural(UP + POSTURE), "<handconfig> follows a movement"),
        (gestural(f"<sign_manual>{POSTURE}</sign_manual>{UP}"), "<directedmotion> follows a nested <sign_manual>"),
        (gestural(POSTURE + '<rpt_motion repetition="fromstart"/>'), "<rpt_motion> is empty"),
        (hamnosys("moveu"), "expected a handshape, but found hammoveu"),
        (hamnosys(""), "nothing to perform"),
        (hamnosys("fist" + " seqbegin" * 500), "nested more than"),
        (hamnosys("fist moveu" + " chest repeatreverse" * 500), "nested more than"),
        (gestural('<handconfig handshape="fsit"/>'), "'fsit' is not a valid `handshape` in <handconfig>; did you mean 'fist'"),
        (gestural('<directedmotion direction="ud"/>'), "'ud' is not a valid `direction`"),
        (gestural("<directedmotion/>"), "needs the attribute `direction`"),
        (gestural('<nomotion speed="nan"/>'), "`speed` must be a number"),
        (gestural(f"<split_motion>{UP}</split_motion>"), "needs two children"),
        (gestural("<directmotion/>"), "cannot contain <directmotion>.*directedmotion"),
        (gestural('<rpt_motion repetition="manyrandom">' * 30 + UP + "</rpt_motion>" * 30), "SCENEC_MAX_KEYS"),
        ("", "the file has no signs"),
    ],
    ids=lambda value: value[-30:],
)  # fmt: skip
def test_a_mistake_is_an_error_that_says_where_it_is(sign, message, monkeypatch):
    monkeypatch.setenv("SCENEC_MAX_KEYS", "1000000")
    with pytest.raises(InputError, match=message):
        scenec.read(written(sign))


def test_an_error_in_text_has_a_column():
    Path("a.hns").write_text("\nyou \ue002\ue0e3", encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.hns:2:6: in the sign 'you', .* hamparend"):
        scenec.read("a.hns")


def test_a_bad_sign_in_a_folder_fails_alone(cli):
    Path("lexicon").mkdir()
    written(hamnosys(START), name="lexicon/good.sigml")
    written(hamnosys("fist parend"), name="lexicon/bad.sigml")
    assert cli("convert", "lexicon", "signs", "--to", "glb", "--jobs", "1").exit_code == 1
    assert [path.name for path in Path("signs").glob("*.glb")] == ["good.glb"]


def test_what_is_not_supported_is_counted_in_one_warning():
    nonmanual = '<hnm_mouthgesture tag="L30"/><hnm_head tag="ZZ"/>'
    with pytest.warns(ScenecWarning) as caught:
        scenec.read(written(hamnosys(f"{START} moveu brushing chin moved brushing", nonmanual=nonmanual)))
    (warning,) = caught
    assert str(warning.message).endswith("details of mouth_gesture 'L30' (1); hambrushing (2); head_movement 'ZZ' (1)")


def test_unknown_attributes_of_a_sign_and_of_its_face_are_counted():
    sign = gestural(POSTURE, '<mouthing_tier><mouth_picture pictur="ma"/></mouthing_tier>')
    with pytest.warns(ScenecWarning, match="pictur in <mouth_picture> .*sped in <hamgestural_sign>"):
        scenec.read(written(sign.replace("gloss=", 'sped="2" gloss=')))


@pytest.mark.parametrize(
    ("manual", "nonmanual", "part"),
    [
        ('<handconfig handshape="pinch12" thumbpos="out"/>', "", "thumbpos of the handshape pinch12"),
        ('<handconfig handshape="fist" second_handshape="flat" second_ceeopening="slack"/>', "", "ceeopening of the handshape flat"),
        ('<handconfig second_extfidir="u"/>', "", "second_extfidir without extfidir"),
        ('<location_bodyarm location="chest" side="palmar"/>', "", "the palmar side of the location chest"),
        ('<location_bodyarm location="elbow" behind="true"/>', "", "behind for a location on the arm"),
        ('<circularmotion axis="o" halt="true"/>', "", "halt in <circularmotion>"),
        ('<fingerplay digits="12"/>', "", "the thumb in <fingerplay>"),
        (f"{POSTURE}<nonmanualconfig/>", "", "<nonmanualconfig>"),
        (POSTURE, '<head_tier presynchronization="slight_delay"/>', "presynchronization in <head_tier>"),
    ],
    ids=lambda value: value[-20:],
)  # fmt: skip
def test_a_valid_part_that_has_no_effect_is_counted(manual, nonmanual, part):
    with pytest.warns(ScenecWarning, match=rf"left out: {part} \(1\)$"):
        scenec.read(written(gestural(manual, nonmanual)))


def test_a_viseme_is_replaced_as_a_whole():
    Path("mine.toml").write_text("[visemes]\nE = { ooo = 1 }")
    sign = Performance(hamnosys(START, nonmanual='<hnm_mouthpicture picture="E"/>'), tables="mine.toml")
    assert sign.clip.face.names == ("ooo",)


def test_tables_can_be_overridden_and_extended():
    Path("mine.toml").write_text('[movements]\nstraight = { medium = 100 }\n[handshapes]\nhorns = { fingers = "25" }')
    sign = Performance(gestural(POSTURE.replace("flat", "horns") + UP), tables="mine.toml")
    assert sign.path()[-1] == pytest.approx([0, 100, 0], abs=1)
    assert sign.gap("RWRI", "RPF3+")[0] > 150 > 100 > sign.gap("RWRI", "RMF3+")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[bends", "not valid TOML"),
        ('[nonmanuals.nose]\nUP = [{ "head.pich" = 5 }]', "did you mean 'head.pitch'"),
        ("[bends]\nround = [1, 2]", "in `bends.round.2`"),
        ('[handshapes]\nflat = { bend = "limp" }', "`bends` has no entry 'limp'"),
    ],
)
def test_a_mistake_in_the_tables_is_an_error(text, message):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        Performance(START, tables="mine.toml")


@pytest.mark.filterwarnings("ignore::scenec.errors.ScenecWarning")
@given(st.lists(st.sampled_from(sorted(SYMBOL_NAMES)), max_size=3))
def test_any_symbols_give_a_sign_or_an_input_error(symbols):
    Path("a.hns").write_text("\ue0e9\ue001\ue029\ue03c\ue080" + "".join(symbols), encoding="utf-8")
    try:
        assert scenec.read("a.hns").clips
    except InputError as error:
        assert "in the sign number 1" in error.message  # noqa: PT017
