"""What installed programs do with their arguments and input."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hookwright.shell import Argument
from hookwright.shell.command import scan
from hookwright.workbench.scripts import facts
from hookwright.workbench.scripts.comparing import Match, compare, is_file_path
from hookwright.workbench.scripts.machine import CREDENTIAL_FILE, STDIN, Machine
from hookwright.workbench.scripts.values import UNKNOWN, Origin, Symbol, Value, is_known

_CHECK = re.compile(
    r"(pytest|unittest|jest|vitest|mocha|rspec|phpunit|bats|tox|tsc|mypy|pyright|flake8|pylint|eslint|rubocop"
    r"|shellcheck|golangci-lint|stylelint|make|mvnw?|gradlew?)( |$)"
    r"|(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mix|swift|ruff|biome|just|flutter|dart) (\S+ ){0,3}?"
    r"\S*(test|lint|check|build|vet|clippy|analyze)"
)
# Programs that print something made from their files or their input: their options that take a value,
# and how many operands come before the files.
_FILTERS = {
    **dict.fromkeys(
        "cat tac wc uniq nl rev strings od md5sum shasum sha256sum base64 base32".split(), ("", 0)
    ),
    **dict.fromkeys(("gunzip", "zcat", "gzip", "xxd"), ("-l -c", 0)),
    **dict.fromkeys(("head", "tail"), ("-n -c", 0)),
    **dict.fromkeys(("grep", "egrep", "fgrep"), ("-e -f -m -A -B -C --include --exclude", 1)),
    "sed": ("-e -f", 1),
    "awk": ("-F -v -f", 1),
    "cut": ("-d -f -c -b", 0),
    "sort": ("-k -t -o", 0),
    "tr": ("", 2),
    "json.tool": ("", 0),
}
_SILENT = (
    "mkdir touch rm rmdir chmod chown sleep kill sync afplay paplay aplay say notify-send osascript "
    "terminal-notifier logger open xdg-open"
).split()
_OPEN_NO_FILE = (*_SILENT, "ls", "stat", "ssh-add", "python", "python3", "node")
_CURL_BODY = "-d --data --data-binary --data-raw --data-urlencode --data-ascii --json -F --form"
_CURL_OTHER = (
    "-o --output -T --upload-file --url -X --request -H --header -u --user -m --max-time -w --write-out -A"
    " --connect-timeout --retry -b -e --proto"
)
_WGET_VALUED = "-O --output-document --post-data --post-file --body-data --body-file --header -T -t -P"


class Arguments(NamedTuple):
    """A command's arguments, read as GNU programs do."""

    options: list[tuple[str, str]]
    operands: list[str]

    @classmethod
    def read(cls, args: Sequence[str], valued: str = "") -> Arguments:
        found = [(option, str(value or "")) for option, value in scan([*map(Argument, args)], valued.split())]
        return cls([pair for pair in found if pair[0]], [value for option, value in found if not option])

    def values(self, names: str) -> list[str]:
        return [value for option, value in self.options if option in names.split()]


def describe(machine: Machine, program: str, args: list[str]) -> Value:
    """Note what a program does, write what it prints, and give its status."""
    if program in _DESCRIBED:
        return _DESCRIBED[program](machine, program, args)
    if program in _FILTERS:
        return _filter(machine, program, args)
    line = machine.shown(" ".join([program, *args]))
    is_check = _CHECK.match(line)
    piped = None if machine.stdin is STDIN else machine.stdin
    named = (arg.partition("=")[2] or arg for arg in args if program not in _OPEN_NO_FILE)
    secrets = [machine.read_file(name) for name in named if CREDENTIAL_FILE.search(name)]
    result = machine.derived(*args, *secrets, piped, also=Origin.CHECK if is_check else Origin.NONE)
    if program not in _SILENT:
        machine.write(result, program=line if is_check else program)
    return Symbol(result.origins, line if is_check else result.label)


def _inputs(machine: Machine, files: Sequence[str]) -> list[Value]:
    return [machine.read_file(name) for name in files] or [machine.read_stdin()]


def _filter(machine: Machine, program: str, args: list[str]) -> Value:
    valued, leading = _FILTERS[program]
    given = Arguments.read(args, valued)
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
    decodes = program in ("rev", "gunzip", "zcat") or (
        program in ("base64", "base32", "xxd", "gzip") and given.values("-d -D --decode -r")
    )
    decodes = decodes or (program == "tr" and "n-za-m" in "".join(args).lower())
    result = machine.derived(*inputs, also=Origin.DECODED if decodes else Origin.NONE)
    if "grep" in program:
        how = Match.PART if given.values("-F") else Match.REGEX
        found = compare(machine, machine.choice(inputs), machine.choice(scripts), how)
        if found is False and how is Match.REGEX and not given.values("-v -i -c"):
            return 1
    if program == "cat" and all(type(one) is not Symbol or one.origins for one in inputs):
        machine.write(machine.join(inputs) + "\n")
        return 0
    if not ("grep" in program and given.values("-q --quiet")):
        machine.write(result, program=program)
    return result


def _tee(machine: Machine, program: str, args: list[str]) -> Value:
    content = machine.read_stdin()
    for name in Arguments.read(args).operands:
        if name == "/dev/stderr":
            machine.write(content, "2")
        else:
            machine.write_file(name, content)
    machine.write(content)
    return 0


def _jq(machine: Machine, program: str, args: list[str]) -> Value:
    from hookwright.workbench.scripts.jq import run_jq

    return run_jq(machine, args)


