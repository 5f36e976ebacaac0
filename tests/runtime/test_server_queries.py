"""The guard's questions to git, which the server asks for it without waiting and without a fork."""

import os
import shutil
import signal
import sys

import pytest

from hookwright.recipes.log import store
from tests.support.launching import decision, is_alive, reason, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")

CONFIG = ".claude/hookwright.toml"
# Notes who started it and for what. While the file `hold` is there, it runs that for a `status`, and waits.
GIT = """#!/bin/sh
echo "$PPID $$ $4" >>"$HOME/started"
[ "$4" != status ] || [ ! -s "$HOME/hold" ] || . "$HOME/hold"
while [ "$4" = status ] && [ -e "$HOME/hold" ]; do sleep 0.02; done
exec {git} "$@"
"""
SETTINGS = """
from hookwright.git import runner
from hookwright.runtime.server import exchange
exchange._QUERYING_SECONDS, runner.TIMEOUT = {seconds}, {timeout}
"""


@pytest.fixture
def serve(launcher, sandbox):
    """Starts a server in a repository with one changed file, and returns its process id."""
    sandbox.write(CONFIG, "[undo]\nenabled = false\n[format]\nenabled = false\n")
    for name in ("saved.py", "changed.py", "flagged.py"):
        sandbox.write(name, "print(1)\n")
    sandbox.commit_all()
    sandbox.write("changed.py", "print(2)\n")
    git = sandbox.write(sandbox.home / "bin/git", GIT.format(git=shutil.which("git")))
    launcher.env |= {"PATH": f"{git.parent}:{launcher.env['PATH']}", "PYTHONPATH": str(git.parent)}

    def start(seconds=60, timeout=9):
        sandbox.write(git.with_name("sitecustomize.py"), SETTINGS.format(seconds=seconds, timeout=timeout))
        sandbox.write(sandbox.home / "started")
        return launcher.warm_up()

    yield start
    (sandbox.home / "hold").unlink(missing_ok=True)


def started(sandbox):
    """The parent, process id and subcommand of each git so far."""
    lines = map(str.split, (sandbox.home / "started").read_text().splitlines())
    return [(int(parent), int(pid), subcommand) for parent, pid, subcommand in lines]


def held(launcher, sandbox, line):
    """A running call, and the id of the git that it waits for."""
    (sandbox.home / "hold").touch()
    call = launcher.start(launcher.payload(command=line))
    (git,) = wait_until(lambda: [pid for _, pid, name in started(sandbox) if name == "status"])
    assert launcher.call(launcher.payload(), PYTHONIOENCODING="none") == {}  # only the server can answer this
    return call, git


def test_the_server_starts_each_git_once_and_keeps_no_answer_for_the_next_call(launcher, sandbox, serve):
    server, payload = serve(), launcher.payload(command="rm saved.py")
    assert launcher.call(payload) == {}
    assert [(parent, name) for parent, _, name in started(sandbox)] == [
        (server, "config"),
        (server, "status"),
    ]
    sandbox.write("saved.py", "print(2)\n")
    assert decision(launcher.call(payload)) == "ask"


@pytest.mark.parametrize("seconds", [60, 0.000_1, 0], ids=["no fork", "a fork half-way", "a fork at once"])
def test_a_hook_that_is_cut_short_forgets_what_it_had_half_learnt(launcher, sandbox, serve, seconds):
    sandbox.git("update-index", "--assume-unchanged", "flagged.py")
    sandbox.write("flagged.py", "print(2)\n")
    serve(seconds)
    assert "flagged.py (uncommitted changes)" in reason(
        launcher.call(launcher.payload(command="rm flagged.py"))
    )
    assert [name for _, _, name in started(sandbox)] == ["config", "status", "ls-files"]


def test_a_slow_git_delays_no_other_call(launcher, sandbox, serve):
    serve()
    slow, _ = held(launcher, sandbox, "rm changed.py")
    assert slow.poll() is None
    (sandbox.home / "hold").unlink()
    assert "changed.py (uncommitted changes)" in reason(launcher.finish(slow))
    assert [name for _, _, name in started(sandbox)] == ["config", "status"]


@pytest.mark.parametrize("first", ["", "exec >&- 2>&-"], ids=["silent", "outputs closed"])
@pytest.mark.parametrize("seconds", [60, 0], ids=["in the server", "in a fork"])
def test_a_git_that_does_not_answer_is_ended_and_the_user_is_asked(launcher, sandbox, serve, seconds, first):
    serve(seconds, timeout=1)
    sandbox.write(sandbox.home / "hold", first)
    call, git = held(launcher, sandbox, "rm saved.py")
    assert "git status did not answer within 1 s" in reason(launcher.finish(call))
    assert not is_alive(git)


def test_a_git_that_crashes_is_a_question_too(launcher, sandbox, serve):
    serve()
    sandbox.write(sandbox.home / "hold", "kill -9 $$")
    assert "git status failed: exit status -9" in reason(
        launcher.call(launcher.payload(command="rm saved.py"))
    )


def test_a_rerun_hook_counts_as_one_attempt_and_leaves_one_record(launcher, sandbox, serve):
    sandbox.write(CONFIG, "[log]\n")
    serve()
    payloads = [launcher.payload(command="git reset --hard", tool_use_id=name) for name in "ab"]
    assert [decision(launcher.call(payload)) for payload in payloads] == ["deny", "ask"]
    query = "SELECT count(*) FROM records WHERE subject = 'git reset --hard'"
    wait_until(lambda: store.connect().execute(query).fetchone()[0] >= 2)
    launcher.stop()
    assert store.connect().execute(query).fetchone()[0] == 2
    store.close()


def test_the_log_counts_the_wait_for_git(launcher, sandbox, serve):
    sandbox.write(CONFIG, "[log]\n")
    serve(timeout=0.3)
    (sandbox.home / "hold").touch()
    launcher.call(launcher.payload(command="rm saved.py"))
    query = "SELECT hook_milliseconds FROM records WHERE subject = 'rm saved.py'"
    assert wait_until(lambda: store.connect().execute(query).fetchone())[0] >= 300
    store.close()


def test_git_ends_with_a_call_that_is_cancelled(launcher, sandbox, serve):
    server = serve()
    call, git = held(launcher, sandbox, "rm saved.py")
    os.killpg(call.pid, signal.SIGTERM)
    call.communicate()
    wait_until(lambda: not is_alive(git), seconds=5)
    assert launcher.call(launcher.payload(), PYTHONIOENCODING="none") == {}
    assert launcher.server == server


def test_git_ends_with_the_server_and_the_call_gets_the_cold_answer(launcher, sandbox, serve):
    server = serve()
    call, git = held(launcher, sandbox, "rm changed.py")
    os.kill(server, signal.SIGTERM)
    wait_until(lambda: not is_alive(git), seconds=5)
    (sandbox.home / "hold").unlink()
    assert decision(launcher.finish(call)) == "ask"


def test_a_long_answer_arrives_whole(launcher, sandbox, serve):
    for number in range(700):
        sandbox.write(f"{'a' * 200}{number}.py")
    sandbox.write("z/notes.py", "print(1)\n")
    serve()
    assert "z/" in reason(launcher.call(launcher.payload(command="git clean -fd")))
