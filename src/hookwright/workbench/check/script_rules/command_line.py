"""Rules about how the handler's command is written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hookwright.settings.model import Level
from hookwright.shell import ShellError, parse, simple_commands, tree, walk
from hookwright.workbench.check.framework import EditString, Finding, Severity, lint, locate_field
from hookwright.workbench.check.script_rules.subjects import Hook, client_variables, command_hooks, quoted
from hookwright.workbench.scripts.facts import Launch, Moved, Opened, Place, Run
from hookwright.workbench.scripts.shell.builtins import DECLARATIONS
from hookwright.workbench.scripts.sources import language_run_by

PERSONAL_FOLDER = re.compile(
    r"""(?<![\w}./~*)"'-])["']?((?:/mnt/[a-z]|/[a-z])?/(?:Users|home)/(?!Shared/|linuxbrew/)[^/\s"'$]+"""
    r"""|[A-Za-z]:[\\/]+(?!Program|Windows)[^\\/\s"']+(?:[\\/]+[^\\/\s"']+)?)(?=[\\/])"""
)
_SHELL_OPERATOR = re.compile(r"\|\|?|&&|<|[12&]?>>?(&[12]| ?/dev/null)?")
# What editors and task runners fill in.
_FOREIGN_PLACEHOLDER = r"\$\{(workspace(?:Folder|Root)|project(?:Dir|Root)|pluginRoot)\}"
_CURRENT_FOLDER = r'(?<![-=])(\$PWD|\$\{PWD\}|\$\(pwd\))"?/'
_SHELL_ONLY = (
    (
        re.compile(r"^(?:--[\w-]+=)?\$(CLAUDE_\w+)"),
        "only the braced placeholder is filled in",
        "write ${{{0}}}",
    ),
    (
        re.compile(r"""^(["'])\$\{?CLAUDE_\w+.*\1"""),
        "the quotes become part of the path",
        "remove the quotes",
    ),
    (re.compile(r"^(~|\$HOME|\$\{HOME\})/"), "nothing expands it", "use a placeholder, or remove `args`"),
    (re.compile(r"^(\$\(|\$(?!CLAUDE_)[A-Z_]{2,}$)"), "nothing expands it", "remove `args`"),
)


@lint("exec-form-misuse", Severity.ERROR, each=command_hooks)
def exec_form_misuse(hook: Hook) -> Iterator[Finding]:
    """A handler with `args` uses shell syntax, but no shell runs it.

    Put the program alone in `command` and each argument in `args`, with `${BRACED}` placeholders and
    no quotes. For pipes and redirections, leave `args` out.
    """
    yield from exec_form_faults(hook)


def exec_form_faults(hook: Hook) -> Iterator[Finding]:
    if not hook.is_exec_form:
        return
    if re.match(r"[^/\\\s]+\s+\S|\S+\.(sh|py|[cm]?js)\s|.*\s-", hook.command):
        message = (
            f"with `args`, all of {quoted(hook.command)} is taken for the program, so the hook cannot start"
        )
        yield Finding(
            hook.locate(Place()), message, "keep only the program in `command`; move the rest to `args`"
        )
        return
    words = [hook.command, *hook.handler.fields["args"]]
    for index, word in enumerate(words):
        at = locate_field(hook.handler, *(("args", index - 1) if index else ("command",)))
        if _is_code_option(words[:index]):
            return  # the rest is for a shell that the hook starts itself
        if _SHELL_OPERATOR.fullmatch(word):
            yield Finding(
                at, f"with `args` there is no shell, so `{word}` is a plain argument", "remove `args`"
            )
        for pattern, consequence, fix in _SHELL_ONLY:
            if match := pattern.match(word):
                message = f"with `args` there is no shell, so in {word} {consequence}"
                yield Finding(at, message, fix.format(match[1]))


def _is_code_option(words: list[str]) -> bool:
    """Whether the words end in an interpreter's `-c`."""
    if not words or not re.fullmatch(r"-[a-z]*c", words[-1]):
        return False
    return any(language_run_by(os.path.basename(word)) for word in words)


