"""The table of formatters, and which of them a project has chosen for a file.

Each reads the file on stdin and prints it laid out, so that none ever writes to the project itself.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hookwright.git.trees import Tree
from hookwright.recipes.common.signs import Sign, biome, has, says, setting
from hookwright.recipes.common.toolchains import depends_on, find_tool
from hookwright.recipes.format import detection
from hookwright.system.files import read_start


class Job(NamedTuple):
    """A file, the formatter chosen for it, and the folder that made the choice."""

    path: str
    formatter: "Formatter"
    folder: str
    tree: Tree

    def program(self) -> str | None:
        """The installed formatter, if there is one."""
        name, package = self.formatter.program, self.formatter.npm_package
        return find_tool(name, self.tree, os.path.dirname(self.path), npm_package=package)

    def removes_imports(self) -> bool:
        """Whether formatting now would drop an import whose first use comes with the next edit."""
        sign = self.formatter.removes_imports
        return sign is not None and any(map(sign, self.tree.upward(os.path.dirname(self.path))))

    def would_garble(self) -> bool:
        """Whether the file has text that the formatter accepts and then breaks."""
        patterns = (pattern for ends, pattern in self.formatter.garbles.items() if self.path.endswith(ends))
        return any(re.search(pattern, read_start(self.path)) for pattern in patterns)

    def is_syntax_error(self, message: str) -> bool:
        """Whether the formatter's message blames the file. A user's own command may wrap any formatter."""
        rows = FORMATTERS if self.formatter.is_custom else [self.formatter]
        return any(row.syntax_error and re.search(row.syntax_error, message) for row in rows)

    def nearby(self, name: str) -> list[str]:
        """The files called `name` that lie above the file, nearest first."""
        found = (os.path.join(each, name) for each in self.tree.upward(os.path.dirname(self.path)))
        return [each for each in found if os.path.isfile(each)]


class Formatter(NamedTuple):
    """One row of the table."""

    name: str
    program: str
    files: tuple[str, ...]
    """How the names of its files end. For the user's own, path patterns as in `.gitignore`."""
    sign: Sign | None
    """None for the user's own."""
    arguments: Callable[[Job], Sequence[str]]
    syntax_error: str = ""
    """A pattern for its message about a file that does not parse."""
    npm_package: str = ""
    garbles: Mapping[tuple[str, ...], str] = {}
    """By the end of a file's name, a pattern for text that the formatter accepts and then breaks."""
    in_file_folder: bool = False
    """For a program that looks for its configuration from the current folder, not from the file."""
    removes_imports: Sign | None = None
    """Where it is set up to drop unused imports, it has to wait until the turn's edits are done."""

    @property
    def is_custom(self) -> bool:
        """Whether it is the user's own. That may use a fixed temporary file, so it must run alone."""
        return self.sign is None


def _suffixes(words: str) -> tuple[str, ...]:
    return tuple(f".{suffix}" for suffix in words.split())


def prettier_ignore_flags(job: Job) -> list[str]:
    """By itself Prettier reads only the ignore file of its current folder. Prettier 2 takes the last flag."""
    return [f"--ignore-path={path}" for path in reversed(job.nearby(".prettierignore"))]


def _ruff_arguments(job: Job) -> list[str]:
    return ["format", "--force-exclude", "--no-cache", "--stdin-filename", job.path]


def _black_arguments(job: Job) -> list[str]:
    # For a file that is named, Black heeds `force-exclude` alone.
    settings = setting(job.folder, "pyproject.toml", "tool", "black") or {}
    patterns = [str(settings[key]) for key in settings if key.endswith("exclude") and settings[key]]
    either = "|".join(f"(?x:{each}\n)" if "\n" in each else f"(?-x:{each})" for each in patterns)
    excluded = ["--force-exclude", either.replace("(?x)", "")] if patterns else []
    return ["--quiet", *excluded, "--stdin-filename", job.path, "-"]


def _rustfmt_arguments(job: Job) -> list[str]:
    # `cargo fmt` passes the crate's edition; rustfmt alone assumes 2015 and rejects `async`.
    for manifest in job.nearby("Cargo.toml"):
        for table in (["package"], ["workspace", "package"]):
            edition = setting(os.path.dirname(manifest), "Cargo.toml", *table, "edition")
            if isinstance(edition, str):
                return ["--edition", edition]
    return []


def _shfmt_arguments(job: Job) -> list[str]:
    # Versions before 3.8 refuse this flag, so it is given only where there is something to ignore.
    ignores = says(job.folder, ".editorconfig", r"^ignore *= *true")
    return [*(["--apply-ignore"] if ignores else []), "--filename", job.path]


