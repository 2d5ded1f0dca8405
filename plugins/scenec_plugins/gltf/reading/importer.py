"""Reads a glTF file as a scene."""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.errors import InputError, quoted
from scenec.scene import IDENTITY, Channel, Clip, Mesh, Node, PhysicalSize, Scene, Skin, Transform
from scenec.scene.operations import channel_errors, find_error
from scenec.spatial import affine
from scenec.stages import Context, Options
from scenec.text import LARGEST_NUMBER
from scenec_plugins.gltf.clip_extras import take_extras
from scenec_plugins.gltf.native import (
    EXTENSION_LISTS,
    LIGHTS,
    PHYSICAL_SIZE,
    TERRAIN,
    VISIBILITY,
    VRM_0,
    VRM_1,
    VRM_ANIMATION,
    FileData,
    GltfData,
    Json,
    NodeData,
    OtherScene,
)
from scenec_plugins.gltf.reading.accessors import Accessors
from scenec_plugins.gltf.reading.gltf_file import GltfFile, number
from scenec_plugins.gltf.reading.meshes import MeshReader
from scenec_plugins.gltf.reading.resources import INSTANCING, Resources
from scenec_plugins.gltf.reading.viewing import camera_of, light_of, put_in_local_units
from scenec_plugins.gltf.reading.vrm import VrmReader
from scenec_plugins.gltf.reading.vrm_animation import read_vrm_animation

_INTERPOLATIONS = {"LINEAR": "linear", "STEP": "step", "CUBICSPLINE": "cubic"}
_TRS = ("translation", "rotation", "scale")
_SINGLE_PRECISION = 1e-6


def read_gltf(path: Path, options: Options, context: Context) -> Scene:
    """Reads the scene in a .glb, .gltf, .vrm or .vrma file."""
    return read_document(GltfFile.open(path, context))


def read_document(file: GltfFile) -> Scene:
    """Converts a loaded glTF document to a scene."""
    with file.within("the document"):
        try:
            return _SceneReader(file).scene()
        except (InputError, TypeError, ValueError):
            # Few files write integers as 3.0, so the document is converted only after a failure.
            if not file.make_integers():
                raise
        return _SceneReader(file).scene()


