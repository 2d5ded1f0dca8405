"""VRM models in and out, and VRM animations."""

import json
import re
import struct
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose

import scenec
from make_character import character
from make_sign import Signer
from scenec.scene import Face, Mesh, Node, Scene, Transform
from support.motion import furthest, places, signing
from support.outside import gltf_faults
from support.scenes import quarters

BONES = {"Hips": "hips", "Spine": "spine", "Spine1": "chest", "Neck": "neck", "Head": "head"}
for SIDE in ("Left", "Right"):
    LIMBS = {
        "Arm": "UpperArm",
        "ForeArm": "LowerArm",
        "Hand": "Hand",
        "UpLeg": "UpperLeg",
        "Leg": "LowerLeg",
        "Foot": "Foot",
    }
    BONES |= {SIDE + ours: SIDE.lower() + theirs for ours, theirs in LIMBS.items()}

built_character = cache(lambda: character(cell=0.03, morphs=("m0", "m1")))


def document_of(path):
    data = Path(path).read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def vrm(version):
    """Writes a VRM with misleading bone names, whose nodes and materials are not in the order that scenec uses."""
    scene = built_character().copy()
    hand = scene.find(Mesh)[1]
    hand.material = replace(quarters(), name="glove")
    hand.texture_coordinates = hand.points[:, :2]
    scene = Scene([Node("turned", Transform(rotation=(0, 1, 0, 0)), scene.roots)] if version == 0 else scene.roots)
    scenec.write(scene, "plain.glb")
    data, document = Path("plain.glb").read_bytes(), document_of("plain.glb")
    document["materials"].reverse()
    for part in (part for mesh in document["meshes"] for part in mesh["primitives"]):
        part["material"] = len(document["materials"]) - 1 - part["material"]
    document["scenes"][0]["nodes"].insert(0, len(document["nodes"]))
    document["nodes"].append({"name": "extra"})
    at = {node["name"]: index for index, node in enumerate(document["nodes"])}
    for node in document["nodes"]:
        node["name"] = re.sub("Left|Right", lambda side: "Right" if side[0] == "Left" else "Left", node["name"])
    if version == 0:
        extensions = {"VRM": {
            "meta": {"author": "A", "texture": 0},
            "humanoid": {"humanBones": [{"bone": bone, "node": at[name]} for name, bone in BONES.items()]},
            "firstPerson": {"firstPersonBone": -1, "meshAnnotations": [{"mesh": 1}]},
            "blendShapeMaster": {"blendShapeGroups": [{"presetName": "o", "binds": [{"mesh": 0, "index": 1, "weight": 50}]}]},
            "secondaryAnimation": {"boneGroups": [{"bones": [at["Head"]], "center": -1, "colliderGroups": [0]}]},
            "materialProperties": [{"name": own.get("name", ""), "textureProperties": {"_MainTex": 0}} for own in document["materials"]],
        }}  # fmt: skip
    else:
        extensions = {
            "VRMC_vrm": {
                "meta": {"authors": ["A"], "thumbnailImage": 0},
                "humanoid": {"humanBones": {bone: {"node": at[name]} for name, bone in BONES.items()}},
                "expressions": {
                    "preset": {"oh": {"morphTargetBinds": [{"node": at["Body"], "index": 1, "weight": 0.5}]}}
                },
            },
            "VRMC_springBone": {"springs": [{"joints": [{"node": at["Head"]}], "colliderGroups": [0]}]},
        }
        document["nodes"][-1]["extensions"] = {"VRMC_node_constraint": {"constraint": {"aim": {"source": at["Neck"]}}}}
    text = json.dumps(document | {"extensions": extensions, "extensionsUsed": list(extensions)}).encode()
    text += b" " * (-len(text) % 4)
    binary = data[20 + int.from_bytes(data[12:16], "little") :]
    Path("a.vrm").write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(binary), len(text), b"JSON") + text + binary
    )
    return "a.vrm"


