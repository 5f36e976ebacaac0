"""Follow a command line into the script or inline code that it runs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hookwright.analysis import facts, manifests, programs
from hookwright.analysis.comparing import has_free_text
from hookwright.analysis.facts import Code, Place
from hookwright.analysis.flow import Way
from hookwright.analysis.machine import SPENT_ON_CODE, Machine
from hookwright.analysis.sources import Language, Source, language_named_by, language_run_by
from hookwright.analysis.values import HOLE, UNKNOWN, Origin, Symbol, Value, is_known
from hookwright.catalog.programs import record_of
from hookwright.catalog.records import PLAIN
from hookwright.shell import Argument
from hookwright.shell.wrappers import Inner, unwrap
from hookwright.system.paths import is_absolute

MAX_SCRIPT_DEPTH = 12
_STEPS_PER_SCRIPT = 200
_OTHER_LANGUAGE = "it is not shell, Python, JavaScript or TypeScript"


_NODE_OPTIONS = (
    "-p?e|-p|--eval|--print|eval",
    "-r --require --import --loader --env-file --input-type --cwd",
)
# For each language, a pattern of the options that give inline code, and the others that take a value.
_OPTIONS = {
    Language.SH: ("-[a-z]*c[a-z]*", "-o"),
    Language.BASH: ("-[a-z]*c[a-z]*", "-o -O --rcfile"),
    Language.PYTHON: ("-[BEISsu]*c", "-W -X"),
    Language.JAVASCRIPT: _NODE_OPTIONS,
    Language.TYPESCRIPT: _NODE_OPTIONS,
    Language.OTHER: (r"-[il]*c|-[\dailnpsw]*[eE]|-r", ""),
}


def run(machine: Machine, argv: Sequence[str]) -> Value:
    """Follow a program with its arguments, and give its status."""
    machine.step()
    names = machine.texts(argv[0])
    if len(names) == 1:
        return _run(machine, names[0], list(argv[1:]))
    with machine.setting(may_fail=True):
        bodies = [(Way.TEST, partial(_run, machine, name, list(argv[1:]))) for name in names]
        return machine.fork(bodies)


def _run(machine: Machine, name: str, args: list[str]) -> Value:
    program = posixpath.basename(name)
    if inner := _wrapped(program, args):
        _note_run(machine, name, args)
        return _run_wrapped(machine, program, inner)
    if program == "xargs":
        return programs.xargs(machine, args, partial(run, machine))
    if language := language_run_by(program):
        _note_run(machine, name, args)
        if program.removesuffix(".exe") in ("pwsh", "powershell"):
            return _powershell(machine, program, args)
        with machine.setting(shell_options=args if language.is_shell else ()):
            return _interpret(machine, program, language, args)
    if not is_known(program) or ("/" in name and _is_script(machine, name)):
        return run_file(machine, name, args)
    _note_run(machine, name, args)
    if machine.exhaustive:
        _follow_package_scripts(machine, program, args)
    return programs.describe(machine, program, args)


def _is_script(machine: Machine, name: str) -> bool:
    """Whether a path is someone's script, as opposed to an installed program."""
    return not re.match(r"/(usr|bin|sbin|opt)/", name) or machine.situation.sources.get(name).is_inside


def _note_run(machine: Machine, name: str, args: list[str]) -> None:
    argv = tuple(machine.shown(word) for word in (name, *args))
    spliced = tuple(index for index, arg in enumerate(args, 1) if has_free_text(machine, arg))
    machine.note(facts.Run(machine.at, machine.arm, argv, machine.may_fail, spliced))


def _wrapped(program: str, args: list[str]) -> Inner | None:
    """The command that a program such as `timeout` or `uv run` surely runs on this machine."""
    if language_run_by(program) is Language.PYTHON:
        return None
    inner = unwrap(record_of(program), [*map(Argument, args)])
    return (
        inner
        if inner and (inner.argv or inner.script) and not {"remote", "guess"} & {*inner.traits}
        else None
    )


