"""Programs that write to a file named in an option, or edit one in place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.guard.effects import Change, Delete, Effect, Overwrite, Reveal
from hookwright.guard.names.secrets import is_secret_name
from hookwright.guard.programs.files import paths
from hookwright.guard.scene import Scene
from hookwright.guard.showing import is_shown
from hookwright.shell import Argument, Command

_OUTPUT_OPTIONS = {
    "wget": ("-O", "--output-document"),
    "openssl": ("-out", "-keyout"),
    "ssh-keygen": ("-f",),
    "pg_dump": ("-f", "--file"),
}
# The words that make a tool empty a folder, and the options that name it. With none, its operands do.
_CLEARING = {
    "venv": (["--clear"], []),
    "virtualenv": (["--clear"], []),
    "uv": (["venv", "--clear"], []),
    "cargo": (["clean"], ["--target-dir"]),
    "vite": (["--emptyOutDir"], ["--outDir"]),
    "hugo": (["--cleanDestinationDir"], ["-d", "--destination"]),
    "mkdocs": (["build"], ["-d", "--site-dir"]),
    "jekyll": (["build"], ["-d", "--destination"]),
    "pytest": ([], ["--basetemp"]),
}
# Short options of curl that take a value, in which an "o" is not the option.
_CURL_VALUED = ("-d", "-H", "-X", "-u", "-F", "-A", "-b", "-w", "-e", "-m", "-x", "-T")
_SOURCE_ENDINGS = tuple(".c .cc .cpp .cxx .h .hpp .m .cu .f .f90 .rs .swift .go .py".split())
_KEYGEN_READS = ("-l", "-y", "-e", "-i", "-F", "-R", "-H", "-B", "-L", "-Y", "-p", "-c", "-s")


def output_option(command: Command, scene: Scene) -> Iterator[Effect]:
    """`curl -o FILE`, `sort -o FILE`, `openssl ... -out FILE` and the like."""
    program = command.program
    valued = {"curl": _CURL_VALUED, "ssh-keygen": ("-t", "-b", "-C", "-N", "-f"), "sort": ("-t", "-k")}.get(
        program, ()
    )
    if program == "ssh-keygen" and command.has_flag(*_KEYGEN_READS, valued=valued):
        return
    if program == "ssh-keygen" and command.upstream and not command.has_flag("-f", valued=valued):
        # It asks before it replaces the usual key, and here the answer is piped in.
        yield Overwrite(Argument(f"{scene.home}/.ssh/id_{command.value('-t', valued=valued) or 'rsa'}"))
    options = _OUTPUT_OPTIONS.get(program, ("-o", "--output"))
    for value in command.values(*options, valued=valued):
        # These read all their input first, so naming it as the output is an edit.
        edits = program in ("sort", "shuf", "iconv") and value in command.operands((*options, *valued))
        if value != "-":
            yield Change(command.path(value)) if edits else Overwrite(command.path(value))
    if program == "curl":
        urls = [word for word in command.operands((*valued, *options)) if "://" in word]
        if command.has_flag("-O", "--remote-name", valued=(*valued, *options)):
            yield from (Overwrite(command.path(url.partition("?")[0].rpartition("/")[2])) for url in urls)
        elif is_shown(command):
            yield from (Reveal(command.path(url.after(7))) for url in urls if url.startswith("file://"))


def compile_to(command: Command, scene: Scene) -> Iterator[Effect]:
    """`cc -o main.c ...`, where the output's name was left out or swapped. `-E` does write source."""
    if "-E" not in command.args:
        outputs = command.values("-o")
        yield from (Overwrite(command.path(name)) for name in outputs if name.endswith(_SOURCE_ENDINGS))


def edit(command: Command, scene: Scene) -> Iterator[Effect]:
    """Editors that a script can drive."""
    program = command.program
    if program == "sd":
        files = [] if command.has_flag("-p", "--preview") else paths(command, ("-f", "-n"))[2:]
    elif program == "patch":
        files = [] if command.has_flag("--dry-run") else paths(command, ("-p", "-i", "-d", "-o"))[:1]
        yield from patched(command, scene) if not files and not command.has_flag("--dry-run") else ()
    elif program == "dasel":
        files = [command.path(value) for value in command.values("-f", "--file")]
        files = files if command.args[:1] in (["put"], ["delete"]) else []
    elif program == "json":
        files = [
            command.path(value) for value in command.values("-f") if command.has_flag("-I", "--in-place")
        ]
    elif program == "crudini":
        files = paths(command)[:1] if command.has_flag("--set", "--del", "--merge") else []
    else:
        files = [] if command.has_flag("-R") else paths(command, ("-c", "--cmd", "-S", "-u"))
    yield from map(Change, files)


def patched(command: Command, scene: Scene) -> Iterator[Effect]:
    """The files that a patch changes, whether it comes as input or in a file."""
    sources = [*paths(command), *(redirect.path for redirect in command.redirects if redirect.reads)]
    texts = [command.stdin or "", *(scene.text_of(path) for path in sources)]
    for text in texts:
        for name in re.findall(r"(?m)^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ ", text):
            yield Change(command.path(name))


def dotenv(command: Command, scene: Scene) -> Iterator[Effect]:
    """The `dotenv` and `dotenvx` tools, which read and edit `.env` unless told otherwise."""
    path = command.path(command.value("-f", "--file", "--env-file", "-e") or ".env")
    verb, *names = command.operands(("-f", "--file", "--env-file", "-e")) or [Argument()]
    if verb in ("set", "unset"):
        yield Change(path)
    elif verb in ("get", "list") and (not names or is_secret_name(names[0])) and is_shown(command):
        yield Reveal(path)


def clear_output(command: Command, scene: Scene) -> Iterator[Effect]:
    """Tools that empty the folder they are told to build in, whatever is in it."""
    words, options = _CLEARING[command.program.lower()]
    if all(word in command.args for word in words):
        folders = command.values(*options) if options else command.operands(("-p", "--python", "--prompt"))
        yield from (Delete(command.path(folder), recursive=True) for folder in folders if folder not in words)


def pull_settings(command: Command, scene: Scene) -> Iterator[Effect]:
    """`vercel env pull` replaces the local variables with the hosted ones."""
    operands = command.operands(("--environment", "--git-branch"))
    if operands[:2] == ["env", "pull"]:
        yield Overwrite(command.path(operands[2] if operands[2:] else ".env.local"))
