"""Decides for protect which effects change a protected file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookwright.catalog import protected
from hookwright.catalog.regenerable import is_cache_folder, is_output_folder
from hookwright.git.checkouts import is_work_tree
from hookwright.guard.context import CallContext
from hookwright.guard.effects import (
    SELF_APPROVAL,
    Change,
    Copy,
    Delete,
    Harm,
    listed,
)
from hookwright.guard.files.touches import Touch
from hookwright.guard.policies.protected_files import Kind, ProtectedFiles
from hookwright.system.paths import is_within
from hookwright.system.walk import LOOK, UnknowableError, is_folder, walk

# What each kind of file is, and the way to get the job done without changing it.
_ADVICE: dict[Kind, tuple[str, str]] = {
    "secret": (
        "a file of secrets",
        "Tell the user what should change, or edit a template such as .env.example.",
    ),
    "lock-file": ("a generated lock file", "Change the manifest and let the package manager update it."),
    "git-internals": ("git's own data", "Use a git command, such as git config or git update-ref."),
    "migration": (
        "committed migration history, which databases have already applied",
        "Add a new migration.",
    ),
    "protected-path": (
        "protected by hookwright's configuration",
        "Tell the user what should change, and leave it as it is.",
    ),
}
_VERBS = {"delete": "delete", "move": "move away", "overwrite": "replace", "change": "change"}


class Changes:
    """Weighs what one call does to files."""

    def __init__(self, context: CallContext, files: ProtectedFiles) -> None:
        self._context = context
        self._files = files
        self._found: list[tuple[Kind, str, str]] = []  # each with its verb and path

    def note(self, touch: Touch) -> None:
        if touch.kind in _VERBS:
            is_there = touch.step.remote or os.path.lexists(touch.path)
            verb = _VERBS[touch.kind] if is_there else "create"
            self._found += ((kind, verb, path) for kind, path in self._changed(touch))

    def harms(self) -> Iterator[Harm]:
        """What is wrong with the touches that were noted. Raises `GitError`."""
        found = self._found
        written = (path for kind, verb, path in found if kind == "hook-settings" and verb != "delete")
        if any(is_within(path, f"{self._files.state}/{protected.APPROVALS}") for path in written):
            yield Harm.of_tampering(SELF_APPROVAL, "self-approval")
        published = self._published([path for kind, _, path in found if kind == "migration"])
        found = [row for row in found if row[0] != "migration" or row[2] in published]
        for kind in dict.fromkeys(kind for kind, _, _ in found):
            verb = next(verb for other, verb, _ in found if other == kind)
            what = listed(self._context.show(path) for other, _, path in found if other == kind)
            if kind == "hook-settings":
                yield Harm.of_tampering(f"{verb} {what}, which decides what hooks run")
            else:
                yield Harm(kind, f"{verb} {what}: {_ADVICE[kind][0]}", _ADVICE[kind][1])

    def _published(self, paths: Sequence[str]) -> set[str]:
        """The migrations that other databases may have applied."""
        groups = self._context.by_repository(paths)
        return {path for repository, asked in groups.items() for path in repository.published(asked)}

    def _changed(self, touch: Touch) -> Iterator[tuple[Kind, str]]:
        """The protected files that a touch changes."""
        context, step = self._context, touch.step
        if context.is_temporary(touch.path, step.remote) and not self._files.is_setting(touch.path):
            return
        if not step.remote and touch.kind in ("delete", "move") and is_folder(touch.path):
            yield from self._below(touch)
            return
        kind = self._files.kind(touch.path) or (
            self._files.kind(touch.spelled) if touch.spelled != touch.path else None
        )
        if kind is None or (kind == "lock-file" and touch.kind in ("delete", "move")):
            return  # deleting a lock file is how it is regenerated
        if step.remote:
            yield from [(kind, touch.path)] if kind == "secret" and not isinstance(step.effect, Copy) else ()
        elif not os.path.lexists(touch.path):
            yield from [(kind, touch.path)] if self._may_not_be_created(kind, touch) else ()
        elif not (self._is_passed_over(touch) or (kind == "secret" and self._is_agents_own(touch))):
            yield kind, touch.path

    def _is_passed_over(self, touch: Touch) -> bool:
        """Whether an edit of many files would leave this one as it is."""
        effect, command = touch.step.effect, touch.step.command
        if not (command and isinstance(effect, Change)) or (effect.path.known and not effect.path.pattern):
            return False
        from hookwright.guard.files.substitutions import may_change

        return touch.path not in self._context.earlier.writers and not may_change(command, touch.path)

    def _is_agents_own(self, touch: Touch) -> bool:
        """Whether the touch names a file that the agent made in the project. Listed `secrets` never count."""
        context, effect = self._context, touch.step.effect
        if not (context.session and context.is_in_project(touch.path)) or self._files.is_listed_secret(
            touch.path
        ):
            return False
        if isinstance(effect, Delete) and effect.swept:
            return False
        from hookwright.guard.session import Session

        return Session(context).created(touch.path)

    def _may_not_be_created(self, kind: Kind, touch: Touch) -> bool:
        if touch.kind in ("delete", "move") or kind == "migration":
            return False
        # A first .env from its template, or a key from its generator, is ordinary setting up.
        return (
            touch.step.command is None
            or kind not in ("secret", "lock-file")
            or protected.grants_access(touch.path)
        )

    def _below(self, touch: Touch) -> Iterator[tuple[Kind, str]]:
        """The protected files that go with a folder."""
        name = os.path.basename(touch.path)
        if name != ".git" and not _holds_own_files(touch.path):
            return
        if self._files.is_listed_path(touch.path):
            yield "protected-path", touch.path
        if name == ".git" or protected.is_inside_git(touch.path):
            yield "git-internals", touch.path
            return
        # Moving a folder keeps what is in it, unless its place is what gives it meaning.
        if touch.kind == "move" and not protected.is_special_folder(name):
            return
        with suppress(UnknowableError):
            for path, folder in walk(touch.path, _holds_own_files, LOOK):
                kind = None if folder else self._files.kind(path)
                if kind and kind != "lock-file" and self._goes_with(touch, kind, path):
                    yield kind, path

    def _goes_with(self, touch: Touch, kind: Kind, path: str) -> bool:
        """A build's copy of a secret, or a whole other checkout's settings, may go with their folder."""
        if kind == "hook-settings":
            return protected.is_special_folder(os.path.basename(touch.path)) or is_within(
                path, self._files.state
            )
        if kind == "secret":
            return not any(map(is_output_folder, self._context.names_in(path)[:-1]))
        return True


def _holds_own_files(folder: str) -> bool:
    """Caches hold nothing protected, and another checkout is weighed by the guard as a whole."""
    name = os.path.basename(folder)
    return name != ".git" and not is_cache_folder(name) and not is_work_tree(folder)
