"""Each host's settings file: where it is, what it must be like, and the entries that it needs."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from hookwright.hosts import codex, gemini
from hookwright.install.jsontext import without_comments
from hookwright.protocol.events import Json
from hookwright.runtime import entries, places
from hookwright.runtime.config import Config
from hookwright.runtime.places import LAUNCHER, Level
from hookwright.runtime.roster import Roster
from hookwright.settings import model
from hookwright.settings.documents import as_settings, parse_json

_USER_LAUNCHER = f"${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/{LAUNCHER}"
_USUAL_SECONDS = 600


class Host(ABC):
    """An agent that `init --host` knows."""

    name: ClassVar[str]
    title: ClassVar[str]
    levels: ClassVar[tuple[Level, ...]] = ("user", "project")
    comments: ClassVar[bool] = False  # whether its settings may have any
    next_step: ClassVar[str]  # what the user does to get the hooks running

    @abstractmethod
    def settings_file(self, level: Level, project: Path) -> Path:
        """The file that holds the host's hooks at this level."""

    @abstractmethod
    def groups(self, roster: Roster, level: Level, project: Path) -> Iterator[tuple[str, Json]]:
        """Each of the host's events with a group that it needs."""

    @abstractmethod
    def faults(self, path: Path, text: str) -> Iterator[str]:
        """Why the host would not load the hooks of a file with this text."""

    def gaps(self, roster: Roster, config: Config) -> Iterator[str]:
        """The hooks that this host cannot carry, in a sentence each."""
        return iter(())


class Claude(Host):
    """Claude Code, for which everything is written."""

    name = "claude"
    title = "Claude Code"
    levels = places.LEVELS
    next_step = "Start Claude Code, or restart it. /hooks lists the new entries."

    def settings_file(self, level: Level, project: Path) -> Path:
        return Path(places.settings_file(level, str(project)))

    def groups(self, roster: Roster, level: Level, project: Path) -> Iterator[tuple[str, Json]]:
        return entries.groups(roster, level, str(project))

    def faults(self, path: Path, text: str) -> Iterator[str]:
        problems = as_settings(_parsed(path, text)).problems
        return (str(problem) for problem in problems if problem.drops in (model.Drop.FILE, model.Drop.HOOKS))


class OtherHost(Host):
    """A host that speaks through a dialect.

    Its entries have no matcher, since its tools have other names. So they also stay the same when the
    configuration changes, and the user need not approve them again.
    """

    events: ClassVar[Mapping[str, str]]  # Claude Code's, with the host's name for each

    @abstractmethod
    def handler(self, entry: entries.Entry, level: Level) -> Json:
        """The handler that starts the launcher."""

    def groups(self, roster: Roster, level: Level, project: Path) -> Iterator[tuple[str, Json]]:
        carried = [entry for entry in entries.needed(roster) if entry.event in self.events]
        by_event = {self.events[entry.event]: entry for entry in carried if not entry.background}
        return ((event, {"hooks": [self.handler(entry, level)]}) for event, entry in by_event.items())

    def faults(self, path: Path, text: str) -> Iterator[str]:
        if text.startswith("\ufeff"):
            yield f"{path}: {self.title} rejects a byte order mark\n  fix: save it as UTF-8 without one"
        for problem in _parsed(path, without_comments(text) if self.comments else text).problems:
            line, column = problem.position
            yield f"{path}:{line}:{column}: {problem.cause}\n  fix: {problem.fix}"

    def gaps(self, roster: Roster, config: Config) -> Iterator[str]:
        if roster.prompts:
            yield f"gate does not run in {self.title}, which has no hooks that ask a model."
        for hook in roster.hooks:
            # A host without these two reports a failed call as any other, and has no such commands.
            lost = sorted(set(hook.events) - {*self.events, "PostToolUseFailure", "PreSkillShellCommand"})
            if hook.phase == "background":
                yield f"{hook.name} does not run in {self.title}, since it works in the background."
            elif lost:
                yield f"{hook.name} is not called on {' or '.join(lost)} in {self.title}."


class Codex(OtherHost):
    """Codex CLI, which runs a command in the user's own shell and does not say where the project is."""

    name = "codex"
    title = codex.TITLE
    events = codex.EVENTS
    next_step = "Start Codex and, when it asks, trust the folder and the hooks. Until then it skips them."

    def settings_file(self, level: Level, project: Path) -> Path:
        home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        return (home if level == "user" else project / ".codex") / "hooks.json"

    def handler(self, entry: entries.Entry, level: Level) -> Json:
        own = f".claude/{LAUNCHER}"
        mark, launcher = (".git", _USER_LAUNCHER) if level == "user" else (own, f"$hookwright_project/{own}")
        script = (
            f'p=$PWD; until [ -z "$p" ] || [ -e "$p/{mark}" ]; do p=${{p%/*}}; done; '
            f"hookwright_project=${{p:-$PWD}}; hookwright_host=codex; hookwright_level={level}; "
            f'command . "{launcher}" || exit 1'
        )
        handler: Json = {"type": "command", "command": f"sh -c '{script}'"}
        if entry.timeout and entry.timeout > _USUAL_SECONDS:
            handler["timeout"] = entry.timeout
        return handler | ({"onFailure": "block"} if entry.fails_closed else {})

    def faults(self, path: Path, text: str) -> Iterator[str]:
        yield from super().faults(path, text)
        document = _parsed(path, text).document
        for key in document.data.keys() - {"hooks", "description"}:
            yield f'{path}: Codex ignores a file that has the key "{key}"\n  fix: remove the key'
        if any(handler.type == "http" for handler in as_settings(_parsed(path, text)).handlers):
            yield f"{path}: Codex ignores a file that has an http hook\n  fix: remove that hook"


class Gemini(OtherHost):
    """Gemini CLI, which runs a command in bash and counts in milliseconds."""

    name = "gemini"
    title = gemini.TITLE
    events = gemini.EVENTS
    comments = True
    next_step = "Start Gemini CLI and trust the folder. It then announces the new hooks."

    def settings_file(self, level: Level, project: Path) -> Path:
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
        return (home if level == "user" else project) / ".gemini" / "settings.json"

    def handler(self, entry: entries.Entry, level: Level) -> Json:
        # Without the braces Gemini would paste a quoted path into the quotes.
        launcher = _USER_LAUNCHER if level == "user" else f"${{GEMINI_PROJECT_DIR}}/.claude/{LAUNCHER}"
        command = (
            f"hookwright_host=gemini; hookwright_level={level}; "
            f'. "{launcher}" || exit {2 if entry.fails_closed else 1}'
        )
        milliseconds = 1000 * max(entry.timeout or 0, _USUAL_SECONDS)
        return {"type": "command", "name": "hookwright", "command": command, "timeout": milliseconds}

    def gaps(self, roster: Roster, config: Config) -> Iterator[str]:
        yield from super().gaps(roster, config)
        if config.is_on("context") and set(config.options("context").when) <= {"compact", "fork"}:
            yield (
                "context stays silent in Gemini CLI, which does not report a compaction. "
                'To have it speak, set when = ["compact", "startup", "resume"] under [context].'
            )


HOSTS: Mapping[str, Host] = {host.name: host for host in (Claude(), Codex(), Gemini())}


def _parsed(path: Path, text: str) -> model.Source:
    return parse_json(model.Document(model.Level.PROJECT, path, text.removeprefix("\ufeff")))
