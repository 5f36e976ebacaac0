"""Tells from a hook's code how much of the project a test has to copy. In doubt, it is everything."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from hookwright.analysis import facts
from hookwright.analysis.machine import Situation
from hookwright.analysis.reading import read_command
from hookwright.analysis.sources import Language, Sources, language_run_by
from hookwright.analysis.values import GAP
from hookwright.catalog.dependencies import NODE_MODULES
from hookwright.catalog.programs import UNKNOWN, record_of
from hookwright.settings.model import Handler
from hookwright.shell import ShellError, commands
from hookwright.shell.readonly import only_reads
from hookwright.workbench.check.script_rules.subjects import client_variables, command_of

_IMPORT = re.compile(r"""\b(?:require\s*\(|import\s*\(?|from)\s*["']([^"'/.\n][^"'/\n]*)""")
# After these, the name of a program that only reads may stand for another.
_RENAMES = re.compile(r"\bPATH\+?=|\balias ")
# Node takes its own module, though many projects have a package of the same name.
_BUILT_IN = ("path", "process", "url", "util")


class Needs(NamedTuple):
    """What one hook needs. The defaults are for a hook whose code is not known."""

    writes: bool = True
    """Whether it may change a file."""
    uses_packages: bool = True
    """Whether it may run or change what is in `node_modules`."""
    scripts: tuple[Path, ...] = ()


def needs_of(handler: Handler, project: Path) -> Needs:
    """Follow every branch of the hook."""
    if handler.type in ("http", "prompt", "agent"):  # a test's model uses no tool
        return Needs(writes=False, uses_packages=False)
    if handler.type != "command" or handler.fields.get("shell") == "powershell":
        return Needs()
    variables = client_variables(handler, project)
    sources = Sources([project, *([handler.plugin.root] if handler.plugin else [])], confined=False)
    situation = Situation(project, Path.home(), sources, variables, exhaustive=True)
    reading = read_command(command_of(handler.fields, variables), situation)
    scripts = tuple(filter(None, reading.code))
    if reading.has(facts.Unread, facts.Evaluated):
        return Needs(scripts=scripts)
    others = [run.argv for run in reading.all(facts.Run) if not _only_reads(run.argv)]
    writes = (
        bool(others)
        or any(opened.writes for opened in reading.all(facts.Opened))
        or any(map(_RENAMES.search, reading.code.values()))
        or not all(map(_is_shell, reading.all(facts.Launch)))
    )
    imports = {name for text in reading.code.values() for name in _IMPORT.findall(text)}
    uses_packages = (
        reading.mentions(NODE_MODULES)
        or any(_may_start_package(argv, project) for argv in others)
        or any((project / NODE_MODULES / name).is_dir() for name in imports.difference(_BUILT_IN))
    )
    return Needs(writes, writes and uses_packages, scripts)


def _is_shell(launch: facts.Launch) -> bool:
    language = language_run_by(launch.interpreter) or launch.source.language
    return bool(language and language.is_shell)


def _only_reads(argv: tuple[str, ...]) -> bool:
    """Python and Node never count. They have too many ways to change a mode, which Landlock allows."""
    if language := language_run_by(argv[0]):
        return language.is_shell  # its code is among the other facts
    line = " ".join('"$unknown"' if GAP in word else shlex.quote(word) for word in argv)
    try:
        return only_reads(commands(line))
    except ShellError:
        return False


def _may_start_package(argv: tuple[str, ...], project: Path) -> bool:
    program, record = argv[0], record_of(argv[0])
    language = language_run_by(program)
    if language is Language.JAVASCRIPT:  # the code's imports tell, unless an option loads more
        return any(word.startswith("-") and word not in ("-", "-e") for word in argv[1:])
    is_runner = language is Language.TYPESCRIPT or "task-runner" in record.roles
    return is_runner or record is UNKNOWN or (project / NODE_MODULES / ".bin" / program).exists()