@lint("placeholder-unavailable", Severity.ERROR, each=command_hooks)
def placeholder_unavailable(hook: Hook) -> Iterator[Finding]:
    """A placeholder cannot expand here.

    Settings have `"$CLAUDE_PROJECT_DIR"`, and plugins also `"${CLAUDE_PLUGIN_ROOT}"` and
    `"${CLAUDE_PLUGIN_DATA}"`. Write them in double quotes.
    """
    yield from placeholder_faults(hook)


def placeholder_faults(hook: Hook) -> Iterator[Finding]:
    at, text = hook.locate(Place()), hook.handler.summary
    available = client_variables(hook.handler, hook.project.root)
    for match in re.finditer(r"\$\{?(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|SKILL_DIR))\b(?!:?[-+=])", text):
        if match[1] not in available and f"{match[1]}=" not in text:
            owner = "a skill's text" if "SKILL" in match[1] else "a plugin's hooks"
            message = f"{match[1]} exists only in {owner}, so this hook cannot run"
            yield Finding(at, message, f'start the path with "{hook.root}"')
    for name in re.findall(_FOREIGN_PLACEHOLDER, text):
        if name not in hook.environment and f"{name}=" not in text:
            yield Finding(
                at, f"Claude Code does not fill in ${{{name}}}", f'start the path with "{hook.root}"'
            )
    if "${user_config." in text and not (hook.is_exec_form and hook.handler.plugin):
        message = "${user_config.KEY} is filled in only in a plugin's hook that has `args`, so this one fails"
        yield Finding(at, message, "add `args`, or read $CLAUDE_PLUGIN_OPTION_KEY")
    for launch in hook.reading.all(Launch):
        literal = re.match(r"[$%{]+(?:env:)?(CLAUDE_\w+)", launch.written)
        if literal and literal[1] in available and not launch.source.exists and not hook.is_exec_form:
            message = (
                f"the shell does not expand {literal[1]} as it is written here, so the script is not found"
            )
            yield Finding(hook.locate(launch.at), message, f'write "${literal[1]}", in double quotes')


@lint("unquoted-placeholder", Severity.WARNING, each=command_hooks, repairs=True)
def unquoted_placeholder(hook: Hook) -> Iterator[Finding]:
    """A placeholder outside double quotes splits in two when the folder's path has a space.

    Write `"$CLAUDE_PROJECT_DIR"/script`, or use `args`.
    """
    for script in (hook.syntax, *_inner_scripts(hook.syntax)):
        for part in _unquoted(hook, script):
            is_outer = script is hook.syntax
            written = hook.command[part.start : part.end] if is_outer else f"${part.name}"
            message = f"{written} is not quoted, so the hook breaks in a folder whose path has a space"
            # Inside further quotes or backquotes, new quotes could change the meaning.
            is_plain = is_outer and not re.search(r"""["'`~]""", written) and "`" not in hook.command
            repair = _edit(hook, part.start, part.end, f'"{written}"') if is_plain else None
            yield Finding(hook.locate(Place()), message, f'write "{written}"', repair)


def _inner_scripts(script: tree.Node) -> Iterator[tree.Node]:
    """The code that is handed to `bash -c`."""
    for command in simple_commands(script):
        match [word.literal for word in command.words]:
            case ["bash" | "/bin/bash", "-c" | "-lc", str(code), *_]:
                with suppress(ShellError):
                    yield parse(code)


def _unquoted(hook: Hook, script: tree.Node) -> Iterator[tree.Parameter]:
    available = client_variables(hook.handler, hook.project.root)
    for command in simple_commands(script):
        is_harmless = command.words and command.words[0].literal in ("echo", *DECLARATIONS)
        words = [] if is_harmless else list(command.words)
        if script is not hook.syntax:  # bash, unlike sh, splits the target of a redirection too
            words += [redirect.target for redirect in command.redirects if ">" in redirect.operator]
        for part in (part for word in words for part in word.parts):
            if isinstance(part, tree.Parameter) and part.name in available and not part.quoted:
                yield part


