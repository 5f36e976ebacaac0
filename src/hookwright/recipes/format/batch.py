"""Format a set of changed files, and word what the model and the user need to hear of it."""

import os
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain

from hookwright.git.runner import Git, GitError
from hookwright.git.trees import Tree, tree_of
from hookwright.protocol.tools import EDIT_TOOLS
from hookwright.recipes.common.authorship import is_written_by_agent
from hookwright.recipes.common.exclusions import git_excludes, is_excluded
from hookwright.recipes.common.trust import may_run_programs, untrusted_notice
from hookwright.recipes.format.formatters import Job, choose, custom_formatters
from hookwright.recipes.format.options import TURN_BUDGET, Options
from hookwright.recipes.format.prettier import already_formatted
from hookwright.recipes.format.rewrite import Result, Status, reformat
from hookwright.recipes.undo.recording import as_agents_step
from hookwright.recipes.undo.unseen import mark_seen, record_of, unseen_changes
from hookwright.sdk import PostToolUse, Stop, Verdict, block, context, note, warn
from hookwright.snapshots.queries import Change
from hookwright.system import state
from hookwright.system.cores import has_idle_core

_MOST_ERRORS = 5
_MOST_WORKERS = 4


def after_edit(path: str, event: PostToolUse, options: Options) -> list[Verdict]:
    """Format the file that an edit tool has changed, unless its formatter waits for the end of the turn."""
    tree = tree_of(path, event.project)
    job = _job(path, tree, options) if tree else None
    if not job or job.removes_imports():
        return []
    if not may_run_programs(event, job.tree):
        return [untrusted_notice("format", job.tree)]
    if _is_left_alone(job):
        return []
    edit = _Edit(event)
    # On a busy machine, a second run at once would slow the tidy edits that do not need it.
    side_by_side = not job.formatter.is_custom and has_idle_core()
    result = reformat(job, partial(edit.versions, job), options.timeout, side_by_side=side_by_side)
    if result.was_formatted:
        edit.note_as_formatted(path)
    return list(_report([(job, result)], event))


class _Edit:
    """What a file was before an edit."""

    def __init__(self, event: PostToolUse) -> None:
        self._event = event
        self._memory = os.path.join(event.state_folder, "formatted")
        self._checksum: int | None = None

    def versions(self, job: Job) -> Iterator[bytes | None]:
        event = self._event
        # Asking for the call's changes files its step, which the turn's changes then include.
        changes = record_of(event).turn_changes() if event.changes else []
        change = next((change for change in changes if change.path == job.path), None)
        if change and change.before:
            checksum = zlib.crc32(change.before)
            if state.load(self._memory).get(job.path) == checksum:
                return iter([b""])  # It is as good as new, which spares the formatter a second run.
            self._checksum = checksum
        if change and (change.before is not None or change.kind == "created"):
            return _versions(job, change)
        # Undo is off, or did not see the call begin. Where nothing else is known, a whole new text is new.
        original = event.tool_response.get("originalFile") if isinstance(event.tool_response, dict) else None
        if isinstance(original, str):
            return iter([original.encode(errors="replace")])
        return chain(_versions(job, None), [b""] if event.tool_name == "Write" else [])

    def note_as_formatted(self, path: str) -> None:
        """Remember that the content from before the turn was formatted."""
        if self._checksum is not None:
            state.save(self._memory, **state.load(self._memory) | {path: self._checksum})


def at_stop(event: Stop, options: Options) -> list[Verdict]:
    """Format what the shell changed, and what had to wait."""
    jobs, versions = [], {}
    for change, tree in unseen_changes(event, "format"):
        if os.path.islink(change.path) or (job := _job(change.path, tree, options)) is None:
            continue
        waited = change.tool not in EDIT_TOOLS or options.when == "stop" or job.removes_imports()
        if waited and is_written_by_agent(change):
            jobs.append(job)
            versions[job.path] = _versions(job, change)
    with as_agents_step(event, "format", list(versions)):
        verdicts = _format(jobs, versions, event, options)
    mark_seen(event, "format")
    return verdicts


def _job(path: str, tree: Tree, options: Options) -> Job | None:
    if not os.path.isfile(path) or tree.lists(path, options.exclude):
        return None
    return choose(path, tree, list(custom_formatters(options.commands)))


def _is_left_alone(job: Job) -> bool:
    return is_excluded(job.path, job.tree) or job.would_garble() or git_excludes(job.path, job.tree)


def _versions(job: Job, change: Change | None) -> Iterator[bytes | None]:
    """The file before the agent touched it, and then as git has it. None is a version that is not known."""
    before = None if change is None else b"" if change.kind == "created" else change.before

    def lazily() -> Iterator[bytes | None]:
        yield before
        with suppress(GitError):
            yield Git(job.tree.root).call("cat-file", "blob", f":0:{job.tree.relative(job.path)}")

    return lazily()  # The store is read now, because its connection must stay in this thread.


def _format(
    due: Sequence[Job], versions: Mapping[str, Iterator[bytes | None]], event: Stop, options: Options
) -> list[Verdict]:
    verdicts, jobs = [], []
    for job in due:
        if may_run_programs(event, job.tree):
            jobs.append(job)
        else:
            verdicts.append(untrusted_notice("format", job.tree))
    deadline = time.monotonic() + TURN_BUDGET
    settled = already_formatted(jobs, time.monotonic() + TURN_BUDGET / 2)
    jobs = [job for job in jobs if job.path not in settled]

    def attempt(job: Job) -> Result:
        if time.monotonic() > deadline:
            return Result(Status.SKIPPED)
        if _is_left_alone(job):
            return Result(Status.UNTOUCHED)
        return reformat(job, lambda: versions[job.path], options.timeout, side_by_side=False)

    if len(jobs) > 1 and sum(job.formatter.is_custom for job in jobs) <= 1:
        pool = ThreadPoolExecutor(min(_MOST_WORKERS, os.cpu_count() or 1))
        try:
            results = list(pool.map(attempt, jobs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    else:
        results = list(map(attempt, jobs))
    return [*verdicts, *_report(list(zip(jobs, results, strict=True)), event)]


def _report(outcomes: Sequence[tuple[Job, Result]], event: PostToolUse | Stop) -> Iterator[Verdict]:
    errors = []
    for job, (status, message, _) in outcomes:
        name, file = job.formatter.name, job.tree.relative(job.path)
        if status is Status.FORMATTED:
            yield note(f"{name} formatted {file}", rule="formatted")
        elif status is Status.SYNTAX_ERROR:
            errors.append(f"{name} could not parse {file}, so the file was left as it is:\n{message}")
        elif status is Status.NOT_INSTALLED:
            text = f"hookwright format: this project uses {name}, which is not installed, so it was not run."
            yield warn(f"{text} Install it, or the project's dependencies.", rule="not-installed", once=True)
        elif status is Status.FAILED:
            yield warn(f"hookwright format: {name} failed: {message}", rule="failed", once=True)
    if skipped := sum(result.status is Status.SKIPPED for _, result in outcomes):
        text = f"hookwright format: {skipped} files were still unformatted after {TURN_BUDGET} s."
        yield warn(f"{text} Run the project's format command for them.", rule="too-many")
    if errors:
        text = "\n\n".join(errors[:_MOST_ERRORS])
        if isinstance(event, PostToolUse):
            yield context(text, rule="syntax-error")
        else:
            # The model gets one more round, not an endless series: the file may be broken on purpose.
            yield (warn if event.stop_hook_active else block)(text, rule="syntax-error")
