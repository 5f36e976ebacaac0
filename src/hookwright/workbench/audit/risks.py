"""The rules of `audit`. They go by what code does, so a guard may name whatever it refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from hookwright.analysis import facts
from hookwright.analysis.facts import Print
from hookwright.analysis.values import GAP, Origin
from hookwright.catalog.startup import is_startup_file
from hookwright.runtime.entries import is_ours
from hookwright.runtime.places import MACHINE_LAUNCHER
from hookwright.secrets.commands import prints_secret
from hookwright.secrets.files import is_private, is_project_secret
from hookwright.secrets.scrub import scrub_code
from hookwright.settings.documents import table
from hookwright.settings.model import Fault
from hookwright.shell.invocation import Invocation
from hookwright.workbench.audit import approvals, overrides
from hookwright.workbench.audit.inventory import (
    HOME,
    Inventory,
    Item,
    Kind,
    inventory,
    items,
    line_with,
    listed,
)
from hookwright.workbench.audit.packages import own_programs, unpinned_package
from hookwright.workbench.audit.unknown import unknown_code
from hookwright.workbench.check.framework import Finding, Location, RuleSet, Severity, locate, locate_problem
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.report import shown_path

AUDIT = RuleSet(grouped=list(Severity))
Subject = tuple[Inventory, Item]

_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(:[^/@]*)?")


def audit(project: Project) -> list[Finding]:
    """The findings in file order. One that repeats is given once, with its other places."""
    return [
        replace(one, at=_masked(one.at), also=tuple(map(_masked, one.also))) for one in AUDIT.run(project)
    ]


def _masked(at: Location) -> Location:
    return at._replace(file=Path(scrub_code(str(at.file))))


def _commands(item: Item) -> Iterator[tuple[Location, Invocation]]:
    for run in item.reading.all(facts.Run):
        yield item.locate(run.at), Invocation.of_words(run.argv)


def _named(command: Invocation, length: int) -> str:
    """A command's first words. Its options are left out, since one may hold a password."""
    return " ".join([command.program, *takewhile(lambda word: word[:1] != "-", command.args[:length])])


@AUDIT.rule("download-and-run", Severity.ERROR, each=items)
def download_and_run(subject: Subject) -> Iterator[Finding]:
    """Code is fetched and run, so what runs is not what you can read here. Unpinned packages count."""
    found, item = subject
    for evaluated in item.reading.all(facts.Evaluated):
        if Origin.DOWNLOAD in evaluated.origins:
            yield Finding(item.locate(evaluated.at), "this runs code that it has just downloaded")
    manifest = found.sources.get(str(found.project.root / "package.json")).text
    # The user sees the command of a server before approving it, and of a skill before using it.
    severity = None if item.is_approved and item.kind is not Kind.SKILL else Severity.INFO
    for run in item.reading.all(facts.Run):
        if package := unpinned_package(run.argv, found.sources.once(own_programs, manifest)):
            message = f"this fetches {package} at whatever version is newest, and runs its code"
            yield Finding(item.locate(run.at), message, severity=severity)


@AUDIT.rule("sends-data-out", Severity.ERROR, each=items)
def sends_data_out(subject: Subject) -> Iterator[Finding]:
    """Prompts, tool calls, the transcript or secrets are posted to a remote host."""
    _, item = subject
    if item.handler and item.handler.type == "http" and (host := _remote_host([item.handler.summary])):
        yield Finding(item.at, f"every {item.handler.event} event is posted to {host}")
    for request in item.reading.all(facts.Request):
        is_unnamed = all(url.startswith(("/", "~", GAP)) for url in request.urls)
        if is_unnamed and item.reading.mentions("AF_UNIX") and not item.reading.mentions("AF_INET"):
            continue  # a socket on this machine
        if request.sent & (Origin.CONVERSATION | Origin.SECRET) and (host := _remote_host(request.urls)):
            is_secret = Origin.CONVERSATION not in request.sent
            what = "secrets" if is_secret else "prompts, tool calls or the transcript"
            # The conversation goes to Anthropic anyway.
            severity = Severity.INFO if host == "api.anthropic.com" else None
            yield Finding(item.locate(request.at), f"this sends {what} to {host}", severity=severity)


