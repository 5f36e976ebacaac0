"""What the engine remembers between events, and what it refuses to load."""

import json
import re
import sys

import pytest

from hookwright.engine import DroppedSettingsError, Engine, PayloadError, UntrustedError, build_payload
from hookwright.settings.trust import trust
from tests.conformance.client import converse, tool_call
from tests.engine.support import engine_for, on, prints, specific
from tests.support.hooks import command
from tests.support.sandbox import ROOT

REFUSE = on("PreToolUse", command("exit 2"))


def in_session(event, **fields):
    return build_payload(event, fields={"session_id": "one", **fields})


def frontmatter(name, hooks):
    return f"---\nname: {name}\ndescription: Checks\nhooks: {json.dumps(hooks['hooks'])}\n---\nCarry on.\n"


def test_an_untrusted_folders_hooks_do_not_run(sandbox):
    sandbox.write(".claude/settings.json", REFUSE)
    with pytest.raises(UntrustedError, match="hookwright trust"):
        Engine.load(sandbox.project)
    outcome = Engine.load(sandbox.project, trusted=False).fire_sync(build_payload(bash="ls"))
    assert (outcome.runs, outcome.skipped[0].reason) == ([], "the folder is not trusted")
    trust(sandbox.project)
    assert Engine.load(sandbox.project).fire_sync(build_payload(bash="ls")).decision == "deny"


def test_a_dropped_file_raises_unless_told_to_carry_on(sandbox):
    broken = on("PreToolUse", command("exit 2"), {"type": "command"})
    with pytest.raises(DroppedSettingsError, match=r"settings\.json:\d+"):
        engine_for(sandbox, broken)
    outcome = engine_for(sandbox, broken, strict=False).fire_sync(build_payload(bash="ls"))
    assert (outcome.decision, len(outcome.problems), len(outcome.skipped)) == (None, 1, 1)


@pytest.mark.parametrize(
    ("managed", "project", "levels"),
    [
        ({}, {}, ["managed", "project"]),
        ({"allowManagedHooksOnly": True}, {}, ["managed"]),
        ({}, {"disableAllHooks": True}, ["managed"]),
        ({"disableAllHooks": True}, {}, []),
    ],
)
def test_managed_settings_decide_which_hooks_run(managed, project, levels, sandbox):
    folder = sandbox.write("../managed/managed-settings.json", on("Stop", command(": a"), **managed)).parent
    with engine_for(sandbox, on("Stop", command(": b"), **project), managed_dir=folder) as engine:
        assert sorted(run.handler.level for run in engine.fire_sync(build_payload("Stop")).runs) == levels


@pytest.mark.parametrize(("exit_code", "decision"), [(0, "deny"), (2, None)])
def test_an_edit_takes_effect_unless_a_hook_blocks_the_change(exit_code, decision, sandbox):
    with engine_for(sandbox, on("ConfigChange", command(f"exit {exit_code}"))) as engine:
        sandbox.write(".claude/settings.json", REFUSE)
        assert engine.fire_sync(build_payload("ConfigChange")).runs
        assert engine.fire_sync(build_payload(bash="ls")).decision == decision


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "2"}])
def test_the_stop_loop_ends_where_the_clients_does(env, sandbox):
    hook = command("grep -o 'stop_hook_active\":[a-z]*' >> seen; echo No. >&2; exit 2")
    seen = sandbox.project / "seen"
    with engine_for(sandbox, on("Stop", hook), env=env) as engine:
        assert engine.fire_sync(in_session("Stop")).blocked
        engine.fire_sync(in_session("PreToolUse"))
        while (outcome := engine.fire_sync(in_session("Stop"))).blocked:
            pass
    ours = seen.read_text()
    assert ours.count("\n") == (4 if env else 10)
    assert "overridden" in outcome.notes[0]
    seen.unlink()
    turns = [{"text": "Done."}, tool_call("Bash", command="echo a")]
    converse(["Go ahead."], turns, cwd=sandbox.project, env={**sandbox.env, **env})
    assert seen.read_text() == ours


@pytest.mark.parametrize(("matcher", "successes"), [("Bash", 1), ("Bash|Edit", 3), ("", 3)])
def test_a_skills_once_hooks_are_spent_as_in_the_client(matcher, successes, sandbox):
    hooks = [command(f"echo {code} >> seen; exit {code}", once=True) for code in (0, 1)]
    settings = {"hooks": {"PostToolUse": [{"matcher": matcher, "hooks": hooks}]}}
    sandbox.write(".claude/skills/check/SKILL.md", frontmatter("check", settings))
    seen = sandbox.project / "seen"
    with engine_for(sandbox, {}) as engine:
        with engine.activate_skill("check"):
            for _ in range(3):
                engine.fire_sync(in_session("PostToolUse"))
        assert not engine.fire_sync(in_session("PostToolUse")).runs
    ours = sorted(seen.read_text().split())
    assert ours == ["0"] * successes + ["1"] * 3
    seen.unlink()
    converse(["/check"], [tool_call("Bash", command="echo a")] * 3, cwd=sandbox.project, env=sandbox.env)
    assert sorted(seen.read_text().split()) == ours


