"""What a test run's output means. Pure.

The patterns are tried on any output, since a script or the user's command may start any runner.
"""

import enum
import re
from typing import NamedTuple

_MOST_NAMES = 20
_EXCERPT_LINES = 40
_EXCERPT_WIDTH = 200
_EXCERPT_SIZE = 2500

_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_FAILED_TEST = [
    re.compile(pattern)
    for pattern in (
        r"(?:FAILED|ERROR) (\S.*?\.py(?:::[^\s\[]+(?:\[.*?\])?|::\S.*?)?)(?: - .*)?",  # pytest
        r"ImportError while loading conftest '(.+)'\.",
        r"(?:FAIL|ERROR): (\w+ \([\w.]+\))",  # unittest
        r" FAIL  (.+?)(?: \[ .* \])?",  # Vitest
        r"  ● (?!Console$|Validation )(.+)",  # Jest
        r" *not ok \d+ - (.+)",  # TAP, as from `node --test` up to Node 22
        r" *✖ (.+) \([\d.]+ms\)",  # and from later ones
        r" *--- FAIL: (\S+) \(.*",  # go test
        r"FAIL\t(\S+ \[(?:build|setup) failed\])",
        r"---- (\S.*) stdout ----",  # cargo test
        r"error: (could not compile `.+?`).*",
    )
]
_FIRST_DETAIL = re.compile(
    r"=+ (?:FAILURES|ERRORS) =+|⎯+ Failed |  ● | *--- FAIL| *not ok | *✖ .*\dms\)|failures:|error\b|# "
)
_NO_TESTS = re.compile(r"^(?:No test files found|No tests found|no packages to test)", re.MULTILINE)
# Runners that succeed with nothing to run, and say this of each package that has nothing.
_EMPTY_PACKAGE = re.compile(
    r"\[no (?:test files|tests to run)\]$|^running 0 tests|^Ran 0 tests|^[#\u2139] tests 0$", re.MULTILINE
)
_SOME_TESTS = re.compile(r"^ok .*(?:\ds|\(cached\))$|\b[1-9]\d* (?:passed|failed)\b", re.MULTILINE)
_NO_RUNNER = re.compile(
    r"No module named '?pytest'?$|: error: unrecognized arguments: |^Command not found: |Missing script: "
    r"|^\S*sh: .*: (?:command )?not found$|is not recognized as an internal or external command"
    r"|go\.mod file not found|does not contain main module|could not find `Cargo\.toml`",
    re.MULTILINE,
)
_PYTEST_FOUND_NONE = 5
_NOT_STARTED = (126, 127)


class Status(enum.Enum):
    """Only FAILED may block, and only PASSED is a pass. The values say what became of the command."""

    PASSED = "passed"
    FAILED = "failed"
    NO_TESTS = "found no tests"
    NO_RUNNER = "could not be started"
    TIMED_OUT = "ran out of time"


class Report(NamedTuple):
    """The result of one run."""

    status: Status
    failures: tuple[str, ...] = ()
    excerpt: str = ""

    def details(self) -> str:
        """The failing tests' names and a short excerpt, for the model."""
        names = [f"- {name}" for name in self.failures[:_MOST_NAMES]]
        if len(self.failures) > _MOST_NAMES:
            names.append(f"- and {len(self.failures) - _MOST_NAMES} more")
        return "\n\n".join(filter(None, ["\n".join(names), self.excerpt]))


def read_report(exit_status: int | None, output: str) -> Report:
    """Judge a run by its exit status, which is None after a timeout, and by what it printed."""
    if exit_status is None:
        return Report(Status.TIMED_OUT)
    lines = [line[: 2 * _EXCERPT_WIDTH].rstrip() for line in _COLOUR.sub("", output).splitlines()]
    text = "\n".join(lines)
    failures = tuple(dict.fromkeys(filter(None, map(_failed_test, lines)))) if exit_status else ()
    if not failures:
        if exit_status in _NOT_STARTED or (exit_status and _NO_RUNNER.search(text)):
            cause = next((line for line in lines if _NO_RUNNER.search(line)), "")
            return Report(Status.NO_RUNNER, excerpt=cause)
        if _found_no_tests(exit_status, text):
            return Report(Status.NO_TESTS)
    return Report(Status.FAILED, failures, _excerpt(lines)) if exit_status else Report(Status.PASSED)


def _found_no_tests(exit_status: int, text: str) -> bool:
    if _SOME_TESTS.search(text):
        return False
    if exit_status == _PYTEST_FOUND_NONE:
        return "failing" not in text  # Mocha exits with the number of failures.
    return bool(_NO_TESTS.search(text) or (exit_status == 0 and _EMPTY_PACKAGE.search(text)))


def _failed_test(line: str) -> str | None:
    found = next(filter(None, (pattern.fullmatch(line) for pattern in _FAILED_TEST)), None)
    return found[1][:_EXCERPT_WIDTH] if found else None


def _excerpt(lines: list[str]) -> str:
    """The output from the first failure on, or its end if no failure is recognised."""
    lines = [re.sub(r"([=_⎯-])\1{5,}", r"\1\1\1", line)[:_EXCERPT_WIDTH] for line in lines if line]
    first = next((index for index, line in enumerate(lines) if _FIRST_DETAIL.match(line)), None)
    if first is None:
        return "\n".join(lines[-_EXCERPT_LINES:])[-_EXCERPT_SIZE:]
    return "\n".join(lines[first : first + _EXCERPT_LINES])[:_EXCERPT_SIZE]
