"""Defines the options of the `vrml` and `x3d` exporters."""

from scenec.stages import FrameOptions


class WorldOptions(FrameOptions):
    """The options of the `vrml` and `x3d` exporters."""

    script_files: bool = False
    """Whether to also copy the files that Scripts name in strings. The Scripts are not changed, and
    `script-files.json`, beside the copies, maps each string to its copy."""
    valid_names: bool = False
    """Whether to change the `DEF` names that VRML forbids and current browsers reject, such as `1st`. X3D output always
    has valid names."""
