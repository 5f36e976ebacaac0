"""Rules about where a hook looks for its scripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookwright.analysis.facts import Launch, Place, Run
from hookwright.settings.model import Level
from hookwright.shell import tree, walk
from hookwright.workbench.check.framework import EditString, Finding, Severity, lint
from hookwright.workbench.check.matcher_rules import matched_by
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks

PERSONAL_FOLDER = (
    r"""(?<![\w}./~*)"'-])["']?((?:/mnt/[a-z]|/[a-z])?/(?:Users|home|Volumes)/(?!Shared/|linuxbrew/)[^/\s"'$]+"""
    r"""|[A-Za-z]:[\\/]+(?!Program|Windows)[^\\/\s"']+(?:[\\/]+[^\\/\s"']+)?)(?=[\\/])"""
)
_CURRENT_FOLDER = r'(?<![-=])(\$PWD|\$\{PWD\}|\$\(pwd\))"?/'
_STAYS_IN_PROJECT = "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"
_CONTAINER_USERS = "user ubuntu node codespace gitpod runner claude agent app coder".split()


@lint("relative-path", Severity.WARNING, each=command_hooks, repairs=True)
def relative_path(hook: Hook) -> Iterator[Finding]:
    """A script's path depends on the current directory, which follows the agent's `cd`.

    Start the path with `"$CLAUDE_PROJECT_DIR"/`, or in a plugin with `"${CLAUDE_PLUGIN_ROOT}"/`.
    """
    if hook.root == "CLAUDE_PROJECT_DIR" and _starts_in_project(hook):
        return
    for launch in hook.reading.all(Launch):
        if launch.is_relative and (name := anchor(hook, launch)):
            if launch.written in hook.handler.summary:  # it is handed to a wrapper, which starts it
                launch = launch._replace(at=Place())
            place = (
                "the user's project, not the plugin"
                if "PLUGIN" in name
                else "wherever the agent last ran `cd`"
            )
            prefix = f"${{{name}}}/" if hook.is_exec_form else f'"${{{name}}}"/'
            written, whole_path = launch.written, from_root(hook, launch)
            if whole_path != os.path.normpath(written):  # the hook has entered a folder first
                written = whole_path = whole_path.removesuffix(os.path.normpath(written)).rstrip("/") or "."
            fix = f"write {prefix}{whole_path}"
            if not hook.language_at(launch.at).is_shell:
                fix = f"start the path with {hook.spelled(name, launch.at)}"
            doubt = hook.length_doubt(launch.at)
            if launch.at.file and launch.may_fail:
                doubt = "the script allows for a failure"
            if name == "CLAUDE_PROJECT_DIR" and _STAYS_IN_PROJECT in hook.project.setup_text:
                doubt = "the project's setup may keep the agent in its root"
            message = f"{written} is looked for in {place}, so the hook can fail to find it"
            yield hook.finding(launch.at, message, fix, _anchoring(hook, launch, prefix), doubt=doubt)
        elif folder := _current_folder_before(hook, launch):
            message = f"{folder} is wherever the agent last ran `cd`, so the hook can fail to find its script"
            yield hook.finding(launch.at, message, f'start the path with "${hook.root}"')


def _starts_in_project(hook: Hook) -> bool:
    """Whether no `cd` can have happened yet, the client takes each one back, or a runner is told where."""
    if re.search(r""" (-C|--cwd|--cd|--dir)[ =]"?\$""", hook.command):
        return True
    if hook.project.settings.env.get(_STAYS_IN_PROJECT, "").lower() in ("1", "true"):
        return True
    if hook.event.name == "SessionStart":
        return matched_by(hook.handler, "clear", "compact") == []
    return hook.event.name == "Setup"


def from_root(hook: Hook, launch: Launch) -> str:
    """A relative path, with the folders that the hook has entered before it."""
    return os.path.relpath(launch.source.path, hook.project.root)


def _current_folder_before(hook: Hook, launch: Launch) -> str | None:
    """`$PWD` or the like, where the command starts a script's path with it and has not moved first."""
    if launch.at.file or not launch.source.exists or re.search(r"\bcd\s", hook.command):
        return None
    match = re.search(_CURRENT_FOLDER + re.escape(from_root(hook, launch)), hook.command)
    return match[1] if match and is_shared(hook) else None


