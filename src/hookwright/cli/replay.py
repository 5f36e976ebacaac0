"""`hookwright replay`: ask today's hooks about past conversations."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from hookwright.cli._duration import duration
from hookwright.cli._shared import FOLDER, WrongUseError, counted, json_option, print_json
from hookwright.cli._tables import span, table
from hookwright.cli._terminal import VERDICT_COLOURS, fitted, note, say, width
from hookwright.cli._trust import require_trust, trust_option
from hookwright.hosts.common import transcripts
from hookwright.workbench.folders import project_around
from hookwright.workbench.relocation import relocated
from hookwright.workbench.replay.hooks import ReplayError, starts_others
from hookwright.workbench.replay.run import Replay, replay
from hookwright.workbench.replay.tally import Example, Tally


@click.command("replay")
@click.argument("paths", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--config",
    "candidate",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Try this in place of the project's hookwright.toml, and show only what would change.",
)
@click.option(
    "--with",
    "included",
    metavar="TEXT",
    multiple=True,
    help='Really run the other hooks whose command or file has this text, or "all" of them.',
)
@click.option("--since", type=duration, metavar="TIME", help="Only sessions active within this time, as 2w.")
@click.option(
    "--examples", type=click.IntRange(0), default=3, metavar="N", help="Calls to show for each rule."
)
@click.option("--project", type=FOLDER, help="The project, if not the one around this folder.")
@trust_option
@json_option
def command(
    paths: tuple[Path, ...],
    candidate: Path | None,
    included: tuple[str, ...],
    since: float | None,
    examples: int,
    project: Path | None,
    trust: bool,
    as_json: bool,
) -> None:
    """Ask today's PreToolUse hooks about each call in past conversations.

    Reads this project's transcripts, or the files and folders given. No recorded command is run.
    Only the guard, protect and the team rules are asked, unless --with names more. Exit status 1
    means that a hook failed or a transcript could not be read; a denial is no failure.

    \b
    Examples:
      hookwright replay
      hookwright replay --config stricter.toml
      hookwright replay --since 1w --with no-force-push.sh
    """
    project = project.resolve() if project else project_around(".")
    files = transcripts.at(paths) if paths else transcripts.of_project(project)
    files = [file for file in files if since is None or os.path.getmtime(file) >= time.time() - since]
    if not files:
        where = ", ".join(map(str, paths or [project])) + (" from that time" if since else "")
        raise WrongUseError(f"There is no transcript of {where}. Name a .jsonl file, or a folder of them.")
    if included and starts_others(project, included, candidate):
        require_trust(project, trust)
    size = sum(map(os.path.getsize, files))
    bar = click.progressbar(
        length=size,
        label="Replaying",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
        update_min_steps=size // 200,
    )
    reader = transcripts.Reader(bar.update)
    try:
        with bar:
            result = replay(files, project, reader, candidate=candidate, included=included, examples=examples)
    except ReplayError as error:
        raise WrongUseError(str(error)) from error
    if as_json:
        read = {"transcripts": len(files), "damaged_lines": reader.damaged, "unreadable": reader.unreadable}
        changed = {"changed": result.tally.changed} if candidate else {}
        print_json({**result.tally.as_json(), **changed, **read, "not_asked": result.left_out})
    else:
        _print_tally(result.tally, files, project, candidate)
        _print_remarks(result, reader, project)
    sys.exit(1 if result.tally.failed or reader.unreadable else 0)


def _print_tally(tally: Tally, files: Sequence[str], project: Path, candidate: Path | None) -> None:
    calls, denied, asked = tally.verdicts.total(), tally.verdicts["deny"], tally.verdicts["ask"]
    share = f" ({(denied + asked) / calls:.1%} stopped)" if calls else ""
    totals = (
        f"{counted(calls, 'call')} in {counted(len(files), 'transcript')}: {denied} denied, {asked} asked"
    )
    say(totals + share, bold=True)
    if tally.unjudged:
        say(f'{counted(tally.unjudged, "other call")} cannot be judged today; see "unjudged" below.')
    if candidate:
        say(f"That is with {fitted(candidate.name, 30)}, which changes {counted(tally.changed, 'call')}.")
    for topic, group in tally.groups():
        verdict = f"{topic.was} -> {topic.verdict}" if topic.was else topic.verdict
        who = fitted(" / ".join(filter(None, (topic.hook, topic.rule))), width() - 32)
        styled = click.style(verdict.ljust(5), fg=VERDICT_COLOURS.get(topic.verdict), bold=True)
        click.echo(f"\n{styled}  {who}: {counted(group.calls, 'call')}")
        for example in group.examples.values():
            _print_example(example, project, with_reason=topic.verdict == "error")
    if tally.times:
        click.echo()
        rows = [
            [hook, str(times.runs), span(times.milliseconds(0.5)), span(times.milliseconds(0.95))]
            for hook, times in tally.times.items()
        ]
        table(["hook", "calls", "median", "95th percentile"], rows)


def _print_example(example: Example, project: Path, *, with_reason: bool) -> None:
    shown = f"... {example.part}" if example.part else example.call
    shown = f"{example.reason}: {shown}" if with_reason else shown
    click.echo(" " * 7 + fitted(_short(shown, project), width() - 8))
    when = example.time[:16].replace("T", " ") + " UTC" if example.time else ""
    source = ", ".join(filter(None, [when, example.session and f"session {example.session}"]))
    if source:
        click.secho(" " * 9 + fitted(source, width() - 10), dim=True)


def _print_remarks(result: Replay, reader: transcripts.Reader, project: Path) -> None:
    click.echo()
    if result.tally.verdicts:
        note("Calls are judged on their recorded branch, with files as they are today.")
        if result.tally.unjudged:
            note('An "unjudged" call is stopped only by what is unsaved or checked out today.')
    else:
        note("No tool call was found. Only Claude Code's transcripts can be read.")
    if not result.installed:
        note("hookwright's hooks are not switched on here; `hookwright init` does that.")
    if reader.damaged:
        note(f"Skipped {counted(reader.damaged, 'damaged line')}, from {reader.first_damage} on.")
    for cause in reader.unreadable:
        note(f"Not read: {cause}")
    if result.left_out:
        note("Not asked, as they may have side effects (add them with --with TEXT|all):")
        for name in result.left_out:
            click.echo("  " + fitted(_short(name, project), width() - 3))


def _short(text: str, project: Path) -> str:
    return str(relocated(text.replace(os.path.join(project, ""), ""), str(project), "."))
