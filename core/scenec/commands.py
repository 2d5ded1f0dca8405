"""What a plugin's command shares with scenec's own: options, error handling and the terminal."""

from typing import TYPE_CHECKING

from scenec.cli.common import Debug, Roots, Settings, Strict, reporting_errors

if TYPE_CHECKING:
    from scenec.stages import Reporter

__all__ = ["Debug", "Roots", "Settings", "Strict", "reporting_errors", "terminal_reporter"]


def terminal_reporter() -> "Reporter":
    """Shows warnings, reports and progress as scenec's own commands do."""
    from scenec.cli.terminal import TerminalReporter

    return TerminalReporter()