def _run_wrapped(machine: Machine, program: str, inner: Inner) -> Value:
    argv = [*map(str, inner.argv)] or ["sh", "-c", str(inner.script)]
    if program == "uv" and any(name.endswith(".py") for name in machine.texts(argv[0])):
        argv = ["python", *argv]
    # A package runner brings its own programs, so whether they are on PATH does not matter.
    if (record_of(program).wraps or PLAIN).sub or "package" in inner.traits:
        machine.probe(argv[0])
    environment = machine.environment | dict(str(word).partition("=")[::2] for word in inner.assignments)
    stdin = UNKNOWN if program == "tmux" else machine.stdin  # a pane has a terminal of its own
    with machine.setting(environment=environment, cwd=machine.cwd, has_moved=machine.has_moved, stdin=stdin):
        for folder in inner.folders:
            machine.change_directory(str(folder))
        return run(machine, argv)


def _interpret(machine: Machine, program: str, language: Language, args: list[str]) -> Value:
    inline, valued = _OPTIONS[language]
    rest = args[1:] if program in ("bun", "deno") and args[:1] == ["run"] else args
    while rest and ((rest[0].startswith("-") and rest[0] != "-") or re.fullmatch(inline, rest[0])):
        option, rest = rest[0], rest[1:]
        if rest and re.fullmatch(inline, option):
            arguments = rest[1:] if language.is_shell else ["-c", *rest[1:]]
            return run_code(machine, rest[0], language, arguments or [program])
        if option == "-m" and rest:
            return _run_module(machine, rest)
        if option in ("--version", "-V", "--check") or (language.is_shell and option == "-n"):
            return programs.describe(machine, program, args)
        if language.is_shell and option == "-s":
            rest = ["-", *rest]
        elif option in valued.split() or (language.is_shell and option.endswith("o")):
            _preload(machine, option, rest[:1], language)
            rest = rest[1:]
    if args and not rest and machine.piped is None:
        return programs.describe(machine, program, args)  # options alone, as in `php -m`
    if not rest or rest[0] in ("-", "/dev/stdin"):
        code = machine.read_stdin()
        with machine.setting(stdin="" if language.is_shell else SPENT_ON_CODE):
            return run_code(machine, code, language, rest or ["-"], lines_below=1)
    if program in ("bun", "deno") and is_known(rest[0]) and not re.search(r"[./]", rest[0]):
        return programs.describe(machine, program, rest)  # a subcommand, such as `bun test`
    return run_file(machine, rest[0], rest[1:], program)


def _powershell(machine: Machine, program: str, args: list[str]) -> Value:
    """Follow PowerShell. Its options can be abbreviated, so the script is found by its suffix."""
    if any(re.fullmatch(r"(?i)-e(c|nc\w*)?", arg) for arg in args):
        return machine.evaluate_unknown(Symbol(Origin.DECODED))
    if script := next((arg for arg in args if re.fullmatch(r"(?i)[^&;|]*\.ps1", arg)), None):
        return run_file(machine, script.replace("\\", "/"), [], program)
    return run_code(machine, " ".join(args), Language.OTHER, [program])


def _preload(machine: Machine, option: str, value: list[str], language: Language) -> None:
    if option in ("-r", "--require", "--import") and value and value[0].startswith((".", "/")):
        run_file(machine, value[0], [], "node" if language is Language.JAVASCRIPT else "bun")


def _run_module(machine: Machine, argv: list[str]) -> Value:
    base = machine.path(argv[0].replace(".", "/"))
    for path in (f"{base}.py", f"{base}/__main__.py"):
        if is_known(path) and machine.situation.sources.get(path).raw:
            return run_file(machine, path, argv[1:], "python")
    machine.probe(argv[0])
    _note_run(machine, argv[0], argv[1:])
    return programs.describe(machine, argv[0], argv[1:])


def _follow_package_scripts(machine: Machine, program: str, args: list[str]) -> None:
    for name, line in manifests.package_scripts(machine, program, args):
        path = Path(machine.path("package.json"), name)
        if path not in machine.running:
            with machine.setting(running=[*machine.running, path]):
                run_code(machine, line, Language.SH, ["sh"])


