"""Steps of the build beyond copying files."""

import compileall
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface[Any]):
    """Hatchling finds it by this file's name."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """pip compiles what it installs, but not an editable checkout. Where Python may not, each start would."""
        if version == "editable":
            for folder in ("core", "plugins"):
                compileall.compile_dir(Path(self.root, folder), quiet=1)
