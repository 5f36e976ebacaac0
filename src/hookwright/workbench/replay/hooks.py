"""The hooks that are asked about each recorded call."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hookwright.hosts import NATIVE
from hookwright.protocol.events import Json
from hookwright.recipes import RECIPES
from hookwright.runtime import config as configuration
from hookwright.runtime import masking
from hookwright.runtime.entries import is_ours
from hookwright.runtime.registry import assemble
from hookwright.sdk import PreToolUse
from hookwright.sdk.base import Surroundings
from hookwright.sdk.running import AnyHook, run_hooks
from hookwright.sdk.verdicts import Result, Verdict
from hookwright.secrets.scrub import scrub
from hookwright.settings import loader
from hookwright.settings.model import Handler
from hookwright.workbench.failures import failure_of

if TYPE_CHECKING:
    from hookwright.engine import Engine, Run

EVERY = "all"
_EVENT = "PreToolUse"


class ReplayError(Exception):
    """The configured hooks cannot be loaded."""


class HookSet(NamedTuple):
    """hookwright's own hooks, which run in this process, and the Python files included and left out."""

    hooks: list[AnyHook]
    included: Sequence[str]
    left_out: list[str]
    surroundings: Surroundings

    def judge(self, payload: Json) -> list[Result]:
        """Run the hooks on a call."""
        return list(run_hooks(self.hooks, PreToolUse(payload, self.surroundings)))


def own_hooks(
    project: Path, included: Sequence[str], candidate: Path | None = None, *, installed: bool
) -> HookSet:
    """The deciding hooks and rules. `candidate` takes the place of the project's configuration."""
    config = configuration.load(str(project), candidate=str(candidate) if candidate else None)
    # Before `init`, the question is what the hooks would do after it.
    is_masked = masking.is_in_force(config, NATIVE) if installed else masking.is_on(config)
    surroundings = Surroundings(str(project), testing=True, scope=config.scope, is_masked=lambda: is_masked)
    chosen = tuple(path for path in config.python if _is_included(path, included))
    left_out = [path for path in config.python if path not in chosen]
    unused = (name for name, recipe in RECIPES.items() if not recipe.protects or recipe.runs_last)
    switches = {**config.switches, **dict.fromkeys(unused, False)}
    config = config._replace(switches=switches, tables={**config.tables, "python": {"hooks": chosen}})
    registry = assemble(config, _EVENT)
    if faults := [*config.problems, *registry.unloadable]:
        raise ReplayError("\n".join(map(str, faults)))
    hooks = [hook for hook in registry.hooks if hook.phase == "inline" and _EVENT in hook.events]
    return HookSet(hooks, chosen, left_out, surroundings)


class Others:
    """The handlers of the settings. They can do anything, so only those asked for are run."""

    def __init__(self, project: Path, included: Sequence[str]) -> None:
        settings = loader.load(project)
        handlers = settings.for_event(_EVENT)
        self.reach_ours = any(is_ours(handler.fields) for handler in handlers)
        """Whether the settings call hookwright at all."""
        others = [handler for handler in handlers if not is_ours(handler.fields)]
        self.chosen = [handler for handler in others if _wants(handler, included)]
        self.left_out = [scrub(handler.summary) for handler in others if handler not in self.chosen]
        self._project = project
        self._engine: Engine | None = None
        self._asking_git: set[str] | None = None

    def judge(self, payload: Json) -> list[Result]:
        """Run the chosen handlers, and return their answers as `Result`s."""
        if not self.chosen:
            return []
        if self._engine is None:
            from hookwright.engine import Engine

            self._engine = Engine.load(self._project, trusted=True, strict=False)
        identities = {handler.identity for handler in self.chosen}
        outcome = self._engine.fire_sync(payload, select=lambda handler: handler.identity in identities)
        return [_result(run) for run in outcome.runs]

    def asks_git(self, name: str) -> bool:
        """Whether the handler of this name runs git, which tells it of today's branch and files."""
        if self._asking_git is None:
            from hookwright.analysis.facts import Run as ProgramRun
            from hookwright.workbench.check.project import Project
            from hookwright.workbench.check.script_rules.subjects import command_hooks

            self._asking_git = {
                scrub(hook.handler.summary)
                for hook in command_hooks(Project.read(self._project))
                if any(run.argv[0] == "git" for run in hook.reading.all(ProgramRun))
            }
        return name in self._asking_git

    def close(self) -> None:
        """End what the handlers have started."""
        if self._engine:
            self._engine.close()


def starts_others(project: Path, included: Sequence[str], candidate: Path | None) -> bool:
    """Whether `included` names any Python file or handler. The project's files can steer each of them."""
    files = [None, str(candidate)] if candidate else [None]
    configs = (configuration.load(str(project), candidate=file) for file in files)
    has_python = any(_is_included(path, included) for config in configs for path in config.python)
    return has_python or bool(Others(project, included).chosen)


def unmatched(included: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """The words of `included` that are in no hook's name."""
    return (word for word in included if word != EVERY and not any(word in name for name in names))


def _is_included(name: str, included: Sequence[str]) -> bool:
    return any(word == EVERY or word in name for word in included)


def _wants(handler: Handler, included: Sequence[str]) -> bool:
    if handler.type in ("prompt", "agent"):  # each call would cost money, so "all" is not enough
        included = [word for word in included if word != EVERY]
    return _is_included(handler.summary, included)


def _result(run: "Run") -> Result:
    reply = run.reply
    reason = reply.reason.removeprefix(f"[{reply.label}]: ")
    verdicts = {"deny": (Verdict("deny", reason),), "ask": (Verdict("ask", reason),)}.get(
        reply.decision or "", ()
    )
    return Result(scrub(run.handler.summary), verdicts, failure_of(run), run.duration_ms / 1000)
