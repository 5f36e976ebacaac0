"""Lists the files and folders that a build or a package manager can regenerate."""

import os
import re
from collections.abc import Sequence

CACHE_FOLDERS = frozenset(
    """
    node_modules bower_components jspm_packages .pnpm-store .next .nuxt .output .svelte-kit .astro .angular
    .turbo .parcel-cache .vite .vitest .swc .docusaurus .expo .nx .nyc_output .serverless .sass-cache
    __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .pytype .pyre .hypothesis .tox .nox
    .venv .eggs .ipynb_checkpoints htmlcov site-packages .pixi .direnv .benchmarks .import_linter_cache
    .gradle .kotlin .cxx .bloop .metals .bsp .dart_tool .stack-work dist-newstyle elm-stuff .elixir_ls
    .zig-cache zig-cache zig-out .build DerivedData Pods CMakeFiles .ccache .jekyll-cache .phpunit.cache
    .terraform .terragrunt-cache cdk.out .aws-sam .cache __MACOSX playwright-report storybook-static
    .open-next .react-router .vinxi .nitro .contentlayer .velite .rollup.cache .stryker-tmp .metro .dumi
    blob-report allure-results allure-report .lake .cpcache .shadow-cljs _opam .quarto .sonar .scannerwork
    """.split()
)
_MAY_HOLD_WORK = frozenset(
    """
    .cache .output .build .benchmarks .ipynb_checkpoints .terraform .terragrunt-cache .serverless .direnv
    """.split()
)
VENDORED_FOLDERS = ("node_modules", "bower_components", "jspm_packages", "Pods", "site-packages")
"""The caches that some projects commit."""
_VIRTUAL_ENVIRONMENT = frozenset("bin include lib lib64 share Include Lib Library Scripts conda-meta".split())
_CACHE_FOLDER_ENDINGS = (".egg-info", ".dist-info", ".dSYM")

# A build fills these, with source files among the rest.
_BUILD_FOLDERS = frozenset("build _build dist out target obj coverage _site test-results".split())
_BUILD_PREFIXES = ("cmake-build-", "dist-", "bazel-", "venv", ".venv", "coverage-")
# These mostly hold what a program leaves behind, but a package of source may have the same name.
_SCRATCH_FOLDERS = frozenset("tmp temp .temp log logs cache".split())
_SCRATCH_ENDINGS = ("_cache", ".tmp")
# People keep documents and results in folders of these names, or with names that end so.
_RESULT_FOLDERS = frozenset("out output artifacts report reports doc docs tmp temp".split())
_RESULT_ENDINGS = tuple(
    """
    .md .csv .tsv .pdf .doc .docx .xlsx .pptx .odt .ipynb .parquet .jsonl .npy .npz .pt .pth .ckpt
    .safetensors .h5 .pkl .onnx .db .sqlite .sqlite3 .duckdb .png .jpg .jpeg .wav .mp3 .mp4 .psd .blend
    """.split()
)
_SOURCE_ENDINGS = tuple(
    """
    .py .js .mjs .cjs .jsx .ts .tsx .go .rs .rb .java .kt .scala .cs .php .c .h .cc .cpp .cxx .hpp .m .cu .f
    .f90 .swift .dart .ex .exs .lua .sh .sql .vue .svelte .tf
    """.split()
)

# These are output only where git ignores the folder itself.
_IGNORED_OUTPUT_FOLDERS = frozenset(
    """
    bin lib es esm cjs umd pkg vendor deps _deps public site static staticfiles assets gen generated
    __generated__ env Debug Release artifacts output reports bundle .bundle .yarn .vs .vercel .netlify
    .wrangler typings types packages doc docs api-docs testresults TestResults release
    """.split()
)
_IGNORED_OUTPUT_ENDINGS = tuple("build dist out output report reports package bundle generated tmp".split())

LOCK_FILES = frozenset(
    """
    package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
    uv.lock poetry.lock pipfile.lock pdm.lock pixi.lock pylock.toml conda-lock.yml cargo.lock go.sum
    go.work.sum gemfile.lock composer.lock mix.lock rebar.lock pubspec.lock podfile.lock package.resolved
    cartfile.resolved packages.lock.json paket.lock gradle.lockfile flake.lock .terraform.lock.hcl
    chart.lock renv.lock stack.yaml.lock cabal.project.freeze conan.lock module.bazel.lock shard.lock
    """.split()
)
"""In lower case."""

