"""The standard names of bones: CAS's, Mixamo's, VRM's and H-Anim's, and their near kin."""

import re

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")

# In plain form, with L for the side's letter and Left for its word. The first that a skeleton has counts.
_SIDED = {
    "upper arm": "Lupa Leftarm Leftupperarm Lupperarm upperarmL Lshoulder",
    "forearm": "Llra Leftforearm Leftlowerarm Llowerarm Lforearm lowerarmL forearmL Lelbow Leftelbow",
    "hand": "Lwri Lefthand Lhand handL Lwrist Lradiocarpal Leftwrist",
    "eye": "Leye Lefteye Lfaceeye eyeL Leyeballjoint",
    "thigh": "Lthg Leftupleg Leftupperleg Lupperleg upperlegL thighL Lthigh Lhip Lefthip",
    "shin": "Lclf Leftleg Leftlowerleg Llowerleg lowerlegL shinL calfL Lcalf Lknee Leftknee",
    "foot": "Lfot Leftfoot Lfoot footL Lankle Ltalocrural Leftankle",
    "thumb": "Lth1 Lefthandthumb1 Leftthumbmetacarpal Leftthumbproximal Lthumb1 thumb01L Lcarpometacarpal1 Lfinger0 "
    "finger11L",
}
_SIDED |= {
    finger: f"L{letter}f1 Lefthand{other}1 Left{finger}proximal L{finger}1 L{other}1 {other}01L f{other}01L "
    f"Lmetacarpophalangeal{number + 1} Lfinger{number} finger{number + 1}1L"
    for number, (finger, letter, other) in enumerate(zip(FINGERS[1:], "imrp", (*FINGERS[1:4], "pinky"), strict=True), 1)
}
NAMES = {"head": ["head", "chead", "skullbase"], "hips": ["hips", "chips", "pelvis", "humanoidroot"]}
"""For each role, such as "left hand", the plain names that it goes by. A finger is named by its first joint."""
NAMES |= {
    f"{side} {part}": names.replace("Left", side).replace("L", side[0]).split()
    for side in SIDES
    for part, names in _SIDED.items()
}


VRM_BONES = {"hips": "hips", "head": "head"} | {
    f"{side} {part}": side + bone
    for side in SIDES
    for part, bone in {
        "upper arm": "UpperArm",
        "forearm": "LowerArm",
        "hand": "Hand",
        "eye": "Eye",
        "thigh": "UpperLeg",
        "shin": "LowerLeg",
        "foot": "Foot",
        "toes": "Toes",
        "thumb": "ThumbMetacarpal",
        **{finger: f"{finger.title()}Proximal" for finger in FINGERS[1:]},
    }.items()
}
"""VRM 1's name for each role."""
VRM_ROLES = {bone: role for role, bone in VRM_BONES.items()}

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SIDE_WORDS = {"l": "left", "left": "left", "lt": "left", "r": "right", "right": "right", "rt": "right"}
_RIG_WORDS = {"mixamorig", "bip", "j", "hanim", "cc", "def", "bind", "b", "m", "sk"}


def side_and_word(name: str) -> tuple[str, str]:
    """`left`, `right` or nothing; and its other letters, without a rig's prefix: `CC_Base_L_Hand` is a left `hand`."""
    words = [word.lower() for word in _WORDS.findall(re.split(r"[:|]", name)[-1].replace("CC_Base", ""))]
    side = next((_SIDE_WORDS[word] for word in words if word in _SIDE_WORDS), "")
    return side, "".join(word for word in words if word not in _SIDE_WORDS and word not in _RIG_WORDS)


def plain(name: str) -> str:
    """Without its rig's prefix, its letter case and its punctuation."""
    letters = re.sub(r"[\W_]", "", re.split(r"[:|]", name)[-1].lower())
    return re.sub(r"^(mixamorig\d*|jbip|jadj|bip0*\d|hanim|ccbase|def)(?=.)", "", letters)


def role_named(name: str) -> str | None:
    """The role, such as `left hand`, that a bone's name stands for."""
    return next((role for role, names in NAMES.items() if plain(name) in (*names, plain(role))), None)
