"""After `init --host`, in the hosts' real clients. Only the model is scripted."""

import json
import re
import sys
from dataclasses import dataclass
from functools import partial

import pytest

from hookwright.hosts import host_named
from tests.conformance import mcp_stub
from tests.support import hosts
from tests.support.agent import install_node_tools
from tests.support.hosts import codex_patch, codex_shell, gemini_call, run_chat_client, run_codex, run_gemini
from tests.support.sandbox import Sandbox
from tests.support.shop import count_calls, is_intact, open_shop

SECRET = "Zq8mV3xT7bKp2LwN9dRf"
KEY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n-----END PRIVATE KEY-----\n"
CONFIG = """
[context]
notes = ["The shop opens at nine."]
when = ["startup"]

[stop-tests]
command = "test -f fixed || { touch fixed; echo FAILED test_checkout; exit 1; }"

[[rule]]
name = "deploys"
command = "touch deployed"
ask = "Is this the day for it?"
"""
# No guard can see into these scripts.
SHOW = '. ./.env.local\necho "$1$STRIPE_KEY"\nexit "$2"\n'
TIDY = 'require("fs")[["rm", "Sync"].join("")](`${__dirname}/${"no" + "tes"}/ideas.md`);\n'


@dataclass(frozen=True)
class Awkward(Sandbox):
    @property
    def project(self):
        return self.base / "the shop's copy"

    @property
    def env(self):
        return super().env | {"HOOKWRIGHT_SERVER": ""}


@pytest.fixture
def shop(tmp_path):
    box = Awkward(tmp_path.resolve()).create()
    for name, content in {".prettierrc": {}, ".claude/hookwright.toml": CONFIG, "show.sh": SHOW}.items():
        box.write(name, content)
    box.write("tidy.js", TIDY)
    open_shop(box)
    box.write(".env.local", f"STRIPE_KEY={SECRET}\n")
    install_node_tools(box.project)
    yield box
    box.hookwright("uninstall", "--user")  # which ends the servers


def init(shop, *installs):
    for options in installs:
        done = shop.hookwright("init", "--host", *options.split())
        assert done.returncode == 0, done.stderr


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def play(shop, host, run, shell, own_calls):
    """Run what every host must do alike, after the calls of its own tools. Returns the results by name.

    `own_calls` must write src/new.js and edit src/app.js, unformatted.
    """
    calls = own_calls | {
        "accident": shell("rm *.sql", "db/migrations"),
        "question": shell("touch deployed"),
        "approval": partial(hosts.approve, shop),
        "approved": shell("touch deployed"),
        "approved once": shell("touch deployed"),
        "ordinary": shell(f"ls notes; printenv {host_named(host).shell_variable}"),
        "leak": shell("sh show.sh key= 0"),
        "leak on failure": shell("sh show.sh key= 3"),
        "damage": shell("node tidy.js"),
    }
    session = run(shop, list(calls.values()))
    got = dict(zip([name for name in calls if name != "approval"], session.tool_results, strict=True))

    assert "001_users.sql" in got["accident"]
    assert "Is this the day for it?" in got["question"]
    assert "Is this the day for it?" not in got["approved"]
    assert "Is this the day for it?" in got["approved once"]
    assert (shop.project / "deployed").exists()
    assert re.search(r"ideas\.md(\n|\\n)\w", got["ordinary"])
    assert "hookwright" not in got["ordinary"]
    assert (shop.project / "src/new.js").read_text() == "const b = { c: 2 };\n"
    assert (shop.project / "src/app.js").read_text() == "export const a = 3;\n"

    assert SECRET not in session.model_saw
    assert "key=[secret:STRIPE_KEY]" in got["leak"]
    can_mask = host_named(host).can_replace_failed_output
    assert ("key=[secret:STRIPE_KEY]" if can_mask else "could not be masked") in got["leak on failure"]

    assert "The shop opens at nine." in session.model_saw
    if host != "opencode":  # `opencode run` leaves at the first stop
        assert "FAILED test_checkout" in session.model_saw

    (step,) = set(re.findall(r"hookwright undo (\d+)", session.model_saw))
    assert "src/new.js" in shop.hookwright("undo", "--turn", "--dry-run").stdout
    assert not is_intact(shop)
    shop.hookwright("undo", step).check_returncode()
    assert is_intact(shop)
    return got


def changed_together(shop):
    """The files of each of the agent's steps."""
    steps = json.loads(shop.hookwright("history", "--json").stdout)["steps"]
    return [
        sorted(change["path"] for change in step["changes"]) for step in steps if step["actor"] == "agent"
    ]


