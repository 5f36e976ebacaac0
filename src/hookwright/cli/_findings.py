"""Prints the findings of `check` and `audit`."""

from collections.abc import Sequence
from pathlib import Path

import click

from hookwright.cli._shared import printable
from hookwright.workbench.check.framework import Finding, Severity
from hookwright.workbench.check.report import counts, shown_path

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "cyan", None: None}


def print_findings(findings: Sequence[Finding], root: Path) -> None:
    """Each finding as `file:line:column: severity[rule]: message`, with its fix below."""
    for finding in findings:
        at = finding.at
        place = one_line(f"{shown_path(at.file, root)}:{at.line}:{at.column}:")
        label = click.style(f"{finding.severity}[{finding.rule}]:", fg=_COLOURS[finding.severity], bold=True)
        click.echo(f"{place} {label} {one_line(finding.message)}")
        if finding.fix:
            click.echo(f"  fix: {one_line(finding.fix)}")


def tally(findings: Sequence[Finding]) -> str:
    """Such as "2 errors, 1 warning"."""
    nouns = {"error": "error", "warning": "warning", "info": "note"}
    return ", ".join(counted(count, nouns[name]) for name, count in counts(findings).items() if count)


def counted(count: int, noun: str) -> str:
    """Such as "1 hook" or "2 hooks"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def one_line(text: str) -> str:
    """Someone else's text, which cannot pass for a line of our own."""
    return printable(text).replace("\n", "\\n")


def exit_status(findings: Sequence[Finding]) -> int:
    """1 if there is an error or a warning."""
    return int(any(finding.severity is not Severity.INFO for finding in findings))
