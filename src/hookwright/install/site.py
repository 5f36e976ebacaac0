"""One level of one project: where its files are, and what they hold now."""

from dataclasses import dataclass
from pathlib import Path

from hookwright.install import files
from hookwright.install.errors import InstallError
from hookwright.install.hosts import HOSTS, Host
from hookwright.install.reconcile import Groups, Settings
from hookwright.install.record import Empties
from hookwright.runtime import entries, places
from hookwright.runtime.places import Level


@dataclass(frozen=True)
class Site:
    """Where to install. At the user's level the project plays no part."""

    level: Level
    project: Path

    def __post_init__(self) -> None:
        if self.level == "project" and self.folder.resolve() == Site("user", self.project).folder.resolve():
            raise InstallError(
                f"{self.folder} holds your own settings, not a project's. Use --user, or name a project."
            )

    @property
    def folder(self) -> Path:
        """The folder of the configuration and the launcher."""
        return Path(places.folder(self.level, str(self.project)))

    @property
    def lock(self) -> Path:
        """A folder that is there before and after any install at this site."""
        return Path.home() if self.level == "user" else self.project

    @property
    def config_file(self) -> Path:
        """This level's hookwright.toml."""
        return Path(places.config_file(self.level, str(self.project)))

    @property
    def launcher_file(self) -> Path:
        """The script that the entries start."""
        return Path(places.launcher_file(self.level, str(self.project)))

    def settings_file(self, host: Host) -> Path:
        """The host's file for hooks at this level."""
        return host.settings_file(self.level, self.project)

    @property
    def hosts(self) -> list[Host]:
        """The hosts that have this level."""
        return [host for host in HOSTS.values() if self.level in host.levels]

    def installed_hosts(self) -> list[Host]:
        """The hosts whose settings mention an entry of ours. A file that does not parse counts too."""
        return [host for host in self.hosts if self._mentions_us(self.settings_file(host))]

    def _mentions_us(self, path: Path) -> bool:
        try:
            content = path.read_bytes() if path.is_file() else b""
        except OSError:
            return False
        return any(mark.encode() in content for mark in (self.launcher_file.name, entries.STATUS_MESSAGE))

    def edit_settings(self, host: Host, wanted: Groups, empties: Empties) -> files.Change:
        """The change after which our entries in the host's settings are exactly those wanted."""
        path = self.settings_file(host)
        before = files.read(path)
        # Entries must not go into a file that the host ignores, but can be taken out of one.
        faults = list(host.faults(path, before)) if before else []
        try:
            after = Settings(before, host.name, empties, comments=host.comments).with_groups(wanted)
        except (ValueError, RecursionError) as error:
            raise InstallError("\n".join(faults) or f"{path}: {error}") from None
        if faults and wanted:
            raise InstallError("\n".join(faults))
        if after is None and path.is_symlink():
            after = "{}\n"
        return files.Change(path, before, after, f"{host.title}'s entries")
