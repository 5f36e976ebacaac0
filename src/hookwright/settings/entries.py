"""Reads a `hooks` object into handlers, and says what Claude Code drops for each mistake in it.

A mistake normally costs its own handler or group. But the client will not run with half of a
guard: a mistake on an event that guards tool calls, or something that looks like such a hook in
the wrong place, costs the whole file.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from hookwright.protocol.events import EVENTS
from hookwright.protocol.spelling import closest
from hookwright.settings.model import Document, Drop, Fault, Handler, Level, Problem
from hookwright.settings.positions import JsonPath
from hookwright.settings.schema import HANDLERS
from hookwright.settings.shapes import Misfit, describe, members, misfits, quote

GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
_GROUP_FIELDS = ("matcher", "hooks")
_RIGHT_FORM = (
    'write {"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}'
)
# Their keys are names that the user chooses, so the client does not look for stray hooks in them.
_FREE_FORM = ("env", "mcpServers", "input", "headers", "pluginConfigs")


def read_hooks(document: Document, value: Any, path: JsonPath, fatal: Drop) -> Iterator[Handler | Problem]:
    """The valid handlers and the problems of the object of events at `path`.

    `fatal` is what the client drops, in this kind of file, for a mistake under one of `GUARD_EVENTS`.
    """
    return _HooksReader(document, fatal).events(value, path)


def stray_hooks(document: Document, value: Any, path: JsonPath, fatal: Drop) -> Iterator[Problem]:
    """Report the events and groups at or below `path`, where no hooks belong."""
    key = path[-1]
    if key in _FREE_FORM:
        return
    if key in EVENTS:
        if key in GUARD_EVENTS and value not in (None, []):
            drops = fatal
        elif _looks_like_hooks(value):
            drops = Drop.EVENT
        else:
            return
        cause = f'"{key}" is not directly inside the top-level "hooks" object'
        yield Problem(document, path, Fault.NESTING, drops, cause, _RIGHT_FORM)
    elif _is_group(value):
        cause = f"{dotted(path)} is a group of hooks that is not in the list of an event"
        yield Problem(document, path, Fault.NESTING, fatal, cause, _RIGHT_FORM)
    else:
        for inner, item in members(value):
            yield from stray_hooks(document, item, (*path, inner), fatal)


def misfit_problem(document: Document, misfit: Misfit, drops: Drop, within: JsonPath = ()) -> Problem:
    """Turn a misfit into a problem. The message names its field relative to `within`."""
    name = dotted(misfit.path[len(within) :])
    if misfit.found is None:
        return Problem(
            document, misfit.path, Fault.VALUE, drops, f"{name} is missing", f"add it, as {misfit.expected}"
        )
    cause = f"{name} is {misfit.found}"
    return Problem(document, misfit.path, Fault.VALUE, drops, cause, f"make it {misfit.expected}")


def dotted(path: JsonPath) -> str:
    """A path as people write it, in quotes."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return quote("".join(steps).removeprefix("."))


def _is_group(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("hooks"), list):
        return False
    return any(isinstance(handler, dict) and "type" in handler for handler in value["hooks"])


def _looks_like_hooks(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and ("hooks" in item or "command" in item) for item in items)


