"""Reads a VRML or X3D file as a scene."""

from pathlib import Path

from scenec.scene import Scene
from scenec.stages import Context, FrameOptions
from scenec_plugins.vrml.native import FileSource, KeyframeSource
from scenec_plugins.vrml.reading.background import read_background
from scenec_plugins.vrml.reading.behaviour import Behaviour
from scenec_plugins.vrml.reading.files import FileLibrary
from scenec_plugins.vrml.reading.graph import GraphBuilder
from scenec_plugins.vrml.reading.humanoids import add_skins
from scenec_plugins.vrml.reading.light_scope import mark_local_lights
from scenec_plugins.vrml.reading.prototypes import Expander
from scenec_plugins.vrml.reading.script_files import load_script_files


def read_scene(path: Path, options: FrameOptions, context: Context) -> Scene:
    """Reads a VRML or X3D file, and the files that it refers to, as one scene."""
    library = FileLibrary(context)
    document = library.open(path)
    expander = Expander(library)
    graph = GraphBuilder(library, expander)
    roots = graph.build(document.scope.nodes)
    behaviour = Behaviour(library, expander, graph)
    behaviour.pin()
    clips = behaviour.clips()
    add_skins(graph, expander)
    mark_local_lights(graph, roots)
    keyframes = [
        channel.native for clip in clips for channel in clip.channels if isinstance(channel.native, KeyframeSource)
    ]
    origin = FileSource(document, library.attachments, expander.routes, keyframes, behaviour.losses_inside_protos())
    if library.scripts or expander.scripts:
        origin.script_files = load_script_files(path, library, expander, context)
    if expander.instances:
        origin.proto_parts = frozenset(element for element in graph.nodes if element.generation)
    models = Scene.joined(library.models.values())
    scene = Scene(roots, [*clips, *models.clips], models.held, [origin, *models.natives])
    scene.background, origin.background_source = read_background(graph, library)
    if behaviour.is_present():
        scene.behaviour_formats = frozenset({"x3d" if origin.needs_x3d else "vrml"})
    return options.from_file(scene)
