"""Signs have the postures and movements that their notation describes. X is the signer's left, Y is up and Z is out."""

from pathlib import Path

import numpy as np
import pytest

import scenec
from scenec.spatial import rotation
from support.signing import Performance, gestural, hamnosys, unit, written
from support.terrain import PROJECT

START = "flathand extfingero palmd chest close"
AXES = {"l": (1, 0, 0), "r": (-1, 0, 0), "u": (0, 1, 0), "d": (0, -1, 0), "o": (0, 0, 1), "i": (0, 0, -1)}


def peaks(values):
    """Counts the separate times at which the values rise to near their greatest."""
    return np.count_nonzero(np.diff((values > 0.9 * values.max()).astype(int), prepend=0) > 0)


@pytest.mark.parametrize("case", ["odd", "oll", "udo", "ull", "ddi", "ldd", "lli", "rlo", "idd", "ill"])
def test_the_palm_is_named_as_if_the_fingers_pointed_out(case):
    fingers, name, palm = case
    Path("free.toml").write_text("wrist_limits = { flexion = 360, deviation = 360, pronation = 360, supination = 360 }")
    sign = Performance(f"flathand extfinger{fingers} palm{name}", tables="free.toml")
    assert sign.fingers()[0] == pytest.approx(AXES[fingers], abs=0.02)
    assert sign.palm()[0] == pytest.approx(AXES[palm], abs=0.02)
    assert unit(sign["RMF3+"] - sign["RMF1"])[0] == pytest.approx(AXES[fingers], abs=0.02)
    assert unit(sign["RIF1"] - sign["RPF1"])[0] == pytest.approx(np.cross(AXES[fingers], AXES[palm]), abs=0.15)


def angle_at(sign, first, middle, last):
    """Returns the angle in degrees by which a chain of three joints is bent, in each frame."""
    return np.degrees(np.arccos(np.vecdot(unit(sign[middle] - sign[first]), unit(sign[last] - sign[middle]))))


def test_a_wrist_does_not_fold_back_and_its_hand_keeps_its_contact():
    sign = Performance(
        "parbegin finger2 plus flathand parend parbegin extfingeri palmd plus extfingeru palmr parend "
        "parbegin palm plus indexfinger fingertip parend touch chest close"
    )
    assert angle_at(sign, "RLRA", "RWRI", "RMF1").max() < 110
    assert np.linalg.norm(sign["RIF3+"] - sign.centre("L"), axis=1).max() < 25


def test_an_elbow_does_not_fold_flat():
    sign = Performance("flathand extfingeru palml ear close moved largemod")
    assert 140 < angle_at(sign, "RUPA", "RLRA", "RWRI").max() < 147


def test_between_takes_the_middle_of_two_values():
    sign = Performance("flathand extfingero between extfingeru palml")
    assert sign.fingers()[0] == pytest.approx(unit(np.array([0, 1, 1])), abs=0.02)
    heights = [Performance(f"fist {place}").centre()[0, 1] for place in ("chest", "stomach", "chest between stomach")]
    assert heights[2] == pytest.approx(np.mean(heights[:2]), abs=1)


@pytest.mark.parametrize(
    ("shape", "extended"),
    [("fist", ""), ("flathand", "IMRP"), ("finger2", "I"), ("finger23spread", "IM"), ("finger2 pinky", "P"),
     ("pinch12open", "MRP"), ("finger2345 ringfinger doublehooked", "IMP"), ("flathand fingerhookmod", "")],
)  # fmt: skip
def test_a_handshape_extends_its_fingers(shape, extended):
    sign = Performance(shape)
    assert "".join(f for f in "IMRP" if sign.gap("RWRI", f"R{f}F3+")[0] > 145) == extended


@pytest.mark.parametrize("bend", ["", "fingerstraightmod", "fingerbendmod"])
def test_a_pinch_is_closed_and_a_c_is_open(bend):
    pinch, cee = (Performance(f"{shape} {bend}").gap("RTH3+", "RIF3+")[0] for shape in ("pinch12", "cee12"))
    assert pinch < 12 < 30 < cee


def test_a_pointing_finger_touches_the_nose_even_while_the_head_turns():
    for nonmanual in ("", '<hnm_head tag="SL"/>'):
        sign = Performance(hamnosys("finger2 extfingerui palmd nose touch nomotion", nonmanual=nonmanual))
        eyes = (sign["LEYE"] + sign["REYE"]) / 2
        assert np.linalg.norm(sign["RIF3+"] - eyes, axis=1) == pytest.approx(58, abs=4)
        assert sign.gap("RIF3+", "LEYE") == pytest.approx(sign.gap("RIF3+", "REYE"), abs=2)


