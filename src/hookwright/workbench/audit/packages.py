"""Commands that fetch a package and run it, or run its install scripts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from hookwright.analysis.values import GAP
from hookwright.catalog.dependencies import (
    DEVELOPMENT_TOOLS,
    package_dependencies,
    package_section,
    parse_package_json,
)
from hookwright.catalog.programs import record_of
from hookwright.catalog.records import PLAIN, Program

_NAMES_PACKAGE = ("-p", "--package", "--from", "--spec")
_PINNED = re.compile(r"(@v?|==)\d+\.\d+\.\d+[\w.+-]*$|==[\d.]+$|[@#][0-9a-f]{40}$")


def own_programs(text: str) -> set[str]:
    """The names that a package.json provides: its dependencies, and the programs that its scripts run."""
    manifest = parse_package_json(text)
    names = package_dependencies(manifest)
    programs = (line.partition(" ")[0] for line in package_section(manifest, "scripts").values())
    return {*names, *(name.rpartition("/")[2] for name in names), *programs}


def unpinned_package(argv: Sequence[str], dependencies: Collection[str]) -> str | None:
    """The package that a command fetches at whatever version is newest, if it does."""
    if len(argv) > 2 and [word.lower().removesuffix(".exe") for word in argv[:2]] == ["cmd", "/c"]:
        argv = argv[2:]  # how an MCP server is started on Windows
    words = [posixpath.basename(argv[0]), *argv[1:]]
    record = record_of(words[0])
    ways = (
        way
        for way in (*record.runs_package, *record.installs)
        if words[1:][: len(way.split())] == way.split()
    )
    way = next(ways, None)
    if words[:2] == ["uv", "run"]:
        added = [name for option, name in pairwise(words) if option == "--with"]
        return next((name for name in added if not _PINNED.search(name) and name[:1].isalpha()), None)
    if way is None:
        return None
    options, names = _split(
        words[1 + len(way.split()) :], _valued(record, way), only_first=way in record.runs_package
    )
    if {"--no-install", "--no", "--offline", "--version"} & set(options):
        return None
    for name in names:
        is_local = name.startswith((".", "/", "$", GAP)) or (words[0] == "go" and "@" not in name)
        program = name.rpartition("/")[2]
        is_tool = program in DEVELOPMENT_TOOLS or program.endswith(("lint", "fmt"))
        is_tool = is_tool and not {"-y", "--yes"} & set(options)
        is_own = (words[0] in ("npx", "bunx") or way in ("x", "exec")) and (name in dependencies or is_tool)
        if not (is_local or is_own or _PINNED.search(name)):
            return name
    return None


def _valued(record: Program, way: str) -> list[str]:
    """The options that take a value after this subcommand."""
    subcommand = way.partition(" ")[0]
    wrapper = ((record.wraps and record.wraps.sub) or {}).get(subcommand, PLAIN)
    return [
        *record.valued,
        *record.leading,
        *record.subcommands.get(subcommand, "").split(),
        *wrapper.options,
    ]


def _split(args: list[str], valued: Collection[str], *, only_first: bool) -> tuple[list[str], list[str]]:
    options, names, rest = [], [], iter(args)
    for word in rest:
        option, _, value = word.partition("=")
        if not word.startswith("-") or (option in _NAMES_PACKAGE and only_first):
            names.append((value or next(rest, "")) if word.startswith("-") else word)
            if only_first:
                break
        else:
            options.append(option)
            if word in valued:
                next(rest, None)
    return options, list(filter(None, names))
