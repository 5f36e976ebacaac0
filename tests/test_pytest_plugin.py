import json
from pathlib import Path

import pytest

from hookwright import PostToolUse, PreToolUse, ask, block, context, hook, rewrite
from hookwright.workbench.testing.bench import Bench
from hookwright.workbench.testing.fixture import HookFailedError, Hooks
from tests.support.hooks import command, on

TESTS = """
import sys

def test_nothing_is_loaded_before_the_fixture_is_used():
    loaded = sorted(name for name in sys.modules if "hookwright" in name)
    assert loaded == ["hookwright", "hookwright.pytest_plugin"]

def test_right(hooks):
    assert hooks.bash("git push -f").denied

def test_wrong(hooks):
    assert hooks.read("a").denied
"""


@pytest.fixture
def project_hooks(sandbox):
    with Bench(sandbox.project) as bench:
        yield Hooks(bench, lambda trace: None)


def test_the_installed_plugin_is_lazy_and_shows_the_trace_of_a_failure(sandbox):
    sandbox.write("app/.claude/settings.json", on("PreToolUse", command("exit 2"), matcher="Bash"))
    sandbox.write("pytest.ini", "[pytest]\nhookwright_project = app\n")
    sandbox.write("test_it.py", TESTS)
    output = sandbox.run("pytest", "-q").stdout
    assert "1 failed, 2 passed" in output, output
    assert 'because  matcher "Bash" does not match "Read"' in output


def test_a_hook_that_errs_fails_the_test_instead_of_passing(sandbox, project_hooks):
    sandbox.write(".claude/settings.json", on("UserPromptSubmit", command("exit 1")))
    assert project_hooks.edit("a.py").passed
    with pytest.raises(HookFailedError, match="exit 1"):
        project_hooks.prompt("hello")


def test_a_hook_is_seen_to_ask_where_a_permission_rule_asks_too(sandbox, project_hooks):
    asks = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}
    hooks = on("PreToolUse", command(f"echo '{json.dumps(asks)}'"), matcher="Bash")
    sandbox.write(".claude/settings.json", {**hooks, "permissions": {"ask": ["Bash", "Read"]}})
    assert project_hooks.bash("make").asked
    assert project_hooks.read("a").passed


def test_a_result_keeps_its_files_after_the_next_event(project_hooks):
    first, second = (project_hooks.write("a", text, event="PostToolUse") for text in ("one", "two"))
    assert (first.file("a"), second.file("a"), second.file("b")) == ("one", "two", None)


def test_an_sdk_hook_is_called_directly_with_its_matcher(project_hooks):
    @hook(matcher="Bash")
    def careful(event: PreToolUse):
        return [ask("Sure?"), context("Noted."), rewrite(command=f"nice {event.command}")]

    result = project_hooks.call(careful, bash="make")
    assert (result.asked, result.said, result.rewritten) == (True, "Sure?\nNoted.", {"command": "nice make"})
    assert project_hooks.call(careful, read="a").passed


def test_a_direct_call_gets_scratch_files_and_raises_what_the_hook_raises(sandbox, project_hooks):
    @hook
    def tidy(event: PostToolUse):
        file = Path(event.path)
        file.write_text(str(int(file.read_text()) + 1))
        return block("Tidied.")

    original = sandbox.write("a", "1")
    result = project_hooks.call(tidy, edit="a")
    assert (result.blocked, result.file("a"), original.read_text()) == (True, "2", "1")
    with pytest.raises(ValueError, match="invalid literal"):
        project_hooks.call(tidy, write="a", content="x")
