"""Test runs that would reach a real database, which most test suites begin by emptying."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hookwright.catalog.vocabulary import TEST_RUNNERS
from hookwright.guard.context import CallContext
from hookwright.guard.effects import Harm
from hookwright.guard.rules import rule
from hookwright.shell.invocation import Invocation
from hookwright.system.files import read_start
from hookwright.system.walk import GLANCE, UnknowableError, walk


@rule("pytest jest rspec artisan rails manage.py", role="task-runner")
def suite(command: Invocation, context: CallContext) -> Iterator[Harm]:
    """A line that gives the tests production's address, or Laravel's tests with no database of their own."""
    if command.program not in TEST_RUNNERS and not command.fits("test|test:*"):
        return
    if command.env:
        from hookwright.guard.aim import is_given_production

        if is_given_production(command):
            yield _harm("production's database", "Give them a database of their own.")
    if command.program in ("artisan", "phpunit", "pest") and not command.remote:
        yield from _laravel(command)


def _laravel(command: Invocation) -> Iterator[Harm]:
    if not os.path.exists(command.path("artisan")) or not os.path.exists(command.path(".env")):
        return
    settings = read_start(command.path("phpunit.xml")) or read_start(command.path("phpunit.xml.dist"))
    settings = re.sub(r"(?s)<!--.*?-->", "", settings) + " ".join(command.env)
    has_own = re.search("DB_(?:DATABASE|CONNECTION|URL)", settings) or os.path.exists(
        command.path(".env.testing")
    )
    is_cached = os.path.exists(command.path("bootstrap/cache/config.php"))
    if (is_cached or not has_own) and _refreshes_database(command.path("tests")):
        instead = "Run php artisan config:clear first." if is_cached else "Set DB_DATABASE in phpunit.xml."
        yield _harm("the database in .env", instead)


def _refreshes_database(folder: str) -> bool:
    with suppress(UnknowableError):
        for path, _ in walk(folder, lambda _: True, GLANCE):
            if path.endswith(".php") and re.search(r"(?m)^[^/\n]*RefreshDatabase(?:;|::|,)", _body(path)):
                return True
    return False


def _body(path: str) -> str:
    """A test file without its imports, since the examples import the trait and leave it unused."""
    return re.sub(r"(?m)^use .*", "", read_start(path))


def _harm(database: str, instead: str) -> Harm:
    return Harm("database", f"run the tests on {database}, which they may empty", instead, "ask")