def anchor(hook: Hook, launch: Launch) -> str | None:
    """The placeholder of the folder in which a script with a relative path is."""
    own_root = hook.placeholders.get("CLAUDE_PLUGIN_ROOT")
    if own_root and os.path.isfile(os.path.join(own_root, from_root(hook, launch))):
        # A plugin that looks before it runs means the user's project.
        return None if hook.handler.plugin and launch.arm.is_conditional else "CLAUDE_PLUGIN_ROOT"
    return "CLAUDE_PROJECT_DIR" if launch.source.exists and not hook.handler.plugin else None


def _anchoring(hook: Hook, launch: Launch, prefix: str) -> EditString | None:
    # The user's own hooks run in every project, so there a relative path may be meant.
    if launch.at.file or hook.handler.level in (Level.USER, Level.MANAGED):
        return None
    if from_root(hook, launch) != os.path.normpath(launch.written):
        return None  # it is the `cd` that needs the anchor
    dot = 2 if launch.written.startswith("./") else 0
    if hook.is_exec_form:
        words = [hook.command, *hook.handler.fields["args"]]
        if words.count(launch.written) != 1:
            return None
        index = words.index(launch.written)
        path = (*hook.handler.path, *(("args", index - 1) if index else ("command",)))
        return EditString(hook.handler.document, path, 0, dot, prefix)
    found = [
        node for node in walk(hook.syntax) if isinstance(node, tree.Word) and node.literal == launch.written
    ]
    # Named twice, it is tested for or run in another folder too, and one edit would not do.
    if len(found) != 1 or hook.command.count(launch.written) != 1 or "`" in hook.command:
        return None
    start = found[0].start
    return hook.edit(start, start + (dot if hook.command.startswith("./", start) else 0), prefix)


@lint("machine-specific-path", Severity.WARNING, each=command_hooks)
def machine_specific_path(hook: Hook) -> Iterator[Finding]:
    """A file that others share names one person's folder.

    Use a placeholder or `$HOME`, or move the hook to `.claude/settings.local.json`.
    """
    if not is_shared(hook):
        return
    reading, home = hook.reading, hook.home.as_posix()
    uses = [(at, arm, re.sub("^~", lambda _: home, path)) for at, arm, path in reading.paths()]
    uses += [(run.at, run.arm, run.argv[0]) for run in reading.all(Run)]
    uses += [
        (Place(one.source.path), one.arm, one.source.interpreter)
        for one in reading.all(Launch)
        if not one.interpreter
    ]
    # A path that the hook tests for, or that only some machines reach, breaks nothing for the others.
    optional = {(at, path) for at, arm, path in uses if arm.is_doubtful or is_probed(hook, path)}
    places = (
        {}
        if any(not at.file and re.match(PERSONAL_FOLDER, path) for at, path in optional)
        else {Place(): hook.handler.summary}
    )
    for at, _, path in uses:
        if (at, path) in optional or not (at.file and at.file.is_relative_to(hook.project.root)):
            continue
        # The project may be in such a folder itself, so it counts only where the code spells it out.
        match = re.match(PERSONAL_FOLDER, path)
        if match and (match[1] in reading.line(at) or reading.mentions(match[1])):
            places.setdefault(at, path)
    # A guard names a folder in order to look for it.
    searches = (run.argv for run in hook.reading.all(Run) if "grep" in run.argv[0])
    sought = " ".join(word for argv in searches for word in argv)
    for place, text in places.items():
        if (match := re.search(PERSONAL_FOLDER, text)) and match[1] not in sought:
            message = f"{match[1]} exists on one machine only, so the hook fails for everyone else"
            fix = f"start the path with {hook.spelled(hook.root, place)} or {hook.spelled('HOME', place)}"
            yield hook.inference(place, message, fix, doubt=_why_one_machine(hook, match[1]))


def _why_one_machine(hook: Hook, folder: str) -> str:
    has_container = folder.startswith("/home/") and (hook.project.root / ".devcontainer").exists()
    if has_container or folder.removeprefix("/home/") in _CONTAINER_USERS:
        return "it may be the home in a container that all use"
    return "these may be one person's dotfiles" if "dotfiles" in hook.project.root.name.lower() else ""


def is_probed(hook: Hook, path: str) -> bool:
    """Whether the hook tests for a file, or for a folder on the way to it."""
    parts = path.removeprefix(str(hook.project.root)).split("/")
    return not hook.probed.isdisjoint({*parts, os.path.splitext(parts[-1])[0]} - {""})


def is_shared(hook: Hook) -> bool:
    """Whether the hook's file travels with the project or the plugin."""
    path = hook.handler.document.path
    is_personal = hook.handler.level in (Level.USER, Level.LOCAL, Level.FLAG, Level.MANAGED)
    return not is_personal and path is not None and path.is_relative_to(hook.project.root)
