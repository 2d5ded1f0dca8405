"""Terrain on a planet, and cameras and turns to show it."""

from scenec.scene import Scene
from scenec.stages import Context, Pass, Stage, hookimpl
from scenec_plugins.globe.options import GlobeOptions, SpinOptions, TourOptions


def _wrap(scene: Scene, options: GlobeOptions, context: Context) -> Scene:
    from scenec_plugins.globe.wrapping import wrap

    return wrap(scene, options, context)


def _tour(scene: Scene, options: TourOptions, context: Context) -> Scene:
    from scenec_plugins.globe.tour import add_tour

    return add_tour(scene, options, context)


def _spin(scene: Scene, options: SpinOptions, context: Context) -> Scene:
    from scenec_plugins.globe.spin import spin

    return spin(scene, options)


@hookimpl
def scenec_stages() -> list[Stage]:
    """The `globe`, `tour` and `spin` passes."""
    return [
        Pass(
            name="globe",
            summary="Puts terrain in its place on a planet. A world grid becomes one closed surface.",
            options=GlobeOptions,
            apply=_wrap,
        ),
        Pass(
            name="tour",
            summary="Flies a camera over a globe through timed stops, with north up.",
            options=TourOptions,
            apply=_tour,
        ),
        Pass(name="spin", summary="Turns a node through roll, pitch and yaw keys.", options=SpinOptions, apply=_spin),
    ]