def _curl(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.read(args, f"{_CURL_BODY} {_CURL_OTHER}")
    bodies = given.values(_CURL_BODY)
    named = (re.match(r"(?:\w*=?@|\w+=<)([^;]+)", body) for body in bodies)
    files = [*(match[1] for match in named if match), *given.values("-T --upload-file")]
    urls = [*given.operands, *given.values("--url")]
    # A key in a header is how a service is called, so there only the conversation counts.
    headers = Symbol(machine.origins(*given.values("-H --header -A")) & Origin.CONVERSATION)
    response = machine.request(_url(machine, urls), *bodies, headers, *map(machine.read_file, files))
    saved = [posixpath.basename(url) for url in urls if given.values("-O --remote-name")]
    return _deliver(machine, program, response, given.values("-o --output") or saved or ["-"])


def _wget(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.read(args, _WGET_VALUED)
    files = map(machine.read_file, given.values("--post-file --body-file"))
    response = machine.request(
        _url(machine, given.operands), *given.values("--post-data --body-data"), *files
    )
    saved = [posixpath.join(*given.values("-P"), posixpath.basename(url)) for url in given.operands]
    return _deliver(machine, program, response, given.values("-O --output-document") or saved)


def _url(machine: Machine, operands: list[str]) -> Value:
    return machine.choice([word for word in operands if "://" in word] or operands)


def _deliver(machine: Machine, program: str, response: Value, targets: list[str]) -> Value:
    for target in targets:
        if target in ("-", "/dev/stdout"):
            machine.write(response, program=program)
        else:
            machine.write_file(target, response)
    return UNKNOWN


def _connect(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.read(args, "-w -p -q -i -o -l")
    if given.operands and not given.values("-z -U"):
        machine.write(machine.request(given.operands[0], machine.read_stdin(), *args), program=program)
    return UNKNOWN


def _copy(machine: Machine, program: str, args: list[str]) -> Value:
    *sources, target = Arguments.read(args, "-m -e -P").operands or [""]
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
    piped = None if machine.stdin is STDIN else machine.stdin
    content = machine.derived(piped, *(machine.read_file(name) for name in given.operands if name != "-"))
    if Origin.DOWNLOAD in content.origins:
        machine.downloads.append(machine.path("".join(given.values("-C -d --directory")[:1]) or "."))
    machine.write(content, program=program)
    return UNKNOWN


def _git(machine: Machine, program: str, args: list[str]) -> Value:
    if "--show-toplevel" in args:
        machine.write(machine.situation.project.as_posix())
        return 0
    operands = Arguments.read(args, "-C -c -b --branch --depth").operands
    if operands[:1] == ["clone"]:
        machine.downloads.append(machine.path(operands[2] if operands[2:] else "."))
    if operands[:1] == ["config"] and "--global" in args and len(operands) > 2:
        machine.open(f"{machine.situation.home.as_posix()}/.gitconfig", writes=True)
    if not {"-q", "--quiet"} & set(args) and operands[:1] != ["add"]:
        machine.write(machine.derived(*args), program=program)
    return machine.derived(*args)


def _path_tool(machine: Machine, program: str, args: list[str]) -> Value:
    operands = Arguments.read(args, "--relative-to").operands
    change: dict[str, Callable[[str], str]] = {
        "dirname": lambda path: posixpath.dirname(path) or ".",
        "basename": posixpath.basename,
    }
    paths = machine.texts(operands[0]) if len(operands) == 1 and "--relative-to" not in "".join(args) else []
    results = [change.get(program, machine.path)(path) for path in paths if is_known(path)]
    machine.write(
        machine.choice(results) if results and len(results) == len(paths) else machine.derived(*args)
    )
    return 0


def _environment(machine: Machine, program: str, args: list[str]) -> Value:
    machine.write(machine.getenv(args[0]) if args else Symbol(Origin.SECRET), program=program)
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
    **dict.fromkeys(("jq", "gojq", "jaq"), _jq),
    **dict.fromkeys(("nc", "ncat", "netcat", "ssh"), _connect),
    **dict.fromkeys(("cp", "mv", "ln", "install", "scp", "rsync"), _copy),
    **dict.fromkeys(("tar", "zip", "unzip"), _archive),
    **dict.fromkeys(("dirname", "basename", "realpath", "readlink"), _path_tool),
    **dict.fromkeys(("env", "printenv"), _environment),
    **dict.fromkeys(("which", "where", "type", "hash"), _which),
    "curl": _curl,
    "wget": _wget,
    "git": _git,
    "tee": _tee,
    "openssl": _openssl,
}


def xargs(machine: Machine, args: list[str], run: Callable[[list[str]], Value]) -> Value:
    """Run the command that xargs is given, with its input as arguments."""
    start = 0
    while start < len(args) and args[start].startswith("-"):
        start += 2 if args[start] in ("-I", "-n", "-d", "-P", "-L") else 1
    given, argv = Arguments.read(args[:start], "-I -n -d -P -L"), args[start:]
    item = machine.text(machine.read_stdin())
    if argv and is_file_path(machine, item) and not given.values("-0 --null -d --delimiter -I -i --replace"):
        machine.note(facts.PathSplit(machine.at, "xargs"))
    marks = given.values("-I")
    argv = [word.replace(marks[0], item) for word in argv] if marks and marks[0] else [*argv, item]
    with machine.setting(stdin=""):
        return run(argv) if args[start:] else describe(machine, "xargs", argv)
