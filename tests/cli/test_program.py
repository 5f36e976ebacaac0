"""What holds for every verb: help, completion, colour, width, and how a mistake ends."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from hookwright.cli import VERBS, cli
from tests.conformance.namespace import ORDINARY_USER, works
from tests.support.hooks import command, on
from tests.support.launching import wait_until
from tests.support.verbs import verb

REPORTS = [
    "init --dry-run --with notify",
    "explain 'git push -f origin main'",
    "list",
    "check",
    "audit",
    "fire --trust --bash ls",
    "log --stats",
]


@pytest.fixture
def faulty(sandbox):
    hook = command("echo 'a refusal that is long enough to need a second line on any terminal' >&2; exit 1")
    sandbox.write(".claude/settings.json", on("PreToolUse", {**hook, "timeout": 5000}))


@pytest.mark.parametrize("name", VERBS)
def test_help_fits_and_has_an_example(name):
    text = verb("help", name)
    assert f"hookwright {name}" in text.partition("Example")[2]
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("line", REPORTS)
def test_a_report_fits_the_terminal_and_heeds_no_color(faulty, line):
    def shown(**env):
        return CliRunner().invoke(cli, shlex.split(line), color=True, env=env, catch_exceptions=False).output

    assert "\x1b[" in shown()
    plain = shown(NO_COLOR="1", COLUMNS="80")
    assert "\x1b" not in plain
    assert [row for row in plain.splitlines() if len(row) > 80 and row[0] != "+"] == []  # a diff stays whole


def test_in_a_pipe_a_finding_is_one_line(faulty):
    assert "timeout is in seconds, so a stuck hook is given 83 minutes" in verb("check", status=1)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("chek", 'did you mean "check"?'),
        ("install", 'did you mean "init"?'),
        ("xyzzy", "use one of init, uninstall"),
        ("explain git reset --hard", "hookwright explain 'git reset --hard'"),
        ("explain --jsno", "No such option"),
        ("init .claude", "Name the project"),
    ],
)
def test_wrong_use_says_what_to_do(faulty, line, says):
    assert says in verb(*line.split(), status=2)


@pytest.mark.parametrize("line", ["list", "check", "fire --dry-run --bash ls", "uninstall"])
def test_in_a_subfolder_the_project_is_named(faulty, sandbox, monkeypatch, line):
    assert "subfolder" not in CliRunner().invoke(cli, line.split()).output
    monkeypatch.chdir(sandbox.write("src/app.py").parent)
    assert f"subfolder of {sandbox.project}" in verb(*line.split())


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("mkdir gone; cd gone; rmdir ../gone; hookwright list", 1, "has been deleted"),
        ("mkdir gone; cd gone; rmdir ../gone; hookwright trust", 1, "has been deleted"),
        ("p=$PWD; mkdir gone; cd gone; rmdir ../gone; hookwright init $p", 0, ""),
        ("ln -s .claude .claude; hookwright init", 1, "not a folder"),
        ("touch ~/.local; hookwright pause guard", 1, "XDG_STATE_HOME"),
        ("hookwright list >&-", 0, ""),
        ("hookwright run <&- >&- 2>&-", 0, ""),
        ("hookwright run --launcher-1 claude project inline . surplus", 2, "the launcher's own"),
        ("hookwright run --launcher-1 nobody project inline .", 2, "the launcher's own"),
        ("hookwright explain - <&-", 2, "COMMAND is empty"),
    ],
)
def test_odd_surroundings_bring_no_traceback(sandbox, line, status, says):
    done = sandbox.run("sh", "-c", line)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert says in done.stderr


@pytest.mark.parametrize(("line", "status"), [("--help", 0), ("list", 0), ("check", 1), ("chek", 2)])
def test_a_reader_that_leaves_early_does_not_change_the_status(faulty, line, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["hookwright", line], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == status


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("line", ["--help", "list", "run"])
def test_output_to_a_full_disk_is_one_error(sandbox, line):
    done = sandbox.run("sh", "-c", f"hookwright {line} >/dev/full")
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device\n")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no pty")
def test_run_does_not_wait_for_an_event_to_be_typed(sandbox):
    ours, terminal = os.openpty()
    done = subprocess.run(["hookwright", "run"], stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(ours)
    os.close(terminal)
    assert (done.returncode, "hookwright fire" in done.stderr) == (2, True)


def test_a_user_without_a_home_is_told_so(sandbox, monkeypatch):
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)  # as it does for such a user
    assert "Set HOME" in verb("pause", "guard", status=1)
    verb("explain", "ls")
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["list", "check"])
def test_settings_that_cannot_be_reached_do_not_pass_for_none(faulty, sandbox, name):
    if not works(*ORDINARY_USER):
        pytest.skip("a user namespace cannot be made here")
    (sandbox.project / ".claude").chmod(0)
    done = sandbox.run(*ORDINARY_USER, "hookwright", name)
    (sandbox.project / ".claude").chmod(0o700)
    assert done.returncode == 1
    assert "a folder that you may not open" in done.stdout


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_a_closed_terminal_ends_a_verb_quietly(sandbox, name):
    ending = getattr(signal, name)
    sandbox.write(".claude/settings.json", on("Stop", command("touch started; sleep 60")))
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    # A test run in the background has inherited "ignore".
    heed = {"preexec_fn": lambda: signal.signal(ending, signal.SIG_DFL)}
    with subprocess.Popen(["hookwright", "fire", "--trust", "Stop"], **streams, **heed) as process:
        wait_until((sandbox.project / "started").exists)
        process.send_signal(ending)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@pytest.mark.parametrize(
    ("words", "offered", "imported"),
    [("hookwright re", ["resume", "replay"], []), ("hookwright log --st", ["--stopped", "--stats"], ["log"])],
)
def test_completion_imports_only_the_verb_at_hand(sandbox, words, offered, imported):
    code = (
        "import atexit, sys; from hookwright.__main__ import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    env = {"_HOOKWRIGHT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    done = sandbox.run(sys.executable, "-c", code, env=env)
    assert [line.partition(",")[2] for line in done.stdout.split()] == offered
    assert [name for name in VERBS if f"hookwright.cli.{name}" in done.stderr.split()] == imported