def test_the_first_site_of_a_constellation_is_on_the_other_hand():
    sign = Performance(
        "parbegin finger2 plus flathand parend parbegin extfingerol palmd plus extfingeror palmr parend "
        "parbegin pinky fingertip plus indexfinger fingertip parend touch chest close"
    )
    assert sign.gap("RIF3+", "LPF3+")[0] < 1


def test_a_contact_at_the_end_of_a_movement_uses_the_sites_of_the_start():
    tips = "parbegin indexfinger fingertip plus indexfinger fingertip parend"
    gaps = Performance(f"symmlr finger2 extfingerl palmd {tips} close chest close movel touch").gap("RIF3+", "LIF3+")
    assert gaps[0] > 50 > 1 > gaps[-1]


def test_a_contact_may_be_written_with_either_site():
    hands = "parbegin finger2 plus flathand parend parbegin extfingerd palmd plus extfingero palmu parend"
    inside = Performance(f"{hands} parbegin palm plus indexfinger fingertip touch parend")
    after = Performance(f"{hands} parbegin palm plus indexfinger fingertip parend touch")
    assert inside["RIF3+"] == pytest.approx(after["RIF3+"])
    assert np.linalg.norm(inside["RIF3+"] - inside.centre("L"), axis=1).max() < 25


def test_hands_that_meet_without_a_path_return_to_their_last_location():
    sign = Performance(f"symmlr {START} moveu replace palml touch")
    assert sign.path()[-1, 1] == pytest.approx(0, abs=20)
    assert Performance(f"symmlr {START} moveu movel touch").path()[-1, 1] == pytest.approx(188, abs=1)


def test_hands_still_meet_where_one_arm_is_too_short():
    tips = "parbegin indexfinger fingertip plus indexfinger fingertip parend"
    sign = Performance(f"symmlr finger2 extfingerl palmd {tips} touch shoulders lrbeside armextended")
    assert sign.gap("RIF3+", "LIF3+")[0] < 1


def test_the_other_hands_thumb_side_is_swapped_only_if_the_hands_stay_out_of_each_other():
    def offset(shape, rules=""):
        Path("mine.toml").write_text(f"[constellations]\n{rules}")
        sign = Performance(f"symmlr {shape} parbegin thumbside plus thumbside parend touch", tables="mine.toml")
        return (sign.centre("R") - sign.centre("L"))[0]

    fist, flat = "fist extfingero palmd", "flathand thumboutmod extfingero palmd"
    assert offset(fist) == pytest.approx(offset(fist, "swap_edges = false"))
    assert offset(fist)[0] < -60
    assert np.linalg.norm(offset(fist, "clearance = 0")) < 20
    assert 12 < np.linalg.norm(offset(flat)) < 45 < np.linalg.norm(offset(flat, "swap_edges = false"))


def test_a_pointing_hand_with_no_location_has_its_fingertip_where_a_palm_would_be():
    palm = Performance("flathand extfingero palmd").centre()[0]
    assert Performance("finger2 extfingero palmd")["RIF3+"][0] == pytest.approx(palm, abs=25)


def test_a_hand_touches_the_other_forearm():
    sign = Performance(
        "parbegin finger2 plus fist parend parbegin extfingerdo palmd plus extfingerr palmd parend "
        "parbegin lowerarm touch plus chest close parend"
    )
    along = unit(sign["LWRI"][0] - sign["LLRA"][0])
    assert np.linalg.norm(np.cross(sign["RIF3+"][0] - sign["LLRA"][0], along)) == pytest.approx(40, abs=8)


def test_a_constellation_may_name_a_site_on_the_arm():
    sign = Performance(
        "parbegin finger2 plus fist parend parbegin extfingerdo palmd plus extfingerr palmd parend "
        "parbegin lowerarm plus indexfinger fingertip parend touch chest close"
    )
    along, offset = unit(sign["LWRI"][0] - sign["LLRA"][0]), sign["RIF3+"][0] - sign["LLRA"][0]
    assert (offset @ along, np.linalg.norm(np.cross(offset, along))) == pytest.approx((148, 40), abs=8)


@pytest.mark.parametrize(
    "sign", ["parbegin fist plus fist parend extfingero palml", "symmpar flathand extfingerol palml close"]
)
def test_two_hands_with_no_sites_are_side_by_side(sign):
    sign = Performance(sign)
    assert sign["LWRI"][0, 0] > sign["RMF3+"][0, 0] + 50


