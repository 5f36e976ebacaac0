"""One call from a host, from its bytes to its reply. The one-shot run and the server both use this."""

import json
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from hookwright.guard.ruleset import RULES, pause_name
from hookwright.hosts import NATIVE, host_named
from hookwright.hosts.common.callers import calling_host, translate
from hookwright.protocol.events import Json, PayloadError
from hookwright.runtime import config as configuration
from hookwright.runtime import installs, masking, places, sessions
from hookwright.runtime.deduplication import Delivery, claim
from hookwright.runtime.pauses import paused
from hookwright.runtime.registry import Registry, assemble
from hookwright.sdk import Event, PostToolUse, PreSkillShellCommand, PreToolUse, SessionStart, ToolEvent, warn
from hookwright.sdk.base import Surroundings
from hookwright.sdk.replies import build_reply
from hookwright.sdk.running import AnyHook, failure, presumed_event, read_event, run_hooks, withholding
from hookwright.sdk.verdicts import Result, Verdict
from hookwright.system.paths import with_drive
from hookwright.system.resident import before_slow_work

if TYPE_CHECKING:
    from hookwright.runtime.consent import Consent
    from hookwright.snapshots.queries import Change

MAX_PAYLOAD = 64_000_000
# A hook that allows itself no more seconds than this starts inside the resident server itself.
QUICK = 10
# The name under which faults that belong to no single hook are reported.
OURSELVES = "hookwright"
# Before and after a tool call, these hooks can run twice with no effect.
_REHEARSED = ("guard", "protect", masking.NAME)
_SETTINGS_MAY_DIFFER = ("SessionStart", "ConfigChange")

Pace = Callable[[float], None]
Queue = deque[tuple[Event, AnyHook]]


class Caller(NamedTuple):
    """Which entry is calling. `level` is that of its install, "plugin", or empty without a launcher."""

    host: str = NATIVE
    level: str = ""
    phase: str = "inline"
    project: str = ""


class Install(NamedTuple):
    """The project that an entry belongs to, and its configuration if the entry is still wanted."""

    project: str
    config: configuration.Config | None


