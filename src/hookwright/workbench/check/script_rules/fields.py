"""The rule about fields that the payload lacks, and what people mean by the names that they guess."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from hookwright.analysis import facts
from hookwright.analysis.facts import Place
from hookwright.analysis.machine import payload_fields
from hookwright.protocol.events import EVENTS
from hookwright.protocol.tools import TOOLS
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, named_tools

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
_ASSIGNED = r"(?:^|[;&|){]|\bthen|\b(?:const|let|local)|:)\s*(\w+) ?=(?!=)"
_MAY_LACK = r"(?i)\b(absent|todo|not yet|future|(if|when) (available|present)|may not|not always)\b"
_TYPE_TEST = r"\s*if \(?(Array\.isArray|isinstance)\("
_IS_PRESENT = r"\W* (!==? ?(undefined|null)|is not None)"
_CLIENT_LIKE = r"CLAUDE_|TOOL_|HOOK_"
_KIND_FIELDS = ("type", "reason", "trigger", "source", "notification_type")
_MISNAMED_INPUTS = ("cmd", "filePath", "filepath")
_NOT_IN_SHELL_RESPONSE = ("exit_code", "exitCode", "returncode", "code", "status", "output")


def meaning(name: str) -> str | None:
    """The field that a guessed name stands for."""
    return _MEANT.get(name.replace("_", "").lower())


def assigned_at(hook: Hook, place: Place) -> set[str]:
    """The variables that a line sets."""
    return set(re.findall(_ASSIGNED, hook.reading.line(place)))


def is_never_used(hook: Hook, place: Place) -> bool:
    """Whether a script's line only sets a variable that no other line has."""
    line = hook.reading.line(place)
    assigned = re.match(r"\s*(?:const |let |local )?(\w+) ?=(?!.*;.)", line)
    others = hook.reading.code[place.file].replace(line, "")
    return bool(place.file and assigned and not re.search(rf"\b{assigned[1]}\b", others))


def reads(hook: Hook, field: str) -> bool:
    """Whether the hook reads a field, given with dots."""
    return tuple(field.split(".")) in hook.fields_read


@lint("unknown-input-field", Severity.ERROR, each=command_hooks)
def unknown_input_field(hook: Hook) -> Iterator[Finding]:
    """The hook reads a field that this event does not carry.

    Use the documented field. A wrong name is harmless as a fallback beside the right one.
    """
    absent: dict[Place, list[FieldPath]] = defaultdict(list)
    foreign = of_another_caller(hook)
    for path, read in islice(hook.fields_read.items(), _MAX_FIELDS):
        if (
            _is_absent(hook, path)
            and path not in foreign
            and not _is_excused(hook, read)
            and not _is_unused(hook, read)
            and not _is_second_try(hook, read)
            and not _is_known_to_lack(hook, read)
        ):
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
        if len(lacking) > 1 and not meant:
            shared = [
                name
                for name in _present(hook, ()) or ()
                if all(name in payload_fields(EVENTS[one]) for one in lacking)
            ]
            fix = f"they have {', '.join(shared)}"
        doubt = hook.other_agent_doubt
        is_sought = not meant and re.search(re.escape(paths[0][-1]) + _IS_PRESENT, hook.reading.line(place))
        if is_sought or not any(_is_needed(hook, path) for path in paths):
            doubt = "it may be optional"
        elif not any(name.startswith(("tool_name", "tool_input", "prompt")) for name in meant):
            doubt = doubt or hook.length_doubt(place)  # without one of those a hook does nothing at all
        yield hook.finding(place, message, fix, doubt=doubt)


def _is_needed(hook: Hook, path: FieldPath) -> bool:
    """Whether the field is a misnamed one, or decides something. Any other may be an optional extra."""
    meant, reading = _meant_field(hook, path), hook.reading
    is_tested = any(test.path[: len(path)] == path for test in reading.all(facts.FieldTest))
    has_default = any(path in one.fields and one.has_default for one in reading.all(facts.Fallback))
    subscript = rf"""\[["']{re.escape(path[-1])}["']\]"""  # which fails if there is no such field
    if (is_tested and (meant or not has_default)) or re.search(
        subscript, reading.line(hook.fields_read[path].at)
    ):
        return True
    if meant and meant not in ("hook_event_name", *_KIND_FIELDS):
        return True
    if path[0] == "tool_input" and path[1:]:  # unless it is one more guess beside those that work
        return all(_is_absent(hook, other) for other in hook.fields_read if other[:-1] == path[:-1])
    return path[0] in ("tool_input", "tool_response")


def of_another_caller(hook: Hook) -> list[FieldPath]:
    """The fields of a request of the script's own, which it picks out by one of them before the event's."""
    paths = [path for path in hook.fields_read if path]
    foreign = list(takewhile(lambda path: _is_absent(hook, path[:1]), paths))
    if not foreign or foreign == paths or meaning(foreign[0][0]):
        return []
    line = hook.reading.line(hook.fields_read[foreign[0]].at)
    return foreign if re.search(rf"""\bif\b.*{re.escape(foreign[0][0])}\W* ===? ["']""", line) else []