def test_a_hand_goes_to_the_top_of_its_own_shoulder_and_a_pair_goes_between_them():
    assert Performance("fist shouldertop touch").centre()[0, 0] < -120
    pair = Performance("symmlr fist touch shouldertop close")
    assert (pair.centre("R") + pair.centre("L"))[0, 0] == pytest.approx(0, abs=1)


def test_a_hand_stays_outside_the_body():
    sign = Performance("flathand extfingeri palmd chest touch movei")
    assert (sign["RMF3+"] - sign["SPI3"])[:, 2].min() > 120


@pytest.mark.parametrize(
    ("symmetry", "other"),
    [("symmlr", (1, 1, 0)), ("symmpar", (-1, 1, 0)), ("symmlr largemod", (1, -1, 0))],
)
def test_symmetry_reflects_the_other_hands_movement(symmetry, other):
    sign = Performance(f"{symmetry} fist extfingero palml chest close moveur smallmod")
    assert unit(sign.path("R")[-1]) == pytest.approx(unit(np.array([-1, 1, 0])), abs=0.02)
    assert unit(sign.path("L")[-1]) == pytest.approx(unit(np.array(other)), abs=0.02)
    assert sign.palm("L")[0] == pytest.approx(AXES["r"], abs=0.02)


@pytest.mark.parametrize("movement", ["circlel repeatfromstart", "moveu repeatfromstart"])
def test_alternating_hands_move_in_opposite_directions_without_a_jump(movement):
    sign = Performance(f"symmlr alternatingmotion {START} {movement}")
    right, left = (np.diff(sign.centre(side), axis=0) for side in "RL")
    assert right == pytest.approx(-left, abs=2)


def test_a_repetition_may_say_that_the_hands_alternate():
    first = Performance(f"symmlr {START} moveu repeatfromstart alternatingmotion")
    second = Performance(f"symmlr alternatingmotion {START} moveu repeatfromstart")
    assert first.centre("L") == pytest.approx(second.centre("L"))


@pytest.mark.parametrize(("stir", "circle"), [("stircw", "circleo"), ("stirccw", "circlei")])
def test_the_fingers_stir_in_the_direction_of_the_same_circle(stir, circle):
    def sense(movement):
        x, y, _ = Performance(f"{START} {movement}")["RMF3+"].T
        return np.sign(x[:-1] @ y[1:] - x[1:] @ y[:-1])

    assert sense(stir) == sense(circle)


def test_alternating_hands_pass_each_other_in_a_single_movement():
    sign = Performance(f"symmlr alternatingmotion {START} moveu")
    assert sign.centre("L")[[0, -1], 1] == pytest.approx(sign.centre("R")[[-1, 0], 1], abs=1)


@pytest.mark.parametrize(("course", "side"), ["ul", "dl", "ri", "il"])
def test_a_wavy_path_has_three_waves(course, side):
    swings = Performance(f"{START} move{course} wavy smallmod").path() @ AXES[side]
    assert (peaks(swings), swings[2]) == (3, pytest.approx(30, abs=1))


def test_an_unused_hand_rests():
    assert np.ptp(Performance(f"{START} moveu").centre("L"), axis=0).max() < 1e-6
    assert Performance(f"nondominant {START} moveu").path("L")[-1] == pytest.approx([0, 188, 0], abs=1)


def test_an_arc_bulges_to_its_side_and_ends_where_the_straight_path_does():
    path = Performance(f"{START} mover arcu").path()
    assert path[-1] == pytest.approx([-188, 0, 0], abs=1)
    assert path[:, 1].max() == pytest.approx(88, abs=2)


def test_a_circle_is_clockwise_along_its_axis():
    path = Performance(f"{START} circleo").path()
    assert path[[4, 8, 12, 16]] == pytest.approx(
        np.array([[-95, 95, 0], [-190, 0, 0], [-95, -95, 0], [0, 0, 0]]), abs=1
    )
    assert Performance(f"{START} circleo clocku clockr").path()[-1] == pytest.approx([-95, -95, 0], abs=1)


def test_the_start_of_a_whole_circle_is_an_angle_along_its_path():
    assert Performance(f"{START} circlei clockl").path()[8] == pytest.approx([0, 190, 0], abs=1)


@pytest.mark.parametrize(
    ("repetition", "count", "end"),
    [("repeatfromstart", 2, 75), ("repeatfromstartseveral", 3, 75), ("repeatreverse", 1, 0),
     ("repeatreverse repeatfromstart", 2, 75), ("repeatcontinueseveral", 1, 225)],
)  # fmt: skip
def test_repetition(repetition, count, end):
    heights = Performance(f"{START} moveu smallmod {repetition}").path()[:, 1]
    assert (peaks(heights), heights[-1]) == (count, pytest.approx(end, abs=1))


