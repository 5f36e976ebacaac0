"""Runs git without letting the repository run anything.

A repository's configuration can name programs that ordinary reading commands start: a file system
monitor, content filters, hooks, a pager, a signature checker, a transport for a lazy fetch. All are
switched off here, and no lock is taken, so a query never disturbs the user's own git.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping, Sequence

from hookwright.git.checkouts import find_root
from hookwright.system.cache import cached
from hookwright.system.files import find_program
from hookwright.system.resident import before_slow_work

TIMEOUT = 4.0
"""The timeout of one git command, in seconds."""

_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.alternateRefsCommand": "",
    "diff.autoRefreshIndex": "false",
    "log.showSignature": "false",
    "status.submoduleSummary": "false",
    "submodule.recurse": "false",
}
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Of git's own variables only these are handed on. The others would point it at another repository.
_INHERITED = tuple(f"GIT_CONFIG_{name}" for name in "GLOBAL SYSTEM NOSYSTEM COUNT KEY_ VALUE_".split())

# A submodule has filters of its own, so git is kept from looking into its files.
_NO_SUBMODULES = "--ignore-submodules=dirty"
_NO_DIFF_DRIVERS = ("--no-ext-diff", "--no-textconv")
_FLAGS = {
    "status": (_NO_SUBMODULES,),
    "diff": (_NO_SUBMODULES, *_NO_DIFF_DRIVERS),
    "log": _NO_DIFF_DRIVERS,
    "show": _NO_DIFF_DRIVERS,
}
_NEVER_FILTER = frozenset(
    "check-ignore config for-each-ref log ls-tree merge-base rev-list rev-parse symbolic-ref".split()
)


class GitError(Exception):
    """Git is missing, failed or did not answer in time. The message says which."""


class Git:
    """Git in one folder. Make one for each event, as it keeps the configuration.

    In a `trusted` repository content filters stay on, which saves the process that finds their names.
    The guard never passes it. `variables` are set last, so they may include git's own.
    """

    def __init__(
        self,
        folder: str,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        *,
        trusted: bool = False,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.folder = folder
        self._env = os.environ if env is None else env
        self._timeout = timeout or TIMEOUT
        self._trusted = trusted
        self._variables = variables or {}
        self._config: dict[str, list[str]] | None = None

    @property
    def config(self) -> Mapping[str, list[str]]:
        """Every setting's values, with sections and names in lower case as git lists them."""
        if self._config is None:
            config: dict[str, list[str]] = {}
            for entry in self.run("config", "--list", "-z").split("\0"):
                key, _, value = entry.partition("\n")
                config.setdefault(key, []).append(value)
            if config.get("core.hookspath", [""])[-1] != os.devnull:
                raise GitError("git is older than 2.31, and cannot be told to run nothing")
            self._config = config
        return self._config

    def run(self, subcommand: str, *args: str, accept: tuple[int, ...] = (0,)) -> str:
        """Run a read-only subcommand and return its output. A status outside `accept` raises `GitError`."""
        question = (self.folder, subcommand, args, accept)
        return cached("git", question, lambda: os.fsdecode(self._output(subcommand, args, accept)), keep=2000)

    def call(self, subcommand: str, *args: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
        """Like `run`, but in bytes and never cached. Use it to write, in repositories of our own only."""
        before_slow_work()
        return self._output(subcommand, args, accept, stdin)

    def _output(
        self, subcommand: str, args: Sequence[str], accept: tuple[int, ...], stdin: bytes = b""
    ) -> bytes:
        from hookwright.system.queries import Query, ask

        env = self._environment(filters=not self._trusted and subcommand not in _NEVER_FILTER)
        program = find_program("git", os.get_exec_path(env))
        if program is None:
            raise GitError("git is not on PATH")
        argv = (program, "-C", self.folder, "--no-pager", subcommand, *_FLAGS.get(subcommand, ()), *args)
        try:
            answer = ask(Query(argv, tuple(sorted(env.items())), self._timeout), stdin)
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be started: {error}") from None
        if answer.status is None:
            raise GitError(f"git {subcommand} did not answer within {self._timeout:g} s")
        if answer.status not in accept:
            cause = os.fsdecode(answer.stderr).strip().partition("\n")[0]
            raise GitError(f"git {subcommand} failed: {cause or f'exit status {answer.status}'}")
        return answer.stdout

    def _environment(self, filters: bool) -> dict[str, str]:
        settings = dict(_SETTINGS)
        # Git refuses another user's repository for fear of what is switched off here. In a folder such
        # as /tmp it still does: a stranger could plant one there, and change its filters between two calls.
        if not self._trusted and not _is_shared(find_root(self.folder) or self.folder):
            settings["safe.directory"] = "*"
        for key in self.config if filters else ():
            if key.startswith("filter."):
                driver = key.rpartition(".")[0]
                settings |= {f"{driver}.{name}": "" for name in ("clean", "smudge", "process", "required")}
        env = {k: v for k, v in self._env.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
        env |= _ENVIRONMENT
        inherited = env.get("GIT_CONFIG_COUNT", "")
        first = int(inherited) if inherited.isdecimal() else 0
        env["GIT_CONFIG_COUNT"] = str(first + len(settings))
        for number, (key, value) in enumerate(settings.items(), first):
            env[f"GIT_CONFIG_KEY_{number}"] = key
            env[f"GIT_CONFIG_VALUE_{number}"] = value
        return {**env, **self._variables}


def _is_shared(folder: str) -> bool:
    return os.path.isdir(folder) and bool(os.stat(folder).st_mode & stat.S_ISVTX)
