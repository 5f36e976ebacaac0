"""Which files are the agent's own: made by its steps, of content that the user never had a hand in."""

import contextlib
import os
import re
from collections.abc import Container, Iterable, Sequence

from hookwright.git.runner import GitError
from hookwright.secrets.files import is_template
from hookwright.snapshots import git_state, objects, stamps
from hookwright.snapshots.contents import IN_GIT, Contents
from hookwright.snapshots.manifest import Manifest
from hookwright.snapshots.model import STASH, Call, Difference, Entry, split
from hookwright.snapshots.store import Store

_CLOCK_SLACK = 0.02
_CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)


def credit(
    store: Store,
    call: Call,
    owner: str,
    differences: Sequence[Difference],
    new: Container[bytes],
    *,
    only_named: bool,
) -> list[Difference]:
    """Note in the manifest whose the files of an agent's step are.

    `only_named` is for when a background command is running, which may have made any file that the call
    does not name.
    """
    named = set(re.findall(r"[\w.@+-]+", call.summary))
    targets = "|".join(re.escape(target).replace(r"\*", "[^/]*") for target in call.targets)
    written = {each.after.content for each in differences if each.after and each.after.content in new}
    used_git = "git" in call.summary or any(each.is_in_git for each in differences)
    if used_git:
        written -= _brought_by_git(store, call, differences, written)
    for content in written:
        store.run("UPDATE contents SET by_agent = 1 WHERE id = ?", content)
    disowned = {each.before.content for each in differences if each.before and each.before.owner != owner}
    # What a step makes while it removes the user's work may be made of that work.
    if any(
        each.before and each.before.unsaved and not each.after and not each.is_in_git for each in differences
    ):
        owner = ""
    credited = []
    for difference in differences:
        key, before, after = difference
        if after and (
            after.is_folder
            or difference.is_in_git
            or is_agents_content(store, after)
            or (before is None and _is_from_template(store, key, after))
            # A copy of a committed file holds nothing of the user's that git does not.
            or (before is None and not used_git and Contents(store).place(after.content) == IN_GIT)
        ):
            is_own = (before is None or before.owner == owner) and not (
                after.size and after.content in disowned
            )
            if only_named and split(key)[1] not in named and not re.fullmatch(targets, key):
                is_own = False
            after = after._replace(owner=owner if is_own else "", unsaved=before.unsaved if before else b"")
            Manifest(store).put(key, after)
        credited.append(difference._replace(after=after))
    return credited


def is_agents_content(store: Store, entry: Entry) -> bool:
    """Whether an agent wrote the content, and did not copy it, move it or have git bring it back."""
    return not entry.size or bool(store.value("SELECT by_agent FROM contents WHERE id = ?", entry.content))


def disown_repositories(store: Store, differences: Iterable[Difference]) -> None:
    """A repository that the agent made is the user's once they have used it."""
    manifest = Manifest(store)
    for key in {each.key.partition("/.git/")[0] + "/.git" for each in differences if each.is_in_git}:
        if (entry := manifest.get(key)) and entry.owner:
            manifest.put(key, entry._replace(owner=""))


def _is_from_template(store: Store, key: str, entry: Entry) -> bool:
    """As after `cp .env.example .env`: the copy holds nothing of the user's that the template does not."""
    folder, _, name = key.rpartition("/")
    siblings = Manifest(store).children(folder) if ".env" in name else {}
    return any(is_template(other) and each.content == entry.content for other, each in siblings.items())


def _brought_by_git(
    store: Store, call: Call, differences: Sequence[Difference], written: set[bytes]
) -> set[bytes]:
    """Those of the contents that came out of a stash, out of git's older objects, or with a fetch."""
    files = {each.after.content for each in differences if each.after and not each.is_in_git} & written
    if not files or any(each.before and each.before.mode == STASH for each in differences):
        return files
    created = {each.key for each in differences if each.before is None}
    brought = set()
    for folder in (store.path(key) for key in objects.repositories(store) if key not in created):
        if os.path.isdir(folder):
            with contextlib.suppress(GitError):
                present = objects.present(git_state.git_in(folder), list(files))
                fetched = _is_newer(f"{folder}/FETCH_HEAD", call.started)
                loose = {id_: f"{folder}/objects/{id_.hex()[:2]}/{id_.hex()[2:]}" for id_ in present}
                made = {id_ for id_, path in loose.items() if _is_newer(path, call.started)}
                if fetched:  # A fetch writes new objects too, but a conflict was made here.
                    made = {id_ for id_ in made if _CONFLICT.search(Contents(store).read(id_) or b"")}
                brought |= loose.keys() - made
    return brought


def _is_newer(path: str, moment: float) -> bool:
    status = stamps.status_of(path)
    return status is not None and status.st_mtime >= moment - _CLOCK_SLACK
