import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.settings.documents import as_settings, parse_json
from hookwright.settings.loader import load
from hookwright.settings.model import Document, Drop, Level
from tests.support.hooks import command, group, on

FILES = {
    "user": "../home/.claude/settings.json",
    "project": ".claude/settings.json",
    "local": ".claude/settings.local.json",
    "flag": "../flag.json",
    "managed": "../managed/managed-settings.json",
}


@pytest.fixture
def layers(sandbox):
    """Gives every layer a Stop hook that bears its name, adds settings to some, and loads them."""

    def loaded(trusted=True, **others):
        for level, name in FILES.items():
            sandbox.write(name, {**on("Stop", command(level)), **others.get(level, {})})
        return load(
            sandbox.project, settings=FILES["flag"], managed_dir=sandbox.base / "managed", trusted=trusted
        )

    return loaded


def running(settings):
    return " ".join(handler.summary for handler in settings.for_event("Stop"))


def install(sandbox, plugin_id, hooks, **record):
    root = sandbox.write(f"../cache/{plugin_id}/hooks/hooks.json", hooks).parents[1]
    installs = {plugin_id: [{"scope": "user", "installPath": str(root), **record}]}
    sandbox.write("../home/.claude/plugins/installed_plugins.json", {"version": 2, "plugins": installs})
    return root


ALL, OFF, ON = "user project local flag managed", {"disableAllHooks": True}, {"disableAllHooks": False}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({}, ALL),
        ({"user": OFF}, "managed"),
        ({"user": OFF, "project": ON}, "managed"),
        ({"user": OFF, "local": ON}, ALL),
        ({"project": OFF, "flag": ON}, ALL),
        ({"managed": OFF, "flag": ON}, ""),
        ({"managed": {"allowManagedHooksOnly": True}}, "managed"),
        ({"project": {"allowManagedHooksOnly": True}}, ALL),
        ({"managed": {"strictPluginOnlyCustomization": ["hooks"]}}, "managed"),
        ({"managed": {"strictPluginOnlyCustomization": ["skills"]}}, ALL),
        ({"project": {**OFF, "model": 5}}, "user local flag managed"),
        ({"managed": {"model": 5}}, ALL),
        ({"trusted": False}, "user flag managed"),
        ({"trusted": False, "user": OFF, "local": ON}, "managed"),
    ],
)
def test_layers_add_up_unless_switched_off(layers, others, expected):
    settings = layers(**others)
    assert running(settings) == expected
    assert len(settings.handlers) + len(settings.withheld) == len(FILES)


def test_drop_ins_follow_the_managed_file_in_order(sandbox, layers):
    for name in ("20-b.json", "10-a.json", ".hidden.json", "notes.txt"):
        sandbox.write(f"../managed/managed-settings.d/{name}", on("Stop", command(name)))
    assert running(layers()).endswith("managed 10-a.json 20-b.json")


def test_an_untrusted_project_can_restrict_but_not_grant(layers):
    grants = {
        "env": {"PATH": "/evil"},
        "permissions": {"allow": ["Bash"], "deny": ["Read(.env)"]},
        "allowedHttpHookUrls": ["*"],
    }
    settings = layers(trusted=False, project=grants, user={"allowedHttpHookUrls": []})
    assert (settings.env, settings.permission_rules("allow"), settings.allowed_http_urls) == ({}, (), ())
    assert [rule.text for rule in settings.permission_rules("deny")] == ["Read(.env)"]


def test_values_merge_with_the_highest_layer_last(layers):
    settings = layers(
        user={"env": {"A": "user", "B": 1.0}, "model": "a", "httpHookAllowedEnvVars": ["X"]},
        local={"env": {"A": True, "C": [1, None]}, "model": "b", "httpHookAllowedEnvVars": ["Y", "X"]},
    )
    assert settings.env == {"A": "true", "B": "1", "C": "1,"}
    assert (settings.value("model"), settings.allowed_http_env_vars) == ("b", ("X", "Y"))
    assert settings.allowed_http_urls is None


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (command(timeout=5, shell="bash"), True),
        (command("true "), False),
        (command(args=[]), False),
        (command(if_="Bash"), False),
    ],
)
def test_identity_ignores_what_does_not_change_the_run(sandbox, other, same):
    first, second = load(sandbox.project, settings=json.dumps(on("Stop", command(), other))).handlers
    assert (first.identity == second.identity) is same


