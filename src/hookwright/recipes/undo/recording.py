"""Takes the checkpoints around calls and turns. A fault never stops the work; it becomes one notice."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence

from hookwright.hosts import host_named
from hookwright.protocol.tools import MADE_UP_CALL
from hookwright.recipes.undo import calls, notices
from hookwright.recipes.undo.options import NAME, Options, bytes_in
from hookwright.sdk import (
    Event,
    PermissionRequest,
    PostToolBatch,
    PostToolUse,
    PostToolUseFailure,
    PreToolUse,
    SessionEnd,
    Stop,
    ToolEvent,
    UserPromptSubmit,
    Verdict,
)
from hookwright.sdk.replies import carries
from hookwright.snapshots import backlog, retention
from hookwright.snapshots.attribution import BEHIND
from hookwright.snapshots.checkpoint import Checkpoint, has_backlog, taking
from hookwright.snapshots.ledger import PROMPT
from hookwright.snapshots.model import Call, Limits
from hookwright.snapshots.queries import Change, Record
from hookwright.snapshots.scope import Scope, store_for
from hookwright.snapshots.store import Store, StoreError
from hookwright.snapshots.watcher import watcher_for
from hookwright.system import resident

BUDGET = 1.4
"""Seconds that a checkpoint may take, so that with Python's start a call waits less than two."""

_HOOK_DELAY = 3  # from the end of a tool to our hook, on a busy machine

Work = Callable[[Checkpoint, Store], None]


def begin(event: ToolEvent) -> list[Verdict]:
    """Save the state, and open the call."""

    def is_over(call: Call) -> bool:
        # Most hosts never tell that the user has said no. Their next call shows it.
        was_declined = call.state == "asked" and not host_named(event._surroundings.host).reports_batches
        return call.session == event.session_id and (call.id == calls.call_id(event) or was_declined)

    def work(checkpoint: Checkpoint, store: Store) -> None:
        call = _call_of(event, store)
        _close(checkpoint, is_over, files=call.files)
        places = checkpoint.admit(map(store.key, calls.named_paths(event)))
        # A skill's command reports no end, and neither does a call that `fire` has made up.
        if isinstance(event, PreToolUse) and not event.tool_use_id.startswith(MADE_UP_CALL):
            questioned = calls.is_questioned(event)
            call = call._replace(
                started=time.time(),  # after the scan
                places=places,
                questioned=questioned or event._approved,
                only_tests=calls.only_tests(event),
            )
            if any(other.state in BEHIND for other in checkpoint.calls):
                call = call._replace(targets=tuple(map(store.key, calls.targets(event))))
            checkpoint.ledger.put_call(call._replace(state="asked" if questioned else "running"))
            calls.set_open(event, is_open=True)

    return _record(event, work)


def await_answer(event: PermissionRequest) -> list[Verdict]:
    """The event has no call id, so the call is known by its tool and input."""

    def work(checkpoint: Checkpoint, store: Store) -> None:
        for call in checkpoint.calls:
            is_meant = (call.session, call.agent) == (event.session_id, event.agent_id or "")
            if is_meant and call.state == "running" and (call.files or call.summary == calls.summary(event)):
                checkpoint.ledger.put_call(call._replace(state="asked"))

    return _record(event, work)


def end(event: PostToolUse | PostToolUseFailure, *, closes: bool = True) -> list[Verdict]:
    """File the call's changes. Without `closes`, what later hooks change still joins its step."""

    def work(checkpoint: Checkpoint, store: Store) -> None:
        call = checkpoint.ledger.call(event.session_id, calls.call_id(event))
        if call is None:
            # Its start was not seen, so only an edit's own file is surely its work.
            call = _call_of(event, store)._replace(
                state="running" if calls.edited_files(event) else "background"
            )
        elif call.state == "asked":
            call = call._replace(state="running")
        elif call.state != "running":
            return  # This hook has been here before, and was moved out of the server for the rest.
        checkpoint.calls = [*(other for other in checkpoint.calls if other[:2] != call[:2]), call]
        is_first = not store.get("root")
        checkpoint.look_at_project(files=call.files)
        if is_first:
            checkpoint.assume_changed(call.files)
        # The user may edit while the permission prompt waits, and the duration leaves that out.
        began = time.time() - event.duration_ms / 1000 - _HOOK_DELAY if event.duration_ms is not None else 0
        checkpoint.file(began=began if began > call.started else 0)
        if not closes:
            checkpoint.ledger.put_call(call)
        elif calls.goes_on(event):
            checkpoint.ledger.put_call(call._replace(state="background"))
        else:
            checkpoint.ledger.end_call(call)

    return _record(event, work, tells=closes)


def close_calls(event: Event) -> list[Verdict]:
    """Close the calls that were refused or interrupted, and the background commands that have ended."""

    def is_over(call: Call) -> bool:
        if call.session != event.session_id or isinstance(event, ToolEvent):
            return False
        if isinstance(event, SessionEnd) or (isinstance(event, Stop) and not event.background_tasks):
            return True
        return call.state != "background" and call.agent == (event.agent_id or "")

    def work(checkpoint: Checkpoint, store: Store) -> None:
        if isinstance(event, PostToolBatch):  # A call that ran would have reported its end by now.
            checkpoint.calls = [c._replace(state="asked") if is_over(c) else c for c in checkpoint.calls]
        if any(call.session == event.session_id for call in checkpoint.calls):
            _close(checkpoint, is_over)
        is_open.append(
            notices.are_due(event, store) or any(c.session == event.session_id for c in checkpoint.calls)
        )

    is_open: list[bool] = []
    verdicts = _record(event, work)
    if is_open == [False] and not verdicts:
        calls.set_open(event, is_open=False)
    return verdicts


