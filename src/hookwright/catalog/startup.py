"""The files outside a project that shells, agents and the system load by themselves."""

import re

from hookwright.catalog import hosts

_IN_HOME = (
    r"\.(bash(rc|_profile|_login|_aliases)|z(shrc|shenv|profile|login)|profile|gitconfig|(npm|vim)rc)$",
    r"\.claude(\.json|/?|/settings[^/]*\.json|/CLAUDE\.md|/hookwright\.\w+|/hooks(/.*\.(sh|py|[cm]?js))?)$",
    r"\.claude/(agents|commands|skills|rules)(/|$)",
    r"\.ssh/|\.local/bin/|\.config/(fish|autostart|systemd|git)/|Library/LaunchAgents",
    *(f"{re.escape(path)}$" for path in hosts.SETTINGS),
)
_STARTUP_FILE = re.compile(rf"~/({'|'.join(_IN_HOME)})|/etc/|/usr/|/Library/")


def is_startup_file(path: str) -> bool:
    """Whether a change to this path affects later sessions in every project. `~` is the home folder."""
    return bool(_STARTUP_FILE.match(path))
