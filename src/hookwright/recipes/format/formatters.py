"""The table of formatters, and which of them a project has chosen for a file.

Each reads the file on stdin and prints it laid out, so that none ever writes to the project itself.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hookwright.protocol.paths import matches_path
from hookwright.recipes.common.processes import find_program
from hookwright.recipes.common.toolchains import depends_on, find_tool, package_json
from hookwright.recipes.common.trees import Tree, read_text

Sign = Callable[[str], bool]
"""Whether a folder shows that the project has chosen a formatter."""


class Job(NamedTuple):
    """A file, the formatter chosen for it, and the folder that made the choice."""

    path: str
    formatter: "Formatter"
    folder: str
    tree: Tree

    def program(self) -> str | None:
        """The installed formatter, if there is one."""
        name, package = self.formatter.program, self.formatter.npm_package
        if "/" in name:
            folder, name = os.path.split(os.path.expanduser(name))
            return find_program(name, [os.path.join(self.folder, folder)])
        return find_tool(name, self.tree, os.path.dirname(self.path), npm_package=package)

    def removes_imports(self) -> bool:
        """Whether formatting now would drop an import whose first use comes with the next edit."""
        sign = self.formatter.removes_imports
        return sign is not None and any(map(sign, self.tree.upward(os.path.dirname(self.path))))

    def nearby(self, name: str) -> list[str]:
        """The files called `name` that lie above the file, nearest first."""
        found = (os.path.join(each, name) for each in self.tree.upward(os.path.dirname(self.path)))
        return [each for each in found if os.path.isfile(each)]


class Formatter(NamedTuple):
    """One row of the table."""

    name: str
    program: str
    files: Sequence[str]
    """Path patterns, as in `.gitignore`."""
    signs: Sequence[Sign]
    arguments: Callable[[Job], Sequence[str]]
    npm_package: str = ""
    skips: Sequence[str] = ()
    """Path patterns that the formatter's own project-wide command leaves out."""
    in_file_folder: bool = False
    """For a program that looks for its configuration from the current folder, not from the file."""
    removes_imports: Sign | None = None
    """Where it is set up to drop unused imports, it has to wait until the turn's edits are done."""


def _suffixes(words: str) -> list[str]:
    return [f"*.{suffix}" for suffix in words.split()]


def _has(*names: str) -> Sign:
    return lambda folder: any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _says(name: str, pattern: str) -> Sign:
    def says(folder: str) -> bool:
        text = read_text(folder, name)
        return bool(text and re.search(pattern, text, re.MULTILINE))

    return says


def _pre_commit(hook_id: str) -> Sign:
    # A hook with `args` has a style that is written nowhere else, and we would fight it.
    entry = rf"- +id: *{hook_id} *(?:#.*)?$(?!(?:\n +\w+:.*)*?\n +args:)"
    return _says(".pre-commit-config.yaml", entry)


def _configuration(folder: str, name: str, *keys: str) -> Any:
    """A value from a TOML or JSON-with-comments file, or None."""
    text = read_text(folder, name) or ""
    value: Any
    try:
        if name.endswith(".toml"):
            import tomllib

            value = tomllib.loads(text)
        else:
            for noise in (r"//.*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])"):
                text = re.sub(rf'("(?:[^"\\]|\\.)*")|{noise}', lambda found: found[1] or "", text)
            value = json.loads(text)
    except ValueError:
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _biome_formats(folder: str) -> bool:
    """Many projects have Biome only lint, beside Prettier."""
    names = [name for name in ("biome.json", "biome.jsonc") if _has(name)(folder)]
    return any(_configuration(folder, name, "formatter", "enabled") is not False for name in names)


def _prettier_files(folder: str) -> bool:
    return any(name.startswith((".prettierrc", "prettier.config.")) for name in os.listdir(folder))


def prettier_ignore_flags(job: Job) -> list[str]:
    """By itself Prettier reads only the ignore file of its current folder. Prettier 2 takes the last flag."""
    return [f"--ignore-path={path}" for path in reversed(job.nearby(".prettierignore"))]


def _ruff_has_no_rival(folder: str) -> bool:
    """Ruff is configured, and nothing says that it only lints."""
    configured = _has("ruff.toml", ".ruff.toml")(folder) or _says("pyproject.toml", r"^\[tool\.ruff\b")(
        folder
    )
    rival = r"^[^#\n]*\b(?:yapf|autopep8|pyink|id: *black)\b"
    files = ("pyproject.toml", "setup.cfg", ".pre-commit-config.yaml")
    return configured and not _has(".style.yapf")(folder) and not any(_says(f, rival)(folder) for f in files)


def _ruff_arguments(job: Job) -> list[str]:
    return ["format", "--force-exclude", "--no-cache", "--stdin-filename", job.path]


def _black_arguments(job: Job) -> list[str]:
    # For a file that is named, Black heeds `force-exclude` alone.
    settings = _configuration(job.folder, "pyproject.toml", "tool", "black") or {}
    patterns = [str(settings[key]) for key in settings if key.endswith("exclude") and settings[key]]
    either = "|".join(f"(?x:{each}\n)" if "\n" in each else f"(?-x:{each})" for each in patterns)
    excluded = ["--force-exclude", either.replace("(?x)", "")] if patterns else []
    return ["--quiet", *excluded, "--stdin-filename", job.path, "-"]


