"""Loads the hooks in a user's Python file."""

import os
import sys
from functools import lru_cache
from types import CodeType, ModuleType

from hookwright.sdk import Hook, HookError
from hookwright.sdk.running import AnyHook


def load_hooks(path: str) -> list[AnyHook]:
    """Run the file afresh and collect its hooks. As in a script, it can import its neighbours."""
    code = code_of(path)
    module = ModuleType(f"hookwright_hooks_{os.path.splitext(os.path.basename(path))[0]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses and pydantic look a class's module up there
    if (folder := os.path.dirname(path)) not in sys.path:
        sys.path.append(folder)  # last, so that a neighbour named like a library cannot break the guard
    # Cached bytecode would litter the project, and miss a second edit within the same second.
    previous, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(code, vars(module))
    finally:
        sys.dont_write_bytecode = previous
    hooks = [value for value in vars(module).values() if isinstance(value, Hook)]
    if not hooks:
        raise HookError("it has no function marked with @hook")
    return list(dict.fromkeys(hooks))


def code_of(path: str) -> CodeType:
    """The file as it is now, compiled once for each content."""
    with open(path, "rb") as file:
        return _compiled(file.read(), path)


@lru_cache(maxsize=64)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)
