"""The entries that Claude Code's settings need so that a configuration's hooks get their events."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple, get_args

from hookwright.hosts import NATIVE
from hookwright.protocol.events import EVENTS, Json
from hookwright.protocol.matchers import any_of, parse_matcher
from hookwright.recipes import HostPrompt
from hookwright.runtime import entry_commands
from hookwright.runtime.entry_commands import Failure, Invocation
from hookwright.runtime.places import LAUNCHER, LOCAL_LAUNCHER
from hookwright.runtime.registry import Registry
from hookwright.sdk.replies import carries
from hookwright.sdk.running import AnyHook
from hookwright.settings.model import Handler, Level

# Marks the `prompt` handlers that are ours, as the launcher's name marks the commands.
STATUS_MESSAGE = "hookwright: checking the work"

# A script of the same name in any other folder is the user's own.
_NAMES_LAUNCHER = re.compile(
    rf"(\.claude|CLAUDE_PLUGIN_ROOT)}}?/({re.escape(LAUNCHER)}|{re.escape(LOCAL_LAUNCHER)})(?![\w./-])"
)
_BACKGROUND = "hookwright_phase=background"
_GRACE = 10


class Entry(NamedTuple):
    """One call of the launcher, in no particular host's words."""

    event: str
    matcher: str | None = None
    background: bool = False
    timeout: int | None = None
    """Seconds, where the hooks may need more than the event's default."""
    withholds: bool = False
    """Whether a tool's result must not reach the model unless the hooks have seen it."""

    @property
    def fails_closed(self) -> bool:
        return EVENTS[self.event].is_tool_event and carries(self.event, "ask") and not self.background

    @property
    def failure(self) -> Failure:
        """What the launcher is to do if hookwright gives no answer."""
        if not self.fails_closed:
            return "withhold" if self.withholds else ""
        return "ask" if self.event == "PreToolUse" else "block"

    def invocation(self, host: str, level: str) -> Invocation:
        # Only Claude Code's form of a question is known to the launcher.
        failure = "block" if self.failure == "ask" and host != NATIVE else self.failure
        phase = "background" if self.background else "inline"
        return Invocation(host, level, phase, failure, (self.event, phase) == ("SessionStart", "inline"))

    def covers(self, other: "Entry") -> bool:
        """Whether this entry delivers every event that `other` would."""
        if (self.event, self.background) != (other.event, other.background):
            return False
        if self.matcher is None or other.matcher is None:
            return self.matcher is None
        if (names := parse_matcher(other.matcher).names) is not None:
            return all(map(parse_matcher(self.matcher).matches, names))
        return set(_alternatives(other.matcher)) <= set(_alternatives(self.matcher))


def needed(registry: Registry, also: Iterable[str] = ()) -> list[Entry]:
    """One entry per event, and another where it has background hooks. `also` are events without hooks."""
    # Every install hears of a session's start, when the user is told what is amiss.
    listeners: dict[tuple[str, bool], list[AnyHook]] = {
        (event, False): [] for event in ("SessionStart", *also)
    }
    for hook in registry.hooks:
        for event in hook.events:
            listeners.setdefault((event, hook.phase == "background"), []).append(hook)
    entries = [_entry(event, background, hooks) for (event, background), hooks in listeners.items()]
    return sorted(entries, key=lambda entry: (list(EVENTS).index(entry.event), entry.background))


def groups(registry: Registry, level: str) -> Iterator[tuple[str, Json]]:
    """Each event with a group for Claude Code's settings. `level` may also be "plugin"."""
    for entry in needed(registry, also=["ConfigChange"] if level == "project" else []):  # for the mirror
        matcher = {"matcher": entry.matcher} if entry.matcher else {}
        yield entry.event, {**matcher, "hooks": [_command_handler(entry, level)]}
    for prompt in registry.prompts:
        yield prompt.event, {"hooks": [_prompt_handler(prompt)]}