def _is_unused(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether the field only goes into a variable that nothing reads, or the right one is read as well."""
    meant = _meant_field(hook, read.path) or (meaning(read.path[0]) if len(read.path) == 1 else None)
    is_read_too = meant is not None and meant != ".".join(read.path) and reads(hook, meant)
    return is_read_too or is_never_used(hook, read.at)


def _is_known_to_lack(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether a comment or a test of its type allows for its absence, and the payload has nothing better."""
    comments = re.findall(r"(?m)^[ \t]*(?:#|//).*", hook.reading.code[read.at.file])
    about_it = (comment for comment in comments if re.search(rf"\b{re.escape(read.path[-1])}\b", comment))
    is_tested = read.at.file is not None and re.match(_TYPE_TEST, hook.reading.line(read.at)) is not None
    is_said = any(re.search(_MAY_LACK, comment) for comment in about_it)
    return (is_tested or is_said) and not _meant_field(hook, read.path)


def _is_second_try(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether a field that exists is read instead: into the same variable, or by another way to its name."""
    line = hook.reading.line(read.at)
    names = assigned_at(hook, read.at)
    ends = {path[-1] for path in hook.fields_read if path[: len(read.path)] == read.path}
    for other in islice(hook.fields_read.values(), _MAX_FIELDS) if read.at.file else ():
        is_whole = not any(path[:-1] == other.path for path in hook.fields_read)
        if (
            other.at.file != read.at.file
            or not is_whole
            or any(_is_absent(hook, other.path[:end]) for end in (1, 2))
        ):
            continue
        if other.path[-1] in ends and len(other.path) > 1:
            return True
        if other.at == read.at and re.search(r" if .* else | \? .* : ", line):
            return True
        if other.at != read.at and names & assigned_at(hook, other.at):
            return True
    return False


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
    if path[:-1] == ("tool_input",) and present is None and hook.handler.matcher in (None, "", "*"):
        return hook.event.is_tool_event and path[-1] in _MISNAMED_INPUTS
    if path[0] == "tool_response":  # it has further fields at times
        return present is not None and path[-1] in _NOT_IN_SHELL_RESPONSE
    return present is not None and path[-1] not in (*present, "edits")


def _is_excused(hook: Hook, read: facts.FieldRead) -> bool:
    """Whether the read is a fallback, or is there for another event or tool that the code serves."""
    path = read.path
    for fallback in hook.reading.all(facts.Fallback):
        works = not all(_is_absent(hook, one[:1]) or _is_absent(hook, one[:2]) for one in fallback.fields)
        works |= any(
            one[0] in payload_fields(event)
            for one in fallback.fields
            if len(one) == 1
            for event in hook.other_events(read.at)
        )
        # A row of guesses is made in the knowledge that they may all fail, and here there is nothing better.
        works |= len(fallback.fields) > 2 and not any(_meant_field(hook, field) for field in fallback.fields)
        works |= fallback.has_other
        # Beside a setting of the hook's own, the field is one more optional way to give it.
        works |= any(not (meaning(name) or re.match(_CLIENT_LIKE, name)) for name in fallback.variables)
        if works and any(field[: len(path)] == path for field in fallback.fields):
            return True
    if len(path) == 1:
        launched = (None, *(launch.source.path for launch in hook.reading.all(facts.Launch)))
        is_general = read.at.file not in launched or hook.reading.mentions("hook_event_name")
        serves = EVENTS.values() if is_general else hook.other_events(read.at)
        return any(path[0] in payload_fields(event) for event in serves) and not _meant_field(hook, path)
    siblings = (other for other in hook.fields_read if other[:-1] == path[:-1])
    of_some_tool = any(path[-1] in (*tool.required, *tool.optional) for tool in TOOLS.values())
    is_general = reads(hook, "tool_name") or any(not _is_absent(hook, sibling) for sibling in siblings)
    return path[0] == "tool_input" and of_some_tool and is_general


def _meant_field(hook: Hook, path: FieldPath) -> str | None:
    # On such events, a field that names a kind is most often the one that matchers are held against.
    if path[0] in _KIND_FIELDS and len(path) == 1 and hook.event.matches in _KIND_FIELDS:
        return hook.event.matches
    meant = meaning(path[-1])
    if (
        meant
        and meant.split(".")[0] in payload_fields(hook.event)
        and meant.split(".")[: len(path) - 1] == [*path[:-1]]
    ):
        return meant if meant != ".".join(path) and not _is_absent(hook, tuple(meant.split("."))) else None
    plain = path[-1].replace("_", "").lower()
    same = (name for name in _present(hook, path[:-1]) or () if name.replace("_", "") == plain)
    return next((".".join([*path[:-1], name]) for name in same), None)
