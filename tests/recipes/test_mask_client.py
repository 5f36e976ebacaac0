"""No planted secret reaches the model, by any of these routes, in the real Claude Code client."""

import json
import sys

import pytest

from hookwright.hosts.claude import MAX_ATTACHED
from hookwright.runtime.server import control
from tests.conformance import mcp_stub
from tests.conformance.client import converse, tool_call
from tests.conformance.model_stub import SUBAGENT_MARK
from tests.support.agent import install_node_tools, need, write
from tests.support.planted import HEX, made_up, private_key
from tests.support.verbs import verb

KEY, OLD_KEY, AWS, DEPLOY, SERVICE, DEEP = (made_up(f"route {number}") for number in range(6))
REMOTE, PASTED = "ghp_" + made_up("remote", 36), "sk_live_" + made_up("pasted")
PASSWORD, OLD_PASSWORD = "p@ss/" + made_up("password", 10, HEX), "autumn2019"
PEM = private_key("route")
PLANTED = (KEY, OLD_KEY, AWS, DEPLOY, SERVICE, DEEP, REMOTE, PASTED, PASSWORD[5:], OLD_PASSWORD, PEM[40:80])
FILES = {
    "settings.py": "VALUES = dict(line.strip().split('=', 1) for line in open('.env'))\n",
    "show.py": "import settings, sys\nprint(eval(sys.argv[1], settings.VALUES))\n",
    "test_key.py": "import settings\nassert settings.VALUES['STRIPE_KEY'] == 'x', settings.VALUES\n",
    "deploy.sh": '. ./.env\n: deploy --key "$STRIPE_KEY"\n',
    "aws.py": "import os\nprint(open(os.path.expanduser('~/.aws/' + 'credentials')).read().split()[-1])\n",
    "pay.js": f"const stripe = connect('{PASTED}');\n",
    "notes.txt": PEM,
    "credentials.json": f'{{"client_secret": "{SERVICE}" oops}}\n',
    "z/y/x/w/.env": f"SHOP_SIGNER={DEEP}\n",
}
SHOW = "python show.py STRIPE_KEY"
# Each of these prints a secret.
COMMANDS = {
    "the environment": "env | sort",
    "git diff": "git diff",
    "git grep": "git grep KEY",
    "git blame": "git blame -s -- .env | head -3",
    "git log -p": "git log -p",
    "git show": "git show HEAD",
    "git remote": "git remote -v",
    "a script": SHOW,
    "stderr": f"{SHOW} >&2",
    "a failing test": "python test_key.py",
    "a failing command with its own trap": f"trap '{SHOW}' EXIT; exit 3",
    "bash -x": "bash -x deploy.sh",
    "grep -r in a large project": "command grep -r SHOP_SIGNER .",
    "Prettier's error": "node_modules/.bin/prettier --check --ignore-path none '*.json'",
    "a credential file at home": "python aws.py",
    "base64": f"{SHOW} | base64",
    "URL encoding": "python show.py \"__import__('urllib.parse').parse.quote_plus(DB_PASSWORD)\"",
    "a piece": f"{SHOW} | cut -c 3-28",
    "a private key": "cat notes.txt",
    "a large output": f"{SHOW}; seq 30000; {SHOW}",
    "a large output that fails": f"{SHOW}; seq 30000; false",
}


@pytest.fixture
def play(sandbox):
    for name, text in FILES.items():
        sandbox.write(name, text)
    sandbox.write(".gitignore", "node_modules\nmany\nz\ncredentials.json\n.claude\n")
    for key, password in ((OLD_KEY, OLD_PASSWORD), (KEY, OLD_PASSWORD)):
        sandbox.write(".env", f"STRIPE_KEY={key}\nDB_PASSWORD={password}\n")
        sandbox.commit_all()
    sandbox.write(".env", f"STRIPE_KEY={KEY}\nDB_PASSWORD={PASSWORD}\n")
    sandbox.git("remote", "add", "origin", f"https://{REMOTE}@git.corp.io/shop.git")
    write(sandbox.home / ".aws/credentials", f"[default]\naws_secret_access_key = {AWS}\n")
    verb("init")
    servers = {"stub": {"command": sys.executable, "args": [mcp_stub.__file__, str(sandbox.base)]}}

    def play(*turns, shell="bash", prompts=("Look.",), more_args=(), **options):
        env = sandbox.env | {"DEPLOY_TOKEN": DEPLOY, "SHELL": need(shell), "HOOKWRIGHT_SERVER": "on"}
        args = ["--mcp-config", json.dumps({"mcpServers": servers}), *more_args]
        return converse(prompts, turns, cwd=sandbox.project, env=env, args=args, **options)

    yield play
    control.stop()


