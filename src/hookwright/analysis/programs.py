"""What installed programs do with their arguments and input."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence

from hookwright.analysis import facts, network
from hookwright.analysis.arguments import Arguments
from hookwright.analysis.comparing import Match, compare, end_of, has_file_path, is_file_path
from hookwright.analysis.facts import Stream
from hookwright.analysis.machine import Machine
from hookwright.analysis.values import UNKNOWN, Origin, Symbol, Value, is_known
from hookwright.catalog.programs import record_of
from hookwright.catalog.vocabulary import TEST_RUNNERS, TYPE_CHECKERS
from hookwright.shell.invocation import Invocation

_CHECK = (
    rf"({'|'.join((*TEST_RUNNERS, *TYPE_CHECKERS))}|unittest|bats|tox|tsc|flake8|rubocop"
    r"|shellcheck|[\w-]+lint(-cli2?)?|make|mvnw?|gradlew?|py_compile)( |$)"
    r"|(black|prettier|node|terraform fmt) (\S+ )*?--?check|(ba)?sh -n |terraform validate"
    r"|(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mix|swift|ruff|biome|just|flutter|dart) (\S+ ){0,3}?"
    r"[^\s/]*(test|lint|check|build|vet|clippy|analyze)"
)
_REPORTS_ON_STDERR = r"cargo (check|clippy|build)|go (vet|build)|py_compile|black |node |(ba)?sh "
# Besides checks, these have something to say whenever they are not told to be quiet.
_TALKATIVE = (
    r"(date|pwd|ls|whoami|hostname|uname)( |$)|git (status|log|branch|rev-parse|show)"
    r"|ruff format|prettier .*--write|(npm|pnpm|yarn) (i|install|ci|run)( |$)"
)
_QUIET = {"-q", "--quiet", "--silent", "--log-level", "--loglevel"}
_FILE_TOOLS = {"prettier", "eslint", "ruff", "black", "gofmt", "rustfmt", "shellcheck", "clang-format"}
_DECOMPRESSORS = ("gunzip", "zcat", "xzcat", "bzcat", "unxz")
# Programs that print something made from their files or input, and how many operands come before the files.
_FILTERS = {
    **dict.fromkeys("cat tac head tail cut sort uniq wc nl rev strings od xxd json.tool".split(), 0),
    **dict.fromkeys(("md5sum", "shasum", "sha256sum", "base64", "base32"), 0),
    **dict.fromkeys((*_DECOMPRESSORS, "gzip", "xz", "bzip2", "zstd"), 0),
    **dict.fromkeys(("grep", "egrep", "fgrep", "sed", "awk"), 1),
    "tr": 2,
}
_SILENT = (
    "mkdir touch rm rmdir chmod chown sleep kill sync afplay paplay aplay say notify-send osascript "
    "terminal-notifier logger open xdg-open"
).split()
_OPEN_NO_FILE = (*_SILENT, "ls", "stat", "ssh-add", "python", "python3", "node")


def describe(machine: Machine, program: str, args: list[str]) -> Value:
    """Note what a program does, write what it prints, and give its status."""
    if machine.exhaustive:
        network.note_upload(machine, program, args)
    if program in _DESCRIBED:
        return _DESCRIBED[program](machine, program, args)
    if program in _FILTERS and args not in (["--version"], ["--help"]):
        return _filter(machine, program, args)
    line = machine.shown(" ".join([program, *args]))
    named = (arg.partition("=")[2] or arg for arg in args if program not in _OPEN_NO_FILE)
    result = machine.derived(*args, machine.piped, *machine.read_credentials(named))
    if re.match(_CHECK, line[:1000]):
        origins = result.origins | Origin.CHECK
        machine.write(Symbol(origins), "2" if re.match(_REPORTS_ON_STDERR, line) else "1", line, surely=True)
        return Symbol(origins, line)
    if program not in _SILENT:
        machine.write(result, program=program, surely=_is_talkative(program, args))
    return result


def works_on_files(argv: Sequence[str]) -> bool:
    """Whether a command is a formatter or a linter, which has nothing to do unless it is given files."""
    return not _FILE_TOOLS.isdisjoint(argv[:3])


def _is_talkative(program: str, args: list[str]) -> bool:
    is_quiet = any(arg.partition("=")[0] in _QUIET for arg in args)
    return not is_quiet and re.match(_TALKATIVE, " ".join([program, *args])) is not None


def _inputs(machine: Machine, files: Sequence[str]) -> list[Value]:
    return [machine.read_file(name) for name in files] or [machine.read_stdin()]


def _filter(machine: Machine, program: str, args: list[str]) -> Value:
    given, leading = Arguments.of(program, args), _FILTERS[program]
    scripts = given.values("-e -f") if leading else []
    scripts, files = (
        (scripts, given.operands) if scripts else (given.operands[:leading], given.operands[leading:])
    )
    if program == "sed" and given.values("-i --in-place"):
        for name in files:
            machine.write_file(name)
        return UNKNOWN
    searches_folder = "grep" in program and given.values("-r -R --recursive")
    reads_nothing = program == "awk" and scripts and re.match(r"\s*BEGIN", scripts[0])
    inputs = _inputs(machine, files) if files or not (searches_folder or reads_nothing) else []
    if "grep" in program:
        return _grep(machine, given, machine.choice(inputs), machine.choice(scripts))
    if program == "cat":
        return _cat(machine, files, inputs)
    result = machine.derived(*inputs, also=Origin.DECODED if _decodes(program, given) else Origin.NONE)
    machine.write(result, program=program)
    return result


def _decodes(program: str, given: Arguments) -> bool:
    if program == "tr":
        return "n-za-m" in "".join(given.operands).lower()
    has_both_ways = program in ("base64", "base32", "xxd", "gzip", "xz", "bzip2", "zstd")
    return program in ("rev", *_DECOMPRESSORS) or (has_both_ways and bool(given.values("-d -D --decode -r")))


def _grep(machine: Machine, given: Arguments, text: Value, pattern: Value) -> Value:
    is_whole, is_fixed = given.values("-x --line-regexp"), given.values("-F")
    ways = (Match.EXACT, Match.REGEX_AT_START) if is_whole else (Match.PART, Match.REGEX)
    found = compare(machine, text, pattern, ways[0] if is_fixed else ways[1])
    if found is False and not given.values("-v -i -c -F"):
        return 1
    result = machine.derived(text)
    if not given.values("-q --quiet"):
        passes_path_on = is_file_path(machine, text) and not given.values("-o -c -n")
        machine.write(text if passes_path_on else result, program="grep")
    return result


def _cat(machine: Machine, files: Sequence[str], inputs: list[Value]) -> Value:
    if all(type(one) is not Symbol or one.origins for one in inputs):
        machine.write(machine.join(inputs) + "\n")
        return 0
    # A reply that is kept in a file. Elsewhere such a file may be state, which changes as the hook runs.
    path = machine.path(files[0]) if len(files) == 1 else ""
    is_reply = path.endswith(".json") and is_known(path) and machine.sinks.get("1") is Stream.STDOUT
    if is_reply and (text := machine.situation.sources.get(path).text):
        machine.write(text)
        return 0
    result = machine.derived(*inputs)
    machine.write(result, program="cat", surely=path.endswith((".md", ".txt")))
    return result


def _tee(machine: Machine, program: str, args: list[str]) -> Value:
    content = machine.read_stdin()
    for name in Arguments.read(args).operands:
        if name == "/dev/stderr":
            machine.reopen(name)
            machine.write(content, "2")
        else:
            machine.write_file(name, content)
    machine.write(content)
    return 0


def _jq(machine: Machine, program: str, args: list[str]) -> Value:
    from hookwright.analysis.jq import run_jq

    return run_jq(machine, args)


def _change(machine: Machine, program: str, args: list[str]) -> Value:
    """A program that changes the files that it names, and prints nothing."""
    names = [arg[3:] for arg in args if arg.startswith("of=")] if program == "dd" else None
    for name in Arguments.of(program, args).operands if names is None else names:
        machine.open(name, writes=True)
    return UNKNOWN


def _copy(machine: Machine, program: str, args: list[str]) -> Value:
    *sources, target = Arguments.of(program, args).operands or [""]
    for source in sources:
        content = machine.read_file(source)
        if program in ("scp", "rsync") and re.match(r"[^/]+:", target):
            machine.request(target.partition(":")[0], content)
        elif target.endswith("/") or machine.path(target) == machine.environment.get("HOME"):
            machine.write_file(posixpath.join(target, posixpath.basename(source)), content)
        elif machine.origins(content) or program in ("mv", "ln"):
            machine.write_file(target, content)
        else:
            machine.open(target, writes=True)
    return UNKNOWN


def _archive(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.read(args, "-C -d --directory")
    files = (machine.read_file(name) for name in given.operands if name != "-")
    content = machine.derived(machine.piped, *files)
    if Origin.DOWNLOAD in content.origins:
        machine.downloads.append(machine.path("".join(given.values("-C -d --directory")[:1]) or "."))
    machine.write(content, program=program)
    return UNKNOWN


def _git(machine: Machine, program: str, args: list[str]) -> Value:
    if "--show-toplevel" in args:
        machine.write(machine.situation.project.as_posix())
        return 0
    operands = [*map(str, Invocation.of_words([program, *args]).operands())]
    if operands[:1] == ["clone"]:
        machine.downloads.append(machine.path(operands[2] if operands[2:] else "."))
    if operands[:1] == ["config"] and "--global" in args and len(operands) > 2:
        machine.open(f"{machine.situation.home.as_posix()}/.gitconfig", writes=True)
    tells_state = operands[:1] in (["branch"], ["symbolic-ref"], ["status"], ["diff"]) or "HEAD" in operands
    result = machine.derived(*args, also=Origin.REPOSITORY if tells_state else Origin.NONE)
    if not _QUIET.intersection(args) and operands[:1] != ["add"]:
        machine.write(result, program=program, surely=_is_talkative(program, operands))
    return result if "--quiet" in args else machine.derived(*args)


def _path_tool(machine: Machine, program: str, args: list[str]) -> Value:
    operands = Arguments.read(args, "--relative-to").operands
    change: dict[str, Callable[[str], str]] = {
        "dirname": lambda path: posixpath.dirname(path) or ".",
        "basename": posixpath.basename,
    }
    paths = machine.texts(operands[0]) if len(operands) == 1 and "--relative-to" not in "".join(args) else []
    if paths and all(map(is_known, paths)):
        machine.write(machine.choice(map(change.get(program, machine.path), paths)))
    elif paths and program != "basename" and is_file_path(machine, operands[0]):
        machine.write(operands[0])
    else:
        machine.write(end_of(machine, " ".join(args)))
    return 0


def _environment(machine: Machine, program: str, args: list[str]) -> Value:
    names = Arguments.read(args).operands if program == "printenv" else []
    machine.write(machine.getenv(names[0]) if names else Symbol(Origin.SECRET), program=program)
    return UNKNOWN


def _which(machine: Machine, program: str, args: list[str]) -> Value:
    names = Arguments.read(args).operands
    for name in names:
        machine.probe(name)
    machine.write(machine.choice([*names, Symbol(Origin.ENVIRONMENT)]), program=program)
    return Symbol(Origin.ENVIRONMENT)


def _openssl(machine: Machine, program: str, args: list[str]) -> Value:
    machine.write(
        machine.derived(machine.stdin, also=Origin.DECODED) if "-d" in args else UNKNOWN, program=program
    )
    return UNKNOWN


_DESCRIBED: dict[str, Callable[[Machine, str, list[str]], Value]] = {
    **network.CLIENTS,
    **dict.fromkeys(("jq", "gojq", "jaq"), _jq),
    **dict.fromkeys(("touch", "truncate", "dd"), _change),
    **dict.fromkeys(("cp", "mv", "ln", "install", "scp", "rsync"), _copy),
    **dict.fromkeys(("tar", "zip", "unzip"), _archive),
    **dict.fromkeys(("dirname", "basename", "realpath", "readlink"), _path_tool),
    **dict.fromkeys(("env", "printenv"), _environment),
    **dict.fromkeys(("which", "where", "type", "hash"), _which),
    "git": _git,
    "tee": _tee,
    "openssl": _openssl,
}


def xargs(machine: Machine, args: list[str], run: Callable[[list[str]], Value]) -> Value:
    """Run the command that xargs is given, with its input as arguments."""
    start = 0
    while start < len(args) and args[start].startswith("-"):
        start += 2 if args[start] in record_of("xargs").valued else 1
    given, argv = Arguments.of("xargs", args[:start]), args[start:]
    item = machine.text(machine.read_stdin())
    if argv and has_file_path(machine, item) and not given.values("-0 --null -d --delimiter -I -i --replace"):
        machine.note(facts.PathSplit(machine.at, "xargs"))
    marks = given.values("-I")
    argv = [word.replace(marks[0], item) for word in argv] if marks and marks[0] else [*argv, item]
    with machine.setting(stdin=""):
        return run(argv) if args[start:] else describe(machine, "xargs", argv)
