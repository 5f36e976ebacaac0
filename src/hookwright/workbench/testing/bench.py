"""Sends made-up events through a project's real settings, each from a clean start."""

import contextlib
import json
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, cast
from unittest import mock

from hookwright.engine import Engine, Outcome
from hookwright.engine.job import Embedder, HandlerError, Model
from hookwright.engine.planning import Select
from hookwright.git.runner import GitError
from hookwright.protocol.events import EVENTS, Json
from hookwright.protocol.merging import merge
from hookwright.protocol.replies import Answer, read_answer
from hookwright.runtime import config as configuration
from hookwright.runtime import test_mode
from hookwright.runtime.entries import is_unedited
from hookwright.sdk import Result, running
from hookwright.sdk.base import Surroundings
from hookwright.sdk.replies import build_reply
from hookwright.settings import loader
from hookwright.settings.trust import trust
from hookwright.system import landlock
from hookwright.workbench.activation import activate
from hookwright.workbench.relocation import relocated
from hookwright.workbench.testing import environments, watch
from hookwright.workbench.testing.clone import GIT_LOCATIONS
from hookwright.workbench.testing.needs import Needs, needs_of
from hookwright.workbench.testing.scenario import QUESTIONS, Scenario
from hookwright.workbench.testing.scratch import Scratch, ScratchError, TooLargeError
from hookwright.workbench.testing.trial import Trial


