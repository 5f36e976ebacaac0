"""Rules about scripts that are not there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import PurePath

from hookwright.analysis.facts import Launch
from hookwright.analysis.sources import Language, language_run_by
from hookwright.git.patterns import fits_relative, selects
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.project import Project, whole
from hookwright.workbench.check.script_rules.command_line import exec_form_misuse, placeholder_unavailable
from hookwright.workbench.check.script_rules.locations import (
    PERSONAL_FOLDER,
    anchor,
    from_root,
    is_probed,
    is_shared,
)
from hookwright.workbench.check.script_rules.subjects import INSTALLED_FOLDERS, Hook, command_hooks

_BUILT_FOLDERS = {"dist", "build", "target"}


@lint("script-missing", Severity.ERROR, each=command_hooks)
def script_missing(hook: Hook) -> Iterator[Finding]:
    """The script is not there.

    Correct the path, or commit the file. A script that the hook tests for first may be absent.
    """
    if any(exec_form_misuse(hook)) or any(placeholder_unavailable(hook)):
        return
    for launch in hook.reading.all(Launch):
        source = launch.source
        if source.is_inside and os.path.isdir(source.path) and not launch.interpreter:
            message = f"{from_root(hook, launch)} is a folder, so the hook cannot start"
            yield hook.finding(launch.at, message, "name the script in it")
        is_optional = any(source.path.name in (name, os.path.splitext(name)[0]) for name in hook.probed)
        is_optional |= is_probed(hook, str(source.path)) and not os.path.exists(source.path.parent)
        if source.exists or is_optional or _is_explained(hook, launch) or _is_missing_only_here(hook, launch):
            continue
        name = from_root(hook, launch) if source.is_inside else launch.written
        # Both Python and a shell's `.` exit 2 when they cannot open the file.
        exits_2 = (
            language_run_by(launch.interpreter) in (Language.PYTHON, Language.SH) and not launch.may_fail
        )
        blocks = exits_2 and hook.event.is_tool_event and hook.event.can_block and not launch.at.file
        outcome = "every call that the hook matches is blocked" if blocks else "the hook cannot do its job"
        is_made_later = source.is_inside and _is_made_later(hook, name)
        fix = "install, build or set up the project" if is_made_later else _nearest(launch)
        doubt = "a fresh clone lacks it by design" if is_made_later else ""
        if launch.at.file and (launch.may_fail or launch.arm.is_doubtful):
            doubt = "the script may not need it"
        if "\\" in str(source.path) and os.path.exists(str(source.path).replace("\\", "/")):
            fix, doubt = "write / between the folders", "it is found on Windows"
        yield hook.inference(launch.at, f"{name} does not exist, so {outcome}", fix, doubt=doubt)


def _is_made_later(hook: Hook, name: str) -> bool:
    """Whether a file is installed, built, ignored, in a submodule or behind a link that leads nowhere."""
    project, path = hook.project, PurePath(name)
    # A plugin is installed as it is, and nothing builds it.
    made = INSTALLED_FOLDERS if hook.handler.plugin else INSTALLED_FOLDERS | _BUILT_FOLDERS
    if not made.isdisjoint(path.parts):
        return True
    if project.own_layers:  # on the user's own machine, the rest should be there by now
        return False
    lines = [line.strip() for line in project.text(".gitignore").splitlines()]
    patterns = [line for line in lines if line[:1] not in ("", "#")]
    patterns += re.findall(r"(?m)^\s*path ?= ?(.*\S)", project.text(".gitmodules"))
    if selects(patterns, lambda one: fits_relative(one, name, str(project.root))):
        return True
    steps = (project.root / step for step in (path, *path.parents))
    return any(os.path.islink(step) and not os.path.exists(step) for step in steps)


@lint("script-not-installed", Severity.WARNING, each=whole)
def script_not_installed(project: Project) -> Iterator[Finding]:
    """Hooks run scripts from outside the project that this machine lacks, as in a repository of dotfiles.

    Install them. With `--project-only` this is `info`.
    """
    lacking = {
        str(launch.source.path).replace(f"{hook.home}/", "~/", 1): hook.locate(launch.at)
        for hook in reversed(project.subjects(command_hooks))
        for launch in hook.reading.all(Launch)
        if _is_missing_only_here(hook, launch)
        and not (_is_explained(hook, launch) or launch.source.path.name in hook.probed)
    }
    if lacking:
        first, *others = sorted(lacking, key=lacking.__getitem__)
        subject = f"{first} and {len(others)} more are" if others else f"{first} is"
        message = (
            f"{subject} not on this machine, so the hooks that need {'them' if others else 'it'} fail here"
        )
        severity = None if project.own_layers else Severity.INFO
        also = tuple(lacking[name] for name in others)
        yield Finding(
            lacking[first], message, "install or link the scripts there", severity=severity, also=also
        )


def _is_missing_only_here(hook: Hook, launch: Launch) -> bool:
    """Whether an absent script is one that each user installs, such as a dotfile of this project."""
    path, project = launch.source.path, hook.project
    if launch.source.exists or launch.source.is_inside:
        return False
    if not project.own_layers:
        # A slash too many, or a path that was never filled in, is wrong on every machine.
        top = "".join(path.parts[1:2])
        is_slip = top in ("path", ".claude") or os.path.exists(project.root.joinpath(*path.parts[1:]))
        return not (is_slip or hook.handler.plugin) or path.is_relative_to(hook.home)
    is_dotfile = re.match(rf"{re.escape(str(hook.home))}/(\.|bin/)", str(path)) is not None
    copies = (project.root.joinpath(folder, *path.parts[-2:]) for folder in ("", ".claude", "claude"))
    return is_dotfile and any(map(os.path.isfile, copies))


def _is_explained(hook: Hook, launch: Launch) -> bool:
    """Whether another rule names the cause, or the file need not be there yet."""
    if is_shared(hook) and re.search(PERSONAL_FOLDER, hook.reading.line(launch.at)):
        return True
    plugin = hook.handler.plugin
    if plugin and launch.source.path.is_relative_to(plugin.data):
        return True
    runs_anywhere = bool(plugin) or not hook.handler.document.label.startswith(str(hook.project.root))
    is_guess = runs_anywhere and (launch.at.file is not None or launch.arm.is_conditional or not plugin)
    return launch.is_relative and (is_guess or anchor(hook, launch) is not None)


def _nearest(launch: Launch) -> str:
    from difflib import get_close_matches

    if launch.written.startswith("~"):
        return "the shell does not expand ~ inside quotes: write $HOME"
    try:
        close = get_close_matches(
            launch.source.path.name, os.listdir(launch.source.path.parent)[:1000], 1, 0.8
        )
    except (OSError, ValueError):
        close = []
    return f"write {close[0]}, if that is the file" if close else "correct the path, or add the file"