def _rustfmt_arguments(job: Job) -> list[str]:
    # `cargo fmt` passes the crate's edition; rustfmt alone assumes 2015 and rejects `async`.
    for manifest in job.nearby("Cargo.toml"):
        for table in (["package"], ["workspace", "package"]):
            edition = _configuration(os.path.dirname(manifest), "Cargo.toml", *table, "edition")
            if isinstance(edition, str):
                return ["--edition", edition]
    return []


def _shfmt_arguments(job: Job) -> list[str]:
    # Versions before 3.8 refuse this flag, so it is given only where there is something to ignore.
    ignores = _says(".editorconfig", r"^ignore *= *true")(job.folder)
    return [*(["--apply-ignore"] if ignores else []), "--filename", job.path]


_SCRIPTS = "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql"
_SHFMT_KEYS = "shell_variant|binary_next_line|switch_case_indent|space_redirects|function_next_line|simplify"
_SHFMT_CHOSEN = rf"^ *(?:{_SHFMT_KEYS}) *=|^\[\[(?:shell|bash)\]\]"
# Its table, or a dependency on it. `profile = "black"` is isort's, and proves nothing.
_BLACK_CHOSEN = r"""^\[tool\.black\]|^black *=|(?:^|[\[,]) *["']black(?:["']| *[\[<>=~])"""

PRETTIER = Formatter(
    "Prettier",
    "prettier",
    _suffixes(
        f"{_SCRIPTS} vue svelte astro json5 scss less html htm hbs handlebars md markdown mdx yaml yml"
    ),
    signs=[
        _prettier_files,
        lambda folder: "prettier" in package_json(folder) or depends_on(folder, "prettier"),
    ],
    arguments=lambda job: [*prettier_ignore_flags(job), "--ignore-unknown", "--stdin-filepath", job.path],
    npm_package="prettier",
    removes_imports=lambda folder: depends_on(folder, "prettier-plugin-organize-imports"),
)
_RUFF = Formatter(
    "Ruff",
    "ruff",
    _suffixes("py pyi ipynb"),
    signs=[
        _says("pyproject.toml", r"^\[tool\.ruff\.format\]"),
        _says("ruff.toml", r"^\[format\]"),
        _says(".ruff.toml", r"^\[format\]"),
        _pre_commit("ruff-format"),
    ],
    arguments=_ruff_arguments,
)

# Where one folder shows signs of two, the earlier row wins.
FORMATTERS = (
    Formatter(
        "Biome",
        "biome",
        _suffixes(_SCRIPTS),
        signs=[_biome_formats],
        arguments=lambda job: ["format", "--colors=off", f"--stdin-file-path={job.path}"],
        npm_package="@biomejs/biome",
    ),
    PRETTIER,
    _RUFF,
    Formatter(
        "Black",
        "black",
        _suffixes("py pyi"),
        signs=[_says("pyproject.toml", _BLACK_CHOSEN), _pre_commit("black")],
        arguments=_black_arguments,
    ),
    _RUFF._replace(signs=[_ruff_has_no_rival]),
    Formatter(
        "gofmt",
        "gofmt",
        _suffixes("go"),
        signs=[_has("go.mod", "go.work")],
        arguments=lambda job: [],
        skips=["vendor", "testdata"],
    ),
    Formatter(
        "rustfmt",
        "rustfmt",
        _suffixes("rs"),
        signs=[_has("Cargo.toml", "rustfmt.toml", ".rustfmt.toml")],
        arguments=_rustfmt_arguments,
        skips=["vendor"],
        in_file_folder=True,
    ),
    Formatter(
        "shfmt",
        "shfmt",
        _suffixes("sh bash bats"),
        signs=[_says(".editorconfig", _SHFMT_CHOSEN), _pre_commit("shfmt")],
        arguments=_shfmt_arguments,
    ),
    Formatter(
        "clang-format",
        "clang-format",
        _suffixes("c h cc cpp cxx hh hpp hxx m mm cu cuh"),
        signs=[_has(".clang-format", "_clang-format")],
        arguments=lambda job: [f"--assume-filename={job.path}"],
    ),
    Formatter(
        "terraform fmt",
        "terraform",
        _suffixes("tf tfvars tftest.hcl"),
        signs=[_has(".terraform.lock.hcl", ".terraform-version", "main.tf", "versions.tf")],
        arguments=lambda job: ["fmt", "-no-color", "-"],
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

        yield Formatter(os.path.basename(program), program, [pattern], [], arguments)


def choose(path: str, tree: Tree, custom: Sequence[Formatter] = ()) -> Job | None:
    """The user's own formatter for `path`, or else the one whose configuration is nearest to it."""
    relative = tree.in_project(path)

    def covers(formatter: Formatter) -> bool:
        if any(matches_path(pattern, relative) for pattern in formatter.skips):
            return False
        # A pattern for a suffix is about the file: a folder may be called `next.js`.
        subject = os.path.basename(relative) if formatter.signs else relative
        return any(matches_path(pattern, subject) for pattern in formatter.files)

    for formatter in filter(covers, custom):
        return Job(path, formatter, tree.project, tree)
    candidates = list(filter(covers, FORMATTERS))
    for folder in tree.upward(os.path.dirname(path)) if candidates else ():
        for formatter in candidates:
            if any(sign(folder) for sign in formatter.signs):
                return Job(path, formatter, folder, tree)
    return None