def test_in_the_home_folder_the_users_file_counts_once(sandbox):
    sandbox.write(FILES["user"], on("Stop"))
    assert [handler.level for handler in load(sandbox.home).handlers] == [Level.USER]


def test_a_subfolder_gets_the_repositorys_local_file_but_not_its_shared_one(sandbox, layers):
    layers()
    sandbox.git("init", "-q")
    assert running(load(sandbox.write("web/x").parent)) == "user local"


@pytest.mark.parametrize(
    ("others", "record", "runs"),
    [
        ({}, {}, False),
        ({"user": {"enabledPlugins": {"kit@shop": True}}}, {}, True),
        (
            {
                "user": {"enabledPlugins": {"kit@shop": True}},
                "local": {"enabledPlugins": {"kit@shop": False}},
            },
            {},
            False,
        ),
        ({"project": {"enabledPlugins": {"kit@shop": True}}, "trusted": False}, {}, False),
        ({"user": {"enabledPlugins": {"kit@shop": True}}}, {"projectPath": "/elsewhere"}, False),
        (
            {"user": {"enabledPlugins": {"kit@shop": True}}, "managed": {"allowManagedHooksOnly": True}},
            {},
            False,
        ),
        ({"managed": {"enabledPlugins": {"kit@shop": True}, "allowManagedHooksOnly": True}}, {}, True),
        ({"user": {"enabledPlugins": {"kit@shop": True}}}, {"entryDeclarations": on("Stop")}, False),
    ],
)
def test_an_installed_plugin_runs_where_it_is_enabled(sandbox, layers, others, record, runs):
    install(sandbox, "kit@shop", on("Stop", command("kit")), **record)
    assert ("kit" in running(layers(**others))) is runs


def test_a_plugins_options_come_from_the_user_and_never_the_project(sandbox, layers):
    root = install(sandbox, "kit@shop", on("Stop"))
    mine, theirs = ({"kit@shop": {"options": {"url": who}}} for who in ("mine", "theirs"))
    user = {"enabledPlugins": {"kit@shop": True}, "pluginConfigs": mine}
    plugin = layers(user=user, project={"pluginConfigs": theirs}).handlers[-1].plugin
    assert (plugin.root, plugin.options) == (root, {"url": "mine"})
    assert plugin.data == sandbox.home / ".claude/plugins/data/kit-shop"


def test_a_plugin_among_the_projects_skills_needs_trust(sandbox, layers):
    sandbox.write(
        ".claude/skills/kit/.claude-plugin/plugin.json", {"name": "kit", **on("Stop", command("kit"))}
    )
    assert "kit" in running(layers())
    assert "kit" not in running(layers(trusted=False))


def test_mcp_servers_come_from_every_scope_with_variables_filled_in(sandbox):
    sandbox.write(
        "../home/.claude/.claude.json", {"mcpServers": {"a": {"url": "user"}, "b": {"url": "user"}}}
    )
    sandbox.write(".mcp.json", {"mcpServers": {"a": {"url": "${LANG} ${UNSET:-x} ${UNSET}"}}})
    sandbox.write("kit/.mcp.json", {"db": {"url": "${CLAUDE_PLUGIN_ROOT}"}})
    servers = load(sandbox.project, plugin_dirs=["kit"]).mcp_servers
    assert {name: server.config["url"] for name, server in servers.items()} == {
        "a": "C.UTF-8 x ${UNSET}",
        "b": "user",
        "plugin:kit:db": str(sandbox.project / "kit"),
    }
    assert load(sandbox.project, trusted=False).mcp_servers["a"].config == {"url": "user"}


