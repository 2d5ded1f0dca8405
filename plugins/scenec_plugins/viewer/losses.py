"""Formats the viewer's warnings about features that it cannot show."""

from collections.abc import Mapping

from scenec.browser import PackedWorld


def loss_warnings(left_out: Mapping[str, int], world: PackedWorld | None) -> list[str]:
    """Returns warnings that count the features that the viewer cannot show, before and after its Run button is used."""
    if world is None:
        return _counted("Not shown", left_out)
    return _counted("Not shown before Run", left_out) + _counted("Not shown after Run", world.left_out)


def _counted(heading: str, left_out: Mapping[str, int]) -> list[str]:
    kinds = [f"{kind} ({count:,})" for kind, count in sorted(left_out.items())]
    return [f"{heading}: {'; '.join(kinds)}"] if kinds else []
