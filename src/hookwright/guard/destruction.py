"""The guard's half of the judgement: which effects destroy something that cannot be brought back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from hookwright.guard import places, regenerable
from hookwright.guard.effects import NAMED, Delete, Harm, Overwrite, Push, Step, listed
from hookwright.guard.losses import Loss, Losses
from hookwright.guard.scene import Scene, is_within
from hookwright.guard.touches import Touch, touches
from hookwright.guard.walk import UnknowableError, is_folder

if TYPE_CHECKING:
    from hookwright.guard.session import Session

_KEEP_FIRST = "Commit it or move it aside first, or ask the user to delete it."
_NAME_PATHS = "Name only the paths that should go."


class Destruction:
    """Weighs the steps of one call."""

    def __init__(self, scene: Scene, protected_branches: Sequence[str], disposable: Sequence[str]) -> None:
        self._scene = scene
        self._branches = protected_branches
        self._losses = Losses(scene, disposable)
        self._copied: list[str] = []

    def harms(self, steps: Sequence[Step]) -> Iterator[Harm]:
        """What is wrong with the steps. Raises `GitError`."""
        for step in steps:
            if isinstance(step.effect, Push) and self._is_protected(step.effect):
                yield _of_push(step.effect)
        at_risk: dict[int, list[Touch]] = {}
        for touch in touches(steps, self._scene):
            if harm := self._by_place(touch):
                yield harm
            elif self._may_hold_work(touch):
                at_risk.setdefault(id(touch.step.command), []).append(touch)
        self._losses.prepare(touch.path for group in at_risk.values() for touch in group)
        for group in at_risk.values():
            try:
                yield from self._by_content(group)
            except UnknowableError as error:
                yield _unknown(str(error))

    @cached_property
    def _session(self) -> Session:
        from hookwright.guard.session import Session

        return Session(self._scene.transcript)

    def _is_protected(self, push: Push) -> bool:
        if push.is_default and "HEAD" in self._branches:
            return True
        return any(fnmatchcase(push.branch, pattern) for pattern in self._branches)

    def _by_place(self, touch: Touch) -> Harm | None:
        """Harm that follows from where a path is, whatever it holds."""
        scene, path, effect = self._scene, touch.path, touch.step.effect
        if touch.kind == "unknown":
            return (
                _unknown(path)
                if isinstance(effect, Delete) and effect.recursive and not _spares(effect)
                else None
            )
        if places.is_disk(path) and touch.kind in ("overwrite", "change"):
            return Harm("disk-overwrite", f"write over the device {path}", "Write to an image file instead.")
        if touch.kind == "permit":
            if places.is_vital(path, scene.home) or places.is_system_tree(path):
                loses = f"change the owner or mode of everything in {path}, which cannot be undone"
                return Harm("system-permissions", loses, "Change only the files that need it.")
            return None
        if touch.kind not in ("delete", "overwrite", "move"):
            return None
        verb = touch.kind
        if touch.step.remote:
            if verb == "move" or not places.may_be_remote_data(path, _is_sweeping(touch), verb, scene):
                return None
            loses = f"{verb} {path} on another machine or in a container, where its content cannot be checked"
            return Harm(f"remote-{verb}", loses, "Make sure that there is a backup.", sure=False)
        if verb != "overwrite" and places.is_vital(path, scene.home):
            return Harm("delete-system", f"{verb} {path} with all that is in it", _NAME_PATHS + _hint(effect))
        if verb == "move" or self._losses.is_expendable(path):
            return None
        if verb == "delete" and is_within(scene.project, path):
            return Harm(
                "delete-project", f"delete the whole project, {scene.project}", _NAME_PATHS + _hint(effect)
            )
        if verb == "delete" and places.is_history(path) and os.path.lexists(path):
            loses = (
                f"delete {scene.show(path)}, and with it commits, branches and stashes that were never pushed"
            )
            return Harm("delete-repository", loses, "For a fresh history, use git checkout --orphan.")
        if places.is_system_data(path) and not is_within(path, scene.project) and not os.path.lexists(path):
            # It may be there for root, or appear once a volume is mounted.
            if verb == "delete" and _is_sweeping(touch):
                return Harm(
                    "delete-system", f"delete {path}, where the system keeps data", _NAME_PATHS, sure=False
                )
        return None

    def _may_hold_work(self, touch: Touch) -> bool:
        if touch.step.remote or not os.path.lexists(touch.path):
            return False
        if touch.kind in ("copy", "move"):
            if touch.kind == "move" or not touch.other.startswith("/dev/"):
                self._copied.append(touch.path)
            return False
        if touch.kind not in ("delete", "overwrite") or self._losses.is_expendable(touch.path):
            return False
        if touch.path.startswith(("/dev/", "/proc/", "/sys/")) or "/.git/" in touch.path:
            return False
        if touch.kind == "delete" and touch.other:
            return True
        return not any(is_within(touch.path, copied) for copied in self._copied) and not self._is_rewrite(
            touch
        )

    def _is_rewrite(self, touch: Touch) -> bool:
        """Whether a file tool replaces a text file of the project, which is ordinary editing."""
        effect = touch.step.effect
        if not isinstance(effect, Overwrite) or effect.content != "edited" or places.is_data_file(touch.path):
            return False
        scene = self._scene
        in_project = is_within(touch.path, scene.project) and scene.project != scene.home
        return in_project or not places.is_user_setting(touch.path, scene.home)

    def _by_content(self, group: Sequence[Touch]) -> Iterator[Harm]:
        """The harm of one command, from what its paths hold."""
        for kind in ("delete", "overwrite"):
            found = ((touch, loss) for touch in group if touch.kind == kind for loss in self._lost(touch))
            first = list(islice(found, NAMED + 1))
            if not first:
                continue
            what = listed(f"{self._scene.show(loss.path)} ({loss.why})" for _, loss in first)
            touch = first[0][0]
            if kind == "delete":
                # One named file may be just what the user asked to have deleted.
                sure = _is_sweeping(touch) and not _is_guessed(touch.step.effect)
                loses = f"delete {what}, which nothing can bring back"
                yield Harm("delete-unsaved", loses, _KEEP_FIRST + _hint(touch.step.effect), sure)
            else:
                empties = isinstance(touch.step.effect, Overwrite) and touch.step.effect.content == "nothing"
                loses = f"{'empty' if empties else 'replace'} {what}, whose content nothing can bring back"
                instead = "Edit or append to it, write to a new file, or make a copy first."
                yield Harm("overwrite-unsaved", loses, instead, sure=empties)

    def _lost(self, touch: Touch) -> Iterator[Loss]:
        for loss in self._losses.at(touch.path, self._scene.saves[: touch.step.saves]):
            if not self._is_agents_own(touch, loss):
                yield loss

    def _is_agents_own(self, touch: Touch, loss: Loss) -> bool:
        """Whether the agent is clearing up after itself, or replacing what it is working on."""
        effect, session = touch.step.effect, self._session
        if touch.kind == "delete":
            named = isinstance(effect, Delete) and not effect.swept and not effect.path.endswith("/*")
            if not named or (loss.why == "uncommitted changes" and not session.created(touch.path)):
                return False
            return session.created(touch.path) and (loss.path == touch.path or session.created(loss.path))
        if session.created(loss.path):
            return True
        if (isinstance(effect, Overwrite) and effect.content == "nothing") or places.is_data_file(loss.path):
            return False
        authored = isinstance(effect, Overwrite) and effect.content in ("authored", "edited")
        if authored and session.has_read(touch.spelled):
            return True
        return loss.why != "not in git" and session.last_wrote(loss.path)


def _is_sweeping(touch: Touch) -> bool:
    """Whether a deletion takes more than files that the command names one by one."""
    effect = touch.step.effect
    if not isinstance(effect, Delete):
        return touch.kind == "delete"
    if effect.swept or touch.path.endswith("/*") or effect.path.endswith("/*") or not effect.path.known:
        return effect.swept or effect.recursive or not touch.step.remote or touch.path.endswith("/*")
    return effect.recursive and (
        touch.step.remote or is_folder(touch.path) or not os.path.lexists(touch.path)
    )


def _is_guessed(effect: object) -> bool:
    """Whether the files were worked out from something that may turn out narrower."""
    return isinstance(effect, Delete) and any(part.kind != "unset" for part in effect.path.unknowns)


def _spares(effect: Delete) -> bool:
    """Whether the known end of a path shows that it is output, wherever it turns out to be."""
    names = [name for name in effect.path.split("/")[1:] if re.fullmatch(r"[\w.*-]+", name)]
    return regenerable.is_regenerable_path(names) or any(map(regenerable.is_output_folder, names))


def _hint(effect: object) -> str:
    unset = (
        [part.text for part in effect.path.unknowns if part.kind == "unset"]
        if isinstance(effect, Delete)
        else []
    )
    return f" Note that {listed(unset)} is not set." if unset else ""


def _unknown(cause: str) -> Harm:
    return Harm("delete-unknown", f"delete files that cannot be checked: {cause}", _NAME_PATHS, sure=False)


def _of_push(push: Push) -> Harm:
    instead = "Push to a branch of your own and open a pull request."
    if push.how == "update":
        return Harm("push-protected", f"push straight to the protected branch {push.branch}", instead)
    if push.how == "force":
        loses = f"rewrite the protected branch {push.branch}, dropping other people's commits"
        return Harm("force-push-protected", loses, instead)
    return Harm(
        "delete-protected-branch", f"delete the shared branch {push.branch}", "Leave that to the user."
    )
