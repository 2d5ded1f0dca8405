"""Parses an FBX file with ufbx, as a program:  python child.py MAX_BYTES MAX_SECONDS < FILE

It writes the file's contents to stdout as plain values, in the format of `marshal`. It imports neither scenec nor
NumPy, so that it starts quickly.

The binding of ufbx 0.0.5 omits to add a reference when it returns an element or exports a buffer, and its finalisers
read freed memory. So such objects are made immortal, the collector is off, and the process ends without cleaning up.
"""

import ctypes
import gc
import marshal
import math
import os
import sys
from array import array
from contextlib import suppress
from typing import Any

import ufbx

Record = dict[str, Any]

_PBR_MAPS = (
    "base_factor base_color roughness glossiness metalness specular_color emission_factor emission_color opacity "
    "transmission_factor normal_map ambient_occlusion"
)
_CLASSIC_MAPS = (
    "diffuse_factor diffuse_color specular_factor specular_color specular_exponent transparency_factor "
    "transparency_color emission_factor emission_color normal_map bump"
)
_UNSUPPORTED = {
    "nurbs_curves": "NURBS curve",
    "nurbs_surfaces": "NURBS surface",
    "procedural_geometries": "procedural geometry",
    "cache_deformers": "geometry cache",
    "constraints": "constraint",
    "audio_clips": "audio clip",
}
_COPIES = 3  # The data exists in ufbx, as plain values, and as output.
_INTERPRETER_BYTES = 2**28
_MIN_SAMPLE_RATE = 60
_MAX_SAMPLES_BETWEEN_KEYFRAMES = 1024


def _immortal(value: Any) -> Any:
    ctypes.c_ssize_t.from_address(id(value)).value += 2**28
    return value


def _bytes(values: Any) -> bytes:
    """Copies a ufbx list of numbers, vectors or faces."""
    if isinstance(values, ufbx.Uint32List):  # This list alone exports no buffer.
        return array("I", values).tobytes()
    return bytes(_immortal(values)) if len(values) else b""


def _plain(value: Any) -> Any:
    """Converts ufbx's named tuples to ordinary ones, which `marshal` supports."""
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


def _fields(element: Any, names: str) -> Record:
    return {name: _plain(getattr(element, name)) for name in names.split()}


def _id(element: Any) -> int | None:
    return None if element is None else int(element.typed_id)


def _ids(elements: Any) -> list[int | None]:
    return [_id(element) for element in elements]


def _attribute(attribute: Any) -> tuple[bytes, bytes] | None:
    return (_bytes(attribute.values), _bytes(attribute.indices)) if attribute.exists else None


def _node(node: Any) -> Record:
    return _fields(node, "name local_transform visible") | {
        "children": _ids(node.children),
        "materials": _ids(node.materials),
        "is_bone": node.bone is not None,
    }


def _mesh(mesh: Any) -> Record:
    return {
        "name": mesh.name,
        "nodes": _ids(mesh.instances),
        **{name: _bytes(getattr(mesh, name)) for name in ("vertices", "vertex_indices", "faces", "face_material")},
        "normals": _attribute(mesh.vertex_normal),
        "colors": [_attribute(colors.vertex_color) for colors in mesh.color_sets],
        "uv_sets": [(uvs.name, _attribute(uvs.vertex_uv)) for uvs in mesh.uv_sets if uvs.vertex_uv.exists],
        "skins": [_skin(skin) for skin in mesh.skin_deformers],
        "channels": [channel.element_id for blend in mesh.blend_deformers for channel in blend.channels],
    }


def _skin(skin: Any) -> Record:
    clusters = [
        {
            "node": _id(cluster.bone_node),
            "inverse_bind": _plain(cluster.geometry_to_bone),
            "vertices": _bytes(cluster.vertices),
            "weights": _bytes(cluster.weights),
        }
        for cluster in skin.clusters
    ]
    is_dual = skin.skinning_method == ufbx.SkinningMethod.DUAL_QUATERNION or any(_bytes(skin.dq_weights))
    return {"name": skin.name, "has_dual_quaternions": is_dual, "clusters": clusters}


def _blend_channel(channel: Any) -> Record:
    shapes = [
        {"name": key.shape.name, "full_weight": key.target_weight}
        | {name: _bytes(getattr(key.shape, name)) for name in ("offset_vertices", "position_offsets", "normal_offsets")}
        for key in channel.keyframes
    ]
    return _fields(channel, "name weight") | {"shapes": shapes}


def _maps(maps: Any, names: str) -> Record:
    """Returns the value and the texture of each of a material's properties. Either may be None."""
    found = {name: getattr(maps, name) for name in names.split()}
    return {
        name: (
            tuple(entry.value_vec4)[: 3 if entry.value_components > 1 else 1] if entry.has_value else None,
            _id(entry.texture) if entry.texture_enabled else None,
        )
        for name, entry in found.items()
    }


def _material(material: Any) -> Record:
    opacity = material.props.find_prop("Opacity")
    return {
        "name": material.name,
        "shader": ufbx.ShaderType(material.shader_type).name,
        "pbr": _maps(material.pbr, _PBR_MAPS),
        "classic": _maps(material.fbx, _CLASSIC_MAPS),
        "opacity": None if opacity is None else opacity.value_vec4[0],
        "double_sided": material.features.double_sided.enabled,
        "unlit": material.features.unlit.enabled,
        "textures": [(entry.material_prop, _id(entry.texture)) for entry in material.textures],
    }


def _texture(texture: Any) -> Record:
    return _fields(texture, "name relative_filename absolute_filename uv_set texture_to_uv") | {
        "content": bytes(texture.content or b""),
        "files": _ids(texture.file_textures),
        "clamps": [mode == ufbx.WrapMode.CLAMP for mode in (texture.wrap_u, texture.wrap_v)],
    }


