"""What each mistake costs. Every row is held against the loader and against the real client."""

import pytest

from hookwright.settings.loader import load
from hookwright.settings.model import Level
from tests.conformance.client import converse, tool_call
from tests.support.hooks import command, group

GOOD, BAD = [group()], [group({"type": "script"})]

# Other settings, other hooks, and whether the file's valid hook survives them.
SETTINGS = [
    ({"model": 5}, {}, False),
    ({"theme": 5, "effortLevel": "zzz", "custom": 5}, {}, True),
    ({"disableAllHooks": None}, {}, False),
    ({"disableWorkflows": None}, {}, True),
    ({"cleanupPeriodDays": 0}, {}, False),
    ({"permissions": {"allow": "Bash"}}, {}, False),
    ({"permissions": {"deny": [1, "bash("]}}, {}, True),
    ({"permissions": {"defaultMode": "ask"}}, {}, False),
    ({"env": {"A": 1, "PreToolUse": "x"}}, {}, True),
    ({"env": []}, {}, False),
    ({"statusLine": {"command": "x"}}, {}, False),
    ({"enabledPlugins": ["kit@shop"]}, {}, False),
    ({"sandbox": {"network": {"allowedDomains": "a"}}}, {}, False),
    ({"PreToolUse": GOOD}, {}, False),
    ({"PreToolUse": [], "Stop": GOOD}, {}, True),
    ({"permissions": {"hooks": {"PermissionRequest": GOOD}}}, {}, False),
    ({"mine": GOOD}, {}, False),
    ({}, {"PreToolUse": [group({"type": "mcp_tool", "server": "a", "tool": "b", "onFailure": 5})]}, True),
    ({}, {"PreToolUse": BAD}, False),
    ({}, {"PreSkillShellCommand": BAD}, False),
    ({}, {"Stop": BAD, "PreModelSwitch": BAD, "Notification": group(), "Setup": [5]}, True),
    ({}, {"PreToolUse": None, "PermissionRequest": []}, True),
    ({}, {"PreToolUse": group()}, False),
    ({}, {"PreToolUse": [command()]}, False),
    ({}, {"PreToolUse": [group(command(timeout=0))]}, False),
    ({}, {"PreToolUse": [group(command(shell="zsh"))]}, False),
    ({}, {"PreToolUse": [group({"type": "http", "url": "http://localhost:${PORT}/"})]}, False),
    (
        {},
        {"PreToolUse": [group({"type": "prompt", "prompt": "", "async": "yes"}, command(if_="Bash("))]},
        True,
    ),
    ({}, {"preToolUse": GOOD, "note": "x"}, True),
    ({}, {"Foo": group()}, False),
    ({}, {"hooks": {"PreToolUse": GOOD}}, False),
    ({}, {"hooks": {"Stop": GOOD}}, True),
    ({}, {"Stop": [group(PreToolUse=GOOD)]}, False),
]

# Changes to the manifest, another file beside the default one, and whether the default one's hook runs.
PLUGINS = [
    ({}, None, True),
    ({"name": "two words"}, None, False),
    ({"version": 1}, None, False),
    ({"author": "me", "description": 1}, None, True),
    ({"agents": "./agents"}, None, False),
    ({"skills": "skills"}, None, False),
    ({"hooks": "more.json"}, {"hooks": {}}, False),
    ({"hooks": "./hooks/hooks.json"}, None, True),
    ({"hooks": "./absent.json"}, None, True),
    ({"hooks": "./more.json"}, "{,", True),
    ({"hooks": "./more.json"}, {"hooks": {"PreToolUse": BAD}}, False),
    ({"hooks": ["./more.json"]}, {"hooks": {"Stop": BAD}}, True),
    ({"hooks": {"PreToolUse": BAD}}, None, False),
    ({"hooks": {"hooks": {"PreToolUse": GOOD}}}, None, False),
]