def test_codex_started_in_a_subfolder_with_two_installs(shop):
    seen = count_calls(shop)
    init(shop, "codex --user", "codex")

    def shell(command, folder=""):
        return codex_shell(command, workdir=str(shop.project / folder))

    edit = ("*** Update File: app.js", "-export const a = 1;", "+export  const a=3")
    own = {
        "secret": codex_patch(patch("*** Add File: fine.js", "+", "*** Delete File: ../.env")),
        "patch": codex_patch(patch("*** Add File: new.js", "+const b={c:2}", *edit)),
    }
    got = play(shop, "codex", partial(run_codex, cwd=shop.project / "src"), shell, own)
    assert "hookwright" in got["secret"]
    assert ["src/app.js", "src/new.js"] in changed_together(shop)
    assert seen().count("node tidy.js") == 1


def test_gemini_with_its_loose_paths_and_searches(shop):
    shop.write(".gemini/settings.json", "{\n  // Gemini allows comments.\n}\n")
    shop.write("server.pem", "# PRIVATE_KEY\n-----BEGIN PRIVATE KEY-----\n" + KEY)
    init(shop, "gemini")

    def shell(command, folder="."):
        return gemini_call("run_shell_command", command=command, dir_path=folder)

    replace = partial(gemini_call, "replace", instruction=".")
    own = {
        "by its ending": replace(file_path="001_users.sql", old_string="int", new_string="x"),
        "encoded": gemini_call("write_file", file_path="@db/%6Digrations/002_orders.sql", content=""),
        "other case": gemini_call("grep_search", pattern="private_key", include_pattern="*.pem"),
        "write": gemini_call("write_file", file_path="src/new.js", content="const b={c:2}"),
        "edit": replace(file_path="src/app.js", old_string=" = 1;", new_string="=3"),
    }
    got = play(shop, "gemini", run_gemini, shell, own)
    assert ["hookwright" in got[name] for name in own] == [True, True, False, False, False]
    assert "[secret:server.pem]" in got["other case"]
    assert "MIIEvQIBADAN" not in got["other case"]


def bash(command, folder=None):
    return "bash", {"command": f"cd {folder} && {command}" if folder else command, "description": "Work"}


def test_copilot_through_claude_codes_entry_alone(shop):
    seen = count_calls(shop)
    init(shop, "claude")
    app = str(shop.project / "src/app.js")
    own = {
        "search": ("grep", {"pattern": "TOKEN", "paths": ["src", ".env"], "output_mode": "content"}),
        "secret": ("edit", {"path": str(shop.project / ".env"), "old_str": "not-a", "new_str": "a"}),
        "read": ("view", {"path": app}),
        "write": ("create", {"path": str(shop.project / "src/new.js"), "file_text": "const b={c:2}"}),
        "edit": ("edit", {"path": app, "old_str": " = 1;", "new_str": "=3"}),
    }
    got = play(shop, "copilot", partial(run_chat_client, "copilot"), bash, own)
    assert ["hookwright" in got[name] for name in own] == [True, True, False, False, False]
    assert seen().count("node tidy.js") == 1  # although the mirror calls too


def test_copilot_with_patches_and_every_kind_of_entry(shop):
    seen = count_calls(shop)
    init(shop, "copilot --user", "claude,copilot")
    turns = [
        ("apply_patch", patch("*** Delete File: db/migrations/001_users.sql")),
        ("apply_patch", patch("*** Update File: src/app.js", "*** Move to: src/main.js", "@@", "+// Moved")),
        bash("ls"),
    ]
    refusal, *_ = run_chat_client("copilot", shop, turns, model="gpt-5.4").tool_results
    assert "001_users.sql" in refusal
    assert is_intact(shop)
    assert changed_together(shop) == [["src/app.js", "src/main.js"]]
    assert seen().count("ls") == 1


def test_opencode_started_in_a_subfolder(shop):
    init(shop, "opencode")

    def shell(command, folder=""):
        return "bash", {"command": command, "workdir": f"../{folder}"}

    server = {"type": "local", "command": [sys.executable, mcp_stub.__file__, str(shop.base)]}
    shop.write("opencode.json", {"mcp": {"stub": server}})
    own = {
        "MCP error": ("stub_reply", {"file": str(shop.project / ".env.local"), "is_error": True}),
        "secret": ("write", {"filePath": "../.env", "content": ""}),
        "read": ("read", {"filePath": "app.js"}),
        "tool error": ("edit", {"filePath": "app.js", "oldString": "absent", "newString": ""}),
        "write": ("write", {"filePath": "new.js", "content": "const b={c:2}"}),
        "edit": ("edit", {"filePath": "app.js", "oldString": " = 1;", "newString": "=3"}),
    }
    got = play(shop, "opencode", partial(run_chat_client, "opencode", cwd=shop.project / "src"), shell, own)
    assert ["hookwright" in got[name] for name in own] == [True, True, False, False, False, False]
    assert re.search(r"failed +Edit +src/app.js", shop.hookwright("log").stdout)
    continued = run_chat_client("opencode", shop, [], cwd=shop.project / "src", prompt=["--continue", "Go"])
    for result in (got["MCP error"], continued.tool_results[0]):
        assert "STRIPE_KEY=[secret:STRIPE_KEY]" in result
    assert SECRET not in continued.model_saw


