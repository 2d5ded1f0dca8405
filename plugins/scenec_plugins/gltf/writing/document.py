"""Converts a scene to a glTF document."""

from collections import defaultdict

from scenec.scene import Camera, Light, Mesh, Node, Scene, Skin
from scenec_plugins.gltf.native import (
    EXTENSION_LISTS,
    LIGHTS,
    PHYSICAL_SIZE,
    VISIBILITY,
    FileData,
    Json,
    NodeData,
    OtherScene,
)
from scenec_plugins.gltf.writing.animations import AnimationWriter
from scenec_plugins.gltf.writing.buffer import append
from scenec_plugins.gltf.writing.builder import DocumentBuilder, named
from scenec_plugins.gltf.writing.materials import MaterialWriter
from scenec_plugins.gltf.writing.meshes import MeshWriter
from scenec_plugins.gltf.writing.node_chains import chain_of
from scenec_plugins.gltf.writing.viewing import CamerasAndLights
from scenec_plugins.gltf.writing.vrm import VrmWriter


def build_document(scene: Scene) -> DocumentBuilder:
    """Builds the glTF document for a scene that has already been lowered to the features that glTF supports."""
    return _DocumentWriter(scene).build()


class _DocumentWriter:
    """Builds a glTF document from a scene's nodes and everything that they use."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._builder = DocumentBuilder()
        materials = MaterialWriter(self._builder)
        materials.register_versions(dict.fromkeys(mesh.material for mesh in scene.find(Mesh)))
        self._meshes = MeshWriter(self._builder, materials)
        self._viewing = CamerasAndLights(self._builder, scene)
        self._nodes: list[Json] = []
        self._targets: defaultdict[Node, list[dict[str, int]]] = defaultdict(list)
        self._root_indices: dict[Node, int] = {}
        self._skinned: list[tuple[Json, Skin, int]] = []
        self._animated = {
            channel.node for clip in scene.clips for channel in clip.channels if channel.property != "weights"
        }

    def build(self) -> DocumentBuilder:
        scene = self._scene
        builder = self._builder
        files = [native for native in scene.natives if isinstance(native, FileData)]
        for resource in (
            resource for file in files for resource in file.always_written if resource.kind in EXTENSION_LISTS
        ):
            builder.index_of(resource)
        builder.document["scenes"][0] = self._add_trees(scene.roots, repeat_roots=True)
        for node in scene.held:
            if isinstance(node.native, OtherScene):
                builder.add("scenes", builder.with_native(self._add_trees(node.children), node.native))
            else:
                self._add_trees([node])
        animations = AnimationWriter(builder, self._targets)
        for entry, skin, copy in self._skinned:
            entry["skin"] = animations.skin(skin, copy % len(self._targets[skin.joints[0]]))
        for clip in scene.clips:
            animations.add(clip)
        for file in reversed(files):
            self._add_file_data(file)
        vrm = VrmWriter(builder, self._nodes)
        vrm.remove_broken_constraints()
        for entry in reversed([vrm.file_entry(file.entry) for file in files]):
            builder.with_native(builder.document, entry)
        notices = [file.asset["copyright"] for file in files if "copyright" in file.asset]
        if len(notices) > 1:
            builder.document["asset"]["copyright"] = "; ".join(dict.fromkeys(map(str, notices)))
        if scene.size.is_for_printing:
            asset = builder.document["asset"]
            if isinstance(extras := asset.get("extras", {}), dict):
                asset["extras"] = extras | {PHYSICAL_SIZE: scene.size.value}
        required = builder.extensions & {name for file in files for name in file.required}
        lists = {
            "nodes": self._nodes,
            "extensionsUsed": sorted(builder.extensions),
            "extensionsRequired": sorted(required),
        }
        builder.document |= {name: items for name, items in lists.items() if items}
        return builder

    def _add_file_data(self, file: FileData) -> None:
        """Adds what was kept of an input file's glTF `asset` and scene, and the objects that none of its nodes use."""
        builder = self._builder
        builder.with_native(builder.document["asset"], file.asset)
        builder.with_native(builder.document["scenes"][0], file.scene)
        for resource in file.always_written:
            builder.index_of(resource)
        for item in file.unused:
            if isinstance(item, tuple):
                if meshes := [mesh for mesh in item if len(mesh.indices)]:
                    self._meshes.index_of(meshes)
            elif isinstance(item, Camera):
                self._viewing.camera(item, None)
            else:
                self._viewing.light(item, None)

    def _add_trees(self, roots: list[Node], *, repeat_roots: bool = False) -> Json:
        """Adds the nodes under these roots, and returns the JSON of a glTF scene that contains them.

        A glTF node has only one parent, so a shared node is repeated, although its meshes stay shared. A root that has
        already been added is reused, unless `repeat_roots` is set.
        """
        entry: Json = {}
        for root in roots:
            if repeat_roots or root not in self._root_indices:  # Scenes may share roots.
                self._root_indices[root] = len(self._nodes)
                stack: list[tuple[Node, Json]] = [(root, {})]
                while stack:
                    node, parent = stack.pop()
                    inner = self._add_node(node, parent)
                    stack += [(child, inner) for child in reversed(node.children)]
            append(entry, "nodes", self._root_indices[root])
        return entry

    def _add_child(self, parent: Json, entry: Json) -> Json:
        append(parent, "children", len(self._nodes))
        self._nodes.append(entry)
        return entry

    def _add_node(self, node: Node, parent: Json) -> Json:
        """Adds a scene node and its content as nested glTF nodes, and returns the one to add its children to."""
        chain = chain_of(node, is_animated=node in self._animated)
        first = len(self._nodes)
        chain.entries[0] |= named(node.name)
        self._builder.with_native(chain.entries[0], node.native)
        self._add_node_fields(chain.entries[0], node)
        for entry in chain.entries:
            parent = self._add_child(parent, entry)
        targets = {
            "translation": first,
            "rotation": first,
            "scale": first + chain.scaled,
            "inner": len(self._nodes) - 1,
        }
        self._targets[node].append(targets)
        if isinstance(node.native, NodeData):
            self._builder.node_of.setdefault(node.native, targets["inner"])
        if meshes := [item for item in node.content if isinstance(item, Mesh) and len(item.indices)]:
            self._add_meshes(meshes, node, entry, targets)
        for item in node.content:
            if isinstance(item, Camera):
                self._add_camera(item, node, entry)
            elif isinstance(item, Light):
                light_node = self._add_child(entry, {}) if LIGHTS in entry.get("extensions", ()) else entry
                light_node.setdefault("extensions", {})[LIGHTS] = {"light": self._viewing.light(item, node)}
        return entry

    def _add_node_fields(self, entry: Json, node: Node) -> None:
        """Writes a node's visibility and its application data to its JSON entry."""
        extensions = entry.get("extensions", {})
        if not node.visible or VISIBILITY in extensions:
            entry["extensions"] = extensions | {VISIBILITY: extensions.get(VISIBILITY, {}) | {"visible": node.visible}}
            self._builder.extensions.add(VISIBILITY)
        if node.properties:
            extras = entry.get("extras")
            entry["extras"] = (extras if isinstance(extras, dict) else {}) | dict(node.properties)

    def _add_camera(self, camera: Camera, node: Node, entry: Json) -> None:
        """Adds a camera to a node. Viewers list cameras by their nodes' names, so a description becomes such a name."""
        label = named(camera.description)
        if "camera" in entry or (label and node.name not in ("", camera.description)):
            entry = self._add_child(entry, {})
        entry |= label | {"camera": self._viewing.camera(camera, node)}

    def _add_meshes(self, meshes: list[Mesh], node: Node, entry: Json, targets: dict[str, int]) -> None:
        origin = None if node.skin else self._meshes.far_origin(meshes)
        if origin:
            entry = self._add_child(entry, {"translation": origin})
        entry["mesh"] = self._meshes.index_of(meshes, origin)
        if any(mesh.morphs for mesh in meshes):
            targets["weights"] = len(self._nodes) - 1
            default_weights = self._builder.document["meshes"][entry["mesh"]].get("weights")
            if node.weights and list(node.weights) != (default_weights or [0] * len(node.weights)):
                entry["weights"] = list(node.weights)
        if node.skin:
            self._skinned.append((entry, node.skin, len(self._targets[node]) - 1))
