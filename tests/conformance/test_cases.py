"""Holds `hookwright fire` to every case recorded from the real client."""

import contextlib
import functools
import os
import shutil
from unittest import mock

import pytest
from click.testing import CliRunner

from hookwright.cli import cli
from tests.conformance import client, run
from tests.conformance.namespace import isolated
from tests.conformance.record import record
from tests.conformance.stage import SUITE, load

CASES = {case["id"]: case for path in sorted((SUITE / "cases").glob("*.json")) for case in load(path)}

pytestmark = pytest.mark.skipif(not shutil.which("jq"), reason="the cases' handlers need jq")


def in_this_process(args, stdin, stage):
    """The command line's own entry, without paying for Python and its imports in each case."""
    with contextlib.chdir(stage.project), mock.patch.dict(os.environ, stage.env, clear=True):
        result = CliRunner().invoke(cli, args, input=stdin, catch_exceptions=False)
    return result.stdout_bytes, result.stderr_bytes


@pytest.mark.parametrize("name", CASES)
def test_fire_does_what_the_client_did(name):
    assert run.check(in_this_process, CASES[name]) == [], CASES[name]["shows"]


@pytest.mark.parametrize("name", ["exit-codes/2-deny", "timing/async-announced", "mcp-tool/deny"])
def test_the_installed_command_does_the_same(name, sandbox):
    assert run.check(functools.partial(run.as_process, [shutil.which("hookwright")]), CASES[name]) == []


def test_a_wrong_answer_fails_its_case():
    case = {**CASES["exit-codes/0-allow"], "expect": CASES["exit-codes/0-deny"]["expect"]}
    assert 'decision: expected "deny", got "allow"' in run.check(in_this_process, case)


@pytest.mark.parametrize("name", ["exit-codes/2-context", "frontmatter/skill-denies"])
def test_the_recorder_gets_the_same_from_the_client_again(name):
    if reason := client.unavailable():
        pytest.skip(reason)
    blank = {key: value for key, value in CASES[name].items() if key not in ("payload", "expect")}
    assert isolated(record, blank, times=1) == (CASES[name], [])
