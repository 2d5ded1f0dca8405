"""The features that an exporter declares its format to support."""

from dataclasses import dataclass
from enum import Flag, auto
from functools import cache


class Feature(Flag):
    """A feature of a scene that a format may support. Combine several with `|`.

    Before an exporter runs, scenec converts or removes whatever its format does not support. Each member says how,
    unless the feature is simply removed and reported in a warning.
    """

    __hash__ = object.__hash__  # Members are singletons, and Enum's hash is slow.

    TRIANGLES = auto()
    """Surfaces, as triangle meshes."""
    LINES = auto()
    """Line segments."""
    POINTS = auto()
    """Point clouds."""
    POLYGONS = auto()
    """`Polygons` and `Polylines`. Otherwise each is converted to a `Mesh`."""
    PRIMITIVES = auto()
    """`Primitive` shapes. Otherwise they are tessellated."""
    TERRAIN = auto()
    """`HeightField` shapes. Otherwise they are tessellated."""
    NORMALS = auto()
    """Vertex normals. Otherwise tessellation may skip computing them."""
    POINT_DATA = auto()
    """Custom vertex attributes, such as a scan's intensity."""
    HIERARCHY = auto()
    """Nested and shared nodes. Otherwise each shape gets a root node, and its vertices are in world coordinates."""
    MIRRORS = auto()
    """Negative scales. Otherwise the mirroring is baked into the shapes."""
    RULES = auto()
    """Switches, levels of detail and billboards. Otherwise only the initially visible children are kept."""
    VERTEX_COLORS = auto()
    """Vertex colours."""
    COLOR = auto()
    """A material's base colour. Otherwise it is baked into the vertex colours, if those are supported."""
    OPACITY = auto()
    """Transparency."""
    ALPHA_CUTOFF = auto()
    """Alpha masking. Otherwise the cutoff is baked into the alpha channel of the colour map."""
    HIGHLIGHTS = auto()
    """Roughness, metalness and specular colour."""
    EMISSION = auto()
    """Emissive colour."""
    COLOR_MAP = auto()
    """Base colour textures. Otherwise a texture is replaced by its mean colour, as other unsupported maps are."""
    OPACITY_MAP = auto()
    """Separate opacity maps. Otherwise the map is baked into the colour map's alpha channel, if that is supported."""
    SURFACE_MAPS = auto()
    """Emission, roughness, metallic, specular and normal maps."""
    OCCLUSION_MAP = auto()
    """Ambient occlusion maps."""
    UV_TRANSFORMS = auto()
    """Texture transforms. Otherwise a map's transform is baked into the texture coordinates."""
    UV_SETS = auto()
    """Several sets of texture coordinates. Otherwise only the set that the first map uses is kept."""
    CAMERAS = auto()
    """Cameras."""
    LIGHTS = auto()
    """Lights."""
    ANIMATION = auto()
    """Translation and rotation keyframes. This feature requires `HIERARCHY`."""
    SCALE_KEYS = auto()
    """Scale keyframes."""
    CURVES = auto()
    """Step and cubic interpolation. Otherwise such channels are converted to linear keyframes."""
    MORPHS = auto()
    """Morph targets and their animation. Otherwise the weights in `Node.weights` are baked into the shapes."""
    SKINS = auto()
    """Skins. Otherwise the rest pose of the joints is baked into the meshes."""
    GLOSSES = auto()
    """A clip's markers, such as the glosses of signs."""
    FACE = auto()
    """A clip's facial animation, `Clip.face`."""
    PLAYBACK = auto()
    """Whether a clip loops, and whether it starts automatically."""
    BACKGROUND = auto()
    """The scene's sky, ground and panorama."""
    TEXTURE_FILTER = auto()
    """Nearest-neighbour filtering of textures. Otherwise they are interpolated."""
    PROPERTIES = auto()
    """Application data on nodes."""
    VISIBILITY = auto()
    """Hidden nodes. Otherwise each becomes a switch that shows nothing."""


ALL_FEATURES = ~Feature(0)
"""The combination of every `Feature`."""


@dataclass(frozen=True)
class Capabilities:
    """Declares what a format supports. The exporter receives a scene that has been lowered (converted) to match.

    Example:
        ```python
        from scenec.stages import Capabilities, Feature

        coloured_triangles = Capabilities(Feature.TRIANGLES | Feature.VERTEX_COLORS)
        assert Feature.ANIMATION not in coloured_triangles.features
        ```
    """

    features: Feature
    """The features that the format supports."""
    native: str = ""
    """The `Native.format` whose data the exporter writes back."""
    default_view: bool = True
    """Whether to add default colours, lights and a camera to terrain, and a figure to a skeleton without shapes.

    Only what the format supports is added.
    """

    def __post_init__(self) -> None:
        if Feature.ANIMATION in self.features and Feature.HIERARCHY not in self.features:
            raise ValueError("Feature.ANIMATION requires Feature.HIERARCHY, because keyframes animate nodes")


@cache
def feature_set(features: Feature) -> frozenset[Feature]:
    """Returns the members of a combination of features as a set, which is faster to query than a `Flag`."""
    return frozenset(features)
