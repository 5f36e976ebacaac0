"""Rules about what a hook does with the path of the edited file."""

from __future__ import annotations

from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.values import GAP
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks


@lint("path-never-matches", Severity.WARNING, each=command_hooks)
def path_never_matches(hook: Hook) -> Iterator[Finding]:
    """A relative pattern is compared with `file_path`, which is absolute.

    Strip the project root first, or start the pattern with `*/`.
    """
    tests = hook.reading.all(facts.PathTest)
    working = " ".join(test.pattern.replace("\\", "") for test in tests if test.start is None)
    doubt = "another test of it may match" if any(GAP in test.pattern for test in tests) else ""
    reported = set()
    for test in tests:
        if test.start and test.start.rstrip("/") not in working and test.at not in reported:
            reported.add(test.at)
            message = f'file_path is absolute, so it never matches "{test.pattern}"'
            fix = "strip the project root first, or match the path's end"
            yield hook.finding(test.at, message, fix, doubt=doubt)


@lint("path-word-split", Severity.WARNING, each=command_hooks)
def path_word_split(hook: Hook) -> Iterator[Finding]:
    """The edited file's path is unquoted or goes through plain `xargs`, so a space splits it.

    Put it in double quotes, or pass it as one item of an argument list.
    """
    for split in hook.reading.all(facts.PathSplit):
        fix = 'read it into a variable and pass "$file"' if split.by == "xargs" else "quote it"
        fix = (
            "keep it whole, as one item of the list"
            if split.by == "split()"
            else hook.how_to_quote(split.at, fix)
        )
        yield hook.inference(split.at, f"{split.by} splits the file's path in two if it has a space", fix)
