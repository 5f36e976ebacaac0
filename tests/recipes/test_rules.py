import pytest

from hookwright.recipes.rules import Rule, failing_examples, hook_for
from hookwright.sdk.running import read_event, run_hooks

PNPM = Rule("pnpm-only", command="npm *", deny="This project uses pnpm.")
DEBUG = Rule("no-debug", path="src/**/*.ts", content=r"console\.log\(", ask="Debug output?")


def said(rule, tool=None, **fields):
    if tool:
        payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": fields, "cwd": "/p"}
    else:
        payload = {"hook_event_name": "UserPromptSubmit", **fields}
    results = run_hooks([hook_for(rule)], read_event(payload))
    return [verdict for result in results for verdict in result.verdicts]


def kinds(*args, **fields):
    return [verdict.kind for verdict in said(*args, **fields)]


@pytest.mark.parametrize("line", ["npm i", "cd web && npm i", "CI=1 npm test", "npm", "x=$(npm ls)"])
def test_a_command_rule_denies_with_the_teams_sentence(line):
    (verdict,) = said(PNPM, "Bash", command=line)
    assert (verdict.kind, verdict.rule) == ("deny", "pnpm-only")
    assert "This project uses pnpm." in verdict.text


@pytest.mark.parametrize("line", ["pnpm i", 'git commit -m "drop npm support"', "echo npm i"])
def test_a_command_rule_ignores_mere_words(line):
    assert said(PNPM, "Bash", command=line) == []


def test_a_line_that_cannot_be_parsed_does_not_slip_past_a_rule():
    assert kinds(PNPM, "Bash", command="npm i 'oops") == ["ask"]


@pytest.mark.parametrize(
    ("tool", "fields", "expected"),
    [
        ("Write", {"file_path": "/p/src/a/b.ts", "content": "console.log(1)"}, ["ask"]),
        ("Edit", {"file_path": "/p/src/b.ts", "new_string": "console.log(1)"}, ["ask"]),
        ("MultiEdit", {"file_path": "/p/src/b.ts", "edits": [{"new_string": "console.log(1)"}]}, ["ask"]),
        ("Edit", {"file_path": "/p/src/b.ts", "old_string": "console.log(1)", "new_string": ""}, []),
        ("Write", {"file_path": "/p/test/b.ts", "content": "console.log(1)"}, []),
        ("Read", {"file_path": "/p/src/b.ts"}, []),
    ],
)
def test_all_conditions_must_hold(tool, fields, expected):
    assert kinds(DEBUG, tool, **fields) == expected


def test_a_tool_rule_takes_a_matcher_and_can_extend_a_path_rule_to_reading():
    assert kinds(Rule("db", tool="mcp__db__.*", ask="Sure?"), "mcp__db__query") == ["ask"]
    assert kinds(Rule("db", tool="mcp__db__.*", ask="Sure?"), "Bash", command="ls") == []
    assert kinds(Rule("hr", tool="Read", path="hr/", deny="No."), "Read", file_path="/p/hr/a") == ["deny"]


def test_a_prompt_rule_blocks_or_warns():
    assert kinds(Rule("key", prompt="(?i)password:", deny="No."), prompt="PASSWORD: x") == ["block"]
    assert kinds(Rule("key", prompt="password:", warn="Careful."), prompt="password: x") == [
        "warn",
        "context",
    ]
    assert kinds(Rule("key", prompt="password:", deny="No."), prompt="reset my password") == []


def test_a_rule_on_trial_only_counts():
    assert kinds(PNPM._replace(trial=True), "Bash", command="npm i") == ["note"]


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        (PNPM, "cd web && npm i", "git commit -m 'drop npm'"),
        (DEBUG, "console.log(1)", "logger.info(1)"),
        (
            DEBUG,
            {"path": "src/a.ts", "content": "console.log(1)"},
            {"path": "a.js", "content": "console.log(1)"},
        ),
        (Rule("a", path="dist/", deny="No."), "web/dist/a.js", "src/dist.js"),
        (Rule("a", tool="mcp__db__.*", deny="No."), "mcp__db__drop", "mcp__docs__read"),
        (Rule("a", prompt="^deploy", deny="No."), "deploy now", "do not deploy"),
    ],
)
def test_examples_are_held_against_their_rule(rule, hit, miss):
    assert list(failing_examples(rule._replace(examples={"hit": (hit,), "miss": (miss,)}), "/p")) == []
    assert len(list(failing_examples(rule._replace(examples={"hit": (miss,), "miss": (hit,)}), "/p"))) == 2