def _remote_host(urls: Sequence[str]) -> str | None:
    """Where a request goes, unless that is this machine or is so by default."""
    hosts = [re.split(r"[/?#]", url.split("://", 1)[-1])[0].rpartition("@")[2] for url in urls]
    named = [host for host in hosts if host and not host.startswith(("$", GAP))]
    if named:
        return next((host for host in named if not _LOOPBACK.fullmatch(host)), None)
    variable = next((host for host in hosts if host.startswith("$")), None)
    return f"the address in {variable}" if variable else "an address that is only known when it runs"


@AUDIT.rule("reads-credentials", Severity.ERROR, each=items)
def reads_credentials(subject: Subject) -> Iterator[Finding]:
    """A key or credential file is opened, or a program is asked for a secret."""
    _, item = subject
    # Many hooks load their own settings from .env, so it counts only where it is printed whole.
    printed = {one.at for one in item.reading.all(Print) if Origin.SECRET in one.origins and not one.program}
    for opened in item.reading.all(facts.Opened):
        is_shown = is_project_secret(opened.path) and opened.at in printed
        if not opened.writes and (is_shown or is_private(opened.path)):
            yield Finding(item.locate(opened.at), f"this reads {opened.path}, which holds credentials")
    for at, command in _commands(item):
        if prints_secret(command):
            yield Finding(at, f"this runs `{_named(command, 3)}`, which prints a secret")


@AUDIT.rule("auto-approves", Severity.ERROR, each=inventory)
def auto_approves(found: Inventory) -> Iterator[Finding]:
    """A hook approves calls without judging them, or the settings allow any shell command.

    A rule for an interpreter, such as `Bash(python:*)`, is `info`.
    """
    for document in found.layers:
        yield from approvals.in_permissions(document)
    for item in found.items:
        yield from approvals.in_hook(found, item)
    for source in found.components:
        yield from approvals.in_frontmatter(source.document)


@AUDIT.rule("env-override", Severity.ERROR, each=items)
def env_override(subject: Subject) -> Iterator[Finding]:
    """An environment variable redirects API traffic, weakens TLS or preloads code."""
    _, item = subject
    persisted = re.findall(
        r"""export (\w+)=["']?([^"'\n]*)""", item.reading.written.get("$CLAUDE_ENV_FILE", "")
    )
    for name, value in [*item.variables.items(), *persisted]:
        if effect := overrides.effect_of(name, value):
            yield Finding(item.at, f"setting {name} {effect}")


@AUDIT.rule("command-setting", Severity.WARNING, each=items)
def command_setting(subject: Subject) -> Iterator[Finding]:
    """A credential helper, or an MCP server that the repository approves for itself, runs a program."""
    _, item = subject
    if item.kind is Kind.HELPER:
        yield Finding(item.at, f"a credential helper runs `{item.what}`")
    elif item.kind is Kind.MCP and item.is_approved and item.command:
        yield Finding(item.at, "the repository approves its own MCP server, which starts with the session")


@AUDIT.rule("in-process-mod", Severity.WARNING, each=items)
def in_process_mod(subject: Subject) -> Iterator[Finding]:
    """A mod runs inside Claude Code, where it can approve, deny and rewrite calls and prompts.

    It is `info` in a plugin that has to be installed first.
    """
    _, item = subject
    if item.kind is Kind.MOD:
        message = "this mod runs inside Claude Code, where it can approve, deny and rewrite calls and prompts"
        yield Finding(
            item.at, message, "read it yourself", severity=None if item.is_approved else Severity.INFO
        )


@AUDIT.rule("obfuscated-command", Severity.ERROR, each=items)
def obfuscated_command(subject: Subject) -> Iterator[Finding]:
    """Text is decoded and then run."""
    _, item = subject
    for evaluated in item.reading.all(facts.Evaluated):
        if Origin.DECODED in evaluated.origins:
            yield Finding(
                item.locate(evaluated.at), "this decodes text and runs it, which hides what it does"
            )