def by_name(document):
    """Returns a document's extensions, with each node index replaced by the node's name."""

    def named(value, key=""):
        if isinstance(value, dict):
            return {name: named(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [named(item, key) for item in value]
        return document["nodes"][value]["name"] if key in ("node", "bones", "source") else value

    return named(
        {"root": document["extensions"]} | {node["name"]: node.get("extensions") for node in document["nodes"]}
    )


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_keeps_its_extensions(version):
    scenec.write(scenec.apply(scenec.read(vrm(version), strict=True), "flatten"), "b.vrm", strict=True)
    before, after = (document_of(name) for name in ("a.vrm", "b.vrm"))
    if version == 0:
        for document in (before, after):
            properties = document["extensions"]["VRM"].pop("materialProperties")
            assert [own["name"] for own in properties] == [own.get("name", "") for own in document["materials"]]
    assert by_name(before).items() >= by_name(after).items()
    assert by_name(after)["extra"] == by_name(before)["extra"]
    assert set(after["extensionsUsed"]) >= set(before["extensionsUsed"])


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrms_tables_identify_its_bones_and_expressions(version):
    source = signing()
    source.clips[0].face = Face(("ooo",), np.array([0.0, 3]), np.array([[0], [1.0]]))
    scene = scenec.apply(source, "retarget", target=vrm(version))
    now = places(scene)
    assert (
        now["LeftHand"][56, 1] > now["RightHand"][56, 1] + 0.2
    )  # The names are swapped, and the right hand is raised.
    assert (now["LeftHand"][56, 2] > 0) == (version == 1)
    assert [c.values[-1].tolist() for c in scene.clips[0].channels if c.property == "weights"] == [[0, 0.5]]


def test_only_a_vrm_can_be_written_as_one():
    with pytest.raises(scenec.OutputError, match="came from a VRM"):
        scenec.write(built_character(), "a.vrm")


def test_a_vrm_animation_is_in_t_pose_and_keeps_the_joint_positions():
    source = signing()
    source.clips[0].face = Face(("ooo",), Signer().times, Signer().times[:, None] * 0.7 / 3)
    scenec.write(source, "a.vrma")
    document = document_of(Path("a.vrma").rename("a.glb"))
    extension = document["extensions"]["VRMC_vrm_animation"]
    bones = extension["humanoid"]["humanBones"]
    assert set(bones) >= {*BONES.values(), "leftThumbMetacarpal", "rightLittleDistal"}
    assert not any("rotation" in node for node in document["nodes"])
    moved = {c["target"]["node"] for c in document["animations"][0]["channels"] if c["target"]["path"] != "rotation"}
    assert moved == {bones["hips"]["node"], extension["expressions"]["preset"]["oh"]["node"]}
    assert gltf_faults("a.glb") == []

    scene = scenec.read("a.glb")
    rest, now = places(replace(scene, clips=[])), places(scene)
    arm = rest["leftHand"][0] - rest["leftUpperArm"][0]
    assert_allclose(arm / norm(arm), (1, 0, 0), atol=1e-3)
    assert rest["leftFoot"][0, 1] == pytest.approx(0.08)
    signer = Signer()
    for ours, theirs in (("rightHand", "RWRI"), ("leftIndexDistal", "LIF3"), ("head", "HEAD")):
        assert_allclose(now[ours] - now["hips"], signer[theirs].places, atol=0.002)
    assert scene.clips[0].face.weights[-1].tolist() == pytest.approx([0.7])


def test_a_vrm_animation_reads_back_whole_and_can_be_retargeted():
    source = signing()
    source.clips[0].face = Face(("ooo", "eylc"), np.array([0.0, 3]), np.array([[0, 1], [0.8, 0]]))
    source.clips[0].loops = False
    scenec.write(source, "a.vrma")
    scene = scenec.read("a.vrma")
    (clip,) = scene.clips
    assert all(node.human_bone == node.name and node.is_bone for node in scene.nodes())
    assert (clip.markers, clip.loops, clip.face.names) == (source.clips[0].markers, False, ("oh", "blinkLeft"))
    assert_allclose(clip.face.weights, [[0, 1], [0.8, 0]], atol=1e-6)
    assert (clip.name, clip.duration) == (source.clips[0].name, pytest.approx(3))

    scenec.write(scene, "b.vrma")
    again = scenec.read("b.vrma")
    assert furthest(places(scene), places(again)) < 1e-5
    assert_allclose(again.clips[0].face.weights, clip.face.weights)

    scenec.write(character(cell=0.03, morphs=("viseme_O", "eyeBlinkLeft")), "character.glb")
    direct, through = (scenec.apply(start, "retarget", target="character.glb") for start in (source, scene))
    assert norm(places(direct)["LeftHand"] - places(through)["LeftHand"], axis=1).max() < 0.02
    (weights,) = (channel.values for channel in through.clips[0].channels if channel.property == "weights")
    assert_allclose(weights, [[0, 1], [0.8, 0]], atol=1e-6)