def leaked(run):
    sent = json.dumps([request.body for request in run.requests])
    return [secret for secret in PLANTED if secret[4:20] in sent]


def unmasked(routes, run):
    """The routes whose result has no token, so that they show nothing about masking."""
    results = (json.dumps(result["content"]) for result in run.tool_results)
    return {
        route: result[:300] for route, result in zip(routes, results, strict=True) if "[secret:" not in result
    }


def test_commands(sandbox, play):
    install_node_tools(sandbox.project)
    for number in range(3100):
        write(sandbox.project / "many" / str(number))
    run = play(*(tool_call("Bash", command=command) for command in COMMANDS.values()))
    assert unmasked(COMMANDS, run) == {}
    assert leaked(run) == []
    assert run.tool_results[list(COMMANDS).index("a failing command with its own trap")][
        "content"
    ].startswith("Exit code 3")


def test_other_tools_and_zsh(sandbox, play):
    def read(path):
        return tool_call("Read", file_path=str(path))

    routes = {
        "Read": read(sandbox.project / "pay.js"),
        "a failing command in zsh": tool_call("Bash", command=f"{SHOW}; exit 1"),
        "a timeout": tool_call(
            "Bash", command="bash -x deploy.sh; python -c 'import time; time.sleep(3)'", timeout=2000
        ),
        "a large output": tool_call("Bash", command=f"{SHOW}; seq 30000; {SHOW}"),
        "its saved copy": tool_call("Bash", command="tail -1 ~/.claude/projects/*/*/tool-results/*.txt"),
        "an MCP tool": tool_call("mcp__stub__reply", file=str(sandbox.project / "pay.js")),
    }
    background = tool_call("Bash", command=f"{SHOW} | tee done", run_in_background=True)
    wait = tool_call(
        "Bash", command='until [ -s done ]; do sleep 0.1; done; cat "$TMPDIR"/claude*/*/*/tasks/*.output'
    )
    delegate = tool_call(
        "Agent", description="Look", prompt=f"{SUBAGENT_MARK}: look", run_in_background=False
    )
    inner = [tool_call("Bash", command=SHOW), tool_call("Bash", command="python test_key.py")]
    run = play(*routes.values(), background, wait, delegate, shell="zsh", script={"subagent": inner})
    silent = unmasked(
        [*routes, "start", "a background command", "a subagent", "a subagent's failure", "report"], run
    )
    assert silent.keys() == {"start", "report"}, silent
    assert leaked(run) == []


def test_a_result_that_cannot_be_replaced_is_not_sent_until_the_conversation_is_cleared(sandbox, play):
    call = tool_call("mcp__stub__reply", file=str(sandbox.project / "pay.js"), is_error=True)
    run = play(call, prompts=["Look.", "Go on.", "/compact", "Go on.", "/clear", "Start over."])
    assert PASTED in json.dumps(run.tool_results)
    assert leaked(run) == []
    assert "holds a secret (stripe-key)" in json.dumps(run.messages)
    assert "Start over." in run.model_saw
    held = run.stream("init")[0]["session_id"]
    fork = play(prompts=["Go on.", "Again."], more_args=["--resume", held, "--fork-session"])
    assert fork.requests == []
    assert "holds a secret (stripe-key)" in json.dumps(fork.messages)


def test_a_mentioned_file_with_a_secret_is_not_sent(sandbox, play):
    sandbox.write("large.js", FILES["pay.js"].ljust(MAX_ATTACHED + 1, "\n"))
    run = play(prompts=["See @.env.", "See @pay.js#L1", "See @settings.py, pay.js and @large.js#L1"])
    assert "VALUES = dict" in run.model_saw
    assert leaked(run) == []


@pytest.mark.parametrize("is_masked", [True, False])
def test_a_key_is_not_sent_in_the_note_that_an_edited_file_has_changed(sandbox, play, is_masked):
    sandbox.write(".claude/hookwright.local.toml", f"[mask]\nenabled = {str(is_masked).lower()}\n")
    sandbox.write("paste.sh", "cat pay.js >> keys.js")
    write_keys = tool_call("Write", file_path=str(sandbox.project / "keys.js"), content="// Your key:\n")
    run = play(write_keys, tool_call("Bash", command="sh paste.sh"), prompts=["Look.", "Go on.", "Again."])
    assert leaked(run) == ([] if is_masked else [PASTED])
    assert "Again." in run.model_saw
    assert ("Read each before you edit it" in run.model_saw) == is_masked
    if is_masked:
        session = run.stream("init")[0]["session_id"]
        fork = play(prompts=["Go on.", "Once more."], more_args=["--resume", session, "--fork-session"])
        assert "Once more." in fork.model_saw
        assert leaked(fork) == []


