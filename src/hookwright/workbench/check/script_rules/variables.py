"""The rule about environment variables that people expect of the client, and that it never sets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.machine import payload_fields
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.fields import assigned_at, is_never_used, meaning, reads
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks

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
_INVENTED = (
    r"CLAUDE_(CODE_)?(TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG|PARAM|USE|EXIT)\w*|HOOK_(EVENT|INPUT|DATA|PAYLOAD)\w*"
    r"|STOP_\w*ACTIVE|MODEL)|TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG|COMMAND)\w*"
)
_SUBJECT = r"(?i)tool|file|prompt|command|input|output|message|result|response|active"
# Words that are no field's own, but that people put into the names that they guess.
_GUESSED_WORDS = "hook last current edited changed modified file path transcript reason".split()
# In a script these could be settings of its own. In the command itself they are meant as the client's.
_LIKE_INPUT = (
    r"(?!CLAUDE_(CODE|ENV|PLUGIN)_)CLAUDE_\w*(FILES?|PATHS?|EDIT|COMMAND|PROMPT|INPUT|OUTPUT|MESSAGE"
    r"|EXIT_CODE|RESULT|RESPONSE|CONTENT|REASON|STDOUT|STDERR)"
    r"|(EDITED_|CHANGED_)?FILE(_?PATH)?S?|COMMAND|(USER_)?PROMPT|ARGUMENTS|HOOK_(INPUT|DATA|PAYLOAD|EVENT\w*)|file(_path)?"
)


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
        is_sure = variable or re.fullmatch(_INVENTED, name) or (field and name.startswith("CLAUDE_"))
        is_optional = any(name in one.variables and one.has_default for one in fallbacks)
        names_field = "_" in name and not read.at.file and field in hook.event.fields
        if not (is_sure or ((names_field or _is_likely_guess(hook, read)) and not is_optional)):
            continue
        has_fallback = any(name in one.variables and (one.fields or one.has_other) for one in fallbacks)
        is_optional_root = (
            variable and "SESSION" not in name and any(name in one.variables for one in fallbacks)
        )
        if has_fallback or is_optional_root or variable in names or (field and reads(hook, field)):
            continue
        if hook.reading.has(facts.StdinRead) and _is_extra(hook, read, field):
            continue
        fix = f"use {variable}" if variable else f"read {field or 'it'} from the JSON on stdin"
        message = f"Claude Code never sets {name}, so the hook finds it empty"
        yield hook.finding(read.at, message, fix, doubt=_doubt(hook, read, has_default=is_optional))


def _doubt(hook: Hook, read: facts.VariableRead, *, has_default: bool) -> str:
    """Why the hook may work though the variable is empty."""
    reading, name = hook.reading, read.name
    if read.at.file is None:
        return "the script takes no argument" if _is_ignored_argument(hook, name) else ""
    if is_never_used(hook, read.at) or (has_default and reading.line(read.at).lstrip().startswith("echo")):
        return "nothing depends on it"
    is_tested = f"${name}" in hook.probed or any(name in one.variables for one in reading.all(facts.Fallback))
    is_detail = not re.search(_SUBJECT, name)
    # Each of these is a sign that a script can do without the variable, and one alone is too weak.
    if sum([any(hook.fields_read), is_tested, is_detail]) > 1:
        return "it may be optional"
    if hook.other_agent_doubt:
        return hook.other_agent_doubt
    return hook.length_doubt(read.at) if is_detail or reading.has(facts.StdinRead) else ""


def _is_ignored_argument(hook: Hook, name: str) -> bool:
    """Whether the command only hands the variable to a script that never looks at its arguments."""
    scripts = [text for file, text in hook.reading.code.items() if file]
    is_last_word = (
        re.search(rf'\.\w+"? "?\$\{{?{name}\}}?"?$', hook.command) and hook.command.count(name) == 1
    )
    takes_arguments = any(re.search(r"\$\{?[1@*]|argv|argparse|\.args", text) for text in scripts)
    return bool(is_last_word and scripts and not takes_arguments)


def _is_extra(hook: Hook, read: facts.VariableRead, field: str | None) -> bool:
    """Whether a hook that reads stdin takes the variable only as another way to get the same."""
    if field == "tool_input" or (field and hook.reading.matches(rf"""["']{field.split(".")[-1]}\\?["']""")):
        return True
    places = (one.at for one in hook.reading.all(facts.StdinRead) if one.at != read.at)
    return any(
        place.file == read.at.file and assigned_at(hook, place) & assigned_at(hook, read.at)
        for place in places
    )


def _is_likely_guess(hook: Hook, read: facts.VariableRead) -> bool:
    """Whether a name that could be a setting of the hook's own is here meant as the client's."""
    if read.at.file and hook.reading.has(facts.StdinRead):
        return False
    if re.fullmatch(_LIKE_INPUT, read.name) and (hook.has_subject or not read.at.file):
        return True
    if hook.reading.has(facts.Unread):  # code that was not read may have set it
        return False
    bare = re.sub("^CLAUDE_(CODE_)?", "", read.name)
    event, words = hook.event, bare.lower().split("_")
    # Other tools set the likes of SESSION_ID, so without the prefix only the event's own fields count.
    fields = event.fields if bare == read.name else payload_fields(event)
    known = {
        *re.findall("[a-z]+", re.sub("(?=[A-Z])", " ", " ".join([event.name, *fields])).lower()),
        *_GUESSED_WORDS,
    }
    return len(words) > 1 and known.issuperset(words) and read.name != "CLAUDE_CODE_SESSION_ID"
