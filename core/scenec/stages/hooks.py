"""The one hook that plugins implement."""

from collections.abc import Iterable

import pluggy

from scenec.stages.declarations import Stage

PROJECT = "scenec"
API_VERSION = 1
"""It rises when a release would break plugins. Each says which it is for in `SCENEC_API`."""

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def scenec_stages() -> Iterable[Stage]:
    """The importers, passes and exporters that this plugin offers."""
    raise NotImplementedError