@lint("relative-path", Severity.WARNING, each=command_hooks, repairs=True)
def relative_path(hook: Hook) -> Iterator[Finding]:
    """A script's path depends on the current directory, which follows the agent's `cd`.

    Start the path with `"$CLAUDE_PROJECT_DIR"/`, or in a plugin with `"${CLAUDE_PLUGIN_ROOT}"/`.
    """
    for launch in hook.reading.all(Launch):
        if launch.is_relative and (name := anchor(hook, launch)):
            place = (
                "the user's project, not the plugin"
                if "PLUGIN" in name
                else "wherever the agent last ran `cd`"
            )
            prefix = f"${{{name}}}/" if hook.is_exec_form else f'"${{{name}}}"/'
            fix = f"write {prefix}{launch.written.removeprefix('./')}"
            message = f"{launch.written} is looked for in {place}, so the hook can fail to find it"
            yield Finding(hook.locate(launch.at), message, fix, _anchoring(hook, launch, prefix))
        elif written := _current_folder_before(hook, launch):
            message = (
                f"{written} is wherever the agent last ran `cd`, so the hook can fail to find its script"
            )
            yield Finding(hook.locate(launch.at), message, f'start the path with "{hook.root}"')


def _current_folder_before(hook: Hook, launch: Launch) -> str | None:
    """`$PWD` or the like, where the command starts a script's path with it and has not moved first."""
    if launch.at.file or not launch.source.exists or re.search(r"\bcd\s", hook.command):
        return None
    path = os.path.relpath(launch.source.path, hook.project.root)
    match = re.search(_CURRENT_FOLDER + re.escape(path), hook.command)
    return match[1] if match and is_shared(hook) else None


def anchor(hook: Hook, launch: Launch) -> str | None:
    """The placeholder of the folder in which a script with a relative path is."""
    own_root = client_variables(hook.handler, hook.project.root).get("CLAUDE_PLUGIN_ROOT")
    if own_root and os.path.isfile(os.path.join(own_root, launch.written)):
        # A plugin that looks before it runs means the user's project.
        return None if hook.handler.plugin and launch.arm.is_conditional else "CLAUDE_PLUGIN_ROOT"
    return "CLAUDE_PROJECT_DIR" if launch.source.exists and not hook.handler.plugin else None


def _anchoring(hook: Hook, launch: Launch, prefix: str) -> EditString | None:
    # The user's own hooks run in every project, so there a relative path may be meant.
    if launch.at.file or hook.handler.level in (Level.USER, Level.MANAGED):
        return None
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
    return _edit(hook, start, start + (dot if hook.command.startswith("./", start) else 0), prefix)


def _edit(hook: Hook, start: int, end: int, new: str) -> EditString:
    return EditString(hook.handler.document, (*hook.handler.path, "command"), start, end, new)


@lint("machine-specific-path", Severity.WARNING, each=command_hooks)
def machine_specific_path(hook: Hook) -> Iterator[Finding]:
    """A file that others share names one person's folder.

    Use a placeholder or `$HOME`, or move the hook to `.claude/settings.local.json`.
    """
    if not is_shared(hook):
        return
    places = {Place(): hook.handler.summary}
    uses = [one.at for one in hook.reading.all(Launch)]
    uses += [one.at for one in hook.reading.all(Moved)]
    uses += [one.at for one in hook.reading.all(Opened) if PERSONAL_FOLDER.match(one.path)]
    places |= {at: hook.reading.line(at) for at in uses if at.file}
    # A guard names a folder in order to look for it.
    searches = (run.argv for run in hook.reading.all(Run) if "grep" in run.argv[0])
    sought = " ".join(word for argv in searches for word in argv)
    for place, text in places.items():
        if (match := PERSONAL_FOLDER.search(text)) and match[1] not in sought:
            message = f"{match[1]} exists on one machine only, so the hook fails for everyone else"
            yield Finding(hook.locate(place), message, f'start the path with "{hook.root}" or "$HOME"')


def is_shared(hook: Hook) -> bool:
    """Whether the hook's file travels with the project or the plugin."""
    path = hook.handler.document.path
    is_personal = hook.handler.level in (Level.USER, Level.LOCAL, Level.FLAG, Level.MANAGED)
    return not is_personal and path is not None and path.is_relative_to(hook.project.root)
