"""The rule about text that a hook prints for nobody."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.facts import Exit, Print, Stream
from hookwright.analysis.replies import Reply
from hookwright.analysis.sources import language_run_by
from hookwright.analysis.values import GAP, Origin
from hookwright.protocol.events import Audience, EventSpec
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.matcher_rules import matched_by
from hookwright.workbench.check.script_rules.fields import of_another_caller
from hookwright.workbench.check.script_rules.outputs import INVENTED, acts, has_effect
from hookwright.workbench.check.script_rules.subjects import (
    PLAIN_PROGRAMS,
    Hook,
    command_hooks,
    output_of,
    quoted,
)

_MESSAGE_KEYS = ("message", "feedback", "context", "warning", "error")
_ADVICE = (
    r"(?i)remind|remember|\b(should|must|please|consider|make sure|ensure"
    r"|prefer|avoid|forget|recommend\w*|instead)\b"
    r"|\b(note|tip|hint|important|caution|suggestion)s?:|\b(don't|do not)\b|💡"
    r"|(^|[.:;,] |\b(now|also|then) )(run|update|add|use|check|review|read|fix|try|keep) "
    r"(`|(the|an?|your|it|this|these|them|again|tests)\b)"
)
_WARNING = r"(?i)\bwarn(?!\w*=)|⚠"
_DEBUG = (
    r"(?i)^\W*(\w+\W+)?(debug|dbg|trace)\b|\bhook (was )?(triggered|fired|called|invoked|started|running)\b"
)
_STATUS = r"(?i)\b(saved|loaded|logged|successfully|completed?|done)\W*$"
_PROGRESS = (
    r"(?i)^(\W*?\[(?!ok\])[^]]*\])?+\W*(?!warning|missing)([a-z-]+ing|ok)\b"
    r"|\b(created|linked|updated)(:| ->)|\bpassed\b"
)
# Of what has happened, as in "Session ended."
_STATEMENT = r"(?!.*\b(if|when|once|after|unless)\b)[^!?:]*\b[a-z]+ed\W*"
_HAS_EFFECTS = (
    r"fix|--write|--apply|build|^(make|mvn|gradle)|^rubocop .*-[aA]|^ktlint .*-(F|-format)|^tsc(?!.*--noEmit)"
)
_OWN_TROUBLE = (
    r"(?i)skipping|\bskip(ped)?:|^\W*\w+ skipped\W*$"
    r"|not (found|installed|available)|could not|failed to|unable to"
    r"|continuing (anyway|without)|(write|log\w*) failed|corrupt"
    r"|\bno (\S+ ){1,3}in (the )?(payload|input|transcript)"
    r"|\bcan(not|'t) (read|find|open|parse)|\b(no|empty) (\S+ )?(output|text)\b"
)


@lint("message-goes-nowhere", Severity.WARNING, each=command_hooks)
def message_goes_nowhere(hook: Hook) -> Iterator[Finding]:
    """Advice is printed with exit 0 where only the debug log gets it.

    Print JSON with `hookSpecificOutput.additionalContext` for Claude, or `systemMessage` for the user.
    """
    # One example is enough, and advice or a warning is a better one than a heading.
    yield from sorted(
        _lost_messages(hook), key=lambda one: (bool(one.doubt), not _is_addressed(one.message))
    )[:1]


def _lost_messages(hook: Hook) -> Iterator[Finding]:
    event, reading = hook.event, hook.reading
    exits = reading.all(Exit)
    may_be_heard = {one.number for exit in exits if _passes_text_on(exit) for one in exit.printed}
    ends_quietly = {one.number for exit in exits for one in exit.printed} - may_be_heard
    triggers = (event.name == "PostCompact" and matched_by(hook.handler, *event.match_values)) or []
    troubled = {
        one.arm for one in reading.all(Print) if one.arm.is_conditional and re.search(_OWN_TROUBLE, one.text)
    }
    for one in reading.all(Print):
        is_heard = one.stream is Stream.STDOUT and (event.stdout_is_context or event.name == "WorktreeCreate")
        is_for_another = one.stream is Stream.STDOUT and any(
            e.stdout_is_context for e in hook.other_events(one.at)
        )
        is_quoted = one.stream is Stream.STDOUT and "manual" in triggers  # in the output of /compact
        is_heard |= is_quoted and "auto" not in triggers
        if one.number not in ends_quietly or one.arm.handles_error or one.arm in troubled or is_for_another:
            continue
        lost = next(filter(None, map(_lost_key, one.replies)), None)
        if lost and not of_another_caller(hook):
            unless = ' without "continue": false' * (lost == "stopReason")
            message = f'Claude Code ignores "{lost}"{unless}, so nobody sees it'
            yield hook.inference(one.at, message, _how_to_tell(event), doubt=hook.other_agent_doubt)
        elif not is_heard and (_is_advice(hook, one) or _is_lost_report(hook, one)):
            what = output_of(one) if one.program else quoted(one.text)
            message = f"nobody sees {what}: after exit 0, its {one.stream.value} goes only to the debug log"
            message += ", unless the user typed /compact" * is_quoted
            doubt = "it may be meant for that log" if _may_be_log(one) else ""
            yield hook.inference(one.at, message, _how_to_tell(event), doubt=doubt)


def _may_be_log(one: Print) -> bool:
    """Whether text is a bare status, or is on stderr and neither addresses anybody nor warns of this call."""
    is_whole_job = one.at.file is None and not one.arm.is_conditional
    if is_whole_job and not (one.program or _is_addressed(one.text)) and re.fullmatch(_STATEMENT, one.text):
        return True
    if one.stream is Stream.STDOUT or one.program or is_whole_job or re.search(_ADVICE, one.text):
        return False
    is_warning = re.search(_WARNING, one.text) and not re.search(r"(?i)\bfailed(:| on| for)", one.text)
    is_about_the_call = Origin.PAYLOAD in one.arm.reason | one.origins or not one.arm.is_conditional
    return not (is_warning and is_about_the_call)


def _passes_text_on(exit: Exit) -> bool:
    has_reply = any(map(has_effect, exit.printed))
    return has_reply or exit.status not in (0, None) or (exit.status is None and exit.is_explicit)


def _lost_key(reply: Reply) -> str | None:
    says_more = reply.keys() & {"systemMessage", "reason", "hookSpecificOutput", GAP, *INVENTED}
    keys = ("stopReason",) if "stopReason" in reply else _MESSAGE_KEYS
    key = next((key for key in keys if key in reply), None)
    if key is None or says_more or (key == "stopReason" and acts(reply)):
        return None
    text = " ".join(map(str, reply[key]))
    is_status = key in ("message", "stopReason") and re.search(_STATUS, text)
    may_be_routine = key == "stopReason" or reply.get("suppressOutput") == [True]
    return None if is_status or (may_be_routine and not _is_addressed(text)) else key


def _is_addressed(text: str) -> bool:
    return any(re.search(sign, text) for sign in (_ADVICE, _WARNING))


def _is_advice(hook: Hook, one: Print) -> bool:
    if one.may_be_empty or one.replies or one.is_malformed or re.search(_OWN_TROUBLE, one.text):
        return False
    if re.search(_DEBUG, one.text) or (
        one.at.file and re.search(r"(?i)debug|verbose|\| *tee ", hook.reading.line(one.at))
    ):
        return False
    launched = (None, *(launch.source.path for launch in hook.reading.all(facts.Launch)))
    if one.stream is Stream.STDERR and one.at.file not in launched and re.search(r"(?i)\berror", one.text):
        return False  # a library's own diagnostics
    if _is_addressed(one.text):
        # A warning about the hook's own settings or its own requests is for its log.
        return Origin.PAYLOAD in one.arm.reason or not one.arm.reason & (Origin.ENVIRONMENT | Origin.DOWNLOAD)
    # Otherwise it may be a log line, unless saying it is all that the hook does.
    reading = hook.reading
    return (
        (one.program in ("cat", "git") or len(re.findall(r"[^\W\d]{2,}", one.text)) >= 3)
        and not re.search(_PROGRESS, one.text)
        and not reading.has(facts.Request, facts.Unread)
        and not hook.writes_files
        and all(
            run.argv[0] in PLAIN_PROGRAMS or language_run_by(run.argv[0]) for run in reading.all(facts.Run)
        )
        and not any(other.replies for other in reading.all(Print))
        and not any(map(_passes_text_on, reading.all(Exit)))
    )


def _is_lost_report(hook: Hook, one: Print) -> bool:
    """Whether this is the output of a check that changes nothing, in a hook that ends in 0 come what may."""
    reading = hook.reading
    return (
        bool(one.program)
        and Origin.CHECK in one.origins
        and all(exit.status == 0 for exit in reading.all(Exit))
        and not any(other.replies for other in reading.all(Print))
        and not hook.writes_files
        and not re.search(_HAS_EFFECTS, one.program)
        and not any(re.search(_HAS_EFFECTS, " ".join(run.argv)) for run in reading.all(facts.Run))
    )


def _how_to_tell(event: EventSpec) -> str:
    if event.stdout_is_context and not event.takes_context:
        return "print it on stdout"
    if event.name == "PostCompact":
        return 'print it from a SessionStart hook with the matcher "compact"'
    ways = ["hookSpecificOutput.additionalContext for Claude"] if event.takes_context else []
    ways += ["systemMessage for the user"] if event.message_to is Audience.USER else []
    return (
        f"print JSON with {', or '.join(ways)}"
        if ways
        else f"{event.name} shows no output after exit 0; write to a file or notify"
    )
