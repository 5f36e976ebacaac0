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
from hookwright.workbench.check.misplaced import misplaced_hooks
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
    # Beside hooks that work, a file that is not loaded may be a leftover.
    unloaded = {problem.document.path for problem in project.subjects(misplaced_hooks) if project.handlers}

    def doubt_of(finding: Finding) -> str:
        is_inside = finding.at.file in unloaded and finding.rule != "wrong-location"
        return "it matters once these hooks are moved" if is_inside else ""

    findings = CHECK.run(project, config_rules.silenced(project), doubt_of)
    # A script outside the folder is this user's own, even if the project names it.
    return [one for one in findings if project.own_layers or one.at.file.is_relative_to(project.root)]