def test_a_subagents_hooks_see_only_its_own_events(sandbox):
    path = sandbox.write(".claude/agents/check.md", frontmatter("check", REFUSE))
    with engine_for(sandbox, {}) as engine, engine.activate_agent(path, "a1"):
        decisions = [
            engine.fire_sync(in_session("PreToolUse", agent_id=each)).decision for each in ("a1", "a2")
        ]
        assert decisions == ["deny", None]
        with pytest.raises(LookupError):
            engine.activate_agent("absent")


def test_a_rule_outranks_an_allow_and_is_named(sandbox):
    allow = prints(specific("PreToolUse", permissionDecision="allow"))
    with engine_for(sandbox, on("PreToolUse", allow, permissions={"deny": ["Bash(git push *)"]})) as engine:
        refused, allowed = (engine.fire_sync(build_payload(bash=f"git {verb}")) for verb in ("push", "log"))
    assert (refused.decision, refused.restriction) == (None, ("deny", "Bash(git push *)"))
    assert (allowed.decision, allowed.restriction) == ("allow", None)


@pytest.mark.parametrize("kind", ["deny", "ask"])
def test_a_rule_takes_the_place_of_an_ask(kind, sandbox):
    ask = prints(specific("PreToolUse", permissionDecision="ask", permissionDecisionReason="Sure?"))
    with engine_for(sandbox, on("PreToolUse", ask, permissions={kind: ["Bash(git push *)"]})) as engine:
        ruled, asked = (engine.fire_sync(build_payload(bash=f"git {verb}")) for verb in ("push", "log"))
    assert (ruled.decision, ruled.restriction, ruled.to_user) == (None, (kind, "Bash(git push *)"), [])
    assert (asked.decision, asked.restriction, asked.to_user) == ("ask", None, ["Sure?"])


@pytest.mark.parametrize(("scrub", "seen"), [("1", ",b"), ("", "a,b")])
def test_credentials_are_kept_from_hooks_on_request(scrub, seen, sandbox):
    env = {"CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": scrub, "AWS_SECRET_ACCESS_KEY": "a", "OTHER": "b"}
    with engine_for(sandbox, on("Stop", command('printf "$AWS_SECRET_ACCESS_KEY,$OTHER"'))) as engine:
        assert engine.fire_sync(build_payload("Stop"), env=env).runs[0].answer.stdout == seen


def test_a_stream_that_is_opened_by_name_gets_a_note(sandbox):
    with engine_for(sandbox, on("Stop", command("cat /dev/stdin"))) as engine:
        [run] = engine.fire_sync(build_payload("Stop")).runs
    assert any("sockets" in note for note in run.reply.notes) == (sys.platform == "linux")


def test_callers_choose_handlers_add_variables_and_get_exports(sandbox):
    hooks = on("SessionStart", command('echo "export A=$EXTRA" >> "$CLAUDE_ENV_FILE"'), command("exit 1"))
    with engine_for(sandbox, hooks) as engine:
        outcome = engine.fire_sync(
            build_payload("SessionStart"), select=lambda each: "exit" not in each.summary, env={"EXTRA": "1"}
        )
    assert (outcome.exports, len(outcome.runs), len(outcome.skipped)) == ("export A=1", 1, 1)


def test_a_long_text_is_kept_whole_in_the_file_that_the_model_is_told_of(sandbox):
    with engine_for(sandbox, on("SessionStart", command("seq 5000"))) as engine:
        [text] = engine.fire_sync(build_payload("SessionStart")).context
    with open(re.search("saved to: (.*)", text)[1]) as file:
        assert file.read().split() == [str(number) for number in range(1, 5001)]


@pytest.mark.parametrize("payload", [{}, {"hook_event_name": "Stop"}, {"hook_event_name": [], "cwd": "."}])
def test_a_broken_payload_is_refused(payload, sandbox):
    with pytest.raises(PayloadError):
        engine_for(sandbox, {}).fire_sync(payload)


def test_the_manuals_program_runs(sandbox):
    sandbox.write(".claude/settings.json", on("PreToolUse", command("echo Not today. >&2; exit 2")))
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "engine.md").read_text(), re.DOTALL)[1]
    done = sandbox.run("python", "-c", program)
    assert (done.stderr, done.stdout.split()[-2:]) == ("", ["Not", "today."])


@pytest.mark.parametrize("matcher", ["Bash(git commit*)", "Bash:git.*"])
def test_a_matcher_that_looks_into_the_call_is_pointed_to_if(matcher, sandbox):
    settings = {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [command("exit 2")]}]}}
    [skipped] = engine_for(sandbox, settings).plan(build_payload(bash="git commit")).skipped
    assert skipped.reason.endswith("put the rest in `if`")


def test_a_plugin_folder_that_is_not_there_is_not_passed_over(sandbox):
    with pytest.raises(DroppedSettingsError, match=r"absent.*does not exist"):
        engine_for(sandbox, {}, plugin_dirs=["absent"])
