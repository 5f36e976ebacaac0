"""Rules about whole files and their structure. Most report what the loader itself found."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hookwright.protocol.events import EVENTS
from hookwright.protocol.spelling import closest
from hookwright.settings.model import Document, Drop, Fault, Level, Problem
from hookwright.settings.plugins import HOOKS_FILE
from hookwright.settings.positions import JsonPath
from hookwright.settings.shapes import quote
from hookwright.workbench.check.framework import (
    FOR_ANOTHER_AGENT,
    Finding,
    Location,
    Severity,
    lint,
    locate,
    locate_problem,
)
from hookwright.workbench.check.misplaced import misplaced_hooks
from hookwright.workbench.check.project import Project, serves_other_agents, whole

# A field with one of these in its name is meant to have an effect. Other text is for people to read.
_MEANT_TO_ACT = (
    r"(?i)cond|when|^if|unless|only|match|pattern|glob|filter|clude|file|path|ext(ension)?s?$|tool|dir|cwd|env"
    r"|time|once|block|fail|error|run|exec|async|able|arg|input|stdin|output|event|script$|command|cmd"
    r"|prompt|shell|message|model|mode|action|decision|type|url|header|method|^os$|platform"
)
_REMARKS = ("description", "comment", "comments", "note", "notes", "id", "tags", "metadata", "version")
_COMMENT_MARKS = ("_", "/", "$", "#", "x-")
# Switches with the value that changes nothing.
_AS_BY_DEFAULT = {"enabled": True, "disabled": False, "continueOnError": True, "blocking": True}


def _problems(fault: Fault) -> Callable[[Project], Iterator[Problem]]:
    def each(project: Project) -> Iterator[Problem]:
        return (
            problem for source in project.sources for problem in source.problems if problem.fault is fault
        )

    return each


def _finding(problem: Problem, severity: Severity | None = None) -> Finding:
    return Finding(locate_problem(problem), problem.message, problem.fix, severity=severity)


def _parsed_documents(project: Project) -> Iterator[Document]:
    yield from {
        source.document.path: source.document for source in project.sources if source.document.data
    }.values()


@lint("unreadable-file", Severity.WARNING, each=_problems(Fault.UNREADABLE))
def unreadable_file(problem: Problem) -> Iterator[Finding]:
    """A file was not checked: it is special, too large or too deep, or a link out of an untrusted folder.

    Use an ordinary file. Links are followed once you have run `hookwright trust` in the folder.
    """
    yield _finding(problem)


@lint("invalid-syntax", Severity.ERROR, each=_problems(Fault.SYNTAX))
def invalid_syntax(problem: Problem) -> Iterator[Finding]:
    """A file is not valid JSON, or its frontmatter is not valid YAML, so none of its hooks load.

    Write strict JSON, with no comments and no comma after the last item.
    """
    yield _finding(problem)


@lint("duplicate-key", Severity.ERROR, each=_parsed_documents)
def duplicate_key(document: Document) -> Iterator[Finding]:
    """A key appears twice in one object, and the first value is lost.

    Keep one key, and merge the two values.
    """
    for path, lost, kept in document.located.duplicate_keys():
        if str(path[-1]).startswith(_COMMENT_MARKS):
            continue
        yield Finding(
            Location(Path(document.label), *lost),
            f"{quote(path[-1])} appears again on line {kept.line}, so this value is lost",
            "keep one of the two keys, and merge their values",
        )


def _misplaced(project: Project) -> Iterator[Problem]:
    yield from _problems(Fault.LOCATION)(project)
    yield from project.subjects(misplaced_hooks)


@lint("wrong-location", Severity.ERROR, each=_misplaced)
def wrong_location(problem: Problem) -> Iterator[Finding]:
    """Hooks are in a file that Claude Code does not read them from.

    Put them in `.claude/settings.json`, or in `hooks/hooks.json` at a plugin's root.
    """
    yield _finding(problem)


@lint("wrong-nesting", Severity.ERROR, each=_problems(Fault.NESTING))
def wrong_nesting(problem: Problem) -> Iterator[Finding]:
    """A level of hooks, event, group, handler is missing or has the wrong shape.

    Write `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.
    """
    yield _finding(problem)


@lint("unknown-event", Severity.ERROR, each=_problems(Fault.EVENT))
def unknown_event(problem: Problem) -> Iterator[Finding]:
    """A key under `hooks` is not an event.

    Use an event's exact name. Letter case counts.
    """
    # One hooks file often serves several agents, each of which skips the others' events.
    is_shared = serves_other_agents(problem.document)
    is_for_another = is_shared and not problem.drops.is_whole and not closest(str(problem.path[-1]), EVENTS)
    finding = _finding(problem, Severity.INFO if problem.drops is Drop.NOTHING else None)
    if is_for_another or _is_another_format(problem):
        finding = replace(finding, doubt=FOR_ANOTHER_AGENT)
    yield finding


def _is_another_format(problem: Problem) -> bool:
    """Whether frontmatter has only text, under keys mostly unlike events, as other tools' agents do."""
    hooks = _value_at(problem.document, problem.path[:-1])
    if problem.document.level not in (Level.SKILL, Level.AGENT) or len(hooks) < 2 or hooks.keys() & EVENTS:
        return False
    if sum(closest(str(key), EVENTS) is not None for key in hooks) * 2 >= len(hooks):
        return False
    items = (item for value in hooks.values() for item in (value if isinstance(value, list) else [value]))
    return all(isinstance(item, str) for item in items)


def _value_at(document: Document, path: JsonPath) -> Any:
    value: Any = document.data
    for key in path:
        value = value[key]
    return value


@lint("invalid-handler", Severity.ERROR, each=_problems(Fault.HANDLER))
def invalid_handler(problem: Problem) -> Iterator[Finding]:
    """A handler's `type` is missing or unknown, or a field that its type requires is absent.

    `command` needs `command`, `http` needs `url`, `mcp_tool` needs `server` and `tool`, and
    `prompt` and `agent` need `prompt`.
    """
    yield _finding(problem)


@lint("wrong-value-type", Severity.ERROR, each=_problems(Fault.VALUE))
def wrong_value_type(problem: Problem) -> Iterator[Finding]:
    """A value has the wrong type. In a setting that has nothing to do with hooks, that drops the file too.

    `matcher` and `command` are strings, and `timeout` is a number.
    """
    plugin = problem.document.plugin
    is_bare = plugin and "hooks" not in problem.document.text and not (plugin.root / HOOKS_FILE).exists()
    yield replace(_finding(problem), doubt="it seems to have none" if is_bare else "")


@lint("unknown-field", Severity.WARNING, each=_problems(Fault.FIELD))
def unknown_field(problem: Problem) -> Iterator[Finding]:
    """A group or a handler has a field that Claude Code drops in silence, such as `enabled`.

    Use a documented field, on the handler. Notes such as `description` are not reported.
    """
    name, value = str(problem.path[-1]), _value_at(problem.document, problem.path)
    is_misspelt = closest(name, ("matcher", "hooks", "command", "timeout")) is not None
    is_remark = name.lower() in _REMARKS or name.startswith(_COMMENT_MARKS)
    if is_remark or (isinstance(value, str) and not (is_misspelt or re.search(_MEANT_TO_ACT, name))):
        return
    doubt = FOR_ANOTHER_AGENT if serves_other_agents(problem.document) else ""
    if name in _AS_BY_DEFAULT and _AS_BY_DEFAULT[name] is value:
        doubt = "that changes nothing here"
    yield replace(_finding(problem), doubt=doubt)


@lint("hooks-disabled", Severity.WARNING, each=whole)
def hooks_disabled(project: Project) -> Iterator[Finding]:
    """Hooks are defined, but `disableAllHooks` or a managed setting keeps them from running.

    Remove the switch.
    """
    settings = project.settings
    switch = settings.disabled_by
    stopped = [handler for handler in project.handlers if handler.level is not Level.MANAGED]
    if switch and stopped:
        message = "disableAllHooks is on, so the hooks defined for this project never run"
        yield Finding(locate(switch, ("disableAllHooks",)), message, "remove it, or set it to false")
    elif (restriction := settings.restriction) and any(
        reason == restriction.reason for _, reason in settings.withheld
    ):
        message = f"{restriction.reason}, so the others never run"
        yield Finding(locate(restriction.document, (restriction.key,)), message, "ask your administrator")
