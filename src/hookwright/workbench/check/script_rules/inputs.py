"""Rules about how a hook gets its input."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.facts import Place
from hookwright.analysis.flow import Way
from hookwright.protocol.tools import TOOLS
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.fields import assigned_at, is_never_used
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, named_tools

# Go's templates, which docker and gh take, have `{{.Name}}` and `{{end}}`.
_TEMPLATE = r"\{\{ *(\.(?=tool_)|(?!end|else))\$?[A-Za-z][\w.]* *\}\}|\$\{tool_\w+\.[\w.]+\}"
_FORMAT_FIELD = r"(?<![$\w])(\{(file|file_?path|tool_input\.\w+)\}|%(?i:file|file_?path)%)"
_CODE_OPTIONS = {
    "osascript": ("-e", "with `on run argv` and `item 1 of argv`"),
    "python": ("-c", "from sys.argv"),
    "node": ("-e", "from process.argv"),
}
_FIXED_NOTIFICATIONS = r"((permission|idle)_prompt\|?)+"
_INPUT_WORDS = r"(?i)file|path|command|cmd|input|json|tool|prompt|payload|event"
_OPTION = r"--\w|\bcase\b"
# A default that is not empty shows that the argument is optional.
_DEFAULT = r"""(\] \? |\$\{\d:?-|\belse |\|\| ?|\?\? ?)(?![ {}]|""|''|None|null|exit|["']\{\})"""


@lint("input-not-from-stdin", Severity.ERROR, each=command_hooks)
def input_not_from_stdin(hook: Hook) -> Iterator[Finding]:
    """The hook expects its input as an argument or a `{{template}}`.

    Claude Code passes no arguments and fills in no templates. Read the JSON on stdin.
    """
    reading, text, tools = hook.reading, hook.handler.summary, named_tools(hook.handler)
    fix = "read the JSON on stdin"
    if inputs := [field for name in tools if name in TOOLS for field in TOOLS[name].required]:
        fix += f", for example with jq -r .tool_input.{inputs[0]}"
    # In exec form no shell takes `${file}` for a variable.
    fields = text.replace("${", "{") if hook.is_exec_form else text
    template = re.search(_TEMPLATE, text) or (
        not reading.has(facts.StdinRead) and re.search(_FORMAT_FIELD, fields)
    )
    if template and (hook.has_subject or re.search(rf"{_INPUT_WORDS}|[_.]|cwd|session", template[0])):
        yield hook.finding(Place(), f"nothing fills in {template[0]}, so it is passed as it stands", fix)
    if reading.has(facts.StdinRead, facts.Unread) or reading.mentions("stdin"):
        return
    for missing in reading.all(facts.MissingArgument):
        line, below = reading.line(missing.at), reading.line(missing.at._replace(line=missing.at.line + 1))
        if missing.at.file and re.match(r"\s*(\?|\|\||else )", below):  # the expression goes on
            line += f" {below.strip()}"
        is_first = missing.name in ("$1", "$@", "argv[1]", "argv[2]") and not re.search(_OPTION, line)
        if not (re.search(_DEFAULT, line) or is_never_used(hook, missing.at)) and (
            re.search(_INPUT_WORDS, line) or (is_first and hook.has_subject)
        ):
            yield hook.finding(missing.at, f"the command passes no {missing.name}, so it is empty", fix)
            return


@lint("stdin-read-twice", Severity.ERROR, each=command_hooks)
def stdin_read_twice(hook: Hook) -> Iterator[Finding]:
    """The hook reads stdin a second time, and gets nothing.

    Read it once into a variable, and hand that to each reader.
    """
    for read in hook.reading.all(facts.StdinRead):
        if read.holds_code:
            message = "the code itself is on stdin, so this read gets nothing"
            yield hook.finding(read.at, message, "pass the code with -c or -e, or put it in a file")
            return
        if read.drained and not _may_be_alternative(hook, read.drained, read):
            first = read.drained.at
            where = (
                f"line {first.line} of {first.file.name}" if first.file else "an earlier part of the command"
            )
            is_harmless = hook.language_at(read.at).is_shell and is_never_used(hook, read.at)
            doubt = "nothing uses the result" if is_harmless else ""
            message = f"{where} has already read all of stdin, so this read gets nothing"
            yield hook.inference(read.at, message, "read stdin once, into a variable", doubt=doubt)
            return


def _may_be_alternative(hook: Hook, first: facts.StdinRead, second: facts.StdinRead) -> bool:
    """Whether the second read is for another way to start the script, or another use of it."""
    starts = [launch for launch in hook.reading.all(facts.Launch) if launch.source.path == second.at.file]
    if len(starts) > 1 and starts[0].may_fail:  # as in `python3 hook.py || python hook.py`
        return True
    # A test in the reader's own script may be one of whether the input is still needed.
    before = (first.arm, *(start.arm for start in starts[-1:]))
    tests = [arm for arm in second.arm.trail if arm.way is Way.TEST and not any(map(arm.holds, before))]
    is_retry = bool(assigned_at(hook, first.at) & assigned_at(hook, second.at)) and second.at.file is not None
    is_prompt = re.search(r"\binput\(|\bread .*-\w*p", hook.reading.line(second.at))
    is_elsewhere = second.at.file != first.at.file
    return any(is_elsewhere or is_retry or (is_prompt and not arm.about) for arm in tests)


@lint("payload-in-code", Severity.WARNING, each=command_hooks)
def payload_in_code(hook: Hook) -> Iterator[Finding]:
    """Text from the payload is pasted into the code of `osascript -e`, `python -c` or `node -e`.

    A quote in the text breaks the code, or runs what follows it. Pass the text as an argument.
    """
    is_fixed = re.fullmatch(_FIXED_NOTIFICATIONS, hook.handler.matcher or "")
    doubt = "the text of these notifications is the client's own" if is_fixed else ""
    for run in hook.reading.all(facts.Run):
        program = os.path.basename(run.argv[0])
        option, fix = _CODE_OPTIONS.get(program.rstrip("0123456789."), ("", ""))
        if option and any(run.argv[index - 1] == option for index in run.spliced):
            message = f"a quote in the payload breaks the code of {program} {option}, or injects into it"
            fix = f"pass the text as an argument, and read it {fix}"
            yield hook.finding(run.at, message, fix, doubt=doubt)
