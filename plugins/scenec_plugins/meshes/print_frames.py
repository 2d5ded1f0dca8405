"""Chooses the size and axes of STL and 3MF files from the scene's `size` and `up`."""

from pathlib import Path

from scenec.scene import PhysicalSize, Scene
from scenec.stages import Context, FrameOptions, Options
from scenec.units import METRES
from scenec_plugins.meshes.options import StlOptions


def prepare_stl(scene: Scene, path: Path, options: StlOptions, context: Context) -> Scene:
    """Returns the scene in the STL file's unit and axes.

    Terrain becomes a scale model for 3D printing, unless the option `unit` is a foot or longer.
    """
    is_map_unit = options.unit is not None and FrameOptions(unit=options.unit).metres >= METRES["ft"]
    if not is_map_unit:
        scene = _sized_for_printing(scene, path, context)
    if scene.size is PhysicalSize.PRINT:
        return FrameOptions(unit=options.unit or "mm", up=options.up or "z").to_file(scene)
    return FrameOptions(unit=options.unit or "m", up=options.up or "y").to_file(scene)


def prepare_3mf(scene: Scene, path: Path, options: Options, context: Context) -> Scene:
    """Returns the scene in millimetres with Z up. An unknown unit or up axis is left unchanged, as slicers do."""
    scene = _sized_for_printing(scene, path, context)
    has_unit = scene.size is not PhysicalSize.UNKNOWN
    if not has_unit:
        context.report(f"{path.name}: the input states no unit, so millimetres are assumed unless you set its `unit`")
    return FrameOptions(unit="mm" if has_unit else "m", up="z" if scene.up == "y" else "y").to_file(scene)


def _sized_for_printing(scene: Scene, path: Path, context: Context) -> Scene:
    """Converts terrain to a scale model for 3D printing, and reports its size. Other scenes are returned unchanged."""
    if scene.size is PhysicalSize.UNKNOWN:
        return scene  # Conversions between mesh files then need not load the terrain library.
    from scenec.terrain import as_print

    scene, size = as_print(scene)
    if size:
        context.report(f"{path.name}: {size}")
    return scene