class Call:
    """Construct it, send `reply()` to the host, then `finish()`.

    The three raise nothing but `SlowWork`, in the server. Calling `reply` or `finish` again then goes
    on with the hook that was cut short. `install` is for a caller that has just looked it up.
    """

    def __init__(self, data: bytes, caller: Caller, install: Install | None = None) -> None:
        self._data = data
        self._install = install
        self._caller = caller
        self._host = host_named(caller.host)  # until the payload shows that another has run its entry
        self._payload: Json = {}
        self._delivery: Delivery | None = None
        self._notices: list[str] = []
        self._events: list[Event] = []
        self._registry = Registry([], [], [])
        self._waiting: Queue | None = None
        self._observers: Queue = deque()
        self._hook_began: float | None = None
        self._fault = self._sync_fault = ""
        self.is_wanted = True
        self.config = configuration.Config(caller.project)
        try:
            self._read()
        except (ValueError, RecursionError) as error:
            self._fault = f"the event could not be read: {error}"
        except Exception as error:
            self._fault = _crash(error)

    def reply(self, pace: Pace = lambda seconds: None) -> str:
        """The host's JSON, or "" for no opinion. `pace` is told how long each next step may take."""
        reply: Json = {}
        if self._events and not self._fault:
            try:
                reply = self._answer(pace)
            except Exception as error:
                self._fault = _crash(error)
        if self._fault:
            name, message = self.event_name, f"hookwright: {self._fault}"
            if self._events and masking.is_on(self.config):
                reply = build_reply(name, {}, withholding(self._events[0], message))
            else:
                reply = build_reply(name, {}, failure(name, message, refuse=True))
        elif self._notices and not self._events and self.is_wanted:
            reply = self._answer_a_stranger()
        answer = self._host.answer(reply, self._payload)
        if self._delivery and self._events and not self._fault:
            self._delivery.record(reply, answer)
        return json.dumps(answer) if answer else ""

    def finish(self, pace: Pace = lambda seconds: None) -> None:
        """Run the hooks that only look on, such as the log."""
        self._run(self._observers, pace)

    def skip_untrusted_code(self) -> list[str]:
        """Before `reply`: leave out the Python files of a project that is not trusted, and return them.

        A launcher in the project proves nothing when no host is calling, since a clone may bring one.
        """
        from hookwright.settings.trust import is_trusted

        config = self.config
        if not config.python or is_trusted(config.project):
            return []
        own = configuration.load(config.project, trusted=False).python
        self.config = config._replace(tables={**config.tables, "python": {"hooks": own}})
        if self._events and not own:
            self._assemble()
        return [path for path in config.python if path not in own]

    @property
    def can_rehearse(self) -> bool:
        return bool(self._events) and isinstance(self._events[0], PreToolUse | PostToolUse)

    def rehearse(self) -> None:
        """In place of `reply`: run the ready-made hooks that only read, for the tables that they build."""
        if self.can_rehearse:
            self._registry = assemble(self.config, self.event_name, python=False)
            hooks = [hook for hook in self._wanted if hook.name in _REHEARSED and hook.phase == "inline"]
            run_hooks(hooks, self._events[0])

    def _read(self) -> None:
        if len(self._data) > MAX_PAYLOAD:
            raise PayloadError(f"it is larger than {MAX_PAYLOAD // 1_000_000} MB")
        payload = json.loads(self._data)
        if not isinstance(payload, dict):
            raise PayloadError("it is not a JSON object")
        self._payload = payload
        self._host = calling_host(self._caller.host, payload)
        if self._host.guest and self._caller.level:
            self._delivery = Delivery(self._host.guest, payload, f"{self._caller.level} {self._caller.phase}")
            if self._delivery.is_repeat():
                return
        payloads, self._notices = translate(self._host, payload)
        cwd = _folder(payload, *payloads)
        testing = bool(os.environ.get("HOOKWRIGHT_TESTING"))
        project = self._install.project if self._install else project_of(self._caller, cwd)
        may_differ = payload.get("hook_event_name") in _SETTINGS_MAY_DIFFER
        if self._caller.level == "project" and not testing and (may_differ or installs.is_unseen(project)):
            self._sync_fault, self._install = installs.sync(project), None
        _, config = self._install or install_in(project, self._caller)
        self.is_wanted = config is not None
        if config is None:
            return
        self.config = config
        surroundings = Surroundings(
            project=self.config.project,
            trusted=self.config.trusted,
            testing=testing,
            host=self._host.name,
            scope=self.config.scope,
            is_masked=partial(masking.is_in_force, self.config, self._host.name),
            options=self.config.options_if_on,
            levels=partial(_levels, self.config),
            changes=_changes_of,
        )
        events = (read_event({"cwd": cwd, **payload}, surroundings) for payload in payloads)
        self._events = [event for event in events if event]
        if self._events and not self.config.python:
            self._assemble()

    def _assemble(self) -> None:
        event = self._events[0]
        # At the start all hooks are loaded, so that a fault in any of them is told at once.
        self._registry = assemble(
            self.config, None if isinstance(event, SessionStart) else event.hook_event_name
        )

    @cached_property
    def _wanted(self) -> list[AnyHook]:
        return [
            hook
            for hook in self._registry.hooks
            if hook.phase in (self._caller.phase, "after")
            and any(hook.wants(event.hook_event_name, event.raw) for event in self._events)
            and not all(map(hook.is_idle, self._events))
        ]

    def _plan(self, pace: Pace) -> Queue:
        """The hooks that decide the reply. The others are left for `finish`."""
        if self.config.python:
            pace(QUICK * 3)
            self._assemble()
        first, pauses = self._events[0], paused(self.config.project)
        hooks, leads = self._claim([hook for hook in self._wanted if hook.name not in pauses])
        leads = leads and self._caller.phase == "inline"
        if leads:
            first.results += self._faults(first, pauses)
        for event in self._events:
            event._repeated = not leads
            event._parts = self._events if len(self._events) > 1 else ()
        steps = [(event, hook) for event in self._events for hook in hooks]
        self._observers = deque((event, hook) for event, hook in steps if hook.phase == "after")
        return deque((event, hook) for event, hook in steps if hook.phase != "after")

    def _answer(self, pace: Pace) -> Json:
        if self._waiting is None:
            self._waiting = self._plan(pace)
        self._apply_consent()
        self._run(self._waiting, pace, after_each=self._apply_consent)
        first = self._events[0]
        way_forward = self._consent.conclude() if self._is_stopped() else []
        results = [result for event in self._events for result in event.results]
        if first.testing:
            from hookwright.runtime import test_mode

            test_mode.leave(results, test_mode.near_misses(self._registry.hooks, first))
        if first._repeated and not results:
            self._observers.clear()
        verdicts = [
            verdict
            for result in results
            for verdict in result.verdicts
            if not verdict.once or sessions.is_news(first, verdict.text)
        ]
        return build_reply(first.hook_event_name, first.raw, verdicts + way_forward)

    def _run(self, queue: Queue, pace: Pace, after_each: Callable[[], None] = lambda: None) -> None:
        """Empty the queue. A hook that is cut short stays at its head, and its clock keeps running."""
        while queue:
            event, hook = queue[0]
            if hook.timeout > QUICK:
                before_slow_work()
            pace(hook.timeout)
            self._hook_began = self._hook_began or time.perf_counter()
            earlier = len(event.results)
            if len(run_hooks([hook], event)) > earlier:
                event.results[-1] = event.results[-1]._replace(seconds=time.perf_counter() - self._hook_began)
            self._hook_began = None
            queue.popleft()
            after_each()

    def _apply_consent(self) -> None:
        """Later hooks, such as `undo`, go by what will happen to the call."""
        if self._is_stopped():
            self._consent.apply()

    def _is_stopped(self) -> bool:
        return isinstance(self._events[0], PreToolUse | PreSkillShellCommand) and any(
            verdict.kind in ("deny", "ask")
            for event in self._events
            for result in event.results
            for verdict in result.verdicts
        )

    @cached_property
    def _consent(self) -> "Consent":
        from hookwright.runtime.approvals import Attempt
        from hookwright.runtime.consent import Consent

        install = f"{self._caller.host}/{self._caller.level}"
        attempt = Attempt(sessions.checksum(self._data), install, bool(self._payload.get("tool_use_id")))
        return Consent([event for event in self._events if isinstance(event, ToolEvent)], self._host, attempt)

    def _claim(self, hooks: Sequence[AnyHook]) -> tuple[list[AnyHook], bool]:
        """The hooks that no other install has taken on this event, and whether this one came first."""
        if not self._caller.level:
            return list(hooks), True
        # Hooks with different options are different hooks: a project must not outrun the user's guard.
        keys = {
            hook: f"{hook.name} {_origin(hook)} {self.config.tables.get(hook.name) or ''}" for hook in hooks
        }
        lead = f"{OURSELVES} {self.config.problems}"
        identity = self._caller.phase.encode() + self._identity()
        taken = claim(self._events[0], identity, self._caller.level, [lead, *keys.values()])
        # Each install masks its own reply.
        mine = [h for h in hooks if keys[h] not in taken or h.phase == "after" or h.name == masking.NAME]
        return mine, lead not in taken

    def _identity(self) -> bytes:
        """What is the same for every install, even where one changes the payload for the next."""
        if (
            self._host.name == NATIVE
            or not isinstance(first := self._events[0], ToolEvent)
            or not first.tool_use_id
        ):
            return self._data
        fields = (self._payload.get(key) for key in ("hook_event_name", "tool_name", "timestamp"))
        return ascii([first.tool_use_id, *fields]).encode()

    def _faults(self, event: Event, pauses: dict[str, float]) -> Iterator[Result]:
        faults = [
            (str(problem), configuration.weakens_protection(problem)) for problem in self.config.problems
        ]
        faults += [(str(unloadable), unloadable.protects) for unloadable in self._registry.unloadable]
        faults += [(self._sync_fault, False)] if self._sync_fault else []
        for message, refuse in faults:
            yield Result(
                OURSELVES, failure(event.hook_event_name, f"hookwright: {message}", refuse=refuse), message
            )
        for notice in self._notices:
            told = f"hookwright: {notice}"  # the agent may show only one of the two
            yield Result(
                OURSELVES, (warn(told, once=True), Verdict("context", f"Tell the user: {told}", once=True))
            )
        if isinstance(event, SessionStart):
            from hookwright.runtime.notices import at_start

            sessions.forget_old_sessions()
            for notice in at_start(self.config, self._registry, pauses, self._host.name):
                yield Result(OURSELVES, (warn(f"hookwright: {notice}", once=True),))

    def _answer_a_stranger(self) -> Json:
        """An agent whose events we cannot read is told so once in a session."""
        ids = (
            value
            for key, value in self._payload.items()
            if key.lower().startswith(("session", "conversation"))
        )
        notice = f"hookwright: {self._notices[0]}"
        is_news = sessions.is_news(Event({"session_id": str(next(ids, ""))}), notice)
        return {"systemMessage": notice} if is_news else {}

    @property
    def event_name(self) -> str:
        """The call's event, which is guessed if the payload is unreadable."""
        if self._events:
            return self._events[0].hook_event_name
        return presumed_event(self._data)


