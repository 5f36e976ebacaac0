"""What a tool call may change, as far as its event shows."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from hookwright.protocol.tools import CHANGE_TOOLS, TOOLS_THAT_CHANGE_NO_FILE
from hookwright.sdk import Event, PostToolUse, PostToolUseFailure, ToolEvent, tools
from hookwright.system.paths import absolute, posix

_LONGEST_SUMMARY = 1000
_MOST_PATHS = 200
_MOST_UNKNOWNS = 3


def parts(event: Event) -> list[ToolEvent]:
    """The events of the host's one call. A patch has one for each file, and they make one step."""
    return [part for part in event._parts or [event] if isinstance(part, ToolEvent)]


def is_last_part(event: ToolEvent) -> bool:
    """Whether the hooks have seen all of the call."""
    return event is parts(event)[-1]


def call_id(event: ToolEvent) -> str:
    return parts(event)[0].tool_use_id


def is_refused(event: ToolEvent) -> bool:
    """Whether an earlier hook has stopped the call."""
    return _has_verdict(event, "deny")


def is_questioned(event: ToolEvent) -> bool:
    """Whether an earlier hook has put the call to the user."""
    return _has_verdict(event, "ask")


def may_write(event: ToolEvent) -> bool:
    """Whether the call is not known to only read. A command that only reads is marked for `only_read`."""
    if event.tool_name != "Bash":
        return event.tool_name not in TOOLS_THAT_CHANGE_NO_FILE
    from hookwright.shell import ShellError
    from hookwright.shell.readonly import only_reads

    with contextlib.suppress(ShellError):
        if only_reads(event.commands):
            with contextlib.suppress(OSError):
                _touch(_reading_mark(event))
            return False
    return True


def only_read(event: PostToolUse | PostToolUseFailure) -> bool:
    """Whether the call that has ended could not write. The mark saves parsing its command again."""
    if event.tool_name != "Bash":
        return event.tool_name in TOOLS_THAT_CHANGE_NO_FILE
    try:
        os.unlink(_reading_mark(event))
    except OSError:
        return False
    return True


def may_be_open(event: Event) -> bool:
    """Whether a call of this session may be open. This saves opening the store after calls that only read."""
    return not event.testing and os.path.exists(_open_mark(event))


def set_open(event: Event, *, is_open: bool) -> None:
    if is_open:
        _touch(_open_mark(event))
    else:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(_open_mark(event))


def summary(event: ToolEvent) -> str:
    """The command, or the files that the tool is given."""
    return ", ".join(map(_subject, parts(event)))[:_LONGEST_SUMMARY]


def _subject(event: ToolEvent) -> str:
    text = event.tool_input.get("command")
    if isinstance(text, str):
        return text
    return (event.path or "").removeprefix(os.path.join(event.project, ""))


def edited_file(event: ToolEvent) -> str | None:
    """The real path of the one file that the call can change, if it is a file tool's."""
    return os.path.realpath(event.path) if event.tool_name in CHANGE_TOOLS and event.path else None


def edited_files(event: ToolEvent) -> list[str]:
    """The real paths of the files that the whole call can change, if it can change no others."""
    files = [edited_file(part) for part in parts(event)]
    return list(dict.fromkeys(filter(None, files))) if all(files) else []


def named_paths(event: ToolEvent) -> list[str]:
    """The real paths that the call names or works in."""
    return list(dict.fromkeys(path for part in parts(event) for path in paths_of_part(part)))


def paths_of_part(event: ToolEvent) -> list[str]:
    """The real paths that this event alone names or works in."""
    if file := edited_file(event):
        return [file]
    paths = _in_commands(event) if event.command is not None else _in_input(event.tool_input, event.cwd)
    named = dict.fromkeys(islice((path for path in paths if "\0" not in path), _MOST_PATHS))
    links = (os.path.split(path) for path in named if os.path.islink(path))  # A call may mean either end.
    ends = [os.path.join(os.path.realpath(folder), name) for folder, name in links]
    return list(dict.fromkeys([*ends, *map(os.path.realpath, named)]))