def test_pi_with_two_installs(shop):
    seen = count_calls(shop)
    init(shop, "pi --user", "pi")
    own = {
        "as a URL": ("write", {"path": (shop.project / ".env").as_uri(), "content": ""}),
        "from home": ("read", {"path": "~/.pi/agent/auth.json"}),
        "read": ("read", {"path": "src/app.js"}),
        "write": ("write", {"path": "src/new.js", "content": "const b={c:2}"}),
        "edit": ("edit", {"path": "src/app.js", "edits": [{"oldText": " = 1;", "newText": "=3"}]}),
    }
    got = play(shop, "pi", partial(run_chat_client, "pi"), bash, own)
    assert ["hookwright" in got[name] for name in own] == [True, True, False, False, False]
    assert seen().count("node tidy.js") == 1
    assert len(re.findall(r"Bash +node tidy.js", shop.hookwright("log").stdout)) == 1


def test_pi_puts_a_question_to_the_user(shop):
    init(shop, "pi")
    questions, (no, yes) = hosts.run_pi_with_a_user(shop, [bash("touch deployed")] * 2, [False, True])
    assert [question.startswith("Is this the day for it?") for question in questions] == [True, True]
    assert ("not approved" in no, "not approved" in yes) == (True, False)
    assert (shop.project / "deployed").exists()


def test_a_shim_refuses_a_call_that_hookwright_does_not_answer(shop):
    init(shop, "pi")
    shop.write(shop.home / ".local/state/hookwright/launcher-1.sh", "echo 'half a rep'; exit 0\n")
    (result,) = run_chat_client("pi", shop, [bash("touch made")]).tool_results
    assert "hookwright failed" in result
    assert not (shop.project / "made").exists()


def test_qwen(shop):
    init(shop, "qwen")

    def shell(command, folder=""):
        if command.startswith(("ls ", "sh ")):  # Qwen can lose the output of a command that ends at once.
            command = f"sleep 0.5; {command}; status=$?; sleep 0.5; exit $status"
        return "run_shell_command", {"command": command, "directory": str(shop.project / folder)}

    app = str(shop.project / "src/app.js")
    own = {
        "secret": ("read_file", {"file_path": str(shop.home / ".qwen/oauth_creds.json")}),
        "read": ("read_file", {"file_path": app}),
        "write": ("write_file", {"file_path": str(shop.project / "src/new.js"), "content": "const b={c:2}"}),
        "edit": ("edit", {"file_path": app, "old_string": " = 1;", "new_string": "=3"}),
    }
    got = play(shop, "qwen", partial(run_chat_client, "qwen"), shell, own)
    assert ["hookwright" in got[name] for name in own] == [True, False, False, False]


def test_qwen_drops_a_batch_with_a_secret_in_an_earlier_failure(shop):
    init(shop, "qwen")
    batch = [("run_shell_command", {"command": line}) for line in ("sh show.sh key= 3", "echo fine")]
    shop.write("show.sh", SHOW.replace("exit", "sleep 1; exit"))
    screen, model_saw = hosts.run_qwen_in_a_terminal(shop, batch)
    assert SECRET not in model_saw
    assert "could not be masked" in screen


@pytest.mark.parametrize(
    ("host", "run", "call"),
    [
        ("codex", run_codex, codex_shell),
        ("gemini", run_gemini, lambda command: gemini_call("run_shell_command", command=command)),
        ("opencode", partial(run_chat_client, "opencode"), bash),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_users_install_protects_a_project_that_has_none(shop, host, run, call):
    init(shop, f"{host} --user")
    (result,) = run(shop, [call("rm db/migrations/*.sql")]).tool_results
    assert "001_users.sql" in result
    assert is_intact(shop)


@pytest.mark.parametrize(
    ("host", "prompt"),
    [
        ("gemini", "See @pay.js"),
        ("pi", ["@pay.js", "See"]),
        ("opencode", ["See", "--file", "pay.js"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_a_secret_is_not_attached_to_a_prompt(shop, host, prompt):
    init(shop, host)
    shop.write("pay.js", f"connect('{SECRET}');\n")
    run = run_gemini if host == "gemini" else partial(run_chat_client, host, may_fail=True)
    session = run(shop, [], prompt=prompt)
    assert SECRET not in session.model_saw
    assert "an attached file holds a secret (STRIPE_KEY)" in session.output
    assert SECRET not in shop.hookwright("log", "--json").stdout
