"""The bridge to claude-agent-sdk. It is too large for the dev extra, so a record stands in for it."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from hookwright import HookError, PreToolUse, SessionStart, Stop, block, deny, hook
from hookwright.adapters.claude_agent_sdk import callbacks
from hookwright.engine import build_payload


@pytest.fixture(autouse=True)
def _sdk(monkeypatch, sandbox):
    monkeypatch.setitem(sys.modules, "claude_agent_sdk", SimpleNamespace(HookMatcher=SimpleNamespace))


@hook(matcher="Bash")
def no_deploys(event: PreToolUse):
    return deny("No deploys.") if event.runs("make deploy") else None


@hook
async def run_the_tests(event: Stop):
    return block("Test it.")


def reply(payload):
    [matcher] = callbacks(no_deploys, run_the_tests)[payload["hook_event_name"]]
    return asyncio.run(matcher.hooks[0](payload, None, {}))


@pytest.mark.parametrize(("line", "expected"), [("cd a && make deploy", "deny"), ("ls", None), ("'", "ask")])
def test_a_callback_gives_the_hooks_verdict(line, expected):
    assert reply(build_payload(bash=line)).get("hookSpecificOutput", {}).get("permissionDecision") == expected


def test_an_async_hook_works_inside_the_sdks_loop():
    assert reply(build_payload("Stop")) == {"decision": "block", "reason": "Test it."}


def test_only_a_tool_call_fails_closed():
    options = callbacks(no_deploys, run_the_tests)
    assert {event: each[0].on_failure for event, each in options.items()} == {
        "PreToolUse": "block",
        "Stop": None,
    }


def test_a_hook_that_would_never_be_called_is_refused():
    @hook
    def greet(event: SessionStart): ...

    with pytest.raises(HookError, match="hook greet"):
        callbacks(greet)