def run_file(
    machine: Machine,
    name: str,
    args: Sequence[str],
    interpreter: str = "",
    follow: Callable[[Code], Value] | None = None,
) -> Value:
    """Follow a script: as a child process, or by `follow` where it is sourced."""
    names = [one for one in machine.texts(name) if one]
    if not names:
        return UNKNOWN
    if names != [name]:
        with machine.setting(may_fail=machine.may_fail or len(names) > 1):
            bodies = [partial(run_file, machine, one, args, interpreter, follow) for one in names]
            return machine.fork([(Way.TEST, body) for body in bodies])
    path = machine.path(name)
    machine.read_credentials([path])
    if path in machine.files or re.match("https?://", name):
        return _unknown_code(machine, machine.files.get(path, Symbol(Origin.DOWNLOAD)), interpreter)
    is_absent = not (is_known(path) and machine.situation.sources.get(path).raw)
    if is_absent and path.startswith(tuple(f"{folder}/" for folder in machine.downloads)):
        return _unknown_code(machine, Symbol(Origin.DOWNLOAD), "")
    if not is_known(path):
        return _unknown_code(machine, name, "")
    machine.step(_STEPS_PER_SCRIPT)
    source = machine.situation.sources.get(path)
    if interpreter.startswith("node") and not source.raw:
        found = (machine.situation.sources.get(path + ending) for ending in (".js", "/index.js"))
        source = next((one for one in found if one.raw), source)
    is_relative = not is_absolute(name) and not machine.has_moved
    machine.note(
        facts.Launch(machine.at, machine.arm, name, source, interpreter, is_relative, machine.may_fail)
    )
    code = load(machine, source, _language(source, interpreter))
    if code is None:
        if machine.exhaustive and not interpreter:
            _note_run(machine, name, list(args))
        return programs.describe(machine, source.path.name, list(args))
    with machine.setting(running=[*machine.running, source.path]):
        return follow(code) if follow else machine.start(code, [name, *args])


def _unknown_code(machine: Machine, code: Value, interpreter: str) -> Value:
    language = language_run_by(interpreter)
    if language:
        return run_code(machine, code, language, [interpreter])
    machine.write(machine.evaluate_unknown(code), program=machine.shown(code))
    return UNKNOWN


def _language(source: Source, interpreter: str) -> Language:
    """The language that a file is read in, which for a shell script is that of the shell that runs it."""
    language = language_run_by(interpreter) if interpreter else source.language
    if language in (Language.JAVASCRIPT, Language.TYPESCRIPT):
        is_typed = language_named_by(source.path.name) is Language.TYPESCRIPT
        return Language.TYPESCRIPT if is_typed else Language.JAVASCRIPT
    if not interpreter and not source.shebang and language is not Language.OTHER:
        return language if language and not language.is_shell else Language.SH
    return language or Language.OTHER


def load(machine: Machine, source: Source, language: Language) -> Code | None:
    """The code of a file, or None with a note of why it is not read."""
    why = source.problem
    if not source.exists:
        why = "it does not exist"
    elif not why and language is Language.OTHER:
        why = _OTHER_LANGUAGE
    elif len(machine.running) >= MAX_SCRIPT_DEPTH:
        why = f"it is called through more than {MAX_SCRIPT_DEPTH} other scripts"
    if why:
        machine.note(facts.Unread(machine.at, str(source.path), why, source.path))
    if why or source.path in machine.running:
        return None
    if source.path not in machine.reading.code:
        machine.reading.code[source.path] = source.text
        machine.allow_steps_for(source.text)
    return Code(source.text, language, Place(source.path), source.path)


def run_code(
    machine: Machine, code: Value, language: Language, argv: Sequence[str], lines_below: int = 0
) -> Value:
    """Follow inline code as a child process. A here-document starts some `lines_below` its command."""
    at = machine.at._replace(line=machine.at.line + lines_below)
    starts = [partial(_run_inline, machine, Code(text, language, at), argv) for text in machine.texts(code)]
    return starts[0]() if len(starts) == 1 else machine.fork([(Way.TEST, start) for start in starts])


def _run_inline(machine: Machine, code: Code, argv: Sequence[str]) -> Value:
    if not HOLE.sub("", code.text).strip():
        return _unknown_code(machine, code.text, "") if code.text.strip() else 0
    if code.language is Language.OTHER:
        machine.note(facts.Unread(machine.at, facts.INLINE, _OTHER_LANGUAGE))
        return programs.describe(machine, argv[0], [])
    machine.step(len(code.text) // 100)
    return machine.start(code, argv)


def reject(machine: Machine, code: Code, line: int, reason: str, *, is_sure: bool = True) -> Value:
    """Note that code does not parse. That is no fault if parts of it are unknown."""
    at = code.place(line)
    if not is_known(code.text):
        return machine.evaluate_unknown(code.text)
    if is_sure:
        machine.note(facts.SyntaxFault(at, code.language, reason))
    machine.note(facts.Unread(at, str(code.path or facts.INLINE), f"it does not parse: {reason}", code.path))
    return UNKNOWN
