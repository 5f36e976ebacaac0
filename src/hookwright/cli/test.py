"""`hookwright test`: run the project's hook tests."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from hookwright.cli._shared import WrongUseError, counted, json_option, one_line, print_json
from hookwright.cli._terminal import fitted, width
from hookwright.cli._trace import print_trace
from hookwright.cli._trust import require_trust, trust_option
from hookwright.engine.trace import Line
from hookwright.settings.model import Level
from hookwright.workbench.folders import project_around
from hookwright.workbench.testing.bench import Bench
from hookwright.workbench.testing.cases import FILE, Case, CaseError, read_cases
from hookwright.workbench.testing.suite import Report, run_case
from hookwright.workbench.testing.trial import Trial

_LONGEST_NAME = 200  # a case without a name goes by its command
_FIRST_CASE = """
  [[case]]
  name = "force push is refused"
  bash = "git push --force origin main"
  expect = "deny"
""".rstrip()


@click.command("test")
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
@click.option("-k", "wanted", metavar="TEXT", default="", help="Run only the cases with this in their name.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here.")
@click.option("-v", "--verbose", is_flag=True, help="Show the trace of passed cases too.")
@trust_option
@json_option
def command(path: Path, wanted: str, junit: Path | None, verbose: bool, trust: bool, as_json: bool) -> None:
    """Run the project's hook tests through its real settings.

    The tests are the cases in .claude/hookwright.test.toml and the examples of the team rules.
    PATH is a project, or another file of cases. No command of a case is run, no model is asked,
    and hooks that change files get a scratch copy.

    \b
    Examples:
      hookwright test
      hookwright test -k push --verbose
      hookwright test --trust --junit hooks.xml
    """
    project = project_around(path if path.is_dir() else path.parent)
    if not (path.is_dir() or (project / ".claude").is_dir()):  # a file of cases that is kept elsewhere
        project = project_around(".")
    cases = _cases(project / FILE if path.is_dir() else path.absolute(), project, wanted)
    require_trust(project, trust)
    reports = []
    with Bench(project, rescans=False) as bench:
        for case in cases:
            reports.append(run_case(case, bench, is_last=case is cases[-1]))
            if not as_json:
                print_trace([_verdict(reports[-1])])
    failed = sum(bool(report.failures) for report in reports)
    if as_json:
        totals = {"passed": len(reports) - failed, "failed": failed}
        print_json({**totals, "cases": [report.as_json() for report in reports]})
    else:
        for report in reports:
            if report.failures or verbose:
                _explain(report)
        seconds = sum(report.seconds for report in reports)
        counts = f"{len(reports) - failed} passed, {failed} failed"
        click.echo(f"\n{counted(len(reports), 'case')}: {counts}, in {seconds:.1f} s")
    if junit:
        _write_junit(reports, junit)
    sys.exit(1 if failed else 0)


def _cases(file: Path, project: Path, wanted: str) -> list[Case]:
    try:
        cases = read_cases(file, project)
    except CaseError as error:
        raise WrongUseError(_relative(str(error))) from error
    if not cases:
        raise WrongUseError(f"There are no tests. Put one in {_relative(str(file))}:\n{_FIRST_CASE}")
    chosen = [case for case in cases if wanted.casefold() in case.name.casefold()]
    if not chosen:
        raise WrongUseError(f'None of the {counted(len(cases), "case")} has "{wanted}" in its name.')
    return chosen


def _verdict(report: Report) -> Line:
    name = fitted(report.case.name, _LONGEST_NAME)
    if report.failures:
        return Line("FAILED", name, "bad")
    return Line("ok", name + _reservation(report.trial), "good")


def _reservation(trial: Trial | None) -> str:
    """Why a pass may prove less than it seems to."""
    runs = trial.outcome.runs if trial else []
    if not runs:
        return " (no hook ran)"
    deciders = {run.handler.level for run in runs if run.reply.decision}
    return " (decided by your user-level hooks alone)" if deciders == {Level.USER} else ""


def _explain(report: Report) -> None:
    table = report.case.table
    click.echo("\n" + "-" * (width() - 1))
    lines = [_verdict(report)]
    lines.append(Line("", _relative(f"{table.path}:{table.line()}"), "faint"))
    lines += [Line("because", one_line(failure), "warning") for failure in report.failures]
    print_trace([*lines, Line(), *(report.trial.trace() if report.trial else ())])


def _write_junit(reports: Sequence[Report], file: Path) -> None:
    from hookwright.workbench.testing.junit import junit

    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(junit(reports))
    except OSError as error:
        raise WrongUseError(f"{file} cannot be written: {error.strerror}") from error


def _relative(text: str) -> str:
    return text.replace(os.path.join(os.getcwd(), ""), "")
