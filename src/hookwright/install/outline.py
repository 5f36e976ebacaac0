"""Finds the hooks in a Python file without running it, for a folder that is not trusted yet."""

import ast
from collections.abc import Iterator
from typing import Any

from hookwright.protocol.events import EVENTS
from hookwright.sdk import Hook
from hookwright.sdk.running import AnyHook

_OPTIONS = ("name", "matcher", "phase", "timeout")


def outline(source: bytes) -> list[AnyHook]:
    """Stand-ins that listen where the file's `@hook` functions do, and do nothing.

    An option that is not written out is left at its default, which listens to more, never to less.
    Raises SyntaxError and `HookError` where running the file would.
    """
    return list(_stand_ins(ast.parse(source)))


def _stand_ins(module: ast.Module) -> Iterator[AnyHook]:
    for function in ast.walk(module):
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        parameters = [*function.args.posonlyargs, *function.args.args]
        events = _events(parameters[0].annotation) if parameters else []
        for decorator in function.decorator_list:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if events and ast.unparse(called).rpartition(".")[2] == "hook":
                yield _stand_in(events, {"name": function.name} | _options(decorator))


def _events(annotation: ast.expr | None) -> list[str]:
    text = ast.unparse(annotation) if annotation else ""
    words = "".join(letter if letter.isalnum() else " " for letter in text).split()
    return [word for word in words if word in EVENTS]


def _options(decorator: ast.expr) -> dict[str, Any]:
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    return {
        keyword.arg: keyword.value.value
        for keyword in keywords
        if keyword.arg and keyword.arg in _OPTIONS and isinstance(keyword.value, ast.Constant)
    }


def _stand_in(events: list[str], options: dict[str, Any]) -> AnyHook:
    def listen(event: Any) -> None:
        return None

    listen.__annotations__["event"] = "|".join(events)
    return Hook(listen, **options)
