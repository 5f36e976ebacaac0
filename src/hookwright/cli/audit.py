"""`hookwright audit`: what a stranger's repository would make the agent run."""

import textwrap
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from hookwright.cli._findings import exit_status, print_findings, tally
from hookwright.cli._shared import counted, folder_argument, json_option, one_line, print_json
from hookwright.cli._terminal import width
from hookwright.secrets.scrub import scrub_code
from hookwright.workbench.audit.inventory import Inventory, Item, Kind, inventory
from hookwright.workbench.audit.risks import audit, unread_code
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.report import as_json as findings_as_json
from hookwright.workbench.check.report import shown_path

SAFE_STARTS = {
    "claude --setting-sources user": "with none of this repository's settings or MCP servers",
    """claude --settings '{"disableAllHooks": true}'""": "with hooks off, but its other settings in force",
}
_HEADINGS = {
    Kind.HOOK: "Hooks",
    Kind.MOD: "Mods",
    Kind.DISPLAY: "Status line and suggestions",
    Kind.HELPER: "Credential helpers",
    Kind.MCP: "MCP servers",
    Kind.PLUGIN: "Plugins",
    Kind.SKILL: "Commands in skills",
    Kind.HOOKWRIGHT: "hookwright.toml",
    Kind.VARIABLE: "Environment",
}
_DETAILS = (("scripts", "followed"), ("unread", "not read"))
_LINES_SHOWN = 4


@click.command()
@folder_argument
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Show what a repository would make Claude Code run, and what is risky in it.

    Run this before you open a clone. It runs nothing, writes nothing and reads
    nothing outside DIR. The exit status is 1 if there is an error or a warning.

    \b
    Example:
      git clone https://example.com/tool.git && hookwright audit tool
    """
    project = Project.read(folder, environ={}, own_layers=False)
    findings = audit(project)
    (found,) = project.subjects(inventory)
    rows = [_row(found, item) for kind in Kind for item in found.items if item.kind is kind]
    if as_json:
        print_json(
            {**findings_as_json(findings, project.root), "runs": rows, "safe_starts": list(SAFE_STARTS)}
        )
    else:
        _print_rows(rows)
        print_findings(findings, project.root)
        click.echo(
            "\n" * bool(findings)
            + f"{counted(len(rows), 'item')} listed; {tally(findings) or 'no known risk found'}."
        )
        for line, effect in SAFE_STARTS.items():
            click.echo(f"\nTo start {effect}:\n  {click.style(line, bold=True)}")
    raise SystemExit(exit_status(findings))


def _row(found: Inventory, item: Item) -> dict[str, Any]:
    root = found.project.root
    unread = [one.what for one in unread_code(found, item)]
    scripts = [shown_path(file, root) for file in item.reading.code if file]
    return {
        "kind": item.kind,
        "when": scrub_code(item.when),
        "what": item.what if item.kind is Kind.VARIABLE else scrub_code(item.what),
        "file": scrub_code(shown_path(item.at.file, root)),
        "line": item.at.line,
        "scripts": [scrub_code(script) for script in scripts if script not in unread],
        "unread": list(dict.fromkeys(map(scrub_code, unread))),
    }


def _print_rows(rows: list[dict[str, Any]]) -> None:
    wrapper = textwrap.TextWrapper(
        width(),
        " " * 4,
        " " * 6,
        break_on_hyphens=False,
        max_lines=_LINES_SHOWN,
        placeholder=" [more in --json]",
    )
    for kind, group in groupby(rows, key=lambda row: row["kind"]):
        click.secho(_HEADINGS[kind], bold=True)
        for row in group:
            when, place = one_line(row["when"]), one_line(f"({row['file']}:{row['line']})")
            gap = " " if len(f"  {when} {place}") <= width() else "\n    "
            click.echo(f"  {when}{gap}{click.style(place, dim=True)}")
            details = [
                row["what"],
                *(f"{label}: {', '.join(row[key])}" for key, label in _DETAILS if row[key]),
            ]
            for text in details:
                click.echo(wrapper.fill(one_line(text[: width() * _LINES_SHOWN * 2])))
        click.echo()