def project_of(caller: Caller, cwd: str) -> str:
    """The folder that a caller's configuration belongs to."""
    named = os.environ.get("CLAUDE_PROJECT_DIR") if caller.host == NATIVE else None
    start = with_drive(caller.project or named or "") or places.find_project(with_drive(cwd))
    return installs.project_of(caller.host, caller.level, start) if caller.level else start


def install_in(project: str, caller: Caller) -> Install:
    is_wanted = installs.is_wanted(caller.host, caller.level, project)
    return Install(project, load_config(caller.level, project) if is_wanted else None)


def load_config(level: str, project: str) -> configuration.Config:
    """The configuration as a caller may use it. A host that runs a project's own entry trusts it."""
    if level in ("project", "local") or (not level and places.has_own_entry(project)):
        return configuration.load(project, in_use=level == "project")
    config = configuration.load(project, trusted=False)
    if config.files:  # otherwise nothing depends on trust, which takes a while to look up
        from hookwright.settings.trust import is_trusted

        if is_trusted(project):
            return configuration.load(project)
    return config


def _levels(config: configuration.Config) -> Mapping[str, str]:
    pauses = paused(config.project)
    return config.levels() | {rule: "off" for rule in RULES if pause_name(rule) in pauses}


def _changes_of(event: ToolEvent) -> "Sequence[Change]":
    from hookwright.recipes.undo.recording import changes_of

    return changes_of(event)


def _folder(*payloads: Json) -> str:
    folders = (payload.get("cwd") for payload in payloads)
    return next((folder for folder in folders if folder and isinstance(folder, str)), "") or os.getcwd()


def _origin(hook: AnyHook) -> str:
    """What tells a hook from another file's hook of the same name."""
    return str(getattr(hook.function, "__globals__", {}).get("__file__"))


def _crash(error: Exception) -> str:
    import traceback

    traceback.print_exception(error, file=sys.stderr)
    return f"it crashed with {type(error).__name__}: {error}"
