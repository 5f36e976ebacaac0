"""Runs a case and says why it failed."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from hookwright.engine import PayloadError
from hookwright.protocol.events import Json
from hookwright.protocol.payloads import encode
from hookwright.runtime.entries import is_ours
from hookwright.settings.model import Handler
from hookwright.workbench.relocation import relocated
from hookwright.workbench.testing.bench import Bench
from hookwright.workbench.testing.cases import Case, Example, Expectation, Texts
from hookwright.workbench.testing.scratch import ScratchError
from hookwright.workbench.testing.trial import Trial

_MAX_SHOWN = 300


class Report(NamedTuple):
    """A case passed if it has no `failures`. There is no `trial` if its event could not be sent."""

    case: Case
    failures: list[str]
    trial: Trial | None
    seconds: float

    def as_json(self) -> Json:
        """One entry of `cases` in `test --json`."""
        trial = self.trial
        return {
            "name": self.case.name,
            "file": self.case.table.path,
            "line": self.case.table.line(),
            "passed": not self.failures,
            "failures": self.failures,
            "verdict": trial and trial.verdict,
            "seconds": round(self.seconds, 3),
            "outcome": trial and trial.outcome.as_json(),
        }


def run_case(case: Case, bench: Bench, *, is_last: bool) -> Report:
    """A hook that errors fails the case, whatever was expected."""
    started, expectation = time.perf_counter(), case.expectation
    try:
        if isinstance(expectation, Example):
            trial = bench.fire(case.scenario, select=_is_launcher)
            unmet = list(_against_example(expectation, trial))
        else:
            trial = bench.fire(case.scenario, keep=expectation.after)
            unmet = list(_against(expectation, trial, bench))
        if is_last:
            bench.check_packages()
    except (PayloadError, ScratchError, OSError) as error:
        return Report(case, [str(error)], None, time.perf_counter() - started)
    failures = [*unmet, *(trial.errors or (_causes(trial) if unmet else ()))]
    return Report(case, failures, trial, time.perf_counter() - started)


def _is_launcher(handler: Handler) -> bool:
    return handler.type == "command" and is_ours(handler.fields)


def _against(wanted: Expectation, trial: Trial, bench: Bench) -> Iterator[str]:
    if not (trial.denied if wanted.expect in ("deny", "block") else trial.verdict == wanted.expect):
        hint = ' ("allow" waives the permission prompt; no objection is "pass")' * (wanted.expect == "allow")
        yield f"expected {wanted.expect}, got {trial.verdict}{hint}"
    yield from _missing(wanted.says, trial.said, "the hooks to say")
    yield from _missing(wanted.context, trial.context, "the context to hold")
    rewritten = relocated(trial.rewritten or {}, str(trial.folder), str(bench.project))
    for key, value in wanted.rewritten.items():
        if rewritten.get(key) != value:
            yield f"expected {key} to be rewritten to {_shown(value)}, got {_shown(rewritten.get(key))}"
    for path, text in wanted.after.items():
        found = trial.file(path)
        if found != text:
            yield f"expected {path} to be {_shown(text)}, got {_shown(found)}"


def _missing(wanted: Texts, text: str, what: str) -> Iterator[str]:
    for piece in [wanted] if isinstance(wanted, str) else wanted:
        if piece not in text:
            yield f"expected {what} {_shown(piece)}, got {_shown(text or None)}"


def _against_example(example: Example, trial: Trial) -> Iterator[str]:
    asked = [result for result in trial.results if result.hook == example.rule]
    matched = any(result.verdicts and not result.error for result in asked)
    if example.hit and not trial.results:
        yield "the rule was never asked; `hookwright init` adds the entry that the settings need for it"
    elif matched != example.hit:
        yield f"the rule {'matches' if matched else 'misses'} this example; correct the one or the other"


def _causes(trial: Trial) -> Iterator[str]:
    """What may explain an unmet expectation when no hook failed."""
    outcome = trial.outcome
    if not outcome.runs and not outcome.skipped:
        yield f"no {outcome.event} hook is set up; `hookwright check` finds hooks in the wrong place"
    for handler, reason in outcome.skipped:
        if not outcome.runs or "also in case" in reason:
            yield f"{handler.summary.splitlines()[0][:200]} did not run: {reason}"
    yield from trial.remarks
    for run in outcome.runs:
        yield from run.reply.notes


def _shown(value: object) -> str:
    text = "nothing" if value is None else encode(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
