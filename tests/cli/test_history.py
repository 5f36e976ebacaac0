"""What `history` shows, and how `history` and `undo` answer wrong use."""

import json

import pytest

from tests.support.undoing import Session
from tests.support.verbs import verb

OLD, NEW = "q8Zr2LmX9vTb4NcW", "Hn5Kd7Wp3Yx8Fs2J"


@pytest.fixture
def agent(sandbox):
    sandbox.write(".gitignore", ".env\n")
    sandbox.write("app.py", "".join(f"line {number}\n" for number in range(1, 21)))
    sandbox.commit_all()
    sandbox.write(".env", f"PORT=3000\nAPI_TOKEN={OLD}\n")
    return Session(sandbox)


def test_the_list_says_which_call_changed_what_and_which_lost_work(agent, sandbox):
    agent.write("new.py", "print(1)\n")
    agent.run("rm .env; git branch side")
    lines = [" ".join(line.split()) for line in verb("history").splitlines()]
    assert lines[0].endswith("agent Bash ./git-script")
    assert lines[1:4] == ["! destroyed unsaved work: .env", "- .env", "+ git: branch side"]
    assert lines[4].endswith("agent Write new.py")
    assert lines[7].startswith("2 steps in ")
    assert [step["step"] for step in json.loads(verb("history", "--json", "--path", "new.py"))["steps"]] == [
        1
    ]
    assert json.loads(verb("history", "--json", "-n", 1))["more"]


def test_a_step_is_shown_as_a_diff(agent):
    agent.run("sed -i 's/line 10/changed/' app.py; chmod +x app.py; head -c 9 /dev/zero > data")
    shown = verb("history", 1)
    assert (
        "mode -rw-r--r-- became -rwxr-xr-x\n@@ -7,7 +7,7 @@\n line 7\n line 8\n line 9\n-line 10\n+changed\n"
        in shown
    )
    assert "created data\n9 bytes; not shown" in shown
    assert "app.py" not in verb("history", 1, "--path", "data")


@pytest.mark.parametrize("arguments", [[], ["--json"], [1], [2], [2, "--json"], [3]])
def test_secrets_are_masked_also_when_their_file_is_gone(agent, sandbox, arguments):
    with agent.call(f"./log-in {OLD}"):
        sandbox.write("session.txt", f"used {OLD}\n")
    agent.run(f"sed -i s/{OLD}/{NEW}/ .env")
    agent.run("rm .env")
    shown = verb("history", *arguments)
    assert ("a secret's value differs" if 2 in arguments else "[secret:API_TOKEN]") in shown
    assert OLD not in shown
    assert NEW not in shown


def test_a_secret_file_without_known_values_is_not_shown(agent, sandbox):
    sandbox.write("secrets/pin", "4711\n")
    agent.run("rm secrets/pin")
    assert "4711" not in verb("history", 1)


def test_names_and_commands_cannot_drive_the_terminal(agent, sandbox):
    with agent.call("./script '\x1b[2J'"):
        sandbox.write("a\x1b[2J\nb", "\x1b[2J")
    for shown in (verb("history"), verb("history", 1), verb("undo")):
        assert "\\x1b[2J" in shown
        assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["history", 9], 2, "There is no step 9"),
        (["undo", 9], 2, "There is no step 9"),
        (["undo", "--since", 9], 2, "There is no step 9"),
        (["undo", 1, "--turn"], 2, "only one of"),
        (["undo", 1, "--path", "other"], 1, "did not change that path"),
        (["history", 1, "--forget"], 2, "takes nothing else"),
    ],
)
def test_wrong_use_changes_nothing(agent, sandbox, arguments, status, message):
    agent.run("touch made")
    assert message in verb(*arguments, status=status)
    assert (sandbox.project / "made").exists()


def test_where_nothing_is_saved_no_store_is_made(sandbox):
    assert "Nothing is saved" in verb("history") + verb("history", "--forget")
    assert "Nothing is saved" in verb("undo", status=1)
    assert json.loads(verb("history", "--json"))["steps"] == []
    assert not (sandbox.home / ".local").exists()