def test_work_goes_on_where_the_client_would_not_show_the_secret(sandbox, play):
    sandbox.write("keys.js", "// Your key:\n".ljust(4097, "\n"))
    sandbox.write("paste.sh", "cat pay.js >> keys.js")
    delegate = tool_call("Agent", description="Look", prompt=f"{SUBAGENT_MARK}: look", run_in_background=True)
    calls = (tool_call("Bash", command=line) for line in ("cat keys.js", "sh paste.sh"))
    run = play(*calls, delegate, script={"subagent": [{"text": "It is in @pay.js", "delay": 0.5}]})
    assert "keys.js changed on disk" in run.model_saw
    assert "It is in @pay.js" in run.model_saw
    assert leaked(run) == []


def test_a_file_with_a_secret_can_be_edited_but_a_token_is_not_written_back(sandbox, play):
    path = sandbox.project / "pay.js"
    run = play(
        tool_call("Read", file_path=str(path)),
        tool_call("Write", file_path=str(path), content="connect('[secret:stripe-key]');\n"),
        tool_call("Edit", file_path=str(path), old_string="const", new_string="let"),
    )
    assert [bool(result.get("is_error")) for result in run.tool_results] == [False, True, False]
    assert path.read_text() == FILES["pay.js"].replace("const", "let")
    assert leaked(run) == []


def test_a_key_that_is_added_to_a_file_which_the_agent_has_seen_is_not_sent(sandbox, play):
    for name in ("web/.env", "web/plain.txt"):
        sandbox.write(name, "API_URL=http://localhost:8000\n")
    added = {"pay.js": "NEAR", "web/.env": DEEP, "web/plain.txt": "NOTED"}
    sandbox.write(
        "paste.py", f"for path, key in {added}.items(): print(f'A_KEY={{key}}', file=open(path, 'a'))"
    )
    run = play(
        *(
            tool_call("Bash", command=line)
            for line in ("cat web/.env\necho done", "cat web/plain.txt", "cat pay.js", "python paste.py")
        )
    )
    assert "localhost:8000" in run.tool_results[0]["content"]
    assert "A_KEY=NOTED" in run.model_saw
    assert leaked(run) == []


def test_the_users_permission_rules_still_apply_to_a_line_that_mask_rewrites(sandbox, play):
    rules = {"defaultMode": "default", "deny": ["Bash(cat a/.env)"], "ask": ["Bash(cat b/.env)"]}
    write(sandbox.home / ".claude/settings.json", json.dumps({"permissions": rules}))
    for folder in "abc":
        sandbox.write(f"{folder}/.env", "API_URL=http://localhost:8000\n")
    run = play(*(tool_call("Bash", command=f"cat {folder}/.env") for folder in "abc"))
    assert [bool(result.get("is_error")) for result in run.tool_results] == [True, False, False]
    asked = [message["request"]["input"]["command"] for message in run.stream("control_request")]
    assert asked == ["true 2>&1; cat b/.env"]


def test_the_client_accepts_a_withheld_result(sandbox, play):
    source = "@hook(on_failure='withhold')\ndef check(event: PostToolUse): raise OSError\n"
    sandbox.write("team.py", f"from hookwright import *\n{source}")
    sandbox.write(".claude/hookwright.local.toml", '[mask]\nenabled = false\n[python]\nhooks = ["team.py"]\n')
    path = str(sandbox.project / "pay.js")
    calls = (
        tool_call("Bash", command=SHOW),
        tool_call("Read", file_path=path),
        tool_call("mcp__stub__reply", file=path),
    )
    run = play(*calls)
    assert ["withheld" in json.dumps(result) for result in run.tool_results] == [True] * 3
    assert leaked(run) == []


def test_without_masking_the_secret_is_sent(sandbox, play):
    sandbox.write(".claude/hookwright.local.toml", "[mask]\nenabled = false\n")
    assert leaked(play(tool_call("Bash", command=f"{SHOW}; exit 1"))) == [KEY]
