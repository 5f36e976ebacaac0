"""Rules about work that is right at the end of a turn, but harmful after each edit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.matcher_rules import matched_by
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, keeps_count, quoted

_RUFF_FIX = r"(\S*/)?ruff (?!format).*--fix(-only)?( |$)"
_RUFF_FILES = ("pyproject.toml", "ruff.toml", ".ruff.toml")
_KEEPS_IMPORTS = r"(unfixable|ignore)[ =]+(\[[^]]*|[\w,]*)\bF(4|40|401)?\b|\bfixable(?![^]]*ALL)"
_SELECTION = r"(?<!extend-)select[ =]+(\[[^]]*|[\w,]*)"
_HARMLESS_OPTION = r"( (--|-[qxv]+|--(tb=\w+|silent|quiet|run|passWithNoTests)))*"
_WHOLE_SUITE = (
    rf"(\S*/)?(pytest{_HARMLESS_OPTION}( tests?/?)?|(npm|pnpm|yarn|bun) (run )?test"
    rf"|(cargo|mix|dotnet|make) test|go test \./\.\.\.|jest|vitest( run)?|rspec){_HARMLESS_OPTION}"
)


def _runs_after_edits(hook: Hook) -> list[facts.Run]:
    if hook.event.name != "PostToolUse" or not matched_by(hook.handler, "Edit", "Write"):
        return []
    # A hook that looks at a command is about some shell calls, such as commits.
    is_about_commands = ("tool_input", "command") in hook.fields_read or "Bash" in hook.handler.fields.get(
        "if", ""
    )
    return [] if is_about_commands else hook.reading.all(facts.Run)


@lint("fix-strips-imports", Severity.WARNING, each=command_hooks)
def fix_strips_imports(hook: Hook) -> Iterator[Finding]:
    """`ruff --fix` runs after each edit, and removes an import before the edit that uses it is made.

    Add `--unfixable F401`, or fix on Stop.
    """
    for run in _runs_after_edits(hook):
        line = " ".join(run.argv)
        if not re.match(_RUFF_FIX, line) or "--config" in line:
            continue
        settings = "\n".join(map(hook.project.text, _RUFF_FILES)).strip()
        is_idle = not settings and not hook.probed.isdisjoint(_RUFF_FILES)  # it waits for settings
        if _removes_imports(line, settings) and not is_idle:
            message = "ruff --fix removes a new import before the next edit can use it"
            place = hook.nearest(run.at, ["ruff", "--fix"], ["--fix"])
            yield hook.finding(place, message, "add --unfixable F401")
            return


def _removes_imports(line: str, settings: str) -> bool:
    selected = re.search(_SELECTION, line) or re.search(_SELECTION, settings)
    is_selected = not selected or re.search(r"\b(ALL|F|F4|F40|F401)\b", selected[1])
    return bool(is_selected) and not re.search(_KEEPS_IMPORTS, f"{line}\n{settings}")


@lint("suite-after-each-edit", Severity.INFO, each=command_hooks)
def suite_after_each_edit(hook: Hook) -> Iterator[Finding]:
    """The whole test suite runs after each edit, while Claude waits and its change is half made.

    Run it on Stop, or run only the edited file's tests.
    """
    patterns = [test.pattern for test in hook.reading.all(facts.PathTest)]
    patterns.append(hook.handler.fields.get("if", "").partition("(")[2])
    # A test of more than the file's suffix picks out some edits.
    is_selective = any(re.search(r"(?<![.\w|({,])\w", pattern) for pattern in patterns)
    if hook.handler.is_async or is_selective or keeps_count(hook.reading):
        return
    for run in _runs_after_edits(hook):
        if re.fullmatch(_WHOLE_SUITE, line := " ".join(run.argv)):
            message = f"{quoted(line)} runs every test after each edit, and Claude waits for it each time"
            yield hook.finding(run.at, message, "run it on Stop, or run only the edited file's tests")
            return