_FILES = frozenset(
    """
    .DS_Store Thumbs.db desktop.ini nohup.out a.out .coverage coverage.xml coverage.out coverage.json
    lcov.info junit.xml .eslintcache .stylelintcache CMakeCache.txt compile_commands.json
    .phpunit.result.cache next-env.d.ts tfplan
    """.split()
)
_FILE_ENDINGS = tuple(
    """
    .log .pyc .pyo .o .a .class .rlib .rmeta .beam .elc .gcda .gcno .profraw .prof .tsbuildinfo .js.map
    .css.map .orig .rej .swp .swo ~ .tmp .temp .pid .sock .cache .aux .synctex.gz .fls .fdb_latexmk .tfplan
    """.split()
)
# Where git ignores them. Elsewhere a library or an archive may be the only copy.
_IGNORED_FILE_ENDINGS = tuple(
    """
    .so .dylib .dll .exe .pyd .node .wasm .jar .war .whl .egg .gem .vsix .tgz .apk .ipa .map .d.ts .d .out
    .min.js .min.css .pb.go _pb2.py .g.dart .freezed.dart .mo .toc .bbl .blg .test .lock .pprof .nupkg .crate
    """.split()
)
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".coffee"),
    ".css": (".scss", ".sass", ".less"),
    ".c": (".pyx",),
    ".pdf": (".tex", ".typ"),
    ".html": (".md", ".qmd", ".Rmd"),
}
_CAPTURED_OUTPUT = (
    r"(?i)(?:.*[-_.])?(?:(?:out|output|stdout|stderr|errors|tmp)\d*\.(?:txt|json|xml)|report\.(?:json|xml))"
)
# A packed release, a coverage page, or a database for tests.
_BUILT_NAMES = r".+-\d+\.\d+\.\d+\.(?:tar\.gz|zip)|cover(?:age)?\.html|(?:.*[-_.])?test\.(?:db|sqlite3?)"
_EXECUTABLE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")

_LOCAL_APP_CACHES = """
    Temp npm-cache pip/cache pip/Cache uv/cache Yarn/Cache pnpm/store pnpm-cache pypoetry/Cache go-build
    NuGet/v3-cache ms-playwright node-gyp electron/Cache Cypress/Cache
    """.split()
_HOME_CACHES = tuple(
    f"{folder}/"
    for folder in (
        *"""
        .npm .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .nvm/versions .cargo/registry
        .cargo/git .rustup/toolchains .m2/repository .ivy2/cache .nuget/packages .pub-cache .cocoapods go/pkg
        .conda/pkgs .pyenv/versions .virtualenvs .composer/cache .terraform.d/plugin-cache .kube/cache
        .local/share/pnpm .local/share/virtualenvs .local/share/uv .local/pipx/venvs
        Library/Caches Library/Logs Library/pnpm
        .claude/plugins/cache .claude/plans .claude/todos .claude/debug .claude/shell-snapshots tmp
        """.split(),
        *(f"AppData/Local/{name}" for name in _LOCAL_APP_CACHES),
        "Library/Developer/Xcode/iOS DeviceSupport",
    )
)
_SYSTEM_CACHES = ("/var/cache/", "/var/lib/apt/lists/", "/var/lib/dpkg/lock", "/var/run/", "/run/")


def is_cache_folder(name: str) -> bool:
    """Whether a folder of this name is regenerable wherever it is."""
    is_a_tools = name.startswith(".") and name.endswith("_cache")
    return name in CACHE_FOLDERS or name.endswith(_CACHE_FOLDER_ENDINGS) or is_a_tools


def is_build_folder(name: str) -> bool:
    """Whether a folder of this name, beside a project's manifest, is a build's even if it holds source."""
    return name in _BUILD_FOLDERS or name.startswith(_BUILD_PREFIXES)


def is_output_folder(name: str) -> bool:
    """Whether a folder of this name is regenerable, provided that no source is kept in it."""
    is_scratch = name in _SCRATCH_FOLDERS or name.endswith(_SCRATCH_ENDINGS)
    return is_scratch or is_build_folder(name) or name.startswith(("build-", "build_"))