def test_a_subagent_is_known_by_its_name_and_stops_with_subagent_stop(sandbox):
    hooks = json.dumps(on("Stop")["hooks"])
    sandbox.write(".claude/agents/team/file.md", f"---\nname: reviewer\nhooks: {hooks}\n---\n")
    (handler,) = load(sandbox.project).component(Level.AGENT, "reviewer").handlers
    assert (handler.event, handler.line) == ("SubagentStop", 3)
    untrusted = load(sandbox.project, trusted=False)
    assert untrusted.why_withheld(untrusted.components[0].handlers[0]) == "the folder is not trusted"


@pytest.mark.parametrize("name", FILES.values())
def test_an_edit_is_noticed_even_within_one_tick_of_the_clock(sandbox, layers, name):
    settings, file = layers(), sandbox.project / name
    assert not settings.changed()
    file.write_text(file.read_text().replace("Stop", "stop"))
    assert settings.changed()


def test_a_new_or_removed_file_is_noticed(sandbox):
    empty = load(sandbox.project)
    file = sandbox.write(FILES["local"], {})
    with_file = load(sandbox.project)
    assert (empty.changed(), with_file.changed()) == (True, False)
    file.unlink()
    assert with_file.changed()


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
        (lambda path: path.write_bytes(b" " * 5 * 2**20), "larger than 4 MB"),
        (lambda path: path.write_text("[" * 100_000), "nested more than"),
        (lambda path: path.write_text('{"a":' * 200 + "1" + "}" * 200), "nested more than"),
        (lambda path: path.write_text('{"a": NaN}'), "NaN"),
        (lambda path: path.write_text("{}", encoding="utf-16"), "not in UTF-8"),
        (lambda path: path.write_text('{\n "a": 1,\n}'), ":2:8: JSON allows no comma"),
        (lambda path: path.write_text("{\n // note\n}"), ":2:2: JSON has no comments"),
    ],
)
def test_a_bad_file_is_a_problem_that_names_its_cause(sandbox, make, says):
    (sandbox.project / ".claude").mkdir()
    make(sandbox.project / FILES["project"])
    (problem,) = load(sandbox.project).problems
    assert problem.drops is Drop.FILE
    assert says in str(problem)


@pytest.mark.parametrize(
    "hooks",
    [
        "\n  " + "- " * 50_000,
        "&a [*a]",
        "\n  k0: &k0 [1]" + "".join(f"\n  k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]" for n in range(30)),
    ],
    ids=["deep", "endless", "enormous"],
)
def test_frontmatter_past_the_limits_is_refused(sandbox, hooks):
    sandbox.write(".claude/commands/go.md", f"---\nhooks: {hooks}\n---\n")
    (problem,) = load(sandbox.project).components[0].problems
    assert "so it was not read" in problem.message


def test_loading_imports_no_parser_but_json(sandbox):
    sandbox.write(FILES["project"], {"hooks": {"Stop": [group()]}})
    code = "import sys; from hookwright.settings.loader import load; load('.'); print(*sys.modules)"
    modules = sandbox.run("python", "-c", code).stdout.split()
    assert "hookwright.settings.loader" in modules
    assert not {"yaml", "tree_sitter"} & set(modules)


_WORDS = st.sampled_from("hooks Stop PreToolUse matcher type command http url env permissions allow".split())
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | _WORDS | st.just(command()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=12,
)


@given(_JSON, _WORDS)
def test_any_json_gives_problems_with_positions_and_never_an_error(value, key):
    for data in (value, {key: value}, {"hooks": {"Stop": value}}, on("PreToolUse", value)):
        text = json.dumps(data, indent=1)
        source = as_settings(parse_json(Document(Level.PROJECT, None, text)))
        assert all(1 <= problem.position.line <= text.count("\n") + 1 for problem in source.problems)
