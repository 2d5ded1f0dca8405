from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import scenec
from scenec import InputError, ScenecWarning
from scenec.scene import PhysicalSize
from support.motion import furthest, places, signing
from support.terrain import write_text

ARM = """HIERARCHY
ROOT Bip01 Pelvis
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT rig:Neck
  {
    OFFSET 0 2 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 1 0 3
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
1 2 3 10 20 30 40 50 60
4 5 6 -70.5 90 15 0 170 -5
"""


def read(text=ARM, **options):
    return scenec.read(write_text("a.bvh", text), **options)


@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_any_order_of_channels_is_read_and_kept(order):
    channels = " ".join(f"{axis}rotation" for axis in order)
    scenec.write(scene := read(ARM.replace("Zrotation Xrotation Yrotation", channels)), "b.bvh")
    table = np.loadtxt(ARM.splitlines()[-2:])
    root, neck = (Rotation.from_euler(order, table[:, start : start + 3], degrees=True) for start in (3, 6))
    for result in (scene, scenec.read("b.bvh")):
        expected = table[:, :3] + root.apply(np.add((0, 2, 0), neck.apply((1, 0, 3))))
        assert_allclose(places(result)["rig:Neck_End"], expected, atol=1e-6)
    assert Path("b.bvh").read_text().count(channels) == 2
    assert "ROOT Bip01 Pelvis\n" in Path("b.bvh").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ARM.replace("\n", "\r\n\r\n"),
        ARM.replace(" ", "\t").replace("Bip01\t", "Bip01 "),
        ARM.replace("\n{", " {").replace("\n  {", " {"),
        ARM.replace("OFFSET", "offset").replace("rotation", "ROTATION"),
        ARM.replace(".", ","),
        "Take 3\n" + ARM,
    ],
    ids=["windows", "tabs", "braces", "case", "commas", "title"],
)
def test_common_formatting_variations_are_read(text):
    assert furthest(places(read()), places(read(text))) == 0


def test_unit_and_up_apply_both_ways():
    scene = read(unit="cm", up="z")
    assert (read().size, scene.size) == (PhysicalSize.UNKNOWN, PhysicalSize.METRES)
    assert_allclose(places(scene)["Bip01 Pelvis"][0], (0.01, 0.03, -0.02), atol=1e-9)
    scenec.write(scene, "b.bvh", unit="cm", up="z")
    assert furthest(places(read()), places(scenec.read("b.bvh"))) < 1e-5


def test_a_sign_keeps_its_joint_positions_and_lost_glosses_are_reported():
    with pytest.warns(ScenecWarning, match="gloss"):
        scenec.write(scene := signing(), "b.bvh")
    assert furthest(places(scene), places(scenec.read("b.bvh"))) < 1e-5


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (ARM[:-8], 20, "cut short"),
        (ARM.partition("OFFSET 0 2")[0], 7, "cut short"),
        (ARM.replace("Frames: 2", "Frames: 3"), 17, "declares 3 frames, but has 2"),
        (ARM.replace("0.04", "-1"), 18, "must be positive"),
        (ARM.replace("3 Zrotation", "3 Wrotation"), 9, "Wrotation"),
        (ARM.replace("170", "1x0"), 20, "1x0"),
        (ARM.replace("170", "1e39"), 20, "below 1e"),
        (ARM.replace("0 2 0", "0 1e39 0"), 8, "below 1e"),
        (ARM.replace("Frames: 2", "Frames: " + "9" * 5000), 16, "cannot read 'MOTION'"),
        ("\n" * 200_000, 1, "has no ROOT"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_bad_input_reports_its_cause_and_line(text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text)
    assert caught.value.line == line
