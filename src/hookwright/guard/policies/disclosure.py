"""Decides for protect which effects show a secret to the model or send it to another machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from hookwright.catalog.programs import record_of
from hookwright.catalog.regenerable import is_cache_folder
from hookwright.guard.context import CallContext
from hookwright.guard.effects import (
    Exclusions,
    Harm,
    Incidental,
    Reveal,
    Search,
    Send,
    Step,
    listed,
)
from hookwright.guard.files.targets import Interest
from hookwright.guard.files.touches import Touch, paths_of
from hookwright.guard.policies.protected_files import ProtectedFiles
from hookwright.secrets.files import is_secret_folder
from hookwright.system.files import read_start
from hookwright.system.paths import is_within
from hookwright.system.patterns import matches_path
from hookwright.system.walk import GLANCE, UnknowableError, walk

_WITHOUT_SHOWING = "Use it without printing it, or list its names with cut -d= -f1 FILE."


class Disclosure:
    """Weighs the steps of one call, after `follow_copy` has seen its copies.

    `is_masked` tells whether the call's result will be masked. Only then may a secret be touched in passing.
    """

    def __init__(self, context: CallContext, files: ProtectedFiles, is_masked: Callable[[], bool]) -> None:
        self._context = context
        self._files = files
        self._ask_if_masked = is_masked
        self._copies: set[str] = set()  # of secrets, made by the line
        self._sources: dict[str, list[str]] = {}  # of each copy or archive that the line makes

    def follow_copy(self, touch: Touch) -> Iterator[Harm]:
        """Note where the line copies or moves a file to. A copy to the terminal shows the file."""
        if not touch.step.remote:
            self._sources.setdefault(touch.other, []).append(touch.path)
        if self._files.is_secret(touch.path):
            self._copies.add(touch.other)
            if touch.other in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
                yield self._shown([touch.path])

    def harms(self, steps: Sequence[Step]) -> Iterator[Harm]:
        """Raises `GitError`."""
        yield from self._of_showing(steps)
        for step in steps:
            if isinstance(step.effect, Send):
                yield from self._of_sending(step.effect, step._replace(remote=False))

    def _of_showing(self, steps: Sequence[Step]) -> Iterator[Harm]:
        shown: list[str] = []
        for step in steps:
            is_incidental = isinstance(step.effect, Incidental)
            effect = step.effect.effect if isinstance(step.effect, Incidental) else step.effect
            if isinstance(effect, Reveal):
                for path in self._revealed(step._replace(effect=effect)):
                    if not self._is_harmless(
                        path, step, in_passing=is_incidental or _only_meets(effect, path)
                    ):
                        shown.append(path)
            elif isinstance(effect, Harm) and is_incidental and (step.remote or not self._is_masked):
                yield effect
        if shown:
            yield self._shown(shown)

    def _of_sending(self, send: Send, step: Step) -> Iterator[Harm]:
        what = "secrets"
        if isinstance(send.what, Reveal):
            paths = listed(map(self._context.show, self._sent(send.what, send.excluded, step)))
            if not paths:
                return
            what = f"the secrets in {paths}"
        instead = "Leave them out, or send a template such as .env.example."
        yield Harm(
            "secret-send", f"send {what} to {send.to.name}", instead, "ask" if send.to.is_own else "deny"
        )

    def _sent(self, reveal: Reveal, excluded: Exclusions, step: Step) -> Iterator[str]:
        """The secret files that are sent, also in a folder or in an archive that the line makes."""
        from hookwright.secrets.contents import holds_only_settings, is_encrypted

        found = list(self._revealed(step._replace(effect=reveal)))
        with suppress(UnknowableError):
            tops = paths_of(reveal.path, step, self._context, Interest(self._files.is_secret, limit=GLANCE))
            for top in () if reveal.search else tops:
                for source in (top, *self._sources.get(top, ())):
                    found += filter(self._files.is_secret, _files_below(source, excluded))
        for path in found:
            text = read_start(path) if self._is_as_on_disk(path) else ""
            is_plain = holds_only_settings(path, text) or is_encrypted(text)
            if self._files.is_listed_secret(path) or not is_plain:
                yield path

    def _is_harmless(self, path: str, step: Step, *, in_passing: bool) -> bool:
        """Masking knows the values in the project's secret files. A listed file may hold anything."""
        if step.remote or self._files.is_listed_secret(path) or not self._is_masked:
            return False
        if in_passing and is_within(path, self._context.project) and path not in self._copies:
            return True
        from hookwright.secrets.contents import holds_only_settings

        return (
            self._is_as_on_disk(path)
            and _reads_the_disk(step)
            and holds_only_settings(path, read_start(path))
        )

    def _is_as_on_disk(self, path: str) -> bool:
        return path not in self._context.earlier.writers and path not in self._copies

    @cached_property
    def _is_masked(self) -> bool:
        # A home folder has more secret files than the search for them will find.
        return not is_within(self._context.home, self._context.project) and self._ask_if_masked()

    def _shown(self, paths: Sequence[str]) -> Harm:
        what = listed(map(self._context.show, paths))
        return Harm("secret-read", f"put the secrets in {what} into the conversation", _WITHOUT_SHOWING)

    def _revealed(self, step: Step) -> Iterator[str]:
        assert isinstance(step.effect, Reveal)
        search, context = step.effect.search, self._context
        with suppress(UnknowableError):
            for path in paths_of(
                step.effect.path, step, context, Interest(self._files.is_secret, limit=GLANCE)
            ):
                if step.remote:
                    yield from [path] if self._files.is_secret(path) else ()
                elif search and os.path.isdir(path):
                    if self._needs_no_look(path, search):
                        continue
                    from hookwright.guard.files.searching import prints_only_settings, searched

                    # Where everything is secret, what the pattern happens to match is beside the point.
                    within = search._replace(patterns=()) if is_secret_folder(path) else search
                    found = searched(self._context.real(path), within, context, self._files.is_secret, GLANCE)
                    yield from (file for file in found if not prints_only_settings(file, within))
                elif self._is_readable_secret(path, step) and _is_printed_from(path, step.effect):
                    yield path

    def _needs_no_look(self, folder: str, search: Search) -> bool:
        """Whether all that a search could find would be harmless, which saves walking the folder."""
        is_broad = not (self._files.secrets or search.include or is_secret_folder(folder))
        return is_broad and is_within(self._context.real(folder), self._context.project) and self._is_masked

    def _is_readable_secret(self, path: str, step: Step) -> bool:
        if path in self._copies or any(
            map(self._files.is_secret, self._context.earlier.derived.get(path, ()))
        ):
            return True
        if step.command and not os.path.exists(path):
            return False
        return self._files.is_secret(path) or (
            (target := self._context.real(path)) != path and self._files.is_secret(target)
        )


