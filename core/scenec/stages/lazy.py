"""Lets a plugin's entry module name its stages' functions without loading their code."""

import builtins
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import resolve_name
from types import SimpleNamespace
from typing import Any


@dataclass(frozen=True)
class _LazyFunction:
    module: str
    name: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return getattr(import_module(self.module), self.name)(*arguments, **keywords)


@contextmanager
def lazy_imports() -> Iterator[None]:
    """Defers each `from module import function` within the `with` block until the function is first called.

    Every command loads every plugin's entry module, so a stage's own code and libraries should load only when it runs.
    The imports remain ordinary statements, which type checkers and editors can follow. Use it for functions only.

    Example:
        ```python
        from scenec.stages import lazy_imports

        with lazy_imports():
            from scipy.special import factorial

        assert factorial(4) == 24  # SciPy is imported here.
        ```
    """
    caller = sys._getframe(2).f_globals
    eager = builtins.__import__

    def deferred(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> Any:
        if globals is not caller or not fromlist:  # Another thread may import something meanwhile.
            return eager(name, globals, locals, fromlist, level)
        module = resolve_name("." * level + name, caller.get("__package__"))
        if module.rpartition(".")[0] == caller["__name__"] and module.rpartition(".")[2] in fromlist:
            # Loading the module would replace the function in the package's namespace.
            raise ImportError(f"a package cannot lazily import a function that has its module's name: {module}")
        return SimpleNamespace(**{function: _LazyFunction(module, function) for function in fromlist})

    builtins.__import__ = deferred  # type: ignore[assignment]
    try:
        yield
    finally:
        builtins.__import__ = eager
