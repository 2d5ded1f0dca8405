"""Commands that plugins add, by an entry point in the group `scenec.commands`."""

from typing import Any

import typer
from typer.core import TyperGroup

from scenec.cli.common import tell

_GROUP = "scenec.commands"


class WithPluginCommands(TyperGroup):
    """They are looked for only when none of scenec's own will do."""

    def list_commands(self, ctx: Any) -> list[str]:
        """Our own commands, and then the plugins'."""
        from importlib.metadata import entry_points

        return [*self.commands, *sorted(entry_points(group=_GROUP).names - set(self.commands))]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """The command of this name. A plugin's is loaded now."""
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        from importlib.metadata import entry_points

        for entry in entry_points(group=_GROUP, name=cmd_name):
            try:
                app = typer.Typer(add_completion=False, rich_markup_mode=None)
                app.command(cmd_name)(entry.load())
                return typer.main.get_command(app)
            except Exception as error:
                tell("warning", f"the command {cmd_name} of {entry.module} is left out: {error!r}", "yellow")
        return None