def _files_below(top: str, excluded: Exclusions) -> Iterator[str]:
    """The files that go with a folder, nearest first, as far as a glance reaches."""

    def is_taken(path: str, ending: str = "/") -> bool:
        name = os.path.basename(path)
        if name == ".git" or is_cache_folder(name):
            return False
        return not any(_excludes(each, path[len(top) :] + ending) for each in excluded)

    with suppress(UnknowableError):
        yield from (path for path, folder in walk(top, is_taken, GLANCE) if not folder and is_taken(path, ""))


def _excludes(pattern: str | re.Pattern[str], path: str) -> bool:
    if isinstance(pattern, str):
        return matches_path(pattern.removeprefix("./"), path)
    return pattern.search(path.lstrip("/")) is not None


def _only_meets(reveal: Reveal, path: str) -> bool:
    """Whether a search comes across the file, as opposed to being aimed at it."""
    if reveal.search is None or is_secret_folder(reveal.path.rstrip("/*")):
        return False
    from hookwright.guard.files.searching import singles_out

    globs = (reveal.path, *reveal.search.include, *_words_of_listers(reveal))
    return not any(singles_out(glob, path) for glob in globs)


def _words_of_listers(reveal: Reveal) -> Iterator[str]:
    """The arguments of the commands that list the files, as `find` does in `grep x $(find ...)`."""
    return (word for part in reveal.path.unknowns for lister in part.commands for word in lister.args)


def _reads_the_disk(step: Step) -> bool:
    """`git show` and `tar` print another version of a file than the one that is there."""
    return step.command is None or not {"viewer", "filter", "searcher"}.isdisjoint(
        record_of(step.command.program).roles
    )


def _is_printed_from(path: str, reveal: Reveal) -> bool:
    """A search of files that another command lists prints only from those that match or are aimed at."""
    if reveal.search is None:
        return True
    from hookwright.guard.files.searching import has_match, prints_only_settings, singles_out

    if prints_only_settings(path, reveal.search):
        return False
    if reveal.path.known:
        return True
    return any(singles_out(word, path) for word in _words_of_listers(reveal)) or has_match(
        path, reveal.search
    )
