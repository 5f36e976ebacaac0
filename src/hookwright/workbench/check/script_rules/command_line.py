"""Rules about how the handler's command is written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookwright.analysis.facts import Fallback, Place, Unquoted, Unread
from hookwright.analysis.shell.builtins import DECLARATIONS
from hookwright.analysis.sources import language_run_by
from hookwright.shell import simple_commands, tree
from hookwright.workbench.check.framework import Finding, Severity, lint, locate_field
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, quoted

_SHELL_OPERATOR = r"\|\|?|&&|<|[12&]?>>?(&[12]| ?/dev/null)?"
# What editors and task runners fill in.
_FOREIGN_PLACEHOLDER = r"\$\{(workspace(?:Folder|Root)|project(?:Dir|Root)|pluginRoot)\}"
_NOT_IN_SETTINGS = r"CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|SKILL_DIR)"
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
    (
        re.compile(r"^(\$\(|\$(?!CLAUDE_)[A-Z_]{2,}$)"),
        "nothing expands it",
        "remove `args`, or read the JSON on stdin",
    ),
)


@lint("exec-form-misuse", Severity.ERROR, each=command_hooks)
def exec_form_misuse(hook: Hook) -> Iterator[Finding]:
    """A handler with `args` uses shell syntax, but no shell runs it.

    Put the program alone in `command` and each argument in `args`, with `${BRACED}` placeholders and
    no quotes. For pipes and redirections, leave `args` out.
    """
    if not hook.is_exec_form:
        return
    if re.match(r"[^/\\\s]+\s+\S|\S+\.(sh|py|[cm]?js)\s|.*\s-", hook.command):
        message = (
            f"with `args`, all of {quoted(hook.command)} is taken for the program, so the hook cannot start"
        )
        yield hook.finding(Place(), message, "keep only the program in `command`; move the rest to `args`")
        return
    words = [hook.command, *hook.handler.fields["args"]]
    for index, word in enumerate(words):
        at = locate_field(hook.handler, *(("args", index - 1) if index else ("command",)))
        if _is_code_option(words[:index]):
            return  # the rest is for a shell that the hook starts itself
        if re.fullmatch(_SHELL_OPERATOR, word):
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
    at, text = hook.locate(Place()), hook.handler.summary
    for name, place in _relied_on(hook):
        if name not in hook.placeholders:
            owner = "a skill's text" if "SKILL" in name else "a plugin's hooks"
            message = f"{name} exists only in {owner}, so this hook cannot run"
            yield hook.finding(place, message, f"start the path with {hook.spelled(hook.root, place)}")
    for name in re.findall(_FOREIGN_PLACEHOLDER, text):
        if name not in hook.environment and f"{name}=" not in text:
            yield Finding(
                at, f"Claude Code does not fill in ${{{name}}}", f'start the path with "${hook.root}"'
            )
    if "${user_config." in text and not (hook.is_exec_form and hook.handler.plugin):
        message = "${user_config.KEY} is filled in only in a plugin's hook that has `args`, so this one fails"
        yield Finding(at, message, "add `args`, or read $CLAUDE_PLUGIN_OPTION_KEY")
    for place, _, path in () if hook.is_exec_form else hook.reading.paths():
        literal = re.search(r"(?:^|/)[$%{]*(?:env:)?(CLAUDE_\w+)[%}]*(?:/|$)", path)
        if literal and literal[1] in hook.placeholders:
            message = f"{literal[1]} is not expanded as it is written here, so the path leads nowhere"
            fix = "read it from the environment" if place.file else f'write "${literal[1]}", in double quotes'
            yield hook.finding(place, message, fix)


def _relied_on(hook: Hook) -> Iterator[tuple[str, Place]]:
    """The uses of a plugin's or a skill's placeholders that have no default and are not tested."""
    text = hook.handler.summary
    for name in re.findall(rf"\$\{{?({_NOT_IN_SETTINGS})\b(?!:?[-+=])", text):
        is_tested = re.search(rf'-[nz] "\$\{{?{name}', text)
        if f"{name}=" not in text and not is_tested:
            yield name, Place()
    optional = {name for fallback in hook.reading.all(Fallback) for name in fallback.variables}
    for place, path in [
        *((at, path) for at, _, path in hook.reading.paths()),
        *((one.at, one.what) for one in hook.reading.all(Unread)),
    ]:
        start = re.match(rf"\$({_NOT_IN_SETTINGS})\b", path) if place.file else None
        if start and start[1] not in optional and hook.probed.isdisjoint([start[0], os.path.basename(path)]):
            yield start[1], place


@lint("unquoted-placeholder", Severity.WARNING, each=command_hooks, repairs=True)
def unquoted_placeholder(hook: Hook) -> Iterator[Finding]:
    """A placeholder outside double quotes splits in two when the folder's path has a space.

    Write `"$CLAUDE_PROJECT_DIR"/script`, or use `args`.
    """
    consequence = "is not quoted, so the hook breaks in a folder whose path has a space"
    in_command = list(_unquoted(hook))
    for part in in_command:
        written = hook.command[part.start : part.end]
        # Inside further quotes or backquotes, new quotes could change the meaning.
        is_plain = not re.search(r"""["'`~]""", written) and "`" not in hook.command
        repair = hook.edit(part.start, part.end, f'"{written}"') if is_plain else None
        yield hook.finding(Place(), f"{written} {consequence}", f'write "{written}"', repair)
    for use in hook.reading.all(Unquoted):  # in scripts, and in the code for `bash -c`
        if use.name in hook.placeholders and (use.at.file or not in_command):
            yield hook.finding(
                use.at,
                f"${use.name} {consequence}",
                hook.how_to_quote(use.at, f'write "${use.name}"'),
            )


def _unquoted(hook: Hook) -> Iterator[tree.Parameter]:
    for command in simple_commands(hook.syntax):
        if command.words and command.words[0].literal not in ("echo", *DECLARATIONS):
            for part in (part for word in command.words for part in word.parts):
                if isinstance(part, tree.Parameter) and part.name in hook.placeholders and not part.quoted:
                    yield part