def begin_turn(event: Event) -> list[Verdict]:
    """Scan, and close the main agent's calls: it has none running when a turn begins.

    With a watcher and no open call, a prompt does not wait for the scan. The next checkpoint makes it,
    which is that of `scan_if_due` unless a call comes sooner.
    """

    def is_over(call: Call) -> bool:
        return call.session == event.session_id and call.state != "background" and not call.agent

    def work(checkpoint: Checkpoint, store: Store) -> None:
        checkpoint.ledger.forget_old_calls()
        checkpoint.calls = checkpoint.ledger.open_calls()
        is_watched = resident.has_server() and watcher_for(store.root) is not None
        can_wait = is_watched and isinstance(event, UserPromptSubmit) and not checkpoint.calls
        _close(checkpoint, is_over, scan=not can_wait)
        if can_wait:
            store.set("watcher", None)  # Its events no longer count as complete.
        if isinstance(event, UserPromptSubmit):
            checkpoint.ledger.set_mark(event.session_id, PROMPT)

    return _record(event, work)


def scan_if_due(event: UserPromptSubmit) -> None:
    """Make the scan that `begin_turn` has put off."""

    def work(checkpoint: Checkpoint, store: Store) -> None:
        if watcher_for(store.root) and not store.get("watcher"):
            _close(checkpoint, lambda call: False)

    _record(event, work, tells=False)


def changes_of(event: ToolEvent) -> Sequence[Change]:
    """`event.changes`."""
    if event.testing or not isinstance(event, PostToolUse | PostToolUseFailure):
        return ()
    record = Record(event.project, event.session_id)
    if not record.knows(calls.call_id(event)):
        return ()
    end(event, closes=False)
    changes = record.call_changes(calls.call_id(event))
    if len(calls.parts(event)) == 1:
        return changes
    paths = calls.paths_of_part(event)
    return [change for change in changes if os.path.realpath(change.path) in paths]


def catch_up(event: Event) -> None:
    """Bring the record up to date, for a hook that wants to know of the user's changes too."""
    if not event.testing:
        _record(event, lambda checkpoint, store: _close(checkpoint, lambda call: False), tells=False)


@contextlib.contextmanager
def as_agents_step(event: Event, tool: str, paths: Sequence[str]) -> Iterator[None]:
    """File what a hook does to these files outside any call as the agent's step, and not as the user's."""
    if event.testing or not paths:
        yield
        return
    call = Call(event.session_id, os.urandom(8).hex(), tool, "when the turn ended")

    def open_call(checkpoint: Checkpoint, store: Store) -> None:
        _close(checkpoint, lambda call: False)
        checkpoint.ledger.put_call(call._replace(files=tuple(map(store.key, paths)), started=time.time()))

    _record(event, open_call, tells=False)
    try:
        yield
    finally:
        _record(event, lambda checkpoint, store: _close(checkpoint, lambda c: c.id == call.id), tells=False)


def _close(
    checkpoint: Checkpoint, is_over: Callable[[Call], bool], *, scan: bool = False, files: Sequence[str] = ()
) -> None:
    """File the changes so far, and end the calls that are over."""
    checkpoint.look_at_project(scan=scan, files=files)
    checkpoint.file()
    for call in filter(is_over, checkpoint.calls):
        checkpoint.ledger.end_call(call)
    checkpoint.calls = [call for call in checkpoint.calls if not is_over(call)]


def _call_of(event: ToolEvent, store: Store) -> Call:
    return Call(
        session=event.session_id,
        id=calls.call_id(event),
        tool=event.tool_name,
        summary=calls.summary(event),
        agent=event.agent_id or "",
        files=tuple(map(store.key, calls.edited_files(event))),
        started=time.time(),
    )


def _record(event: Event, work: Work, *, tells: bool = True) -> list[Verdict]:
    deadline = time.monotonic() + BUDGET
    limits, verdicts = _limits(event)
    try:
        store = store_for(event.project)
        with store.locked(patience=BUDGET):
            scope = Scope(store, limits, os.path.realpath(event.project))
            with taking(store, scope, deadline) as checkpoint:
                scope.save()
                work(checkpoint, store)
            if has_backlog(store):
                verdicts += _start_on_backlog(store, scope, deadline)
            if not scope.is_whole and limits.copies:
                verdicts.append(notices.too_wide(store.root))
            if retention.is_due(store, limits):
                backlog.start(store)
            if tells:
                verdicts += notices.of_steps(event, store)
    except TimeoutError:
        verdicts.append(notices.not_saving("another process is using the store"))
    except (StoreError, OSError) as error:
        verdicts.append(notices.not_saving(getattr(error, "strerror", None) or str(error)))
    return [verdict for verdict in verdicts if carries(event.hook_event_name, verdict.kind)]


def _start_on_backlog(store: Store, scope: Scope, deadline: float) -> list[Verdict]:
    if time.monotonic() < deadline and not backlog.is_being_worked_off(store):
        with taking(store, scope, deadline) as checkpoint:
            checkpoint.look_at_backlog()
            checkpoint.file()
    if not has_backlog(store):
        return []
    backlog.start(store)
    return [notices.still_saving()] if scope.limits.copies else []


def _limits(event: Event) -> tuple[Limits, list[Verdict]]:
    options: Options | None = event._surroundings.options(NAME)
    if options is None:
        return Limits(copies=False), []
    sizes, verdicts = {}, []
    for key in ("max_size", "max_file"):
        size = bytes_in(getattr(options, key))
        if size is None:
            verdicts.append(notices.wrong_size(key, getattr(options, key)))
        sizes[key] = size if size is not None else getattr(Limits(), key)
    return Limits(options.keep_days, sizes["max_size"], sizes["max_file"], options.skip), verdicts
