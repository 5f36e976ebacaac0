"""The Claude Code plugin, in the real client."""

import pytest

from scripts import plugin
from tests.conformance import client
from tests.conformance.client import converse, tool_call
from tests.conformance.namespace import entrance
from tests.support.sandbox import ROOT
from tests.support.shop import count_calls, is_intact, open_shop

TURNS = [tool_call("Bash", command="ls"), tool_call("Bash", command="rm db/migrations/*.sql")]


@pytest.fixture
def claude_plugin(sandbox):
    if reason := client.unavailable():
        pytest.skip(reason)

    def run(*args):
        done = sandbox.run(*entrance(), client.binary(), "plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_the_committed_files_are_current():
    committed = {name: (ROOT / name).read_text(encoding="utf-8") for name in plugin.render()}
    assert committed == plugin.render(), "run `python scripts/plugin.py`"


@pytest.mark.parametrize("folder", [ROOT, ROOT / "plugin"], ids=["marketplace", "plugin"])
def test_it_is_valid(claude_plugin, folder):
    claude_plugin("validate", "--strict", folder)


def test_installed_it_protects_and_beside_another_install_it_acts_once(sandbox, verb, claude_plugin):
    open_shop(sandbox)
    seen = count_calls(sandbox)
    claude_plugin("marketplace", "add", ROOT)
    claude_plugin("install", "hookwright@hookwright")
    for installs in (1, 2):
        run = converse(["Tidy up."], TURNS, cwd=sandbox.project, env=sandbox.env)
        assert [bool(result.get("is_error")) for result in run.tool_results] == [False, True]
        assert (
            sum(reply["hook_event"] == "PreToolUse" for reply in run.stream("hook_response")) == 2 * installs
        )
        assert len(seen()) == 2 * installs
        verb("init")
    assert is_intact(sandbox)


def test_without_the_package_it_says_what_to_install(sandbox):
    env = sandbox.env | {"PATH": "/usr/bin:/bin"}
    run = converse(["Look."], TURNS[:1], cwd=sandbox.project, env=env, args=["--plugin-dir", ROOT / "plugin"])
    assert not run.tool_results[0].get("is_error")
    (notice,) = [response["output"] for response in run.stream("hook_response") if response["output"]]
    assert "uv tool install" in notice
