"""Draws the manual's images, with view3dscene and Chromium:  python scripts/make_pictures.py [NAME]..."""

import io
import json
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterable
from contextlib import chdir
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright
from scipy import ndimage

import scenec
from contour_drawing import jacksboro
from contour_plots import plot
from make_character import Figure, character
from make_sign import Build, Signer
from page_shots import opened, screenshot
from scenec.scene import Camera, HeightField, Node, Scene, Transform
from scenec.spatial import rotation

PROJECT = Path(__file__).resolve().parent.parent
CONFIGS = PROJECT / "configs"
HEIGHT = 300
TOUCH_SECONDS = 1.0
BROW_SECONDS = 2.2
LONG_ARMS = {"LUPA": 0.4178, "LLRA": 0.33, "RUPA": 0.4178, "RLRA": 0.33}

SOLIDS = """#VRML V2.0 utf8
Viewpoint { position 0 3 8 orientation 1 0 0 -0.36 }
Transform { translation -2.3 0 0 rotation 0 1 0 0.6 children Shape {
  appearance Appearance { material Material { }
    texture PixelTexture { image 2 2 3 0xe04030 0xf0d060 0x3070c0 0x50a060 repeatS FALSE repeatT FALSE } }
  geometry Box { size 1.5 1.5 1.5 } } }
Shape { appearance Appearance { material Material { diffuseColor 0.2 0.5 0.8 specularColor 1 1 1 shininess 0.4 } }
  geometry Sphere { } }
Transform { translation 2.3 0 0 children Shape {
  appearance Appearance { material Material { diffuseColor 0.9 0.5 0.1 } } geometry Cone { } } }
"""
VASE_AND_TEXT = """
Transform { translation 0 -1 -3 children Shape {
  appearance Appearance { material Material { diffuseColor 0.7 0.3 0.4 } }
  geometry Extrusion { spine [0 0 0, 0 1.5 0, 0 2.6 0, 0 3.2 0] scale [0.5 0.5, 1 1, 0.3 0.3, 0.6 0.6] } } }
Transform { translation -1.5 -1.4 2 children Shape {
  appearance Appearance { material Material { diffuseColor 0.3 0.6 0.3 } } geometry Text { string "scenec" } } }
"""
FLAT_AND_METAL = """#X3D V4.0 utf8
PROFILE Full
Transform { translation -2.3 0 0 children Shape {
  appearance Appearance { material UnlitMaterial { emissiveColor 0.9 0.5 0.1 } } geometry Disk2D { innerRadius 0.5 } } }
Shape { appearance Appearance { material PhysicalMaterial { baseColor 0.1 0.3 0.8 metallic 0.3 roughness 0.4 } }
  geometry Sphere { } }
Shape { geometry TriangleStripSet { stripCount 6
  coord Coordinate { point [ 1.4 1 0, 1.4 -1 0, 2.3 0.6 0, 2.3 -0.6 0, 3.2 1 0, 3.2 -1 0 ] }
  color Color { color [ 1 0 0, 1 0 0, 1 1 0, 1 1 0, 0 0.7 0.2, 0 0.7 0.2 ] } } }
"""


def render(model: str | Path, seconds: float = 0, size: int = 900) -> Image.Image:
    """Returns view3dscene's rendering of a file at a given time."""
    window = f"{size}x{size}"
    viewer = ["view3dscene", model, "--geometry", window, "--screenshot", str(seconds), "shot.png"]
    subprocess.run(["xvfb-run", "-a", "-s", f"-screen 0 {window}x24", *viewer], check=True, capture_output=True)
    return Image.open("shot.png").convert("RGB")


def cropped(images: list[Image.Image], margin: int = 30) -> list[Image.Image]:
    """Crops all the images to one box, which contains the foreground of every image."""
    empty = Image.new("RGB", images[0].size, images[0].getpixel((0, 0)))
    boxes = np.array([ImageChops.difference(image, empty).getbbox() for image in images])
    low = np.maximum(boxes[:, :2].min(axis=0) - margin, 0)
    high = np.minimum(boxes[:, 2:].max(axis=0) + margin, empty.size)
    return [image.crop((*low, *high)) for image in images]