def only_tests(event: ToolEvent) -> bool:
    """Whether the call only runs tests or type checks."""
    if event.tool_name != "Bash":
        return False
    from hookwright.shell import ShellError, readonly

    with contextlib.suppress(ShellError):
        return readonly.only_tests(event.commands)
    return False


def targets(event: ToolEvent) -> list[str]:
    """The paths that the words of a line's writing commands stand for, with `*` for what a loop fills in."""
    from hookwright.shell import ShellError
    from hookwright.shell.readonly import only_reads

    found = []
    with contextlib.suppress(ShellError):
        for command in event.commands:
            if command.remote or not command.cwd.known or only_reads([command]):
                continue
            folder = os.path.realpath(command.cwd)
            for word in (*command.args, *(each.target for each in command.redirects if each.writes)):
                text = "".join(part if isinstance(part, str) else "*" for part in word.parts)
                text = re.sub(r"^[\w-]+=", "", text)
                # A name that is wholly unknown would fit whatever else was written there.
                if re.search(r"\w", os.path.basename(text)) and text.count("*") <= _MOST_UNKNOWNS:
                    found.append(os.path.normpath(os.path.join(folder, text)))
    return list(dict.fromkeys(found))[:_MOST_PATHS]


def goes_on(event: PostToolUse | PostToolUseFailure) -> bool:
    """Whether the call has left a command running."""
    response = event.raw.get("tool_response")
    if event.tool_name == "Monitor" or (isinstance(response, Mapping) and response.get("backgroundTaskId")):
        return True
    if not isinstance(event.tool, tools.Shell):
        return False
    if event.tool.run_in_background:
        return True
    lines = event.tool.command.split("\n")
    return any(
        re.search(r"(?<![&|<>\\])&\s*(?:$|[)}]|(?:sleep|echo|disown)\b)", line)
        for line in lines
        if "&" in line
    )


def _in_commands(event: ToolEvent) -> Iterator[str]:
    """Only what may lie outside the project matters, so plain relative words are passed over."""
    from hookwright.shell import ShellError
    from hookwright.shell.readonly import only_reads

    try:
        commands = [command for command in event.commands if not command.remote]
    except ShellError:
        yield event.cwd
        return
    for command in commands:
        yield from (str(each.path) for each in command.redirects if each.writes and each.path.known)
        if command.is_wrapper or not command.cwd.known or only_reads([command]):
            continue
        yield str(command.cwd)
        is_inside = f"{command.cwd}/".startswith(f"{posix(event.project)}/")
        for argument in command.args:
            word = argument.after(argument.find("=") + 1) if re.match(r"[\w-]+=", argument) else argument
            if not word.known or not word or word.startswith("-") or "\n" in word or "://" in word:
                continue
            path = command.path(word)
            if path.pattern and not (is_inside and path.startswith(f"{command.cwd}/")):
                import glob

                yield from glob.iglob(path)
            elif not path.pattern:
                yield str(path)


def _in_input(value: object, cwd: str) -> Iterator[str]:
    """The strings in a tool's input that are written as paths."""
    if isinstance(value, str):
        if re.match(r"(?:file://)?(?:~?/|\.\./|[A-Za-z]:[/\\])[^\n]{1,1000}\Z", value):
            yield absolute(value.removeprefix("file://"), cwd)
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _in_input(item, cwd)


def _has_verdict(event: Event, kind: str) -> bool:
    return any(
        verdict.kind == kind
        for part in parts(event)
        for result in part.results
        for verdict in result.verdicts
    )


def _reading_mark(event: ToolEvent) -> str:
    return os.path.join(event.state_folder, "reads-" + event.tool_use_id[-60:].encode(errors="replace").hex())


def _open_mark(event: Event) -> str:
    return os.path.join(event.state_folder, "open-calls")


def _touch(path: str) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
