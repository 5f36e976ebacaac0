"""Runs all of `check`'s rules. Importing a module of rules registers them.

Their patterns are plain strings, because most runs use few of them and compiling them all is slow.
"""

from __future__ import annotations

from hookwright.workbench.check import (  # noqa: F401
    config_rules,
    file_rules,
    handler_rules,
    matcher_rules,
    mod_rules,
)
from hookwright.workbench.check.framework import CHECK, Finding
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.script_rules import (  # noqa: F401
    command_line,
    edits,
    environment,
    exits,
    fields,
    files,
    inputs,
    locations,
    messages,
    missing,
    outputs,
    paths,
    variables,
)

__all__ = ["CHECK", "check"]


def check(project: Project) -> list[Finding]:
    """The findings of every rule that the project has not silenced."""
    findings = CHECK.run(project, ignore=config_rules.silenced(project))
    # A script outside the folder is this user's own, even if the project names it.
    return [one for one in findings if project.own_layers or one.at.file.is_relative_to(project.root)]
