"""Features whose libraries are installed on request."""

from importlib.util import find_spec

from scenec.errors import UsageError


def require(module: str, extra: str) -> None:
    """Refuses to go on without the module, and names the extra that installs it."""
    if find_spec(module) is None:
        raise UsageError(f'this needs {module}; install it with: pip install "scenec[{extra}]"')
