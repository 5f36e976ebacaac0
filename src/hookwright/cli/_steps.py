"""What `history` and `undo` share: opening the project's store, and showing a step."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Sequence

import click

from hookwright.cli._shared import FailureError, WrongUseError
from hookwright.snapshots import losses
from hookwright.snapshots.checkpoint import take_whole
from hookwright.snapshots.ledger import Ledger
from hookwright.snapshots.model import INDEX, REFLOGS, REMOTES, STASH, Difference, Step, parent_of, shown
from hookwright.snapshots.scope import saved_scope, store_around
from hookwright.snapshots.store import Store, StoreError

PATIENCE = 60
MARKS = {"created": ("+", "green"), "modified": ("~", "yellow"), "deleted": ("-", "red")}
_GIT_STATE = {
    INDEX: "the index",
    STASH: "the stashes",
    REMOTES: "the remotes' branches",
    REFLOGS: "the reflogs",
}

path_option = click.option(
    "--path", "paths", multiple=True, metavar="PATH", help="Only this file or folder. May be repeated."
)
step_argument = click.argument("number", metavar="[STEP]", type=click.IntRange(1, 2**62), required=False)


class Progress:
    """A count on the terminal, once the work has taken a moment."""

    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._count = 0
        self._due = time.monotonic() + 0.5
        self._is_shown = False

    def __call__(self, files: int) -> None:
        self._count += files
        if time.monotonic() > self._due and sys.stderr.isatty():
            self._due, self._is_shown = time.monotonic() + 0.1, True
            click.echo(f"\r{self._doing}: {self._count:,} files", nl=False, err=True)

    def close(self) -> None:
        if self._is_shown:
            click.echo("\r\x1b[K", nl=False, err=True)


def project_store() -> Store:
    return store_around(os.getcwd())


@contextlib.contextmanager
def opened(store: Store, *, checkpoint: bool) -> Iterator[None]:
    """Use the store in the block. With `checkpoint` it is locked, and first brought up to date."""
    try:
        with store.locked(PATIENCE) if checkpoint else store.reading():
            if checkpoint:
                with contextlib.closing(Progress("Looking for changes")) as progress:
                    take_whole(store, saved_scope(store), progress)
                ledger = Ledger(store)
                for step in ledger.steps("to_review AND tool != ''", limit=20):
                    losses.assess(store, step, ledger.differences(step.number))
            yield
    except TimeoutError:
        raise FailureError(
            f"Another process has been using {store.folder} for a minute. Try again."
        ) from None
    except StoreError as error:
        raise FailureError(f"The steps cannot be used: {error}.") from None


def keys_of(store: Store, paths: Sequence[str]) -> list[str]:
    """The keys of paths that the user gave. A link stands for itself."""
    parts = (os.path.split(os.path.abspath(os.path.expanduser(path))) for path in paths)
    return [store.key(os.path.join(os.path.realpath(folder), name)) for folder, name in parts]


def find_step(store: Store, number: int) -> Step:
    if step := Ledger(store).step(number):
        return step
    raise WrongUseError(f"There is no step {number} in {store.root}. `hookwright history` lists the steps.")


def name_of(difference: Difference) -> str:
    """A path as the user knows it, or a part of git's state in words."""
    key = shown(difference.key)
    entry = difference.after or difference.before
    if entry is None or not entry.is_git_state:
        return f"{key}/" if difference.is_folder else key
    folder, _, ref = key.rpartition("/" if entry.mode in (INDEX, REFLOGS) else "/refs/")
    branch = ref.replace("heads/", "branch ", 1).replace("tags/", "tag ", 1)
    words = _GIT_STATE.get(entry.mode, branch)
    return f"git: {words}" if folder == ".git" else f"git: {words} of {folder.removesuffix('/.git')}"


def worth_listing(differences: Sequence[Difference]) -> list[Difference]:
    """Files first, then git's state. A folder's files stand for it, but in git a whole folder is one line."""
    parents = {parent_of(each.key) for each in differences}
    files = [d for d in differences if not d.is_in_git and not (d.is_folder and d.key in parents)]
    git = [each for each in differences if each.is_in_git]
    whole = tuple(f"{each.key}/" for each in git if each.is_folder and each.kind != "modified")
    return [*files, *(each for each in git if not each.key.startswith(whole))]


def call_of(step: Step) -> str:
    """Who or what made a step."""
    if step.actor == "user":
        return "changes between calls"
    if step.tool == "background":
        return f"while this may have been running: {step.summary}"
    if step.tool == "overlap":
        return f"one of: {step.summary}"
    if step.actor == "unknown":
        return (
            f"{step.tool} {step.summary} (perhaps never ran)" if step.tool else "changes that were seen late"
        )
    return f"of {step.summary}" if step.actor == "undo" else f"{step.tool} {step.summary}".strip()


def size_in_words(size: float) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}".replace(".0 ", " ")
    return f"{size:.0f} bytes"
