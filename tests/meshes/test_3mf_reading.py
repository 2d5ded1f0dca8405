"""Reads small 3MF packages whose geometry and colours are worked out by hand."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scenec
from scenec import InputError, ScenecWarning
from scenec.scene import world_meshes
from scenec.testing import cube, scene_of
from scenec_plugins.three_mf.slicers import painted_filaments

NAMESPACES = (
    'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
    'xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" '
    'xmlns:q="http://schemas.microsoft.com/3dmanufacturing/production/2015/06"'
)
ITEM = '<item objectid="1"/>'
RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
COLORS = '<m:colorgroup id="7"><m:color color="#FF0000"/><m:color color="#00FF0080"/><m:color color="#0000ff"/></m:colorgroup>'
BASES = '<basematerials id="8"><base name="PLA" displaycolor="#FF000000"/><base name="PETG" displaycolor="#0000FF"/></basematerials>'


def mesh(*triangles, id=1, more=""):
    """Returns an object with a right triangle for each string of attributes, at heights of 0, 1 and so on."""
    triangles = triangles or [""]
    vertices = "".join(
        f'<vertex x="{x}" y="{y}" z="{z}"/>' for z in range(len(triangles)) for x, y in ((0, 0), (1, 0), (0, 2))
    )
    faces = "".join(f'<triangle v1="{3 * n}" v2="{3 * n + 1}" v3="{3 * n + 2}" {t}/>' for n, t in enumerate(triangles))
    return (
        f'<object id="{id}" {more}><mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh></object>'
    )


def model(resources, build=ITEM, header='unit="meter"'):
    return f"<model {NAMESPACES} {header}>\n<resources>{resources}</resources>\n<build>{build}</build></model>"


def package(root, files=None):
    with zipfile.ZipFile("a.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
        relationship = '<Relationship Target="/3D/Main.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{relationship}</Relationships>")
        for name, data in {"3d/main.model": root, **(files or {})}.items():
            archive.writestr(name, data)
    return "a.3mf"


def corner_colors(scene):
    meshes = [mesh for _, mesh in world_meshes(scene)]
    tints = [np.ones((len(m.points), 3)) if m.colors is None else m.colors[:, :3] for m in meshes]
    return np.concatenate([(tint * m.material.color)[m.triangles] for m, tint in zip(meshes, tints, strict=True)])


@pytest.mark.parametrize(("header", "metres"), [("", 1e-3), ('unit="inch"', 0.0254), ('unit="micron"', 1e-6)])
def test_the_unit_and_the_up_axis_are_converted(header, metres):
    scene = scenec.read(package(model(mesh("", ""), header=header)))
    assert np.allclose(scene.bounds() / metres, [[0, 0, -2], [1, 1, 0]])


def test_components_keep_their_names_transforms_and_shared_meshes():
    turned = '<component q:path="/3D/a%20b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>'
    root = model(
        f'<object id="1" name="Axle"><components>{turned}</components></object>',
        f'{ITEM}<item objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 9"/>',
    )
    scene = scenec.read(package(root, {"3D/a b.model": model(mesh(more='name="Wheel"'), "")}))
    assert [node.name for node, _ in scene.walk()] == ["", "Axle", "Wheel", "Axle", "Wheel"]
    assert len(scene.content()) == 1
    assert np.allclose(scene.bounds(), [[3, 0, -1], [5, 9, 0]])


def test_a_base_material_is_named_and_an_alpha_of_0_is_opaque():
    (shape,) = scenec.read(package(model(BASES + mesh(more='pid="8" pindex="0"')))).content()
    assert (shape.material.name, shape.material.color, shape.material.opacity) == ("PLA", RED, 1)


def test_colours_of_several_groups_stay_in_one_shape():
    mixed = '<m:compositematerials id="9" matid="8" matindices="1 0"><m:composite values="3 1"/></m:compositematerials>'
    layers = '<m:multiproperties id="10" pids="8 7"><m:multi pindices="0 1"/></m:multiproperties>'
    triangles = "", 'p1="0"', 'pid="7" p1="0" p2="1" p3="2"', 'pid="9" p1="0"', 'pid="10" p1="0"'
    scene = scenec.read(package(model(BASES + COLORS + mixed + layers + mesh(*triangles, more='pid="8" pindex="1"'))))
    expected = [[BLUE] * 3, [RED] * 3, [RED, GREEN, BLUE], [(0.25, 0, 0.75)] * 3, [(0.5, 0.5, 0)] * 3]
    assert len(scene.content()) == 1
    assert np.allclose(corner_colors(scene), expected, atol=0.003)


def test_a_texture_has_its_origin_at_the_bottom_left():
    Image.new("RGB", (2, 2), "red").save(image := io.BytesIO(), "PNG")
    coordinates = '<m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0.25"/>'
    resources = f'<m:texture2d id="2" path="/t.png" tilestyleu="mirror"/><m:texture2dgroup id="3" texid="2">{coordinates}</m:texture2dgroup>'
    root = model(resources + mesh('pid="3" p1="0" p2="1" p3="0"', ""))
    (_, textured), (_, plain) = world_meshes(scenec.read(package(root, {"t.png": image.getvalue()})))
    assert textured.texture_coordinates[textured.triangles[0]].tolist() == [[0, 1], [1, 0.75], [0, 1]]
    assert (textured.material.color_map.wrap, plain.material.maps) == (("mirror", "repeat"), {})
    with pytest.warns(ScenecWarning, match="the texture '/t.png' is left out"):
        assert len(corner_colors(scenec.read(package(root)))) == 2


def setting(key, value):
    return f'<metadata key="{key}" value="{value}"/>'


@pytest.mark.parametrize("kind", ["modifier_part", "negative_part", "support_blocker", "support_enforcer"])
def test_a_bambu_project_has_only_its_printed_parts(kind):
    components = '<component objectid="2"/><component objectid="2" transform="9 0 0 0 9 0 0 0 9 0 0 0"/>'
    parts = f'<part id="2" subtype="normal_part">{setting("name", "Lid")}</part><part id="2" subtype="{kind}"/>'
    files = {
        "Metadata/model_settings.config": f'<config><object id="1">{setting("name", "Box")}{setting("extruder", 2)}{parts}</object></config>',
        "Metadata/project_settings.config": json.dumps({"filament_colour": ["#FF0000", "#00FF00", "#0000FF"]}),
    }
    root = model(mesh("", 'paint_color="0C"', id=2) + f'<object id="1"><components>{components}</components></object>')
    with pytest.warns(ScenecWarning, match=rf"left out: .*{kind.split('_')[0]}.* \(1\)"):
        scene = scenec.read(package(root, files))
    assert [node.name for node in scene.nodes()] == ["", "Box", "Lid"]
    assert np.allclose(corner_colors(scene), [[GREEN] * 3, [BLUE] * 3])


@pytest.mark.parametrize(
    "kind",
    [
        *(setting("volume_type", k) for k in ("ParameterModifier", "NegativeVolume", "SupportBlocker")),
        setting("modifier", 1),
    ],
)
def test_a_prusa_project_has_only_its_printed_volumes(kind):
    volumes = [setting("name", "Base"), setting("name", "Text") + setting("extruder", 2), kind]
    volumes = "".join(f'<volume firstid="{n}" lastid="{n}">{text}</volume>' for n, text in enumerate(volumes))
    files = {
        "Metadata/Slic3r_PE_model.config": f'<config><object id="1">{setting("name", "Sign")}{volumes}</object></config>',
        "Metadata/Slic3r_PE.config": '; extruder_colour = "";#0000FF\n; filament_colour = #FF0000;#00FF00\n',
    }
    with pytest.warns(ScenecWarning, match=r"left out: .* \(1\)"):
        scene = scenec.read(package(model(mesh("", "", "")), files))
    assert [node.name for node in scene.nodes()] == ["", "Sign", "Base", "Text"]
    assert np.allclose(scene.bounds(), [[0, 0, -2], [1, 1, 0]])
    assert np.allclose(corner_colors(scene), [[RED] * 3, [BLUE] * 3])


@pytest.mark.parametrize(("code", "filaments"), [("4", [1]), ("8", [2]), ("1C", [4]), ("88843", [2, 1])])
def test_paint_codes_are_decoded(code, filaments):
    assert painted_filaments(code) == filaments


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (model(mesh().replace('v3="2"', 'v3="3"')), "main.model:2: .* index 3, but there is no such vertex"),
        (model(mesh().replace('v3="2"', f'v3="{2**40}"')), "main.model:2: .* too large"),
        (model(mesh().replace('x="1"', 'x="nan"')), "main.model:2: .* not finite"),
        (model(mesh().replace('x="1"', 'x="1,5"')), "main.model:2: .* expected a number"),
        (model(COLORS + mesh('pid="7" p1="3"')), "no such property of group 7"),
        (model(mesh(id=2)), "main.model:3: there is no object with the id 1"),
        (model(mesh(), '<item objectid="1" transform="1 0 0"/>'), "3 numbers instead of 12"),
        (model('<object id="1"><components><component objectid="1"/></components></object>'), "its own ancestor"),
        (model(mesh(), header='xmlns:z="urn:secret" requiredextensions="z"'), "unsupported extension urn:secret"),
        (model(mesh(), ""), "<build> has no triangles"),
        (model(mesh())[:-9], "cut short"),
    ],
    ids=lambda value: value[-25:],
)
def test_an_invalid_model_is_an_error(root, message):
    with pytest.raises(InputError, match=message):
        scenec.read(package(root))


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setenv("SCENEC_MAX_BYTES", "50000")
    with pytest.raises(InputError, match="SCENEC_MAX_BYTES"):
        scenec.read(package(model(mesh()) + " " * 50000))


def test_an_output_is_read_back_at_its_size():
    scenec.write(scene_of(cube()), "cube.3mf")
    assert np.allclose(np.ptp(scenec.read(Path("cube.3mf").read_bytes()).bounds(), axis=0), 1)
