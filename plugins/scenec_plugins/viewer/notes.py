"""What the page tells of a conversion."""

from collections.abc import Mapping


def not_shown(left_out: Mapping[str, int]) -> list[str]:
    """One warning, or none."""
    kinds = [f"{kind} ({count:,})" for kind, count in sorted(left_out.items())]
    return [f"Not shown: {'; '.join(kinds)}"] if kinds else []
