"""Tells from a hook's code how much of the project a test has to copy. In doubt, it is everything."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from hookwright.analysis import facts
from hookwright.analysis.machine import Situation
from hookwright.analysis.reading import read_command
from hookwright.analysis.sources import Language, Sources, language_named_by, language_run_by
from hookwright.analysis.values import GAP
from hookwright.catalog.dependencies import NODE_MODULES
from hookwright.catalog.programs import UNKNOWN, record_of
from hookwright.settings.model import Handler
from hookwright.shell import ShellError, commands
from hookwright.shell.readonly import only_reads
from hookwright.workbench.check.script_rules.subjects import client_variables, command_of

# The standard modules of Python and Node that change a file only through the calls in `_CHANGE`.
_PLAIN_MODULES = """
    __future__ argparse base64 collections dataclasses datetime enum fnmatch fs functools glob hashlib
    itertools json math os path pathlib process re readline shlex string sys textwrap time tomllib typing url
    util
""".split()
_IMPORT = re.compile(
    r"""\b(?:require\s*\(|import\s*\(?|from)\s*["'](?:node:)?([^"'\n]*)"""  # JavaScript
    r"|\bfrom +([\w.]+) +import\b"
    r"""|(?:^|[;:"'])[ \t]*import +(?![^;"'\n]*\bfrom\b)([\w., ]+)""",
    re.MULTILINE,
)
_WRITER = (
    r"(?:write|appendFile|createWrite|open|fdopen|touch|mk|makedirs|rm|remove|unlink|rename|copy|cp|link"
    r"|symlink|hardlink|[fl]?(?:truncate|ch(?:mod|own)|utime)|setxattr|system|popen|(?:posix_)?spawn"
    r"|exec[lv]|eval|getattr|__import__)\w*"
)
_CHANGE = re.compile(
    rf"(?<!stdout)(?<!stderr)\.{_WRITER}"
    rf"|(?<![\w.]){_WRITER}(?:\s*[(:]| +as\b)"  # called or renamed, and not just a word in a guard's pattern
    r"|\bos\.replace|\.replace\([^,()]*\)"  # a text's `replace` takes two arguments
    r"""|\b(?:require|import)\(\s*[^\s"']"""
)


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
    programs = _programs(reading)
    others = [run.argv for run in reading.all(facts.Run) if not _only_reads(run.argv)]
    imports = {name for text in programs for name in _imports(text)} - {script.stem for script in scripts}
    writes = (
        bool(others or imports.difference(_PLAIN_MODULES))
        or any(opened.writes for opened in reading.all(facts.Opened))
        or any(map(_CHANGE.search, programs))
    )
    uses_packages = (
        reading.mentions(NODE_MODULES)
        or any(_may_start_package(argv[0], project) for argv in others)
        or any((project / NODE_MODULES / name).is_dir() for name in imports.difference(_PLAIN_MODULES))
    )
    return Needs(writes, writes and uses_packages, scripts)


def _programs(reading: facts.Reading) -> list[str]:
    """The texts that may be Python or JavaScript. Inline code counts with the shell code around it."""
    in_shell = {
        launch.source.path
        for launch in reading.all(facts.Launch)
        if _is_shell(language_run_by(launch.interpreter) or launch.source.language)
    }
    has_inline = {
        run.at.file
        for run in reading.all(facts.Run)
        if (language := language_run_by(run.argv[0])) and not language.is_shell
    }
    return [
        text
        for file, text in reading.code.items()
        if file in has_inline
        or not (file is None or file in in_shell or _is_shell(language_named_by(file.name)))
    ]


def _is_shell(language: Language | None) -> bool:
    return bool(language and language.is_shell)


def _imports(text: str) -> list[str]:
    """The top-level modules and packages that Python or JavaScript code imports, without relative ones."""
    names = (name for match in _IMPORT.finditer(text) for name in match[match.lastindex or 0].split(","))
    return list(filter(None, (re.split(r"[./ ]", name.strip())[0] for name in names)))


def _only_reads(argv: tuple[str, ...]) -> bool:
    if language := language_run_by(argv[0]):  # its code is among the other facts, unless an option loads more
        has_options = any(word.startswith("-") and word not in ("-", "-c", "-e", "-u") for word in argv[1:2])
        is_plain = language in (Language.PYTHON, Language.JAVASCRIPT) and not has_options
        return language.is_shell or is_plain
    line = " ".join('"$unknown"' if GAP in word else shlex.quote(word) for word in argv)
    try:
        return only_reads(commands(line))
    except ShellError:
        return False


def _may_start_package(program: str, project: Path) -> bool:
    record = record_of(program)
    is_node = language_run_by(program) in (Language.JAVASCRIPT, Language.TYPESCRIPT)
    is_runner = is_node or "task-runner" in record.roles
    return is_runner or record is UNKNOWN or (project / NODE_MODULES / ".bin" / program).exists()