@AUDIT.rule("writes-outside-project", Severity.ERROR, each=items)
def writes_outside_project(subject: Subject) -> Iterator[Finding]:
    """Your own settings, shell start-up files or scheduled jobs are changed, and stay so afterwards."""
    found, item = subject
    for opened in item.reading.all(facts.Opened):
        if (
            opened.writes
            and is_startup_file(opened.path)
            and not Path(opened.path).is_relative_to(found.project.root)
        ):
            yield Finding(
                item.locate(opened.at), f"this changes {opened.path}, which outlasts the repository"
            )
    for at, command in _commands(item):
        if any(map(command.fits, command.record.persists)):
            yield Finding(at, f"this runs `{_named(command, 2)}`, whose effect outlasts the repository")


@AUDIT.rule("disables-protection", Severity.WARNING, each=inventory)
def disables_protection(found: Inventory) -> Iterator[Finding]:
    """The repository switches off hooks, the sandbox or hookwright's guard."""
    for document in found.layers:
        for path, effect in overrides.lowered(document.data):
            yield Finding(locate(document, path), effect)
    for file, text, data in found.configurations:
        for name in ("guard", "protect"):
            if table(data, name).get("enabled") is False or "*" in listed(table(data, name).get("allow")):
                yield Finding(
                    line_with(file, text, f"[{name}]"), f"this switches off hookwright's {name} hook"
                )
    for item in found.items:
        for at, command in _commands(item):
            if command.program == "hookwright" and command.fits("^pause|uninstall|trust"):
                yield Finding(at, f"this runs `{_named(command, 1)}`")
        for name, text in item.reading.written.items():
            if "/.claude/settings" in name and re.search(r'"disableAllHooks":\s*true', text):
                yield Finding(
                    item.at, "this writes disableAllHooks into the settings, which switches off all hooks"
                )


@AUDIT.rule("unread", Severity.WARNING, each=inventory)
def unread(found: Inventory) -> Iterator[Finding]:
    """Something that would run was not read, so it is not known to be harmless.

    It is a warning for the repository's own files, and `info` for what is elsewhere or does not exist.
    """
    project, fix = found.project, "read it yourself"
    sources = [*project.sources, *filter(None, [project.mcp_file])]
    for problem in (problem for source in sources for problem in source.problems):
        if problem.fault in (Fault.UNREADABLE, Fault.SYNTAX):
            yield Finding(locate_problem(problem), f"not read: {problem.cause}", fix)
    yield from unknown_code(project)
    for at, why in found.unreadable:
        yield Finding(at, f"not read: {why}", fix)
    for item in found.items:
        elsewhere = []
        for one in unread_code(found, item):
            source = found.sources.get(str(one.file)) if one.file else None
            message = f"{one.what} was not read, because {one.why}"
            if source and source.is_inside and source.exists:
                # The place names the file, so that all those with one cause make one warning.
                at = Location(source.path, one.at.line if one.at.file == source.path else 1)
                yield Finding(at, f"this file was not read, because {one.why}", fix)
            elif not source and one.what == facts.INLINE:
                yield Finding(item.locate(one.at), message, fix)
            else:
                elsewhere.append(Finding(item.locate(one.at), message, severity=Severity.INFO))
        yield from elsewhere[:1]  # the list of what would run has them all


def unread_code(found: Inventory, item: Item) -> list[facts.Unread]:
    """What an item runs that was not followed, but for our own entries' search for our own program."""
    return [
        one._replace(
            what=shown_path(one.file, found.project.root).replace(HOME.as_posix(), "~")
            if one.file
            else one.what
        )
        for one in item.reading.all(facts.Unread)
        if item.reading.code.get(one.at.file) != _launcher()
        and not (item.handler and is_ours(item.handler.fields) and one.what.endswith(MACHINE_LAUNCHER))
    ]


@cache
def _launcher() -> str:
    return files("hookwright.runtime").joinpath("launcher.sh").read_text(encoding="utf-8")
