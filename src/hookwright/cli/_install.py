"""What `init` and `uninstall` share: their options, and how they show a plan."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from hookwright.cli._shared import FailureError, WrongUseError, printable
from hookwright.cli._terminal import width
from hookwright.install.errors import HalfwayError, InstallError
from hookwright.install.hosts import HOSTS
from hookwright.install.plan import Plan
from hookwright.install.site import Site
from hookwright.protocol.events import Json
from hookwright.protocol.spelling import suggest

Command = TypeVar("Command", bound=Callable[..., Any])

_COLOURS = {"created": "green", "updated": "yellow", "removed": "red", "kept": "cyan"}
_WOULD = {"created": "create", "updated": "update", "removed": "remove", "kept": "keep"}


def names_from(known: Sequence[str]) -> Callable[[click.Context, click.Parameter, Sequence[str]], list[str]]:
    """The callback of an option that takes several names, with commas or by being repeated."""

    def split(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[str]:
        names = [name.lower() for value in values for name in value.replace(",", " ").split()]
        for name in names:
            if name not in known:
                raise click.BadParameter(printable(f"there is no {name}; {suggest(name, known)}"))
        return names

    return split


def site_options(host_help: str) -> Callable[[Command], Command]:
    """--user, --local, --host and --dry-run."""
    options = [
        click.option("--user", is_flag=True, help="For you, in every project."),
        click.option("--local", is_flag=True, help="For you, in this project, outside git."),
        click.option(
            "--host", "hosts", multiple=True, metavar="H", callback=names_from(list(HOSTS)), help=host_help
        ),
        click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing."),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def site_of(folder: Path, user: bool, local: bool) -> Site:
    """The site that the options name."""
    if user and local:
        raise WrongUseError("--user and --local are two levels. Give one at a time.")
    if folder.resolve().name == ".claude" and not user:
        raise WrongUseError(f"Name the project, not its .claude folder: {folder.resolve().parent}")
    return Site("user" if user else "local" if local else "project", folder.resolve())


@contextlib.contextmanager
def refusals() -> Iterator[None]:
    """Show an `InstallError` as a failure."""
    try:
        yield
    except HalfwayError as error:
        raise FailureError(str(error)) from None
    except InstallError as error:
        raise FailureError(f"{error}\nNothing was changed.") from None


def plan_as_json(site: Site, plan: Plan, dry_run: bool) -> Json:
    """What both verbs report."""
    return {
        "level": site.level,
        "folder": str(site.folder),
        "hosts": [host.name for host in plan.hosts],
        "dry_run": dry_run,
        "files": [{"path": str(path), "action": action} for action, path, _ in _rows(plan)],
        "warnings": list(plan.warnings),
    }


def print_files(plan: Plan, dry_run: bool) -> None:
    """A line for each file and, in a dry run, the lines that would change in those of the user."""
    rows = [(action, short(path), about) for action, path, about in _rows(plan)]
    longest = max(len(path) for _, path, _ in rows)
    for action, path, about in rows:
        word = _WOULD.get(action, action) if dry_run else action
        label = click.style(f"{word:9}", fg=_COLOURS.get(action))
        remark = click.style(about, dim=True) if about and 14 + longest + len(about) <= width() else ""
        click.echo(f"  {label} {path:{longest}}  {remark}".rstrip())
    for change in plan.changes if dry_run else ():
        if change.action == "updated":
            _print_difference(short(change.path), change.before or "", change.after or "")


def short(path: Path) -> str:
    """A path as the user would type it here."""
    with contextlib.suppress(FileNotFoundError):  # the current folder has been deleted
        for base, prefix in ((Path.cwd(), ""), (Path.home(), f"~{os.sep}")):
            if path != base and path.is_relative_to(base):
                return printable(f"{prefix}{path.relative_to(base)}")
    return printable(str(path))


def _rows(plan: Plan) -> list[tuple[str, Path, str]]:
    changed = [(change.action, change.path, change.about) for change in plan.changes]
    return changed + [("kept", path, "you have edited it") for path in plan.kept]


def _print_difference(name: str, before: str, after: str) -> None:
    from difflib import unified_diff

    click.echo()
    for line in unified_diff(before.splitlines(), after.splitlines(), name, name, n=0, lineterm=""):
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[0]))
