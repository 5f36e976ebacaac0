"""Rules about how a hook gets its input, and what it does with the file path."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from hookwright.protocol.events import EVENTS
from hookwright.protocol.tools import TOOLS
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.subjects import PLAIN_PROGRAMS, Hook, command_hooks, named_tools
from hookwright.workbench.scripts import facts
from hookwright.workbench.scripts.facts import Place
from hookwright.workbench.scripts.machine import payload_fields

FieldPath = tuple[str, ...]

_MAX_FIELDS = 100
_FILE_PATH = "tool_input.file_path"
# What people call a field, in lower case and without underscores, and the field that they mean.
_MEANT = {
    name: field
    for field, names in {
        _FILE_PATH: "file files filepath filepaths filename path editedfile changedfiles toolinputpath "
        "toolinputfilepath toolfilepath targetfile modifiedfiles toolfile",
        "tool_input.command": "command cmd bashcommand toolinputcommand toolcommand",
        "tool_input": "toolinput input parameters params args arguments toolargs toolparams toolparameters",
        "tool_name": "tool toolname name tooltype",
        "tool_response": "toolresult tooloutput toolresponse result output response",
        "prompt": "userprompt usermessage userinput prompt message content text",
        "hook_event_name": "event eventname eventtype hookevent hooktype hookname hookeventname type",
        "session_id": "sessionid session conversationid",
        "transcript_path": "transcript transcriptpath",
        "cwd": "cwd workingdir workingdirectory projectdir",
        "message": "notification notificationmessage",
        "agent_type": "agent agentname agenttype subagenttype subagentname",
    }.items()
    for name in names.split()
}
_VARIABLE_MEANT = {
    "CLAUDE_SESSION_ID": "CLAUDE_CODE_SESSION_ID",
    **{
        f"CLAUDE_{name}": "CLAUDE_PROJECT_DIR"
        for name in "PROJECT PROJECT_ROOT PROJECT_PATH WORKSPACE ROOT".split()
    },
    **{f"CLAUDE_PLUGIN{name}": "CLAUDE_PLUGIN_ROOT" for name in ("_DIR", "_PATH", "S_ROOT")},
}
_INVENTED = re.compile(
    r"CLAUDE_(CODE_)?(TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG|PARAM|USE|EXIT)\w*|HOOK_(EVENT|INPUT|DATA|PAYLOAD)\w*"
    r"|STOP_\w*ACTIVE|MODEL)|TOOL_(NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG)\w*"
)
# In a script these could be settings of its own. In the command itself they are meant as the client's.
_LIKE_INPUT = re.compile(
    r"(?!CLAUDE_(CODE|ENV|PLUGIN)_)CLAUDE_\w*(FILES?|PATHS?|EDIT|COMMAND|PROMPT|INPUT|OUTPUT|MESSAGE)"
    r"|(EDITED_|CHANGED_)?FILE(_?PATH)?S?|COMMAND|(USER_)?PROMPT|ARGUMENTS|file(_path)?"
)
# Go's templates, which docker and gh take, have `{{.Name}}` and `{{end}}`.
_TEMPLATE = re.compile(r"\{\{ *(\.(?=tool_)|(?!end|else))\$?[A-Za-z][\w.]* *\}\}|\$\{tool_\w+\.[\w.]+\}")
_INPUT_WORDS = re.compile(r"file|path|command|cmd|input|json|tool|prompt|payload|event", re.IGNORECASE)
_OPTION = re.compile(r"--\w|\bcase\b")
# A default that is not empty shows that the argument is optional.
_DEFAULT = re.compile(r"""(\$\{\d:?-|\belse |\|\| ?|\?\? ?)(?![ {}]|""|''|None|null|exit|["']\{\})""")
_MISNAMED_INPUTS = ("cmd", "filePath", "filepath")
_NOT_IN_SHELL_RESPONSE = ("exit_code", "exitCode", "returncode", "code", "status", "output")


def _meaning(name: str) -> str | None:
    return _MEANT.get(name.replace("_", "").lower())


def _reads(hook: Hook, field: str) -> bool:
    return tuple(field.split(".")) in hook.fields_read


@lint("unknown-env-var", Severity.ERROR, each=command_hooks)
def unknown_env_var(hook: Hook) -> Iterator[Finding]:
    """The hook reads an environment variable that Claude Code never sets, such as `CLAUDE_FILE_PATHS`.

    Read the JSON on stdin. A variable of your own belongs under `env` in the settings.
    """
    reads = hook.reading.all(facts.VariableRead)
    names = {read.name for read in reads}
    fallbacks = hook.reading.all(facts.Fallback)
    for read in {read.name: read for read in reversed(reads)}.values():
        name, variable = read.name, _VARIABLE_MEANT.get(read.name)
        field = _meaning(name.removeprefix("CLAUDE_"))
        needs_input = hook.event.is_tool_event and not hook.reading.has(facts.StdinRead)
        is_bare = _LIKE_INPUT.fullmatch(name) and (needs_input or not read.at.file)
        if not (variable or _INVENTED.fullmatch(name) or is_bare or (field and name.startswith("CLAUDE_"))):
            continue
        has_fallback = any(name in one.variables and (one.fields or one.has_other) for one in fallbacks)
        is_optional_root = (
            variable and "SESSION" not in name and any(name in one.variables for one in fallbacks)
        )
        if has_fallback or is_optional_root or variable in names or (field and _reads(hook, field)):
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
    if template := _TEMPLATE.search(hook.handler.summary):
        yield Finding(
            hook.locate(Place()), f"nothing fills in {template[0]}, so it is passed as it stands", fix
        )
    reading = hook.reading
    if reading.has(facts.StdinRead, facts.Unread) or reading.mentions("stdin"):
        return
    for missing in reading.all(facts.MissingArgument):
        line = reading.line(missing.at)
        is_first = missing.name in ("$1", "argv[1]", "argv[2]") and not _OPTION.search(line)
        if not _DEFAULT.search(line) and (
            _INPUT_WORDS.search(line) or (is_first and hook.event.is_tool_event)
        ):
            yield Finding(
                hook.locate(missing.at), f"the command passes no {missing.name}, so it is empty", fix
            )
            return


@lint("unknown-input-field", Severity.ERROR, each=command_hooks)
def unknown_input_field(hook: Hook) -> Iterator[Finding]:
    """The hook reads a field that this event does not carry.

    Use the documented field. A wrong name is harmless as a fallback beside the right one.
    """
    absent: dict[Place, list[FieldPath]] = defaultdict(list)
    for path, read in islice(hook.fields_read.items(), _MAX_FIELDS):
        if _is_absent(hook, path) and not _is_excused(hook, read) and not _is_unused(hook, read):
            absent[read.at].append(path)
    for place, paths in absent.items():
        events = sorted(event.name for event in (hook.event, *hook.other_events(place)))
        lacking = [name for name in events if paths[0][0] not in payload_fields(EVENTS[name])]
        owner = " or ".join(lacking if len(paths[0]) == 1 else named_tools(hook.handler))
        message = f"{owner} has no {' or '.join(map('.'.join, paths))}, so the hook always finds it empty"
        meant = dict.fromkeys(filter(None, (_meant_field(hook, path) for path in paths)))
        fix = (
            f"read {' and '.join(meant)}"
            if meant
            else f"it has {', '.join(_present(hook, paths[0][:-1]) or ())}"
        )
        yield Finding(hook.locate(place), message, fix if len(lacking) < 2 else "read a field that they have")


def _is_unused(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether the field only goes into a variable that nothing reads, or the right one is read as well."""
    meant, line = _meant_field(hook, read.path), hook.reading.line(read.at)
    if meant and _reads(hook, meant):
        return True
    assigned = re.match(r"\s*(?:const |let |local )?(\w+) ?=(?!.*;.)", line)
    others = hook.reading.code[read.at.file].replace(line, "")
    return bool(read.at.file and assigned and not re.search(rf"\b{assigned[1]}\b", others))


def _present(hook: Hook, holder: FieldPath) -> list[str] | None:
    """The fields of an object in the payload, where all of them are known."""
    if not holder:
        return [*hook.event.fields, *hook.event.optional, "session_id", "transcript_path", "cwd"]
    names = [name for name in named_tools(hook.handler) if name != "MultiEdit"]
    if not names or not all(name in TOOLS and TOOLS[name].required for name in names):
        return None
    if holder == ("tool_input",):
        return list(
            dict.fromkeys(key for name in names for key in (*TOOLS[name].required, *TOOLS[name].optional))
        )
    return list(TOOLS["Bash"].output) if holder == ("tool_response",) and names == ["Bash"] else None


def _is_absent(hook: Hook, path: FieldPath) -> bool:
    if len(path) <= 1:
        return bool(path) and path[0] not in payload_fields(hook.event)
    present = _present(hook, path[:-1]) if path[0] in hook.event.fields else None
    if path[:-1] == ("tool_input",) and not hook.handler.matcher and hook.event.is_tool_event:
        return path[-1] in _MISNAMED_INPUTS
    if path[0] == "tool_response":  # it has further fields at times
        return present is not None and path[-1] in _NOT_IN_SHELL_RESPONSE
    return present is not None and path[-1] not in (*present, "edits")


def _is_excused(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether the read is a fallback, or is there for another event or tool that the code serves."""
    path = read.path
    for fallback in hook.reading.all(facts.Fallback):
        works = not all(_is_absent(hook, one[:1]) or _is_absent(hook, one[:2]) for one in fallback.fields)
        works |= fallback.has_other and not _meant_field(hook, path)
        if works and any(field[: len(path)] == path for field in fallback.fields):
            return True
    if len(path) == 1:
        launched = (None, *(launch.source.path for launch in hook.reading.all(facts.Launch)))
        is_general = read.at.file not in launched or hook.reading.mentions("hook_event_name")
        serves = EVENTS.values() if is_general else hook.other_events(read.at)
        return any(path[0] in payload_fields(event) for event in serves) and not _meant_field(hook, path)
    siblings = (other for other in hook.fields_read if other[:-1] == path[:-1])
    of_some_tool = any(path[-1] in (*tool.required, *tool.optional) for tool in TOOLS.values())
    is_general = _reads(hook, "tool_name") or any(not _is_absent(hook, sibling) for sibling in siblings)
    return path[0] == "tool_input" and of_some_tool and is_general


def _meant_field(hook: Hook, path: FieldPath) -> str | None:
    meant = _meaning(path[-1])
    if (
        meant
        and meant.split(".")[0] in payload_fields(hook.event)
        and meant.split(".")[: len(path) - 1] == [*path[:-1]]
    ):
        return meant if meant != ".".join(path) and not _is_absent(hook, tuple(meant.split("."))) else None
    plain = path[-1].replace("_", "").lower()
    same = (name for name in _present(hook, path[:-1]) or () if name.replace("_", "") == plain)
    return next((".".join([*path[:-1], name]) for name in same), None)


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


@lint("path-never-matches", Severity.WARNING, each=command_hooks)
def path_never_matches(hook: Hook) -> Iterator[Finding]:
    """A relative pattern is compared with `file_path`, which is absolute.

    Strip the project root first, or start the pattern with `*/`.
    """
    tests = hook.reading.all(facts.PathTest)
    working = " ".join(test.pattern.replace("\\", "") for test in tests if test.start is None)
    reported = set()
    for test in tests:
        if test.start and test.start.rstrip("/") not in working and test.at not in reported:
            reported.add(test.at)
            message = f'file_path is absolute, so it never matches "{test.pattern}"'
            yield Finding(
                hook.locate(test.at), message, "strip the project root first, or match the path's end"
            )


@lint("path-word-split", Severity.WARNING, each=command_hooks)
def path_word_split(hook: Hook) -> Iterator[Finding]:
    """The edited file's path is unquoted or goes through plain `xargs`, so a space splits it.

    Put it in double quotes, or pass it as one item of an argument list.
    """
    for split in hook.reading.all(facts.PathSplit):
        fix = 'read it into a variable and pass "$file"' if split.by == "xargs" else "quote it"
        yield Finding(
            hook.locate(split.at), f"{split.by} splits the file's path in two if it has a space", fix
        )


@lint("no-terminal", Severity.ERROR, each=command_hooks)
def no_terminal(hook: Hook) -> Iterator[Finding]:
    """The hook opens `/dev/tty`, but hooks have no controlling terminal.

    Return `terminalSequence` to ring the bell or set the title, or the decision `ask` to ask the user.
    """
    for opened in hook.reading.all(facts.Opened):
        if opened.path == "/dev/tty" and not hook.reading.mentions("terminalSequence"):
            fix = 'print {"terminalSequence": ...}' if opened.writes else 'answer with the decision "ask"'
            yield Finding(hook.locate(opened.at), "a hook has no terminal, so /dev/tty cannot be opened", fix)


@lint("env-not-persisted", Severity.WARNING, each=command_hooks)
def env_not_persisted(hook: Hook) -> Iterator[Finding]:
    """The hook sets a variable that ends with it, or uses `CLAUDE_ENV_FILE` on an event without one.

    Append `export NAME=value` to `"$CLAUDE_ENV_FILE"` from SessionStart.
    """
    reading = hook.reading
    fix = 'append `export NAME=value` to "$CLAUDE_ENV_FILE" from a SessionStart hook'
    uses = [read for read in reading.all(facts.VariableRead) if read.name == "CLAUDE_ENV_FILE"]
    if uses and not any(event.env_file for event in (hook.event, *hook.other_events(uses[0].at))):
        message = f"{hook.event.name} hooks get no CLAUDE_ENV_FILE, so nothing that is written there lasts"
        yield Finding(hook.locate(uses[0].at), message, fix)
    if uses or not (hook.event.env_file or not reading.all(facts.Run)):
        return
    # An export that a later program can see has a use of its own.
    for fact in reversed(reading.in_order):
        is_plain = isinstance(fact, facts.Run) and fact.argv[0] in PLAIN_PROGRAMS
        if isinstance(fact, facts.Run | facts.Launch | facts.Unread) and not is_plain:
            return
        if isinstance(fact, facts.Export) and _is_only_set(hook, fact):
            message = f"{fact.name} is set only for this hook's own process, so the agent never sees it"
            yield Finding(hook.locate(fact.at), message, fix)
            return


def _is_only_set(hook: Hook, export: facts.Export) -> bool:
    """Whether the variable is not one that the script, or a library of its, sets for its own use."""
    file = export.at.file
    if export.name.startswith("GIT_"):
        return False
    if file is None:
        return True
    first = hook.reading.all(facts.Launch)[0].source
    if file != first.path or re.match(r"LC_|LANG$|PYTHON[UIDW]|NODE_NO|TZ$", export.name):
        return False
    return (
        bool(re.search("export|activate", hook.reading.line(export.at))) or first.text.count(export.name) == 1
    )
