"""Rules about what a hook can reach outside its own process: devices and the session's variables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.flow import Way
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.subjects import PLAIN_PROGRAMS, Hook, command_hooks

# What a script sets to steer the programs that it runs, or its own language.
_STEERING = r"GIT_|LC_|LANG$|PYTHON[UIDW]|NODE_NO|TZ$|PAGER$|NO_COLOR$"
_WITHOUT_A_NAME = {
    "/dev/stdin": "leave the name out, or read descriptor 0",
    "/dev/stdout": "leave the name out, or write to descriptor 1",
    "/dev/stderr": "write to descriptor 2, as with >&2",
}


@lint("no-terminal", Severity.ERROR, each=command_hooks)
def no_terminal(hook: Hook) -> Iterator[Finding]:
    """The hook opens `/dev/tty`, but hooks have no controlling terminal.

    Return `terminalSequence` to ring the bell or set the title, or the decision `ask` to ask the user.
    """
    opened = next((one for one in hook.reading.all(facts.Opened) if one.path == "/dev/tty"), None)
    if opened and not hook.reading.mentions("terminalSequence"):
        fix = 'print {"terminalSequence": ...}' if opened.writes else 'answer with the decision "ask"'
        is_tried = "tty" in hook.probed or any(arm.way is Way.ATTEMPT for arm in opened.arm.trail)
        doubt = "the code allows for that" if is_tried else ""
        yield hook.inference(
            opened.at, "a hook has no terminal, so /dev/tty cannot be opened", fix, doubt=doubt
        )


@lint("stream-by-name", Severity.WARNING, each=command_hooks)
def stream_by_name(hook: Hook) -> Iterator[Finding]:
    """The hook opens `/dev/stdin`, `/dev/stdout` or `/dev/stderr`, which on Linux are sockets and fail.

    Use the open streams: `cat`, `readFileSync(0)`, `>&2`.
    """
    uses = hook.reading.all(facts.Reopened)
    has_other_way = len(hook.reading.all(facts.StdinRead)) > sum(use.name == "/dev/stdin" for use in uses)
    for use in {(use.at.file, use.name): use for use in reversed(uses)}.values():
        if use.name != "/dev/stdin" or not has_other_way:
            message = f"on Linux a hook's streams are sockets, so {use.name} cannot be opened"
            is_tried = use.may_fail and hook.language_at(use.at).is_shell
            doubt = "the code allows for a failure" if is_tried else ""
            yield hook.finding(use.at, message, _WITHOUT_A_NAME[use.name], doubt=doubt)


@lint("env-not-persisted", Severity.WARNING, each=command_hooks)
def env_not_persisted(hook: Hook) -> Iterator[Finding]:
    """The hook sets a variable that ends with it, or uses `CLAUDE_ENV_FILE` on an event without one.

    Append `export NAME=value` to `"$CLAUDE_ENV_FILE"` from SessionStart.
    """
    reading = hook.reading
    fix = 'append `export NAME=value` to "$CLAUDE_ENV_FILE" from a SessionStart hook'
    uses = [read for read in reading.all(facts.VariableRead) if read.name == "CLAUDE_ENV_FILE"]
    if uses and not any(event.env_file for event in (hook.event, *hook.other_events(uses[0].at))):
        message = f"{hook.event.name} hooks get no CLAUDE_ENV_FILE, so nothing that is written there lasts"
        is_written = any(one.writes and "CLAUDE_ENV_FILE" in one.path for one in reading.all(facts.Opened))
        if is_written or "$CLAUDE_ENV_FILE" not in hook.probed:
            yield hook.inference(uses[0].at, message, fix)
    if uses:
        return
    for one in reading.all(facts.Print):
        if hook.event.env_file and re.fullmatch(r"export \w+=\S+", one.text) and not one.earlier:
            yield hook.inference(one.at, "nothing runs an `export` that is only printed", fix)
    # Where no variable can last, one that is set beside other work is most likely for that work.
    is_doubtful = not hook.event.env_file and reading.has(facts.Run)
    # An export that a later program can see has a use of its own.
    runs_later = False
    for fact in reversed(reading.in_order):
        runs_later |= isinstance(fact, facts.Run)
        is_plain = isinstance(fact, facts.Run) and _ignores_variables(fact) and not is_doubtful
        if isinstance(fact, facts.Run | facts.Launch | facts.Unread) and not is_plain:
            return
        if isinstance(fact, facts.Export) and _is_only_set(hook, fact):
            is_named_again = sum(text.count(fact.name) for text in reading.code.values()) > 1
            if is_named_again and (is_doubtful or runs_later):
                return
            message = f"{fact.name} is set only for this hook's own process, so the agent never sees it"
            yield hook.inference(fact.at, message, fix)
            return


def _ignores_variables(run: facts.Run) -> bool:
    return (
        run.argv[0] in (*PLAIN_PROGRAMS, "mkdir", "touch", "rm", "chmod")
        and "env." not in " ".join(run.argv).lower()
    )


def _is_only_set(hook: Hook, export: facts.Export) -> bool:
    """Whether the variable is not one that the script, or a library of its, sets for its own use."""
    file = export.at.file
    if (
        file
        and any(read.name == export.name for read in hook.reading.all(facts.VariableRead))
        and export.name != "PATH"
    ):
        return False
    if re.match(_STEERING, export.name) and (file or hook.reading.has(facts.Run)):
        return False
    if file is None:
        return True
    first = hook.reading.all(facts.Launch)[0].source
    if file != first.path:
        return hook.reading.mentions("set -a")
    return (
        bool(re.search("export|activate", hook.reading.line(export.at))) or first.text.count(export.name) == 1
    )
