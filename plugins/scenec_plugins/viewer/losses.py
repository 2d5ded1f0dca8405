"""Formats the viewer's warnings about features that it cannot show."""

from collections.abc import Mapping

from scenec.browser import PackedWorld


def loss_warnings(left_out: Mapping[str, int], world: PackedWorld | None) -> list[str]:
    """Returns the warnings that count what the viewer leaves out, and what the scene's running world does."""
    if world is None:
        return _counted("Not shown", left_out)
    return _counted("Not shown before Run", left_out) + _counted("Not shown after Run", world.left_out)


def _counted(heading: str, left_out: Mapping[str, int]) -> list[str]:
    kinds = [f"{kind} ({count:,})" for kind, count in sorted(left_out.items())]
    return [f"{heading}: {'; '.join(kinds)}"] if kinds else []
