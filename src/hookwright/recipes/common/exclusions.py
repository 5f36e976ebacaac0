"""Files that are neither formatted nor linted: ignored, generated, vendored, half merged or test data."""

import os

from hookwright.catalog.generated import may_be_generated
from hookwright.catalog.regenerable import is_lock_file
from hookwright.git.runner import Git, GitError
from hookwright.git.trees import Tree
from hookwright.system.files import read_start

_FOLDERS = frozenset(
    """
    .git node_modules site-packages .venv .terraform .yarn bower_components
    vendor vendored _vendor third_party third-party thirdparty 3rdparty
    testdata test_data test-data fixtures __fixtures__ test-fixtures __snapshots__ golden
    """.split()
)
_ENDINGS = (".min.js", ".min.css", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py")
_MIDDLE_NAMES = frozenset(("gen", "generated", "golden", "pnp"))
_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


def is_excluded(path: str, tree: Tree) -> bool:
    """Whether the file is left alone, whatever a tool's own configuration says. No process is started."""
    *folders, name = tree.in_project(path).split("/")
    named_generated = name.endswith(_ENDINGS) or not _MIDDLE_NAMES.isdisjoint(name.split(".")[1:-1])
    if named_generated or is_lock_file(name) or not _FOLDERS.isdisjoint(folders):
        return True
    text = read_start(path)
    return may_be_generated(text) or _has_conflict(text)


def git_excludes(path: str, tree: Tree) -> bool:
    """Whether git ignores the file, or its attributes call it generated or vendored."""
    if tree.git_dir is None:
        return False
    relative = tree.relative(path)
    git, argument = Git(tree.root), f"./{relative}"
    try:
        # `check-ignore` takes no literal pathspec, and with the index `[id].ts` would match a tracked `i.ts`.
        if git.run("check-ignore", "--no-index", "--", argument, accept=(0, 1)):
            return not git.run("ls-files", "--", f":(literal){relative}")
        attributes = (os.path.join(each, ".gitattributes") for each in tree.upward(os.path.dirname(path)))
        if not any("linguist-" in read_start(each) for each in attributes):
            return False
        values = git.run("check-attr", "-z", *_ATTRIBUTES, "--", argument).split("\0")[2::3]
    except GitError:
        return False
    return "set" in values or "true" in values


def _has_conflict(text: str) -> bool:
    """To Prettier git's markers are valid Markdown, which it lays out so that nobody finds them again."""
    return any(f"\n{mark * 7} " in f"\n{text}" for mark in "<>")