class Bench:
    """A trusted project's hooks. Use it in a `with` block, which removes the scratch files.

    With `rescans`, each event sees the project as it is then. Without, its files are listed once.
    """

    def __init__(self, project: Path, *, rescans: bool = True) -> None:
        self.project = project.resolve()
        self._temporary = tempfile.TemporaryDirectory(prefix="hookwright-test-", ignore_cleanup_errors=True)
        self._base = Path(self._temporary.name).resolve()
        self._scratch = Scratch(self.project, self._base, rescans=rescans)
        self._rescans = rescans
        self._known_needs: dict[str, Needs] = {}
        self._started = self._base.stat().st_mtime
        self._exposed: set[Path] = set()  # real folders of packages that hooks could have written to

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._temporary.cleanup()

    def fire(self, scenario: Scenario, *, keep: Iterable[str] = (), select: Select | None = None) -> Trial:
        """Run the handlers of the settings, and wait for background ones. `keep` names files to keep.

        Raises `PayloadError` or `ScratchError` if the scenario cannot be played.
        """
        real_environments = environments.real_paths(os.environ)

        def send(engine: Engine, payload: Json, folder: Path) -> Trial:
            landlock.forbid_writes(real_environments | self._scratch.real_places(), but=self._base)
            payload = activate(engine, payload, filter(None, [scenario.skill]), scenario.agent)
            outcome = engine.fire_sync(payload, select=select)
            later = []
            while deliveries := engine.deliveries_sync(wait=True):
                later += deliveries
            return Trial(payload, outcome, folder, later)

        def through_settings(payload: Json, folder: Path) -> Trial:
            # Landlock binds a thread for good, and the processes that it starts.
            with ThreadPoolExecutor(1) as thread, self._engine(folder, scenario.model) as engine:
                return thread.submit(send, engine, payload, folder).result()

        payload = scenario.build(self.project)
        event, cwd = payload["hook_event_name"], Path(payload["cwd"])
        lacks_cwd = cwd.is_relative_to(self.project) and not cwd.exists()
        needs_files = bool(keep or scenario.files) or event not in QUESTIONS or lacks_cwd
        needs = self._needs(event, scenario, select)
        is_confined = bool(landlock.version())
        writes = any(each.writes for each in needs)
        # Only the kernel makes it safe to run a hook of the user's in the real project.
        if needs_files or writes or (needs and not is_confined):
            try:
                with self._watching(is_on=(writes or needs_files) and not is_confined):
                    self._reset(event, needs, is_confined=is_confined)
                    return self._play(scenario, through_settings, list(keep), in_place=False)
            except TooLargeError:
                if needs_files or not is_confined:
                    raise
        with self._watching(is_on=writes):  # Landlock lets a hook change a file's mode and times
            return self._play(scenario, through_settings, [], in_place=True)

    def call(self, hook: running.AnyHook, scenario: Scenario) -> Trial:
        """Call one SDK hook in this process, if its event and matcher fit. What it raises is raised."""

        def directly(payload: Json, folder: Path) -> Trial:
            name = payload["hook_event_name"]
            event = running.read_event(payload, Surroundings(str(folder), testing=True))
            with contextlib.chdir(folder):
                verdicts = running.call(hook, event) if event and hook.wants(name, payload) else ()
            reply = read_answer(EVENTS[name], Answer(json.dumps(build_reply(name, payload, verdicts))), {})
            outcome = Outcome(**vars(merge(EVENTS[name], payload, [reply])))
            test_mode.leave([Result(hook.name, verdicts)])
            return Trial(payload, outcome, folder)

        if scenario.event is None and len(hook.events) == 1:
            scenario = scenario._replace(event=hook.events[0])
        with self._watching(is_on=True):  # Landlock would bind this thread for good
            self._reset(scenario.build(self.project)["hook_event_name"], [], is_confined=False)
            return self._play(scenario, directly, [], in_place=False)

    def check_packages(self) -> None:
        """Raise `ScratchError` if real packages have changed. That takes long, so it is asked once a run."""
        if path := watch.modified_since(self._started, self._exposed):
            raise ScratchError(f"the real {path} changed during the tests; a hook may have left the copy")

    def _needs(self, event: str, scenario: Scenario, select: Select | None) -> list[Needs]:
        """What each hook on the event needs, other than ready-made hooks and rules."""
        if self._rescans:
            self._known_needs.clear()
        needs = [Needs()] if scenario.skill or scenario.agent else []
        for handler in filter(select, loader.load(self.project).for_event(event)):
            if not is_unedited(handler.fields):
                if handler.identity not in self._known_needs:
                    self._known_needs[handler.identity] = needs_of(handler, self.project)
                needs.append(self._known_needs[handler.identity])
        if files := configuration.load(str(self.project)).python:
            needs.append(Needs(scripts=tuple(self.project / file for file in files)))
        return needs

    def _reset(self, event: str, needs: list[Needs], *, is_confined: bool) -> None:
        """Prepare the copy. Unless the kernel confines the hooks, they could write through its links."""
        commands = "\n".join(handler.summary for handler in loader.load(self.project).handlers)
        copy_packages = not is_confined and any(each.uses_packages for each in needs)
        self._scratch.reset(commands, is_question=event in QUESTIONS, copy_packages=copy_packages)
        self._scratch.redirect({script for each in needs for script in each.scripts})

    @contextlib.contextmanager
    def _watching(self, *, is_on: bool) -> Iterator[None]:
        """Raise `ScratchError` if the real project or its repository changes meanwhile."""
        if not is_on:
            yield
            return
        try:
            before = watch.state_of(self.project, but=self._base)
            yield
            name = watch.first_change(before, watch.state_of(self.project, but=self._base))
        except GitError as error:
            raise ScratchError(f"{self.project} cannot be watched for changes: {error}") from error
        self._exposed |= self._scratch.installed() | environments.real_paths(os.environ)
        if name:
            raise ScratchError(f"the real {name} changed during this case; a hook may have left the copy")

    def _play(
        self, scenario: Scenario, send: Callable[[Json, Path], Trial], keep: list[str], *, in_place: bool
    ) -> Trial:
        payload, folder, files = scenario.build(self.project), self.project, []
        if not in_place:
            folder = self._scratch.folder
            files = [*scenario.stage(payload, self.project, self._scratch), *map(self._scratch.own, keep)]
            payload = relocated(payload, str(self.project), str(folder))
        with (
            tempfile.TemporaryDirectory(dir=self._base) as state,
            mock.patch.dict(os.environ, self._environment(folder, Path(state)), clear=True),
            mock.patch.object(tempfile, "tempdir", state),
            test_mode.isolated_state(state),
        ):
            if "transcript_path" not in scenario.payload:
                payload["transcript_path"] = os.path.join(state, "transcript.jsonl")
                Path(payload["transcript_path"]).touch()
            trust(folder)  # for a user-level install, which looks it up
            trial = send(payload, folder)
            kept = {file: file.read_bytes() for file in files if file.is_file()}
            results, remarks = test_mode.collect(state)
            return replace(trial, results=results, remarks=remarks, files=kept)

    def _environment(self, folder: Path, state: Path) -> dict[str, str]:
        """The hooks' variables, with none that leads to the real repository or a real Python environment."""
        environ = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}
        if not shutil.which("hookwright"):  # the launcher would find no program, and pass every call
            environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
        environ["TMPDIR"] = str(state)
        if folder == self.project:
            return environ
        for number, real in enumerate(environments.active(environ)):
            own = Path(self._in_copy(str(real)))
            if own == real:
                own = state / "environments" / str(number)
                environments.layer(real, own)
            environ = relocated(environ, str(real), str(own))
        return {name: self._in_copy(value) for name, value in environ.items()} | {
            "PIP_REQUIRE_VIRTUALENV": "1",
            "PYTHONDONTWRITEBYTECODE": "1",  # an editable install imports from the real project
            "UV_NO_SYNC": "1",  # or `uv run` would install every package again for each case
        }

    def _in_copy(self, value: str) -> str:
        """A variable's value, in which each path of the project that the copy has leads there."""
        paths = value.split(os.pathsep)
        moved = (relocated(path, str(self.project), str(self._scratch.folder)) for path in paths)
        return os.pathsep.join(
            new if os.path.exists(new) else old for old, new in zip(paths, moved, strict=True)
        )

    def _engine(self, folder: Path, answer: Mapping[str, Any] | None) -> Engine:
        environ = dict(os.environ)

        def load() -> loader.Settings:
            # Plugins and local settings are tied to the real folder, so they are read from there.
            settings = loader.load(self.project, environ=environ, trusted=True)
            settings.project = folder
            if folder != self.project:
                settings.env = {name: self._in_copy(value) for name, value in settings.env.items()}
                for handler in settings.handlers:
                    fields = cast(Json, handler.fields)
                    fields.update(self._scratch.moved(fields))
            return settings

        return Engine(load, environ, Embedder(_scripted(answer)))


def _scripted(answer: Mapping[str, Any] | None) -> Model:
    """A model that gives this verdict to every prompt and agent hook. No test reaches a real one."""

    async def model(request: Json) -> list[Json]:
        if answer is None:
            raise HandlerError("a test asks no model; script its answer, as in model = { ok = true }")
        if "tools" in request:
            return [{"type": "tool_use", "id": "scripted", "name": "StructuredOutput", "input": dict(answer)}]
        return [{"type": "text", "text": json.dumps(dict(answer))}]

    return model
