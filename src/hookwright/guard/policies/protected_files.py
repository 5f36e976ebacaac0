"""Tells which files are secret or protected, from the defaults and the user's patterns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from hookwright.catalog import protected
from hookwright.catalog.regenerable import is_lock_file
from hookwright.git.patterns import covers, selects
from hookwright.guard.context import CallContext
from hookwright.secrets.files import is_secret
from hookwright.secrets.scope import Scope
from hookwright.system.folders import config_folder, state_folder
from hookwright.system.paths import posix

Kind = Literal["secret", "lock-file", "git-internals", "migration", "protected-path", "hook-settings"]


class ProtectedFiles:
    """The patterns are the user's, and `allow` wins over the defaults."""

    def __init__(
        self, context: CallContext, paths: Sequence[str], secrets: Sequence[str], allow: Sequence[str]
    ) -> None:
        self._context = context
        self._paths = paths
        self._allow = allow
        self.secrets = secrets

    @property
    def scope(self) -> Scope:
        return Scope(self._context.project, tuple(self.secrets), tuple(self._allow))

    def is_secret(self, path: str) -> bool:
        names = self._context.names_in(path)
        default = is_secret(path, names, self._context.home) and not _is_in_a_package(names)
        return (default or self.is_listed_secret(path)) and not self._is_allowed(path)

    def is_listed_secret(self, path: str) -> bool:
        """Whether the user's `secrets` name the file, which may then hold anything."""
        return self._fits(self.secrets, path)

    def is_listed_path(self, path: str) -> bool:
        return self._fits(self._paths, path) and not self._is_allowed(path)

    def kind(self, path: str) -> Kind | None:
        if self.is_setting(path):
            return "hook-settings"
        kind = self._kind_unless_allowed(path)
        return None if kind and self._is_allowed(path) else kind

    def _kind_unless_allowed(self, path: str) -> Kind | None:
        names = self._context.names_in(path)
        if self.is_secret(path) or protected.grants_access(path):
            return "secret"
        if protected.is_inside_git(path):
            return "git-internals"
        if self._fits(self._paths, path):
            return "protected-path"
        if _is_in_a_package(names):
            return None
        if is_lock_file(path):
            return "lock-file"
        return "migration" if protected.is_migration(names) else None

    def _fits(self, patterns: Sequence[str], path: str) -> bool:
        return bool(patterns) and covers(patterns, path, self._context.project)

    def _is_allowed(self, path: str) -> bool:
        """Only here does `!` count: elsewhere an untrusted project could undo the user's patterns with it."""
        return selects(self._allow, lambda pattern: self._fits([pattern], path))

    def is_setting(self, path: str) -> bool:
        if not protected.is_hook_setting(path, self._config, self.state):
            return False
        return not self._context.is_temporary(path) or path.startswith((self._config, self.state))

    @cached_property
    def _config(self) -> str:
        return self._context.real(posix(config_folder()))

    @cached_property
    def state(self) -> str:
        return self._context.real(posix(state_folder()))


def _is_in_a_package(names: Sequence[str]) -> bool:
    return "node_modules" in names or "site-packages" in names
