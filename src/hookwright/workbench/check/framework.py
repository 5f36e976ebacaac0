"""Findings, and the rules that yield them. `check` and `audit` each keep a `RuleSet`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hookwright.secrets.scrub import scrub_code
from hookwright.settings.model import Document, Handler, Problem
from hookwright.settings.positions import JsonPath
from hookwright.workbench.check.project import Project

Subject = TypeVar("Subject")
Judge = Callable[[Subject], Iterable["Finding"]]

FOR_ANOTHER_AGENT = "this may be for another agent"


class Severity(StrEnum):
    """An error or a warning fails the run; `info` is advice, or a fault that is in doubt."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Location(NamedTuple):
    """A place in a file. Line and column count from 1."""

    file: Path
    line: int = 1
    column: int = 1


def locate(document: Document, path: JsonPath = ()) -> Location:
    """Where `path` is written in `document`, or as much of it as exists."""
    return Location(Path(document.label), *document.located.position(path))


def locate_field(handler: Handler, *keys: str | int) -> Location:
    """Where a handler is written, or one of its fields."""
    return locate(handler.document, (*handler.path, *keys))


def locate_problem(problem: Problem) -> Location:
    """Where the loader found a problem."""
    return Location(Path(problem.document.label), *problem.position)


class EditString(NamedTuple):
    """A repair: put `new` in place of characters `start` to `end` of the string at `path`."""

    document: Document
    path: JsonPath
    start: int
    end: int
    new: str


@dataclass(frozen=True)
class MakeExecutable:
    """A repair: set the run bit."""

    file: Path


@dataclass(frozen=True)
class UseLineFeeds:
    """A repair: turn CRLF into LF."""

    file: Path


Repair = EditString | MakeExecutable | UseLineFeeds


@dataclass(frozen=True)
class Finding:
    """One fault: where it is, what follows from it, and what to do."""

    at: Location
    message: str
    fix: str = ""
    repair: Repair | None = field(default=None, compare=False)  # only if it cannot change the intent
    severity: Severity | None = None  # the rule's own, unless this finding differs
    doubt: str = ""  # why the code may be right after all, which makes this a note
    rule: str = ""  # filled in by the rule set
    also: tuple[Location, ...] = ()  # the other places of a note that repeats


class Rule(NamedTuple):
    """A function that looks at each of some subjects of a project."""

    id: str
    severity: Severity
    each: Callable[[Project], Iterable[Any]]
    judge: Judge[Any]
    repairs: bool

    @property
    def description(self) -> str:
        """The docstring: its first paragraph says what is wrong, the rest gives the right form."""
        return inspect.getdoc(self.judge) or ""

    @property
    def summary(self) -> str:
        """What is wrong, on one line."""
        return " ".join(self.description.partition("\n\n")[0].split())


class RuleSet:
    """Rules by id, in the order they were defined. Repeats of the `grouped` severities are given once."""

    def __init__(self, grouped: Collection[Severity]) -> None:
        self.rules: dict[str, Rule] = {}
        self._grouped = grouped

    def rule(
        self,
        rule_id: str,
        severity: Severity,
        *,
        each: Callable[[Project], Iterable[Subject]],
        repairs: bool = False,
    ) -> Callable[[Judge[Subject]], Judge[Subject]]:
        """Register a function to be called with each subject that `each` finds in a project."""

        def register(judge: Judge[Subject]) -> Judge[Subject]:
            if rule_id in self.rules:
                raise ValueError(f"there is already a rule called {rule_id}")
            self.rules[rule_id] = Rule(rule_id, severity, each, judge, repairs)
            return judge

        return register

    def run(
        self,
        project: Project,
        ignore: Collection[str] = (),
        doubt_of: Callable[[Finding], str] = lambda _: "",
    ) -> list[Finding]:
        """The findings in file order, without secrets. One that several hooks lead to is given once."""
        findings = [
            _rated(replace(finding, rule=rule.id), rule.severity, doubt_of)
            for rule in self.rules.values()
            if rule.id not in ignore
            for subject in project.subjects(rule.each)
            for finding in rule.judge(subject)
        ]
        grouped = _grouped(sorted(dict.fromkeys(findings), key=lambda finding: finding.at), self._grouped)
        return [replace(one, message=scrub_code(one.message), fix=scrub_code(one.fix)) for one in grouped]


def _rated(finding: Finding, severity: Severity, doubt_of: Callable[[Finding], str]) -> Finding:
    if doubt := finding.doubt or doubt_of(finding):
        return replace(finding, message=f"{finding.message} ({doubt})", severity=Severity.INFO)
    return replace(finding, severity=finding.severity or severity)


def _grouped(findings: list[Finding], severities: Collection[Severity]) -> list[Finding]:
    """The findings, with each one given once, and those of some severities once for all their places."""
    groups: dict[object, list[Finding]] = {}
    for one in findings:
        place = None if one.severity in severities else one.at
        groups.setdefault((one.rule, one.severity, one.message, place), []).append(one)
    return [
        replace(first, also=(*first.also, *(one.at for one in rest if one.at != first.at)))
        for first, *rest in groups.values()
    ]


CHECK = RuleSet(grouped=[Severity.INFO])
lint = CHECK.rule