class _HooksReader:
    """Walks down the levels: events, groups, handlers."""

    def __init__(self, document: Document, fatal: Drop) -> None:
        self.document = document
        self.fatal = fatal

    def events(self, value: Any, path: JsonPath) -> Iterator[Handler | Problem]:
        if isinstance(value, dict) and not _is_group(value):
            for name, groups in value.items():
                yield from self._event(str(name), groups, (*path, name))
        elif value not in (None, []):
            holds_objects = isinstance(value, dict) or any(
                isinstance(item, dict) for _, item in members(value)
            )
            found = "a group" if isinstance(value, dict) else describe(value)
            cause = f'"hooks" is {found}, not an object with a key for each event'
            drops = self.fatal if holds_objects else Drop.HOOKS
            yield Problem(self.document, path, Fault.NESTING, drops, cause, _RIGHT_FORM)

    def _event(self, name: str, groups: Any, path: JsonPath) -> Iterator[Handler | Problem]:
        if name not in EVENTS:
            yield from self._unknown_event(name, groups, path)
        elif isinstance(groups, list):
            for index, group in enumerate(groups):
                yield from self._group(name, group, (*path, index))
        elif groups is not None:
            cause = f"{name} is {describe(groups)}, not a list of groups"
            fix = "put the group in a list" if _is_group(groups) else _RIGHT_FORM
            yield self._problem(name, path, Fault.NESTING, Drop.EVENT, cause, fix)

    def _unknown_event(self, name: str, value: Any, path: JsonPath) -> Iterator[Problem]:
        strays = [] if isinstance(value, list) else list(stray_hooks(self.document, value, path, self.fatal))
        if strays and not _is_group(value):
            yield from strays
            return
        meant = closest(name, EVENTS)
        fix = f'rename it to "{meant}"' if meant else "use an event such as PreToolUse, PostToolUse or Stop"
        if meant and not isinstance(value, list):
            fix += f", and {_RIGHT_FORM}"
        holds_hooks = bool(value) and (meant is not None or isinstance(value, list | dict))
        drops = Drop.EVENT if holds_hooks else Drop.NOTHING
        if strays:
            drops = self.fatal
        yield Problem(self.document, path, Fault.EVENT, drops, f"{quote(name)} is not an event", fix)

    def _group(self, event: str, group: Any, path: JsonPath) -> Iterator[Handler | Problem]:
        if not isinstance(group, dict):
            cause = f"this entry of {event} is {describe(group)}, not a group"
            yield self._problem(event, path, Fault.NESTING, Drop.GROUP, cause, _RIGHT_FORM)
            return
        handlers, matcher = group.get("hooks"), group.get("matcher", "")
        if not isinstance(handlers, list):
            yield from self._group_without_list(event, group, path)
        elif not isinstance(matcher, str):
            cause = f'"matcher" is {describe(matcher)}'
            fix = 'make it one string, such as "Edit|Write", or leave it out'
            yield self._problem(event, (*path, "matcher"), Fault.VALUE, Drop.GROUP, cause, fix)
        else:
            yield from self._unknown_fields(group, path, _GROUP_FIELDS, "a group")
            for index, entry in enumerate(handlers):
                yield from self._handler(event, group.get("matcher"), entry, (*path, "hooks", index))

    def _group_without_list(self, event: str, group: dict[str, Any], path: JsonPath) -> Iterator[Problem]:
        for key, value in group.items():
            if key in GUARD_EVENTS:
                yield from stray_hooks(self.document, value, (*path, key), self.fatal)
        if "hooks" in group:
            path = (*path, "hooks")
            cause = f'the group\'s "hooks" is {describe(group["hooks"])}, not a list'
            fix = "put the handler in a list"
        elif "type" in group or "command" in group:
            cause = f"a handler stands directly in the list of {event}, where a group belongs"
            fix = 'wrap it: {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}'
        else:
            cause, fix = 'this group has no "hooks" list', _RIGHT_FORM
        yield self._problem(event, path, Fault.NESTING, Drop.GROUP, cause, fix)

    def _handler(
        self, event: str, matcher: str | None, entry: Any, path: JsonPath
    ) -> Iterator[Handler | Problem]:
        problems = list(self._handler_problems(event, entry, path))
        yield from problems
        if problems:
            return
        known = HANDLERS[entry["type"]].fields
        yield from self._unknown_fields(entry, path, known, f"{entry['type']} handlers")
        if event == "Stop" and self.document.level is Level.AGENT:
            event = "SubagentStop"
        fields = {key: value for key, value in entry.items() if key in known}
        yield Handler(event, matcher, fields, self.document, path)

    def _handler_problems(self, event: str, entry: Any, path: JsonPath) -> Iterator[Problem]:
        if not isinstance(entry, dict) or ("hooks" in entry and "type" not in entry):
            cause = (
                f"this is {'another group' if isinstance(entry, dict) else describe(entry)}, not a handler"
            )
            fix = 'write {"type": "command", "command": "..."}'
            yield self._problem(event, path, Fault.NESTING, Drop.HANDLER, cause, fix)
            return
        kind = entry.get("type")
        if not isinstance(kind, str) or kind not in HANDLERS:
            cause = f'"type" is {describe(kind)}' if "type" in entry else 'the handler has no "type"'
            fitting = [name for name, shape in HANDLERS.items() if shape.required[0] in entry]
            fix = f'set "type" to {" or ".join(map(quote, fitting or HANDLERS))}'
            yield self._problem(event, (*path, "type"), Fault.HANDLER, Drop.HANDLER, cause, fix)
            return
        for misfit in misfits(entry, HANDLERS[kind], path):
            found = misfit_problem(self.document, misfit, Drop.HANDLER, within=path)
            fault = Fault.HANDLER if misfit.found is None else Fault.VALUE
            yield self._problem(event, misfit.path, fault, Drop.HANDLER, found.cause, found.fix)

    def _unknown_fields(
        self, entry: dict[str, Any], path: JsonPath, known: Iterable[str], owner: str
    ) -> Iterator[Problem]:
        for key, value in entry.items():
            if key in GUARD_EVENTS:
                yield from stray_hooks(self.document, value, (*path, key), self.fatal)
            elif key not in known:
                cause = f"{quote(key)} is not a field of {owner}"
                fix = _field_advice(str(key), value, known)
                yield Problem(self.document, (*path, key), Fault.FIELD, Drop.NOTHING, cause, fix)

    def _problem(
        self, event: str, path: JsonPath, fault: Fault, drops: Drop, cause: str, fix: str
    ) -> Problem:
        is_fatal = event in GUARD_EVENTS and self.fatal is not Drop.SETTING
        return Problem(self.document, path, fault, self.fatal if is_fatal else drops, cause, fix)


def _field_advice(key: str, value: Any, known: Iterable[str]) -> str:
    types = [name for name, shape in HANDLERS.items() if key in shape.fields]
    if key == "matcher":
        return 'move it to the group, beside "hooks"'
    if key == "env":
        return 'set the variables in the command, or under "env" at the top of the settings'
    if key == "once":
        return "remove it; it counts only on a handler in a skill's frontmatter"
    if types and "hooks" in known:
        return "move it into each handler of the group"
    if types:
        return f"remove it; only {' and '.join(types)} handlers have it"
    if key in ("enabled", "disabled"):
        return "remove it; to switch a hook off, remove the hook"
    meant = closest(key, known)
    if meant == "timeout":
        return 'rename it to "timeout", which is in seconds'
    shapes = (shape.fields[meant] for shape in HANDLERS.values() if meant and meant in shape.fields)
    # A wrong value under the right name would drop the handler, or the whole file.
    fits = not any(any(misfits(value, shape, ())) for shape in shapes)
    return f'rename it to "{meant}"' if meant and fits else "remove it"
