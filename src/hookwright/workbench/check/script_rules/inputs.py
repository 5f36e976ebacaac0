"""Rules about how a hook gets its input."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.fields import meaning, reads
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks
from hookwright.workbench.scripts import facts
from hookwright.workbench.scripts.facts import Place

_VARIABLE_MEANT = {
    "CLAUDE_SESSION_ID": "CLAUDE_CODE_SESSION_ID",
    **{
        f"CLAUDE_{name}": "CLAUDE_PROJECT_DIR"
        for name in "PROJECT PROJECT_ROOT PROJECT_PATH WORKSPACE ROOT".split()
    },
    **{f"CLAUDE_PLUGIN{name}": "CLAUDE_PLUGIN_ROOT" for name in ("_DIR", "_PATH", "S_ROOT")},
}
# A script may take these as settings of its own, so they count only in the command itself.
_MEANT_IN_COMMAND = {
    **dict.fromkeys(("PROJECT_DIR", "PROJECT_ROOT", "PROJECT_PATH", "WORKSPACE_DIR"), "CLAUDE_PROJECT_DIR"),
    **dict.fromkeys(("PLUGIN_ROOT", "PLUGIN_DIR"), "CLAUDE_PLUGIN_ROOT"),
    "SESSION_ID": "CLAUDE_CODE_SESSION_ID",
}
_INVENTED = re.compile(
    r"CLAUDE_(CODE_)?(TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG|PARAM|USE|EXIT)\w*|HOOK_(EVENT|INPUT|DATA|PAYLOAD)\w*"
    r"|STOP_\w*ACTIVE|MODEL)|TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG)\w*"
)
# In a script these could be settings of its own. In the command itself they are meant as the client's.
_LIKE_INPUT = re.compile(
    r"(?!CLAUDE_(CODE|ENV|PLUGIN)_)CLAUDE_\w*(FILES?|PATHS?|EDIT|COMMAND|PROMPT|INPUT|OUTPUT|MESSAGE"
    r"|EXIT_CODE|RESULT|RESPONSE|CONTENT|REASON|STDOUT|STDERR)"
    r"|(EDITED_|CHANGED_)?FILE(_?PATH)?S?|COMMAND|(USER_)?PROMPT|ARGUMENTS|HOOK_(INPUT|DATA|PAYLOAD|EVENT\w*)|file(_path)?"
)
# Go's templates, which docker and gh take, have `{{.Name}}` and `{{end}}`.
_TEMPLATE = re.compile(r"\{\{ *(\.(?=tool_)|(?!end|else))\$?[A-Za-z][\w.]* *\}\}|\$\{tool_\w+\.[\w.]+\}")
_FORMAT_FIELD = r"(?<![$\w])\{(file|file_?path|tool_input\.\w+)\}"
_INPUT_WORDS = re.compile(r"file|path|command|cmd|input|json|tool|prompt|payload|event", re.IGNORECASE)
_OPTION = re.compile(r"--\w|\bcase\b")
# A default that is not empty shows that the argument is optional.
_DEFAULT = re.compile(r"""(\$\{\d:?-|\belse |\|\| ?|\?\? ?)(?![ {}]|""|''|None|null|exit|["']\{\})""")


def _has_subject(hook: Hook) -> bool:
    """Whether the event is about a call or a prompt, which a hook will want to look at."""
    return hook.event.is_tool_event or hook.event.name == "UserPromptSubmit"


@lint("unknown-env-var", Severity.ERROR, each=command_hooks)
def unknown_env_var(hook: Hook) -> Iterator[Finding]:
    """The hook reads an environment variable that Claude Code never sets, such as `CLAUDE_FILE_PATHS`.

    Read the JSON on stdin. A variable of your own belongs under `env` in the settings.
    """
    variables = hook.reading.all(facts.VariableRead)
    names = {read.name for read in variables}
    fallbacks = hook.reading.all(facts.Fallback)
    for read in {read.name: read for read in reversed(variables)}.values():
        name = read.name
        variable = _VARIABLE_MEANT.get(name) or (None if read.at.file else _MEANT_IN_COMMAND.get(name))
        field = meaning(name.removeprefix("CLAUDE_"))
        needs_input = _has_subject(hook) and not hook.reading.has(facts.StdinRead)
        is_bare = _LIKE_INPUT.fullmatch(name) and (needs_input or not read.at.file)
        if not (variable or _INVENTED.fullmatch(name) or is_bare or (field and name.startswith("CLAUDE_"))):
            continue
        has_fallback = any(name in one.variables and (one.fields or one.has_other) for one in fallbacks)
        is_optional_root = (
            variable and "SESSION" not in name and any(name in one.variables for one in fallbacks)
        )
        if has_fallback or is_optional_root or variable in names or (field and reads(hook, field)):
            continue
        if field == "tool_input" and hook.reading.all(facts.StdinRead):
            continue
        fix = f"use {variable}" if variable else f"read {field or 'it'} from the JSON on stdin"
        yield Finding(hook.locate(read.at), f"Claude Code never sets {name}, so the hook finds it empty", fix)


@lint("input-not-from-stdin", Severity.ERROR, each=command_hooks)
def input_not_from_stdin(hook: Hook) -> Iterator[Finding]:
    """The hook expects its input as an argument or a `{{template}}`.

    Claude Code passes no arguments and fills in no templates. Read the JSON on stdin.
    """
    fix = "read the JSON on stdin, for example with jq -r .tool_input.file_path"
    reading, text = hook.reading, hook.handler.summary
    template = _TEMPLATE.search(text) or (not reading.has(facts.StdinRead) and re.search(_FORMAT_FIELD, text))
    if template:
        yield Finding(
            hook.locate(Place()), f"nothing fills in {template[0]}, so it is passed as it stands", fix
        )
    if reading.has(facts.StdinRead, facts.Unread) or reading.mentions("stdin"):
        return
    for missing in reading.all(facts.MissingArgument):
        line = reading.line(missing.at)
        is_first = missing.name in ("$1", "$@", "argv[1]", "argv[2]") and not _OPTION.search(line)
        if not _DEFAULT.search(line) and (_INPUT_WORDS.search(line) or (is_first and _has_subject(hook))):
            yield Finding(
                hook.locate(missing.at), f"the command passes no {missing.name}, so it is empty", fix
            )
            return


@lint("stdin-read-twice", Severity.ERROR, each=command_hooks)
def stdin_read_twice(hook: Hook) -> Iterator[Finding]:
    """The hook reads stdin a second time, and gets nothing.

    Read it once into a variable, and hand that to each reader.
    """
    for read in hook.reading.all(facts.StdinRead):
        if first := read.drained_at:
            where = (
                f"line {first.line} of {first.file.name}" if first.file else "an earlier part of the command"
            )
            message = f"{where} has already read all of stdin, so this read gets nothing"
            yield Finding(hook.locate(read.at), message, "read stdin once, into a variable")
            return
