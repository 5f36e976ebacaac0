"""Programs that Python and JavaScript start, and the arguments that they are started with."""

from __future__ import annotations

import re
from functools import partial

from hookwright.analysis import facts, launch
from hookwright.analysis.code import contents, methods
from hookwright.analysis.code.objects import Call, File, Library
from hookwright.analysis.flow import Way
from hookwright.analysis.machine import STDIN, Variable
from hookwright.analysis.sources import Language
from hookwright.analysis.values import UNKNOWN, Choice, Origin, Value, is_known

SPAWNERS = (
    "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen"
    " subprocess.getoutput os.system os.popen os.execv os.execvp child_process.exec child_process.execFile"
    " child_process.spawn Bun.spawn execa execa.execa"
)


def spawn(call: Call) -> Value:
    """Follow a child process, and give what the caller gets back."""
    machine = call.machine
    stdio = call.option("stdio")
    if call.module.is_python:
        inherits = not (
            call.option("capture_output") or "stdout" in call.keywords or re.search("output|popen", call.name)
        )
    else:
        inherits = stdio == "inherit" or (isinstance(stdio, list) and stdio[1:2] == ["inherit"])
    given = call.option("input")
    shares_stdin = given is None and (
        stdio == "inherit" or (call.module.is_python and "stdin" not in call.keywords)
    )
    is_quiet = not inherits or "stderr" in call.keywords
    sinks = machine.sinks | ({"2": None} if is_quiet else {})
    stdin = machine.stdin if shares_stdin else UNKNOWN if given is None else given
    with machine.setting(stdin=stdin, sinks=sinks, cwd=machine.cwd, has_moved=machine.has_moved):
        if call.option("cwd"):
            machine.change_directory(call.option("cwd"))
        start = partial(_start, call)
        output, status = (UNKNOWN, start()) if inherits else machine.capture(start)
    redirected = call.keywords.get("stdout")
    if isinstance(redirected, Library | File):
        contents.write_to(machine, redirected, machine.derived(output))
    result = machine.derived(output, status, None if stdin is STDIN else stdin)
    raises = call.option("check") or re.search(r"check_|process\.exec|execa", call.name)
    # A whole command that the user supplies is most often their check.
    is_check = Origin.CHECK in machine.origins(output, status) or isinstance(call.arg(0, "args"), Variable)
    if raises and is_check:
        call.module.program.raised["CalledProcessError"] = Origin.CHECK
    methods.call_unknown(call._replace(receiver=result))
    is_text = call.name in ("subprocess.check_output", "subprocess.getoutput", "child_process.exec")
    return output if is_text and is_known(output) else result


def _start(call: Call) -> Value:
    machine, command = call.machine, call.arg(0, "args")
    if isinstance(command, Choice):
        calls = [call._replace(args=[option, *call.args[1:]]) for option in command.options]
        return machine.fork([(Way.TEST, partial(_start, one)) for one in calls])
    rest = call.arg(1)
    words = command if isinstance(command, list) else [command, *(rest if isinstance(rest, list) else [])]
    if call.name.startswith("os.exec"):
        del words[1:2]
    has_shell = is_known(call.option("shell")) and call.option("shell")
    if has_shell or re.search(r"system|popen|getoutput|process\.exec$", call.name):
        return launch.run_code(machine, machine.join(words, " "), Language.SH, ["sh"])
    return launch.run(machine, [machine.text(word) for word in words]) if words else UNKNOWN


def add_argument(call: Call) -> Value:
    """Give one of argparse's options the value that the command line gives it."""
    program, names = call.module.program, [name for name in call.args if isinstance(name, str)]
    given = [part for word in program.argv.given for part in word.split("=", word.startswith("--"))]
    if not names or not all(map(is_known, given)):
        return None
    position = next((given.index(name) for name in names if name in given), None)
    action = call.keywords.get("action")
    value: Value = UNKNOWN
    if not names[0].startswith("-"):
        if not given and "nargs" not in call.keywords:
            call.machine.note(facts.MissingArgument(call.machine.at, names[0]))
        if len(given) == 1 and not given[0].startswith("-") and not {"nargs", "type"} & call.keywords.keys():
            value = given[0]
    elif action == "store_true":
        value = position is not None
    elif action is None and getattr(call.keywords.get("type"), "name", "str") == "str":
        value = (
            call.keywords.get("default") if position is None else call.machine.member([*given], position + 1)
        )
    name = call.keywords.get("dest") or max(names, key=len).lstrip("-").replace("-", "_")
    program.options.scope.set(str(name), value)
    return None


def add_subparsers(call: Call) -> Value:
    """Give argparse's subcommand the first argument, if that is surely it."""
    given, name = call.module.program.argv.given, call.keywords.get("dest")
    if isinstance(name, str) and not (given and given[0].startswith("-")):
        call.module.program.options.scope.set(name, given[0] if given else None)
    return UNKNOWN
