"""Tests which scenes get a world to run, and what goes into it."""

import base64
import gzip
from pathlib import Path

import pytest
from PIL import Image

import scenec
from scenec.browser import packed_world
from scenec.scene import Scene
from support import vrml
from support.terrain import write_text


def files_of(scene):
    manifest = packed_world(scene).manifest
    return {name: gzip.decompress(base64.b64decode(data)) for name, data in manifest["files"].items()}, manifest


def script(code, fields=""):
    return f'Script {{ {fields} url "javascript: {code}" }}'


def image(name, color):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (1, 1), color).save(name)
    return Path(name).read_bytes()


@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_page_without_behaviour_has_no_code_for_run_tiles_or_the_server():
    scenec.write(vrml.scene_of(f'WorldInfo {{ title "Script" }} NavigationInfo {{ }} {vrml.BOX}'), "a.html")
    page = Path("a.html").read_text()
    signs = ("x_ite", "unsafe-eval", "Run the world", "srcdoc", ".notice", "geometricError", "status.json")
    assert [sign for sign in signs if sign in page] == []


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        ("TouchSensor { }", set()),
        ("Billboard { }", set()),
        ("PROTO Link [ ] { Anchor { } } Link { }", set()),
        (script(""), {"ScriptingComponent"}),
        (
            script("Browser.createVrmlFromString('Text { fontStyle FontStyle { style \\\"BOLD\\\" } }')"),
            {"ScriptingComponent", "TextComponent", "DroidSerif-Regular", "DroidSerif-Bold"},
        ),
    ],
)
def test_a_world_gets_only_the_components_and_fonts_that_it_needs(body, parts):
    player = packed_world(vrml.scene_of(body + vrml.BOX)).manifest["player"]
    assert {Path(name).name.split(".")[0] for name in player if "components/" in name or "fonts/" in name} == parts


def test_a_world_has_the_repairs_of_the_reader_and_the_changes_of_passes():
    with pytest.warns(scenec.ScenecWarning, match="IS is allowed only inside a PROTO"):
        scene = vrml.scene_of(f"TouchSensor {{ enabled IS on }} {vrml.BOX}")
    (text,) = files_of(scenec.apply(scene, "transform", scale=7))[0].values()
    assert (b" IS " in text, b"scale 7 7 7" in text) == (False, True)


def test_a_world_in_latin_1_is_run_as_utf_8():
    Path("a.wrl").write_bytes('#VRML V2.0 utf8\nTouchSensor { } Viewpoint { description "Küche" }'.encode("latin-1"))
    (text,) = files_of(scenec.read("a.wrl"))[0].values()
    assert "Küche" in text.decode()


def test_a_world_keeps_its_behaviour_when_it_is_joined_with_a_still_scene():
    assert packed_world(Scene.joined([vrml.scene_of(vrml.BOX), vrml.scene_of(script(""))]))


def test_a_script_that_declares_a_name_twice_is_written_with_the_last_declaration():
    (text,) = files_of(vrml.scene_of(script("", "field SFFloat a 77 eventOut SFFloat a")))[0].values()
    assert (b"eventOut SFFloat a" in text, b"77" in text) == (True, False)


def test_a_world_that_inlines_x3d_is_run_as_x3d_and_keeps_its_scripts():
    write_text("part.x3d", '<X3D profile="Immersive" version="3.3"><Scene><BooleanToggle/></Scene></X3D>')
    files, manifest = files_of(vrml.scene_of(f'Inline {{ url "part.x3d" }} {script("")} {vrml.BOX}'))
    assert b"<Script" in files[manifest["main"]]
    assert "assets/components/EventUtilitiesComponent.min.js" in manifest["player"]


def test_files_that_scripts_name_are_packed_but_not_written_beside_vrml():
    expected = {name: image(name, color) for name, color in [("a.png", "red"), ("maps/a.png", "blue")]}
    expected["deep.png"] = image("parts/deep.png", "green")
    vrml.vrml(script("x = 'deep.png';"), "parts/more.wrl")
    write_text(
        "code.js", """function f() { make('ImageTexture { url "a.png" }'); load("parts/more.wrl#A", "no.gif") }"""
    )
    proto = 'PROTO P [ field MFString u [ ] ] { Script { field MFString maps IS u url "code.js" } }'
    scene = vrml.scene_of(f'{proto} P {{ u "maps/a.png" }} {vrml.BOX}')
    files, manifest = files_of(scene)
    named = {url: files[name] for url, name in manifest["scriptFiles"].items()}
    assert b"'deep.png'" in named.pop("parts/more.wrl")
    assert named == expected
    scenec.write(scene, "out.wrl")
    assert [path.name for path in Path("out.wrl_files").iterdir()] == ["code.js"]


def test_a_fault_in_a_file_that_a_script_names_matters_only_to_a_page(cli):
    vrml.vrml('Inline { url "gone.wrl" }', "room.wrl")
    vrml.vrml(script("load('room.wrl');") + vrml.BOX, "hall.wrl")
    assert cli("convert", "hall.wrl", "out.wrl", "--strict").exit_code == 0
    assert "room.wrl: 'gone.wrl' is missing" in cli("convert", "hall.wrl", "out.html").stderr


def test_a_script_cannot_bring_in_a_file_that_is_outside_the_roots_hidden_or_no_image(monkeypatch):
    image("outside.png", "red")
    image("site/.private/hidden.png", "red")
    monkeypatch.chdir("site")
    write_text("notes.png", "a password")
    body = script("load('../outside.png', '.private/hidden.png', 'notes.png');") + vrml.BOX
    with pytest.warns(scenec.ScenecWarning) as warnings:
        files, _ = files_of(vrml.scene_of(body))
    outside, no_image = (str(warning.message) for warning in warnings)
    assert (len(files), "add --root" in outside, "is not an image" in no_image) == (1, True, True)
    with pytest.warns(scenec.ScenecWarning, match="is not an image"):
        assert list(files_of(vrml.scene_of(body, roots=[".."]))[1]["scriptFiles"]) == ["../outside.png"]