def may_hold_results(name: str) -> bool:
    """Whether people keep documents or results in an output folder of this name."""
    return name.replace("_", "-").rpartition("-")[2].lstrip(".") in _RESULT_FOLDERS


def is_result(path: str) -> bool:
    """Whether the file is a document, a data set or a picture, by its name."""
    return path.lower().endswith(_RESULT_ENDINGS) or bool(re.search(r"/output/[^/]+\.(?:json|txt)$", path))


def is_source(path: str) -> bool:
    """Whether the file is source code, by its name."""
    return path.endswith(_SOURCE_ENDINGS)


def is_typed(path: str) -> bool:
    """Whether the file is of a kind that people write in an editor, by its name."""
    return is_source(path) or path.endswith((".md", ".css"))


def is_lock_file(path: str) -> bool:
    """Whether a package manager writes the file."""
    return os.path.basename(path).lower() in LOCK_FILES


def is_ignored_output_folder(name: str) -> bool:
    """Whether a folder of this name is regenerable, given that git ignores it."""
    if name in _IGNORED_OUTPUT_FOLDERS or is_output_folder(name) or "cache" in name.lower():
        return True
    return name.replace("_", "-").rpartition("-")[2].lstrip(".") in _IGNORED_OUTPUT_ENDINGS


def is_regenerable_name(name: str) -> bool:
    """Whether the name alone, of a file or a folder, shows that nothing would be lost."""
    rotated_log = ".log." in name and name.rpartition(".log.")[2].removesuffix(".gz").isdigit()
    return (
        name in _FILES
        or name.endswith(_FILE_ENDINGS)
        or name.startswith((".coverage.", "._"))
        or name.lower() in LOCK_FILES
        or rotated_log
        or is_cache_folder(name)
    )


def is_regenerable_path(names: Sequence[str]) -> bool:
    """Whether the path made of `names` is regenerable or lies in a cache."""
    in_a_cache = any(is_cache_folder(name) or name.endswith(_SCRATCH_ENDINGS) for name in names)
    return in_a_cache or (bool(names) and is_regenerable_name(names[-1]))


def is_shared_cache(path: str, home: str) -> bool:
    """Whether `path` is in a cache of the user's or the system's."""
    path = path.replace("/private/var/", "/var/", 1) if path.startswith("/private/") else path  # macOS
    if path.startswith("/var/log/") and path.endswith((".gz", ".old", ".1")):
        return True
    return f"{path}/".removeprefix(f"{home}/").startswith(_HOME_CACHES + _SYSTEM_CACHES)


def is_marked_cache(folder: str) -> bool:
    """Whether a tool has marked the folder as its own, whatever it is called."""
    marks = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta", "meson-private")
    return any(os.path.lexists(f"{folder}/{mark}") for mark in marks)


def is_surely_output(folder: str) -> bool:
    """The strict test, for a folder of which no copy is kept. A doubtful name such as `output` fails it."""
    parent, name = os.path.split(folder)
    if name in _VIRTUAL_ENVIRONMENT and any(
        os.path.lexists(f"{parent}/{m}") for m in ("pyvenv.cfg", "conda-meta")
    ):
        return True  # Only its parts, since some people make the environment among their own files.
    return (name in CACHE_FOLDERS and name not in _MAY_HOLD_WORK) or os.path.lexists(f"{folder}/CACHEDIR.TAG")


def is_captured_output(path: str) -> bool:
    """Whether the file is named like those that a command's output is saved in, run after run."""
    return re.fullmatch(_CAPTURED_OUTPUT, os.path.basename(path)) is not None


def is_built_file(path: str, ignored: bool) -> bool:
    """Whether a file that git does not track is a tool's output, or a spare copy of one that stays."""
    stem, ending = os.path.splitext(path)
    if os.path.basename(path) in ("core", "tags", "TAGS"):
        return True
    if ending in (".bak", ".backup", ".old") and os.path.exists(stem):
        return True
    if ignored and (
        path.endswith(_IGNORED_FILE_ENDINGS) or re.fullmatch(_BUILT_NAMES, os.path.basename(path))
    ):
        return True
    if ignored and any(os.path.exists(stem + source) for source in _COMPILED_FROM.get(ending, ())):
        return True
    if ending or not os.access(path, os.X_OK):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(4) in _EXECUTABLE_MAGIC
    except OSError:
        return False
