"""The kinds of harm to services, each with its rule's name and the safer way."""

from __future__ import annotations

from typing import NamedTuple

from hookwright.guard.effects import Harm


class Kind(NamedTuple):
    """One kind of harm."""

    rule: str
    instead: str

    def harm(self, loses: str, sure: bool = True) -> Harm:
        """This harm, where `loses` completes "This would ..."."""
        return Harm(self.rule, loses, self.instead, sure)


DATABASE = Kind("database", "Use a test database, or let the user take a backup and run this.")
ROWS = Kind("database", "Add a WHERE clause or filter, and count what it matches first.")
MIGRATION = Kind("database", "Write a new migration and apply it, or reset only the test database.")
DISK = Kind("disk", "Try it on an image file, or let the user check the device and run this.")
INFRA = Kind("infra", "Show the user a plan, a dry run or a list of what would go, and let them run this.")
VOLUMES = Kind("infra", "Stop or recreate the containers and keep their volumes.")
HOSTED_REPOSITORY = Kind("hosted-repository", "Archive or close it instead, or let the user delete it.")
SCHEDULE = Kind("crontab", "Save `crontab -l` to a file, edit that, and install the file.")
UNFAMILIAR = Kind("destructive-verb", "Check what it removes, with its help or a dry run, and tell the user.")
