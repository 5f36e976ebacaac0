"""What `init` and `uninstall` share: their options, and how they show a plan."""

import contextlib
import os
import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from hookwright.cli._shared import WrongUseError, printable
from hookwright.install.errors import HalfwayError, InstallError
from hookwright.install.hosts import HOSTS
from hookwright.install.plan import Plan
from hookwright.install.site import Site
from hookwright.protocol.events import Json
from hookwright.runtime.toml import suggest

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
    return Site("user" if user else "local" if local else "project", folder.resolve())


@contextlib.contextmanager
def refusals() -> Iterator[None]:
    """Show an `InstallError` as a failure."""
    try:
        yield
    except HalfwayError as error:
        raise click.ClickException(printable(str(error))) from None
    except InstallError as error:
        raise click.ClickException(printable(f"{error}\nNothing was changed.")) from None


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
    width = max(len(path) for _, path, _ in rows)
    for action, path, about in rows:
        word = _WOULD.get(action, action) if dry_run else action
        note = styled(about, dim=True) if 14 + width + len(about) <= _columns() else ""
        click.echo(f"  {styled(f'{word:9}', fg=_COLOURS.get(action))} {path:{width}}  {note}".rstrip())
    for change in plan.changes if dry_run else ():
        if change.action == "updated":
            _print_difference(short(change.path), change.before or "", change.after or "")


def say(text: str, mark: str = "", colour: str | None = None) -> None:
    """A paragraph, wrapped, after an optional mark."""
    indent = " " * len(mark)
    lines = textwrap.wrap(
        printable(text), _columns() - len(mark), break_long_words=False, break_on_hyphens=False
    )
    click.echo(styled(mark, fg=colour, bold=True) + f"\n{indent}".join(lines))


def styled(text: str, **style: Any) -> str:
    """`click.style`, which does not know NO_COLOR."""
    return text if os.environ.get("NO_COLOR") or not text else click.style(text, **style)


def short(path: Path) -> str:
    """A path as the user would type it here."""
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
        click.echo(styled(printable(line), fg={"+": "green", "-": "red"}.get(line[0])))


def _columns() -> int:
    return min(shutil.get_terminal_size().columns, 100)
