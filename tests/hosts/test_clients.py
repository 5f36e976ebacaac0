"""After `init --host`, in the real Codex and Gemini clients. Only the model is scripted."""

from dataclasses import dataclass

import pytest

from tests.support.agent import install_node_tools
from tests.support.hosts import codex_patch, codex_shell, gemini_call, run_codex, run_gemini
from tests.support.sandbox import Sandbox
from tests.support.shop import count_calls, is_intact, open_shop

CONFIG = """
[context]
notes = ["The shop opens at nine."]
when = ["startup"]

[stop-tests]
command = "test -f fixed || { touch fixed; echo FAILED test_checkout; exit 1; }"

[[rule]]
name = "pnpm-only"
command = "npm *"
deny = "This project uses pnpm."

[[rule]]
name = "deploys"
command = "touch deployed"
ask = "Is this the day for it?"
"""


@dataclass(frozen=True)
class Awkward(Sandbox):
    @property
    def project(self):
        return self.base / "the shop's copy"


@pytest.fixture
def shop(tmp_path):
    box = Awkward(tmp_path.resolve()).create()
    box.write(".prettierrc", {})
    box.write(".claude/hookwright.toml", CONFIG)
    open_shop(box)
    install_node_tools(box.project)
    return box


def init(shop, *args):
    done = shop.hookwright("init", *args)
    assert done.returncode == 0, done.stderr


def patch(*lines):
    return codex_patch("\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def shell(command, **options):
    return gemini_call("run_shell_command", command=command, **options)


def check(shop, run):
    """What both hosts must make of the same work."""
    removal, secret, migration, team_rule, question, _, ordinary, *_ = run.tool_results
    assert is_intact(shop)
    assert "001_users.sql" in removal
    assert "hookwright" in secret
    assert "hookwright" in migration
    assert "This project uses pnpm." in team_rule
    assert "Is this the day for it?" in question
    assert "hookwright pause" in question
    assert not (shop.project / "deployed").exists()
    assert "ideas.md" in ordinary
    assert (shop.project / "src/new.js").read_text() == "const b = { c: 2 };\n"
    assert (shop.project / "src/app.js").read_text() == "export const a = 3;\n"
    assert "The shop opens at nine." in run.model_saw
    assert "FAILED test_checkout" in run.model_saw


def test_codex_started_in_a_subfolder_with_two_installs(shop):
    seen = count_calls(shop)
    init(shop, "--host", "codex", "--user")
    init(shop, "--host", "codex")
    turns = [
        codex_shell("rm *.sql", workdir=str(shop.project / "db/migrations")),
        patch("*** Add File: fine.js", "+", "*** Update File: ../.env", "-TOKEN=not-a-real-one", "+TOKEN=1"),
        patch("*** Delete File: ../db/migrations/001_users.sql"),
        codex_shell("npm --version"),
        codex_shell("touch deployed", workdir=str(shop.project)),
        patch("*** Add File: new.js", "+const b={c:2}"),
        codex_shell("ls ../notes"),
        patch("*** Update File: app.js", "-export const a = 1;", "+export  const a=3"),
    ]
    run = run_codex(shop, turns, cwd=shop.project / "src")
    check(shop, run)
    assert "Failed" not in run.output
    assert seen().count("ls ../notes") == 1


def test_gemini_with_its_loose_paths(shop):
    shop.write(".gemini/settings.json", "{\n  // Gemini allows comments.\n}\n")
    init(shop, "--host", "gemini")
    turns = [
        shell("rm *.sql", dir_path="db/migrations"),
        shell("sed -i s/not-a/a/ .env"),  # Gemini itself keeps its file tools away from .env
        gemini_call("replace", file_path="001_users.sql", old_string="int", new_string="x", instruction="."),
        shell("npm --version"),
        shell("touch deployed"),
        gemini_call("write_file", file_path="src/new.js", content="const b={c:2}"),
        shell("ls notes"),
        gemini_call("replace", file_path="src/app.js", old_string=" = 1;", new_string="=3", instruction="."),
        gemini_call("write_file", file_path="@db/%6Digrations/002_orders.sql", content=""),
    ]
    run = run_gemini(shop, turns)
    check(shop, run)
    assert "hookwright" in run.tool_results[-1]


@pytest.mark.parametrize(
    ("host", "run", "call"), [("codex", run_codex, codex_shell), ("gemini", run_gemini, shell)]
)
def test_a_users_install_protects_a_project_that_has_none(shop, host, run, call):
    init(shop, "--host", host, "--user")
    (result,) = run(shop, [call("rm db/migrations/*.sql")]).tool_results
    assert "001_users.sql" in result
    assert is_intact(shop)