def is_ours(handler: object) -> bool:
    """Whether `init` wrote this handler."""
    if not isinstance(handler, Mapping):
        return False
    names_launcher = _NAMES_LAUNCHER.search(str(handler.get("command")))
    return bool(names_launcher) or handler.get("statusMessage") == STATUS_MESSAGE


def is_unedited(handler: Mapping[str, Any]) -> bool:
    """Whether this runs the launcher and nothing else, exactly as this release writes it."""
    levels = ("project", "local", "user", "plugin")
    return any(str(handler.get("command")) in _commands(level) for level in levels)


def is_portable(handler: object) -> bool:
    """Whether this is an entry of a project install, exactly as this release writes it."""
    return (
        isinstance(handler, Mapping)
        and handler.keys() <= {"type", "command", "timeout", "async", "onFailure"}
        and isinstance(handler.get("command"), str)
        and handler["command"] in _commands("project")
    )


def without_mirror(handlers: Sequence[Handler]) -> list[Handler]:
    """The handlers, less the mirror's copies of those that the shared settings have too."""
    shared = {
        (each.event, each.identity)
        for each in handlers
        if each.level is Level.PROJECT and is_portable(each.fields)
    }
    return [
        each
        for each in handlers
        if each.level is not Level.LOCAL or (each.event, each.identity) not in shared
    ]


@cache
def _commands(level: str) -> frozenset[str]:
    variants = product(("inline", "background"), get_args(Failure), (False, True))
    return frozenset(entry_commands.either(Invocation(NATIVE, level, *variant)) for variant in variants)


def lacking(registry: Registry, settings_files: Iterable[str]) -> list[str]:
    """The events on which a hook is not called, because none of these files has the entry for it."""
    ours = [found for path in settings_files for found in _our_handlers(path)]
    present = [
        Entry(event, any_of([matcher]), _BACKGROUND in handler["command"])
        for event, matcher, handler in ours
        if "command" in handler
    ]
    prompts = [handler.get("prompt") for _, _, handler in ours]
    wanted = [
        Entry(event, hook.matcher if EVENTS[event].matches else None, hook.phase == "background")
        for hook in registry.hooks
        for event in hook.events
    ]
    events = [entry.event for entry in wanted if not any(other.covers(entry) for other in present)]
    events += [prompt.event for prompt in registry.prompts if prompt.prompt not in prompts]
    return list(dict.fromkeys(events))


def _entry(event: str, background: bool, hooks: Sequence[AnyHook]) -> Entry:
    narrow = EVENTS[event].matches is not None and (
        background or event not in ("SessionStart", "ConfigChange")
    )
    seconds = sum(hook.timeout for hook in hooks) + _GRACE
    return Entry(
        event,
        any_of(hook.matcher for hook in hooks) if narrow else None,
        background,
        round(seconds) if seconds > EVENTS[event].timeout and not background else None,
        withholds=not background and any(hook.on_failure == "withhold" for hook in hooks),
    )


def _command_handler(entry: Entry, level: str) -> Json:
    command = entry_commands.either(entry.invocation(NATIVE, level))
    optional = {
        "timeout": entry.timeout,
        "async": entry.background,
        "onFailure": entry.fails_closed and "block",
    }
    return {"type": "command", "command": command} | {key: value for key, value in optional.items() if value}


def _prompt_handler(prompt: HostPrompt) -> Json:
    optional = {"timeout": prompt.timeout, "model": prompt.model}
    handler = {"type": "prompt", "prompt": prompt.prompt, "statusMessage": STATUS_MESSAGE}
    return handler | {key: value for key, value in optional.items() if value}


def _our_handlers(path: str) -> list[tuple[str, str | None, Mapping[str, Any]]]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            events = json.load(file)["hooks"]
        return [
            (event, group.get("matcher"), handler)
            for event, listed in events.items()
            for group in listed
            for handler in group.get("hooks", ())
            if is_ours(handler)
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # such a file delivers nothing, and `check` says why


def _alternatives(pattern: str) -> list[str]:
    return [part.strip("^()$") for part in pattern.split("|")]