def test_a_target_decides_where_a_movement_ends():
    there = Performance("flathand extfingero palmd stomach close").centre()[0]
    for movement in ("moved smallmod stomach close", "parbegin moved replace stomach close parend"):
        assert Performance(f"{START} {movement}").centre()[-1] == pytest.approx(there, abs=0.1)


@pytest.mark.parametrize(("movement", "still"), [("nodding", 0), ("swinging", 1), ("replace extfingeru", 0)])
def test_a_hand_rotates_about_its_wrist(movement, still):
    sign = Performance(f"{START} {movement}")
    assert np.ptp(sign["RWRI"], axis=0).max() < 15
    assert np.ptp(sign.fingers(), axis=0)[still] < 0.02 < 0.5 < np.ptp(sign.fingers(), axis=0)[1 - still]


@pytest.mark.parametrize(("first", "second"), ["ud", "du"])
def test_a_hand_turns_over_the_way_that_a_forearm_can(first, second):
    sign = Performance(f"symmlr flathand extfingero palm{first} replace palm{second}")
    assert sign.palm("R")[4, 0] > 0.9 > -0.9 > sign.palm("L")[4, 0]


def test_finger_play_moves_only_the_fingers():
    sign = Performance(f"{START} fingerplay")
    assert np.ptp(sign.centre(), axis=0).max() < 1e-6
    assert np.ptp(sign["RIF3+"][:, 1] - sign["RRF3+"][:, 1]) > 50


def test_speed():
    fast, normal, slow = (Performance(f"{START} moveu {manner}").clip.duration for manner in ("fast", "", "slow"))
    assert fast < normal < slow
    assert Performance(f"{START} moveu", speed=2).clip.duration == pytest.approx(normal / 2)


def test_mouthing_follows_its_phonemes_and_the_sign_waits_for_it():
    sign = Performance(hamnosys(START, nonmanual='<hnm_mouthpicture picture="ma:::::::fu"/>'))
    order = [sign.weights(morph).argmax() for morph in ("mbp", "aaa", "fv", "pout")]
    assert order == sorted(order)
    assert sign.clip.duration > Performance(START).clip.duration + 0.5
    assert not sign.clip.face.weights[[0, -1]].any()


def test_the_head_eyes_shoulders_and_brows_move_together():
    tiers = """<head_tier><head_par><head_movement movement="SL"/><head_movement movement="NF"/></head_par></head_tier>
    <shoulder_tier><shoulder_movement movement="UL"/></shoulder_tier><eyegaze_tier><eye_gaze direction="UP"/></eyegaze_tier>
    <facialexpr_tier><eye_brows movement="RB" amount="0.5"/></facialexpr_tier>"""
    sign = Performance(gestural('<handconfig handshape="fist"/><nomotion/>', tiers))
    head, eye = (
        rotation.rotate(sign.motion.world.rotations[sign.motion.names.index(name), 14], (0, 0, 1))
        for name in ("HEAD", "LEYE")
    )
    assert head[0] > 0.3
    assert head[1] < -0.1 < 0 < eye[1]
    assert sign["LUPA"][5, 1] > sign["RUPA"][5, 1] + 20
    assert sign.weights("lbru").max() == pytest.approx(0.5)


def test_the_example_is_a_sentence_that_starts_and_ends_at_rest(cli):
    clip = scenec.read(PROJECT / "configs/data/sentence.sigml").clips[0]
    assert [marker.label for marker in clip.markers] == ["hello", "I", "build", "house"]
    for channel in clip.channels:
        assert rotation.distance(channel.values[0], channel.values[-1]) < 0.02
        assert rotation.distance(channel.values[1:], channel.values[:-1]).max() < np.radians(40)
    done = cli("run", PROJECT / "configs/sentence.yaml", "--set", "outputs=[a.glb, a.vtt]")
    assert (done.exit_code, done.stderr) == (0, "")
    assert "house" in Path("a.vtt").read_text()


def test_a_sign_keeps_its_gloss_and_face_through_cas():
    sign = written(hamnosys(START, "a&lt;b", '<hnm_eyebrows tag="FU"/>'))
    scenec.write(scenec.read(sign), "sign.cas.xml")
    clip = scenec.read("sign.cas.xml").clips[0]
    assert (clip.markers[0].label, set(clip.face.names)) == ("a<b", {"lbrd", "rbrd"})