HOOKS = "hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: WITNESS\n"
SKILLS = [
    (f"---\n{HOOKS}---\n", True),
    (f"\ufeff---\n{HOOKS}---\n".replace("\n", "\r\n"), True),
    (f"\n---\n{HOOKS}---\n", False),
    (f"---\ndescription: Use when: asked\nargument-hint: [a] [b]\n{HOOKS}---\n", True),
    (f'---\ndescription: "a" b\n{HOOKS}---\n', False),
    (f"---\n{HOOKS}---\n".replace("  ", "\t"), True),
    (f"---\n{HOOKS}          once: yes\n---\n", False),
    (f"---\n{HOOKS}  Stop:\n    - hooks:\n        - type: script\n---\n", True),
    (f"---\n{HOOKS}  PermissionRequest:\n    - hooks:\n        - type: script\n---\n", False),
]


def witness(index):
    return f"touch $HOME/ran-{index}"


def settings_file(index, others, hooks):
    return {**others, "hooks": {"SessionStart": [group(command(witness(index)))], **hooks}}


def in_force(handlers, count):
    summaries = [handler.summary for handler in handlers]
    return [witness(index) in summaries for index in range(count)]


def ran(sandbox, count):
    return [(sandbox.home / f"ran-{index}").exists() for index in range(count)]


@pytest.mark.parametrize(("others", "hooks", "survives"), SETTINGS)
def test_a_mistake_in_settings_costs_the_file_or_only_itself(sandbox, others, hooks, survives):
    sandbox.write(".claude/settings.json", settings_file(0, others, hooks))
    settings = load(sandbox.project)
    assert in_force(settings.handlers, 1) == [survives]
    assert settings.sources[0].dropped is not survives


@pytest.mark.parametrize("start", range(0, len(SETTINGS), 4))
def test_the_client_drops_the_same_settings_files(sandbox, start):
    rows = SETTINGS[start : start + 4]
    layers = [
        "../home/.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "flag.json",
    ]
    sandbox.write("flag.json", {})
    for index, (others, hooks, _) in enumerate(rows):
        sandbox.write(layers[index], settings_file(index, others, hooks))
    converse(["Hello."], [], cwd=sandbox.project, env=sandbox.env, args=["--settings", "flag.json"])
    assert ran(sandbox, len(rows)) == [survives for *_, survives in rows]


@pytest.fixture
def plugins(sandbox):
    for index, (manifest, more, _) in enumerate(PLUGINS):
        sandbox.write(f"kit{index}/.claude-plugin/plugin.json", {"name": f"kit{index}", **manifest})
        sandbox.write(f"kit{index}/hooks/hooks.json", settings_file(index, {}, {}))
        if more:
            sandbox.write(f"kit{index}/more.json", more)
    return [f"kit{index}" for index in range(len(PLUGINS))]


def test_a_mistake_in_a_plugin_costs_all_its_hooks_or_only_itself(sandbox, plugins):
    handlers = load(sandbox.project, plugin_dirs=plugins).handlers
    assert in_force(handlers, len(PLUGINS)) == [survives for *_, survives in PLUGINS]


def test_the_client_drops_the_same_plugins(sandbox, plugins):
    args = [word for folder in plugins for word in ("--plugin-dir", folder)]
    converse(["Hello."], [], cwd=sandbox.project, env=sandbox.env, args=args)
    assert ran(sandbox, len(PLUGINS)) == [survives for *_, survives in PLUGINS]


@pytest.fixture
def skills(sandbox):
    for index, (text, _) in enumerate(SKILLS):
        sandbox.write(
            f".claude/skills/skill{index}/SKILL.md", text.replace("WITNESS", witness(index)) + "Body"
        )
    return [f"skill{index}" for index in range(len(SKILLS))]


def test_frontmatter_is_read_as_leniently_as_the_client_reads_it(sandbox, skills):
    settings = load(sandbox.project)
    sources = [settings.component(Level.SKILL, name) for name in skills]
    handlers = [each for source in sources for each in source.handlers if not settings.why_withheld(each)]
    assert in_force(handlers, len(SKILLS)) == [survives for _, survives in SKILLS]


def test_the_client_drops_the_same_frontmatter(sandbox, skills):
    turns = [*[{"text": "Done."}] * len(skills), tool_call("Bash", command="true")]
    converse([*(f"/{name}" for name in skills), "Go."], turns, cwd=sandbox.project, env=sandbox.env)
    assert ran(sandbox, len(SKILLS)) == [survives for _, survives in SKILLS]
