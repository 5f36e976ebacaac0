"""Rules about a hook's exit status."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.protocol.events import Effect, Event, Form
from hookwright.workbench.check.framework import Finding, Severity, lint, locate_field
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, quoted
from hookwright.workbench.scripts import facts
from hookwright.workbench.scripts.facts import Exit, Print, Stream
from hookwright.workbench.scripts.flow import Way
from hookwright.workbench.scripts.replies import decisions
from hookwright.workbench.scripts.values import Origin

_REFUSAL = re.compile(
    r"\bblock(ed|ing)?\b|refus|\bden(y|ied)\b|reject|not (allowed|permitted)"
    r"|forbid|prohibit|off.limits"
    r"|\b(may|must) not\b|\bdo(n't| not)\b|\bnever\b|protected|🚫|⛔|🛑",
    re.IGNORECASE,
)
_BREAKDOWN = re.compile(
    r"not (found|installed|set)|missing|install|usage|invalid (json|input)|no input"
    r"|pars(e|ing)|could not|unable to"
    r"|failed to|is required|no such|exception|unexpected",
    re.IGNORECASE,
)
_BAD_INPUT = re.compile(r"json|pars(e|ing)|input|stdin|not (found|installed)|failed to", re.IGNORECASE)
_ON_PURPOSE = re.compile(r"advisory|non-?blocking|not blocking", re.IGNORECASE)
_HEEDED = (Effect.DENY, Effect.BLOCK, Effect.TELL_MODEL)
_FAIL_WITH_2 = ("make", "tsc")
_STOPS = ("Stop", "SubagentStop")


def refuses(one: Print) -> bool:
    """Whether a print may be a JSON refusal."""
    return any({"deny", "block"} & decisions(reply) for reply in one.replies)


def _own_prints(exit: Exit) -> list[Print]:
    """What is printed under the same condition as an exit."""
    tests = [arm for arm in exit.arm.trail if arm.way is Way.TEST or arm.about]
    return [one for one in exit.printed if not tests or tests[-1].holds(one.arm)]


def _words(exit: Exit) -> str:
    return " ".join(one.text for one in _own_prints(exit) or exit.printed[-1:] if not one.program)


def _is_raised(exit: Exit) -> bool:
    """Whether it is an uncaught error with a message, as opposed to the status of the last command."""
    return any(one.at == exit.at and one.stream is Stream.STDERR for one in _own_prints(exit))


def _is_verdict(exit: Exit) -> bool:
    """Whether an exit is meant to stop something, as opposed to reporting that the hook broke."""
    words = _words(exit)
    about = next(
        (arm.about for arm in reversed(exit.arm.trail) if arm.about or arm.way is Way.TEST), Origin.NONE
    )
    if _ON_PURPOSE.search(words):
        return False
    if exit.arm.handles_error:
        return bool(re.match(r"\W*(blocked|refus|denied)", words, re.IGNORECASE))
    if _REFUSAL.search(words):
        return exit.is_explicit or bool(_own_prints(exit))
    if Origin.PAYLOAD in about:
        # In a branch that the call has chosen, "missing" or "install" is most likely about that call.
        excuses = _BAD_INPUT if exit.arm.way is Way.TEST or _is_raised(exit) else _BREAKDOWN
        return (exit.is_explicit or _is_raised(exit)) and not excuses.search(words)
    is_judged = Origin.CHECK in about or len(exit.arm.trail) == 1
    return exit.is_explicit and is_judged and not _BREAKDOWN.search(words)


def _exits(hook: Hook) -> list[Exit]:
    return [] if hook.is_background else hook.reading.all(Exit)


@lint("exit-1-does-not-block", Severity.ERROR, each=command_hooks)
def exit_1_does_not_block(hook: Hook) -> Iterator[Finding]:
    """A refusal exits 1, which counts as an error of the hook, and the action goes ahead.

    Exit 2, or print a JSON decision.
    """
    event = hook.event
    fails_closed = hook.handler.fields.get("onFailure") == "block" and event.name not in _STOPS
    if fails_closed or event.name == "WorktreeCreate" or not (event.can_block or event.on_exit_2 in _HEEDED):
        return
    for exit in _exits(hook):
        # Before a call, a bare check can only be meant as a gate.
        if exit.check and event.name == "PreToolUse" and not exit.check.startswith(_FAIL_WITH_2):
            message = (
                f"{quoted(exit.check)} fails with exit 1, which does not block, so the action goes ahead"
            )
            yield Finding(hook.locate(exit.at), message, "add >&2 || exit 2")
        if exit.status in (None, 0, 2) or any(map(refuses, exit.printed)) or not _is_verdict(exit):
            continue
        if event.can_block:
            message = f"exit {exit.status} does not block, so the action goes ahead"
        elif _REFUSAL.search(_words(exit)) or exit.arm.about & Origin.CHECK:
            message = f"after exit {exit.status} Claude is told nothing, and carries on"
        else:
            continue
        yield Finding(
            hook.locate(exit.at), message, "exit 2" if event.on_exit_2 in _HEEDED else _decision_fix(event)
        )


def _decision_fix(event: Event) -> str:
    if event.form is Form.BEHAVIOR:
        return f'print a JSON reply with {event.form.value} "deny"'
    return "refuse on an event that can block, such as PreToolUse or UserPromptSubmit"


@lint("async-cannot-block", Severity.ERROR, each=command_hooks)
def async_cannot_block(hook: Hook) -> Iterator[Finding]:
    """A guard runs in the background, so the action has gone ahead by the time it refuses.

    Remove `async`. `asyncRewake` is right only where Claude can act on the answer later, as on Stop.
    """
    key = "asyncRewake" if hook.handler.fields.get("asyncRewake") else "async"
    if not (hook.is_background and hook.event.can_block) or (
        key == "asyncRewake" and hook.event.name in _STOPS
    ):
        return
    if any(exit.status == 2 for exit in hook.reading.all(Exit)) or any(map(refuses, hook.reading.all(Print))):
        message = "this hook refuses, but it runs in the background, so nothing waits for its answer"
        yield Finding(locate_field(hook.handler, key), message, f"remove `{key}`")


@lint("event-cannot-block", Severity.ERROR, each=command_hooks)
def event_cannot_block(hook: Hook) -> Iterator[Finding]:
    """The hook exits 2 or answers `block` on an event that ignores it.

    Use another event, or this event's own decision object.
    """
    event = hook.event
    for exit in _exits(hook):
        if exit.status != 2 or event.on_exit_2 in _HEEDED or exit.arm.handles_error:
            continue
        words = _words(exit)
        is_report = (
            event.on_exit_2 is Effect.TELL_USER and _BREAKDOWN.search(words) and not _REFUSAL.search(words)
        )
        serves_another = event.form is None and any(
            one.on_exit_2 in _HEEDED for one in hook.other_events(exit.at)
        )
        if not (is_report or serves_another or (event.form and any(map(refuses, exit.printed)))):
            effect = "is ignored" if event.on_exit_2 is Effect.NOTHING else "only shows stderr to the user"
            message = f"on {event.name} exit 2 {effect}, so nothing is blocked"
            yield Finding(hook.locate(exit.at), message, _decision_fix(event))
    for one in hook.reading.all(Print):
        if event.form is None and refuses(one) and not any(other.form for other in hook.other_events(one.at)):
            message = f"{event.name} takes no decision, so nothing is blocked"
            yield Finding(hook.locate(one.at), message, _decision_fix(event))


@lint("reason-on-stdout", Severity.WARNING, each=command_hooks)
def reason_on_stdout(hook: Hook) -> Iterator[Finding]:
    """The hook exits 2 with its reason on stdout, so Claude is given no reason.

    Write the reason to stderr.
    """
    for exit in _exits(hook):
        if exit.status != 2 or hook.event.on_exit_2 not in _HEEDED or any(map(refuses, exit.printed)):
            continue
        own = _own_prints(exit) or [one for one in exit.printed if one.arm.leads_to(exit.arm)]
        said = [
            one
            for one in own
            if one.stream is Stream.STDOUT and (not one.program or Origin.CHECK in one.origins)
        ]
        errors = (one for one in exit.printed if one.stream is Stream.STDERR)
        if said and not any(
            one in own or one.number > said[0].number or one.arm.leads_to(exit.arm) for one in errors
        ):
            first = next((one for one in said if not one.program), said[0])
            what = f"the output of {quoted(first.program)}" if first.program else "the reason"
            message = f"{what} goes to stdout, but after exit 2 only stderr is passed on"
            yield Finding(hook.locate(first.at), message, "write it to stderr")


@lint("stop-loop", Severity.WARNING, each=command_hooks)
def stop_loop(hook: Hook) -> Iterator[Finding]:
    """A Stop hook blocks without reading `stop_hook_active`, so it can send Claude back eight times.

    Exit 0 when `stop_hook_active` is true.
    """
    reading = hook.reading
    if hook.event.name not in _STOPS or hook.is_background or reading.mentions("stop_hook_active"):
        return
    # A hook that keeps a marker or a counter in a file has a limit of its own.
    written = {one.path.rpartition("/")[2] for one in reading.all(facts.Opened) if one.writes}
    consulted = {one.path.rpartition("/")[2] for one in reading.all(facts.Opened) if not one.writes}
    if written & (consulted | {probe.name for probe in reading.all(facts.Probe)}) or reading.all(
        facts.Unread
    ):
        return
    blocks: list[Exit | Print] = [one for one in _exits(hook) if one.status == 2]
    blocks += [one for one in reading.all(Print) if refuses(one)]
    for block in [block for block in blocks if not block.arm.handles_error][:1]:
        message = "this blocks the stop without reading stop_hook_active, so it can repeat eight times"
        yield Finding(hook.locate(block.at), message, "exit 0 when stop_hook_active is true")


@lint("status-masked", Severity.WARNING, each=command_hooks)
def status_masked(hook: Hook) -> Iterator[Finding]:
    """A check is piped into `tail` or `head`, whose success hides its failure.

    Set `pipefail` in a bash script, or capture the output first and test the status.
    """
    if hook.event.on_exit_2 not in _HEEDED:
        return
    for masked in hook.reading.all(facts.MaskedStatus):
        message = (
            f"the pipeline has the status of {masked.filter}, so a failure of {quoted(masked.check)} is lost"
        )
        yield Finding(
            hook.locate(masked.at),
            message,
            'capture first: out=$(CHECK 2>&1) || { echo "$out" >&2; exit 2; }',
        )