_SCRIPTS = "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql"

PRETTIER = Formatter(
    "Prettier",
    "prettier",
    _suffixes(
        f"{_SCRIPTS} vue svelte astro json5 scss less html htm hbs handlebars md markdown mdx yaml yml"
    ),
    sign=detection.prettier,
    arguments=lambda job: [*prettier_ignore_flags(job), "--ignore-unknown", "--stdin-filepath", job.path],
    syntax_error=r"\.\w+: SyntaxError",
    npm_package="prettier",
    # Templates: Helm's `{{ a }}` becomes `{ { a } }`, and a tag of Django or Go is split over lines.
    garbles={
        (".yaml", ".yml"): r"(?m)(?:^|[:-] ) *\{\{",
        (".html", ".htm"): r"\{%|<%|<\?php|\{\{-? *(?:[#/]|(?:define|end|partial|template)\b)",
    },
    removes_imports=lambda folder: depends_on(folder, "prettier-plugin-organize-imports"),
)
_RUFF = Formatter(
    "Ruff",
    "ruff",
    _suffixes("py pyi ipynb"),
    sign=detection.ruff,
    arguments=_ruff_arguments,
    syntax_error=r"Failed to parse(?! .*\.toml)",  # it says the same of its configuration
)

# Where one folder shows signs of two, the earlier row wins.
FORMATTERS = (
    Formatter(
        "Biome",
        "biome",
        _suffixes(_SCRIPTS),
        sign=biome("formatter"),
        arguments=lambda job: ["format", "--colors=off", f"--stdin-file-path={job.path}"],
        syntax_error="due to parsing errors",
        npm_package="@biomejs/biome",
    ),
    PRETTIER,
    _RUFF,
    Formatter(
        "Black",
        "black",
        _suffixes("py pyi"),
        sign=detection.black,
        arguments=_black_arguments,
        syntax_error="[Cc]annot parse|source file AST",
    ),
    _RUFF._replace(sign=detection.ruff_without_rival),
    Formatter(
        "gofmt",
        "gofmt",
        _suffixes("go"),
        sign=has("go.mod", "go.work"),
        arguments=lambda job: [],
        syntax_error=r"(?m)^<standard input>:\d",
    ),
    Formatter(
        "rustfmt",
        "rustfmt",
        _suffixes("rs"),
        sign=has("Cargo.toml", "rustfmt.toml", ".rustfmt.toml"),
        arguments=_rustfmt_arguments,
        syntax_error=r"<stdin>:\d",
        in_file_folder=True,
    ),
    Formatter(
        "shfmt",
        "shfmt",
        _suffixes("sh bash bats"),
        sign=detection.shfmt,
        arguments=_shfmt_arguments,
        syntax_error=r"\.(?:sh|bash|bats):\d+:\d+:",
    ),
    Formatter(
        "clang-format",
        "clang-format",
        _suffixes("c h cc cpp cxx hh hpp hxx m mm cu cuh"),
        sign=has(".clang-format", "_clang-format"),
        arguments=lambda job: [f"--assume-filename={job.path}"],
    ),
    Formatter(
        "terraform fmt",
        "terraform",
        _suffixes("tf tfvars tftest.hcl"),
        sign=has(".terraform.lock.hcl", ".terraform-version", "main.tf", "versions.tf"),
        arguments=lambda job: ["fmt", "-no-color", "-"],
        syntax_error=r"<stdin>(?::| line )\d",
    ),
)


def custom_formatters(commands: Mapping[str, Sequence[str]]) -> Iterator[Formatter]:
    """Rows for the user's own `{pattern: words}`, in which `{path}` stands for the file."""
    for pattern, command in commands.items():
        if not command:
            raise ValueError(f"[format.commands] gives no program for {pattern!r}")
        program, *words = command

        def arguments(job: Job, words: Sequence[str] = words) -> list[str]:
            return [word.replace("{path}", job.path) for word in words]

        yield Formatter(os.path.basename(program), program, (pattern,), None, arguments)


def choose(path: str, tree: Tree, custom: Sequence[Formatter] = ()) -> Job | None:
    """The user's own formatter for `path`, or else the one whose configuration is nearest to it."""
    for formatter in custom:
        if tree.lists(path, formatter.files):
            return Job(path, formatter, tree.project, tree)
    candidates = [each for each in FORMATTERS if path.endswith(each.files)]
    for folder in tree.upward(os.path.dirname(path)):
        for formatter in candidates:
            if formatter.sign and formatter.sign(folder):
                return Job(path, formatter, folder, tree)
    return None