def in_a_row(images: Iterable[Image.Image], captions: Iterable[str] = (), height: int = HEIGHT) -> Image.Image:
    parts = [one.resize((one.width * height // one.height, height), Image.Resampling.LANCZOS) for one in images]
    edges = [0, *accumulate(part.width for part in parts)]
    row = Image.new("RGB", (edges[-1], height + (28 if captions else 0)), "white")
    for part, left in zip(parts, edges, strict=False):
        row.paste(part, (left, 0))
    for caption, left, right in zip(captions, edges, edges[1:], strict=False):
        ImageDraw.Draw(row).text(((left + right) / 2, height + 4), caption, "black", ImageFont.load_default(16), "ma")
    return row


def example(name: str, output: str) -> str:
    scenec.run(CONFIGS / f"{name}.yaml", settings=[f"outputs={output}"])
    return output


def converted(source: str, *suffixes: str) -> list[Image.Image]:
    """Renders VRML text after conversion to each format. Each goes back to VRML, to get one light and camera."""
    Path("source.wrl").write_text(source, encoding="utf-8")
    scene = scenec.read("source.wrl")
    renders = []
    for suffix in suffixes:
        scenec.write(scene, f"model{suffix}")
        back = scenec.read(f"model{suffix}")
        scenec.write(back if back.find(Camera) else seen_from(back, (0, 3, 8), tilt=-0.36), "back.wrl")
        renders.append(render("back.wrl"))
    return cropped(renders)


def seen_from(scene: Scene, position: tuple[float, float, float], tilt: float = 0) -> Scene:
    orientation = tuple(rotation.from_turns([tilt], "x").tolist())
    return replace(
        scene, roots=[Node("View", Transform(position, orientation), content=[Camera(np.pi / 4)]), *scene.roots]
    )


def signer_at(scene: Scene, seconds: float) -> Image.Image:
    scenec.write(seen_from(scene, (0, 0.3, 1.7)), "signer.wrl")
    return render("signer.wrl", seconds)


def cover() -> Image.Image:
    terrain = cropped([render(example("terrain", "terrain.wrl"), size=2000)], margin=80)
    return in_a_row([Image.open(CONFIGS / "data" / "jacksboro.png").convert("RGB"), *terrain], height=420)


def proof() -> Image.Image:
    plot(jacksboro(3, smooth=3)[0][900:1050, 300:500], 50, "section").image.save("plot.png")
    scenec.read("plot.png", pixel_size=10, proof="proof.png")
    return Image.open("proof.png")


def dem() -> Image.Image:
    return in_a_row(cropped([render(example("dem", "dem.wrl"), size=1500)]), height=360)


def outputs() -> Image.Image:
    return in_a_row([Image.open(example("dem", "relief.png")).convert("RGB")])


def relief_of(scene: Scene) -> Image.Image:
    scenec.write(scene, "relief.png")
    image = Image.open("relief.png").convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def surveys() -> Image.Image:
    heights = jacksboro(1, smooth=1)[0][:200, :260]
    positions = np.random.default_rng(0).random((14_000, 2)) * (259, 199)
    is_dry = (np.linalg.norm(positions - (80, 90), axis=1) > 25) & (np.linalg.norm(positions - (260, 0), axis=1) > 90)
    x, y = positions[is_dry].T
    np.savetxt("site.xyz", np.column_stack([90 * x, -90 * y, ndimage.map_coordinates(heights, [y, x])]), "%.2f")
    points = Image.new("RGB", (520, 400), "white")
    ImageDraw.Draw(points).point((2 * positions[is_dry]).ravel().tolist(), "black")
    return in_a_row([points, relief_of(scenec.read("site.xyz", resolution=45))], ["points", "surface"])


def editing() -> Image.Image:
    scene = scenec.read(CONFIGS / "data" / "jacksboro.tif")
    (field,) = scene.find(HeightField)
    rows, columns = np.indices(field.shape)
    field.heights = np.where(np.hypot(rows - 190, columns - 230) < 16, np.nan, field.heights)
    ring = [(-84.37, 36.5), (-84.15, 36.47), (-84.12, 36.62), (-84.25, 36.7), (-84.39, 36.62), (-84.37, 36.5)]
    Path("park.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    walk = [(-84.35 + 0.002 * step, 36.55 + 0.03 * np.sin(step / 12)) for step in range(100)]
    Path("walk.geojson").write_text(json.dumps({"type": "LineString", "coordinates": walk}))
    edited = scenec.apply(scenec.apply(scene, "clip", polygon="park.geojson"), "fill-voids")
    renders = []
    for variant in (scene, scenec.apply(edited, "drape", lines="walk.geojson")):
        scenec.write(scenec.apply(variant, "transform", exaggerate=2), "ground.wrl")
        renders.append(render("ground.wrl", size=700))
    return in_a_row(cropped(renders), ["before", "after"], height=260)


def printing() -> Image.Image:
    example("print", "print.stl")
    pieces = [scenec.read(f"print-1-{column}.stl", unit="cm", up="z").roots for column in (1, 2)]
    separated = [Node("", Transform((shift, 0, 0)), roots) for shift, roots in zip((-0.1, 0.1), pieces, strict=True)]
    scenec.write(seen_from(Scene(separated), (0, 2.6, 4.2), tilt=-0.55), "print.wrl")
    return in_a_row(cropped([render("print.wrl", size=1200)]))


def heightmaps() -> Image.Image:
    scenec.write(scenec.read(CONFIGS / "data" / "jacksboro.tif"), "heights.png", type="heightmap", size=513)
    return in_a_row([Image.fromarray((np.asarray(Image.open("heights.png")) >> 8).astype(np.uint8))])


def drawings() -> Image.Image:
    scene = scenec.read(CONFIGS / "data" / "jacksboro.tif", window=(60, 120, 160, 110))
    scenec.write(scene, "contours.svg", interval=100, width=130)
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page = browser.new_page(device_scale_factor=2)
        page.set_content(Path("contours.svg").read_text())
        return in_a_row([Image.open(io.BytesIO(page.locator("svg").screenshot()))], height=400)


def globe() -> Image.Image:
    model = example("globe", "globe.wrl")
    return in_a_row([render(model, seconds) for seconds in (0, 6, 14)], ["0 s", "6 s", "14 s"], height=260)


def vrml() -> Image.Image:
    return in_a_row(converted(SOLIDS + VASE_AND_TEXT, ".wrl", ".glb"), ["VRML", "through glTF"], height=260)


def x3d() -> Image.Image:
    return in_a_row(converted(FLAT_AND_METAL, ".x3d", ".glb"), ["X3D", "through glTF"], height=150)


def web() -> Image.Image:
    Path("model.wrl").write_text(SOLIDS + VASE_AND_TEXT, encoding="utf-8")
    images = []
    for scene in (scenec.read("model.wrl"), character(), scenec.read(example("globe", "globe.glb"))):
        scenec.write(scene, "thumbnail.png", background="white", width=260)
        images.append(Image.open("thumbnail.png").convert("RGB"))
    return in_a_row(images, height=260)


def gltf() -> Image.Image:
    return in_a_row(converted(SOLIDS, ".wrl", ".glb", ".stl"), ["VRML", "through glTF", "through STL"], height=120)


def flatten() -> Image.Image:
    renders = cropped([render(CONFIGS / "data" / "cube.wrl"), render(example("flatten", "cube.wrl"))], margin=90)
    return in_a_row(renders, ["three Transforms", "one"], height=200)


def motion() -> Image.Image:
    scene = scenec.read(CONFIGS / "data" / "sign.cas.xml")
    moments = (0, TOUCH_SECONDS, BROW_SECONDS)
    return in_a_row(cropped([signer_at(scene, seconds) for seconds in moments]), [f"{time} s" for time in moments])


def retarget() -> Image.Image:
    source = scenec.read(CONFIGS / "data" / "sign.cas.xml")
    Path("long.cas.xml").write_text(Signer(Build((0.4178, 0.33), (0.4178, 0.33))).xml(), encoding="utf-8")
    copied = scenec.read("long.cas.xml")
    rotations = {
        channel.node.name: channel.values for channel in source.clips[0].channels if channel.property == "rotation"
    }
    copied.clips[0].channels = [
        replace(channel, values=rotations[channel.node.name])
        for channel in copied.clips[0].channels
        if channel.property == "rotation" and channel.node.name in rotations
    ]
    scenes = (source, copied, scenec.apply(source, "retarget", lengths=LONG_ARMS))
    renders = cropped([signer_at(scene, TOUCH_SECONDS) for scene in scenes])
    return in_a_row(renders, ["source", "rotations copied", "retargeted"])


def characters() -> Image.Image:
    source = scenec.read(CONFIGS / "data" / "sign.cas.xml")
    renders = []
    for figure in (Figure(), Figure(chest=1.6, head=1.5, arms=0.9, legs=0.8)):
        scenec.write(character(figure), "character.glb")
        scene = scenec.apply(scenec.apply(source, "resample", rate=5), "retarget", target="character.glb")
        bounds = scene.bounds()
        assert bounds is not None
        eyes = bounds[1, 1] - 0.35
        for angle in (0, np.pi / 2):
            rotated = Node("Turned", Transform(rotation=tuple(rotation.from_turns([angle], "y").tolist())), scene.roots)
            scenec.write(seen_from(replace(scene, roots=[rotated]), (0.1 * angle, eyes, 1.2)), "character.wrl")
            renders.append(render("character.wrl", BROW_SECONDS))
    return in_a_row(cropped(renders), height=240)


def viewer() -> Image.Image:
    with opened("view", CONFIGS / "data" / "sign.cas.xml", "--port", "0") as page:
        page.get_by_label("Seconds").fill(f"{TOUCH_SECONDS:g}")
        page.get_by_label("Search the parts").fill("WRI")
        page.get_by_role("button", name="LWRI").click()
        page.get_by_label("Search the parts").fill("")
        return screenshot(page)


def label() -> Image.Image:
    plot(jacksboro(3, smooth=3)[0][900:1050, 300:500], 50, "default").image.save("hills.png")
    with opened("label", "hills.png") as page:
        return screenshot(page)


TERRAIN = (cover, proof, label, dem, surveys, editing, outputs, printing, heightmaps, drawings, globe)
MODELS = (vrml, x3d, gltf, flatten, web)
IMAGES = {draw.__name__: draw for draw in (*TERRAIN, *MODELS, motion, retarget, characters, viewer)}

if __name__ == "__main__":
    warnings.simplefilter("ignore", scenec.ScenecWarning)  # STL is expected to lose the colours.
    for name in sys.argv[1:] or IMAGES:
        with TemporaryDirectory() as folder, chdir(folder):
            image = IMAGES[name]().convert("RGB")
            image = image.quantize(palette=image.quantize(method=Image.Quantize.MAXCOVERAGE))
            image.save(PROJECT / "docs" / "pictures" / f"{name}.png", optimize=True)