class _SceneReader:
    """Converts the document of one glTF file to a scene."""

    def __init__(self, file: GltfFile) -> None:
        self._file = file
        self._accessors = Accessors(file)
        self._resources = Resources(file)
        meshes = MeshReader(self._accessors, self._resources, file.document.get("meshes", []))
        lights = file.document.get("extensions", {}).get(LIGHTS, {}).get("lights", [])
        self._node = file.reader("nodes", self._read_node)
        self._mesh = file.reader("meshes", meshes.primitives)
        self._camera = file.reader("cameras", partial(camera_of, self._resources))
        self._light = file.reader("lights", partial(light_of, self._resources), lights)
        self._light_count = len(lights)
        self._skin = file.reader("skins", self._read_skin)
        self._values = cache(self._read_keyframe_values)
        self._instances_of: dict[Node, list[Node]] = {}
        self._instance_count = 0
        self._asset, self._size = _without_size(file.document["asset"])

    def scene(self) -> Scene:
        file = self._file
        document = self._file.document
        nodes = list(map(self._node, file.count("nodes")))
        for index, node in enumerate(nodes):
            with file.within(f"/nodes/{index}"):
                self._link_node(node, document["nodes"][index])
        scene_of = file.reader("scenes", self._read_scene)
        scenes = list(map(scene_of, file.count("scenes")))
        children = {child for node in nodes for child in node.children}
        parentless = [node for node in nodes if node not in children]
        default = scene_of(document.get("scene", 0)) if scenes else Node(children=parentless, native=OtherScene({}))
        scene_roots = {root for scene in (default, *scenes) for root in scene.children}
        held = [
            *(scene for scene in scenes if scene is not default),
            *(node for node in parentless if node not in scene_roots),
        ]
        clips = list(map(file.reader("animations", self._clip), file.count("animations")))
        scene = Scene(default.children, clips, held, size=self._size)
        if error := find_error(Scene(nodes)):
            raise ValueError(error)
        scene.natives.append(self._file_data(nodes, default))
        if VRM_ANIMATION in document.get("extensions", {}):
            with file.within(f"/extensions/{VRM_ANIMATION}"):
                read_vrm_animation(document["extensions"][VRM_ANIMATION], self._node, scene, file)
        if self._light_count or file.count("cameras"):
            put_in_local_units(scene)
        if self._resources.dropped:
            names = ", ".join(sorted(self._resources.dropped))
            file.context.warn(
                f"these extensions are unknown and may contain indices, so they are left out: {names}", file.path
            )
        return scene

    def _file_data(self, nodes: list[Node], default: Node) -> FileData:
        """Collects the file-level glTF data to write back, including the objects that no node uses."""
        file = self._file
        document = self._file.document
        used = {item for node in nodes for item in (*node.content, node.skin)}
        cameras_and_lights: list[Any] = [
            *map(self._camera, file.count("cameras")),
            *map(self._light, range(self._light_count)),
        ]
        unused = [item for item in cameras_and_lights if item not in used]
        unused += [meshes for meshes in map(self._mesh, file.count("meshes")) if meshes and meshes[0] not in used]
        extensions = {
            name: value
            for name, value in document.get("extensions", {}).items()
            if name not in EXTENSION_LISTS.values()
        }
        assert isinstance(default.native, GltfData)
        fields = self._resources.native_fields(document | {"extensions": extensions})
        if VRM_0 in extensions or VRM_1 in extensions:
            with file.within("the VRM extensions"):
                fields["extensions"] = (
                    fields.get("extensions", {}) | VrmReader(document, self._node, self._resources).root_extensions()
                )
        return FileData(
            fields,
            self._resources.native_fields(self._asset, "copyright"),
            default.native.entry,
            document.get("extensionsRequired", []),
            self._resources.unused(),
            unused,
        )

    def _read_scene(self, entry: Json) -> Node:
        """Returns a node whose children are the roots of one of the document's scenes."""
        children = list(map(self._node, entry.get("nodes", [])))
        return Node(
            children=children, native=OtherScene(self._resources.native_fields(entry, "name")), pinned="another scene"
        )

    def _read_node(self, entry: Json) -> Node:
        node = Node(str(entry.get("name", "")), IDENTITY)
        native = NodeData(self._resources.native_fields(entry)) if "extras" in entry or "extensions" in entry else None
        if "matrix" in entry:
            matrix = np.array(list(map(number, entry["matrix"]))).reshape(4, 4).T
            matrix[np.abs(matrix) < 1 / LARGEST_NUMBER] = 0  # Such values are zero in single precision.
            components = affine.decompose(matrix, _SINGLE_PRECISION)
            node.transform = Transform(*(tuple(value.tolist()) for value in components))
            native = NodeData(native.entry if native else {}, (node.transform, entry["matrix"]))
        elif trs := {name: tuple(map(number, entry[name])) for name in _TRS if name in entry}:
            length = math.hypot(*trs.get("rotation", (1,)))
            if abs(length - 1) > 1e-3:
                trs["rotation"] = tuple(value / length for value in trs["rotation"]) if length else IDENTITY.rotation
            node.transform = Transform(**trs)
            if tuple(map(len, node.transform)) != (3, 4, 3, 4, 3):
                raise ValueError("a translation or a scale must have 3 numbers, and a rotation must have 4")
        node.native = native
        node.visible = entry.get("extensions", {}).get(VISIBILITY, {}).get("visible") is not False
        node.pinned = "has an extension" if native and "extensions" in native.entry else ""
        if isinstance(extras := entry.get("extras"), dict) and TERRAIN in extras:
            node.pinned = "has terrain heights"  # They are valid only in this node's frame.
        return node

    def _link_node(self, node: Node, entry: Json) -> None:
        """Gives a node its children, meshes, skin, camera and light.

        All nodes have been created beforehand, so this needs no recursion.
        """
        node.children = list(map(self._node, entry.get("children", [])))
        extensions = entry.get("extensions", {})
        if "mesh" in entry:
            meshes = self._mesh(entry["mesh"])
            weights = tuple(
                map(number, entry.get("weights") or self._file.document["meshes"][entry["mesh"]].get("weights", ()))
            )
            skin = self._skin(entry["skin"]) if "skin" in entry else None
            if skin:
                _check_joints(meshes, skin)
            mesh_nodes = [node]
            if INSTANCING in extensions:
                mesh_nodes = self._instances_of[node] = self._instances(extensions[INSTANCING]["attributes"])
                node.children += mesh_nodes
            for mesh_node in mesh_nodes:
                mesh_node.content = list(meshes)
                mesh_node.weights = weights
                mesh_node.skin = skin
        node.content += [self._camera(entry["camera"])] if "camera" in entry else []
        node.content += [self._light(extensions[LIGHTS]["light"])] if LIGHTS in extensions else []

    def _instances(self, attributes: Json) -> list[Node]:
        """Returns a node for each instance that the attributes of EXT_mesh_gpu_instancing describe."""
        count = max((len(self._accessors.stored(index)[0]) for index in attributes.values()), default=0)
        self._instance_count += count
        limits.NODES.check(self._instance_count)
        if others := [name for name in attributes if name.lower() not in _TRS]:
            names = ", ".join(map(quoted, others[:9]))
            self._file.context.warn(
                f"these instance attributes are not supported, so they are left out: {names}", self._file.path
            )
        trs = {
            name: (self._accessors.rotations if name == "rotation" else self._accessors.floats)(
                attributes[name.upper()]
            )
            for name in _TRS
            if name.upper() in attributes
        }
        rows = zip(range(count), *(map(tuple, array.tolist()) for array in trs.values()), strict=True)
        return [Node(transform=Transform(**dict(zip(trs, row[1:], strict=True)))) for row in rows]

    def _read_skin(self, entry: Json) -> Skin:
        joints = tuple(map(self._node, entry["joints"]))
        binds = np.tile(np.eye(4, dtype=np.float32), (len(joints), 1, 1))
        if "inverseBindMatrices" in entry:
            binds = self._accessors.floats(entry["inverseBindMatrices"])[: len(joints)].reshape(len(joints), 4, 4).mT
        root = self._node(entry["skeleton"]) if "skeleton" in entry else None
        return Skin(joints, binds, str(entry.get("name", "")), root, GltfData(self._resources.native_fields(entry)))

    def _clip(self, entry: Json) -> Clip:
        clip = Clip(str(entry.get("name", "")))
        fields = self._resources.native_fields(entry)
        extras = take_extras(fields.pop("extras", None), clip)
        clip.native = GltfData(fields if extras is None else fields | {"extras": extras})
        sampler_of = self._file.reader("samplers", lambda sampler: sampler, entry["samplers"])
        for channel in entry["channels"]:
            target = channel["target"]
            sampler = sampler_of(channel["sampler"])
            if "node" not in target or target["path"] not in (*_TRS, "weights"):
                self._resources.dropped.update(list(target.get("extensions", ())))
                continue
            times = self._accessors.floats(sampler["input"]).ravel()
            interpolation = _INTERPOLATIONS[sampler.get("interpolation", "LINEAR")]
            values = self._values(sampler["output"], len(times), target["path"] == "rotation", interpolation == "cubic")
            native = GltfData(
                self._resources.native_fields(channel) | {"sampler": self._resources.native_fields(sampler)}
            )
            node = self._node(target["node"])
            for animated in self._instances_of.get(node, [node]) if target["path"] == "weights" else [node]:
                clip.channels.append(Channel(animated, target["path"], times, values, interpolation, native))  # type: ignore[arg-type]
            if error := next(channel_errors(clip.channels[-1]), None):
                raise ValueError(error)
        return clip

    def _read_keyframe_values(
        self, index: int, keyframe_count: int, is_rotation: bool, is_cubic: bool
    ) -> NDArray[np.float32]:
        """Returns a sampler's output with a row for each keyframe. Channels that share an accessor share the array."""
        rows = self._accessors.rotations(index) if is_rotation and not is_cubic else self._accessors.floats(index)
        return rows.reshape((keyframe_count, 3, -1) if is_cubic else (keyframe_count, -1))


def _without_size(asset: Json) -> tuple[Json, PhysicalSize]:
    """Returns glTF's `asset` without the extra in which scenec records a `PhysicalSize`, and that `PhysicalSize`.

    The extra marks a model for 3D printing. Without it, the lengths are true sizes in metres.
    """
    extras = asset.get("extras")
    for size in PhysicalSize:
        if isinstance(extras, dict) and extras.get(PHYSICAL_SIZE) == size.value:
            return asset | {"extras": {name: value for name, value in extras.items() if name != PHYSICAL_SIZE}}, size
    return asset, PhysicalSize.METRES


def _check_joints(meshes: tuple[Mesh, ...], skin: Skin) -> None:
    if any(mesh.joints is not None and mesh.joints.max() >= len(skin.joints) for mesh in meshes):
        raise ValueError("a vertex refers to a joint that the skin does not have")