def _camera(camera: Any) -> Record:
    return _fields(camera, "name field_of_view_deg orthographic_size near_plane far_plane") | {
        "nodes": _ids(camera.instances),
        "is_orthographic": camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC,
    }


def _light(light: Any) -> Record:
    return _fields(light, "name color intensity inner_angle outer_angle cast_light") | {
        "nodes": _ids(light.instances),
        "type": ufbx.LightType(light.type).name,
        "decay": int(light.decay),
    }


def _line(line: Any) -> Record:
    return _fields(line, "name color") | {
        "nodes": _ids(line.instances),
        "points": _bytes(line.control_points),
        "indices": _bytes(line.point_indices),
        "ends": [segment.index_begin + segment.num_indices for segment in line.segments],
    }


def _lod_group(group: Any, scale: float) -> Record:
    distances = [scale * level.distance for level in group.lod_levels][1:]  # ufbx leaves them in the file's unit.
    return {"nodes": _ids(group.instances), "distances": [] if group.relative_distances else distances}


def _keys(keys: Any) -> bytes:
    """Packs baked keyframes as rows of a time and a value."""
    rows = array("d")
    for key in keys:
        rows.append(key.time)
        rows.extend(key.value)
    return rows.tobytes()


def _take(scene: Any, stack: Any) -> Record | None:
    """Bakes an animation stack. Returns None if it has no keyframes."""
    values = [value for layer in stack.layers for value in layer.anim_values]
    curves = [curve for value in values for curve in value.curves if curve is not None and len(curve.keyframes)]
    if not curves:
        return None
    frame_rate = min(max(scene.settings.frames_per_second, 1), 240)
    rate = frame_rate * math.ceil(_MIN_SAMPLE_RATE / frame_rate)  # Every frame of the file is then exact.
    options = {"resample_rate": rate, "max_keyframe_segments": _MAX_SAMPLES_BETWEEN_KEYFRAMES}
    baked = _immortal(ufbx.bake_anim(scene, stack.anim, **options))
    return _fields(stack, "name time_begin") | {
        "rate": rate,
        "span": (min(curve.min_time for curve in curves), max(curve.max_time for curve in curves)),
        "nodes": {
            node.typed_id: {name: _keys(getattr(node, f"{name}_keys")) for name in ("translation", "rotation", "scale")}
            for node in baked.nodes
        },
        "properties": [
            (element.element_id, prop.name, _keys(prop.keys)) for element in baked.elements for prop in element.props
        ],
    }


def _limit_memory(max_bytes: int) -> None:
    """Limits this process's memory where the system allows it, since ufbx's Python binding has no such limit.

    A small file could otherwise decompress without bound.
    """
    with suppress(ImportError, OSError, OverflowError, ValueError):
        import resource

        allowed = _COPIES * max_bytes + _INTERPRETER_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))


def _limit_time(max_seconds: int) -> None:
    """Has the system end this process with SIGXCPU, and without a core dump, once it has used its processor time."""
    with suppress(ImportError, OSError, OverflowError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (max_seconds, resource.getrlimit(resource.RLIMIT_CPU)[1]))


def _parse(data: bytes, max_bytes: int) -> Record:
    axes = ufbx.axes_right_handed_y_up
    scene = ufbx.load_memory(
        data,
        file_format=ufbx.FileFormat.FBX,
        target_axes=axes,
        target_camera_axes=axes,
        target_light_axes=axes,
        target_unit_meters=1,
        space_conversion=ufbx.SpaceConversion.MODIFY_GEOMETRY,
        handedness_conversion_axis=ufbx.MirrorAxis.X,
        geometry_transform_handling=ufbx.GeometryTransformHandling.HELPER_NODES,
        inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
        generate_missing_normals=True,
        use_blender_pbr_material=True,
        skip_skin_vertices=True,
        skip_mesh_parts=True,
    )
    for element in _immortal(scene).elements:
        _immortal(element)
    if scene.metadata.result_memory_used > max_bytes:
        raise MemoryError
    return {
        "root": _id(scene.root_node),
        "is_from_blender": ufbx.Exporter(scene.metadata.exporter).name.startswith("BLENDER"),
        "warnings": [(ufbx.WarningType(entry.type).name, entry.description) for entry in scene.metadata.warnings],
        "unsupported": {label: len(getattr(scene, name)) for name, label in _UNSUPPORTED.items()},
        "nodes": [_node(node) for node in scene.nodes],
        "meshes": [_mesh(mesh) for mesh in scene.meshes if len(mesh.instances)],
        "channels": {channel.element_id: _blend_channel(channel) for channel in scene.blend_channels},
        "materials": [_material(material) for material in scene.materials],
        "textures": [_texture(texture) for texture in scene.textures],
        "embedded": {video.relative_filename: bytes(video.content) for video in scene.videos if video.content},
        "cameras": [_camera(camera) for camera in scene.cameras],
        "lights": [_light(light) for light in scene.lights],
        "lines": [_line(line) for line in scene.line_curves],
        "lod_groups": [_lod_group(group, scene.metadata.geometry_scale) for group in scene.lod_groups],
        "takes": [take for stack in scene.anim_stacks if (take := _take(scene, stack))],
    }


if __name__ == "__main__":
    gc.disable()
    _limit_memory(int(sys.argv[1]))
    _limit_time(int(sys.argv[2]))
    try:
        result = _parse(sys.stdin.buffer.read(), int(sys.argv[1]))
    except (ufbx.UfbxError, MemoryError) as error:
        result = {"error": type(error).__name__, "description": str(error)}
    sys.stdout.buffer.write(marshal.dumps(result))
    sys.stdout.buffer.flush()
    os._exit(0)
