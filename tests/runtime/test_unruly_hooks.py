"""Users' Python does what any script does, and gets the same treatment with and without the server."""

import os
import sys

import pytest

from tests.support.launching import is_alive, reason, told, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")

# Ends with the test, so that nothing is left running.
LINGERS = "while os.path.exists('hold'): time.sleep(0.05)"


@pytest.fixture(params=["cold", "warm"])
def ask(request, launcher, python_hook, sandbox):
    """Gives the reply to one call, on which the hook runs these lines."""

    def call(*lines, options=""):
        body = "".join(f"    {line}\n" for line in lines)
        python_hook(
            f"import atexit, subprocess, sys, threading\n@hook({options})\ndef team(event: PreToolUse):\n"
            f"    if event.command != 'go': return\n{body}    return context('done')"
        )
        if request.param == "warm":
            launcher.warm_up()
        else:
            launcher.env["HOOKWRIGHT_SERVER"] = "off"
        return launcher.call(launcher.payload(command="go"))

    hold = sandbox.write("hold")
    yield call
    hold.unlink()


def test_children_forks_and_threads_that_linger_delay_no_answer(ask, sandbox):
    reply = ask(
        "open('pid', 'w').write(str(os.getpid()))",
        "subprocess.Popen('while [ -e hold ]; do sleep 0.1; done', shell=True)",
        f"def linger():\n        {LINGERS}",
        "if not os.fork(): linger(); sys.exit()",
        "threading.Thread(target=linger).start()",
    )
    assert told(reply) == "done"
    wait_until(lambda: not is_alive(int((sandbox.project / "pid").read_text())))


def test_a_fork_that_exits_or_returns_does_not_answer_too(ask):
    reply = ask(
        "if not os.fork(): sys.exit()", "os.wait()", "if not os.fork(): return deny('fork')", "os.wait()"
    )
    assert reply["hookSpecificOutput"] == {"hookEventName": "PreToolUse", "additionalContext": "done"}


def test_open_files_brief_threads_and_exit_handlers_get_to_finish(ask, sandbox):
    ask(
        "sys.kept = open('file', 'w'); sys.kept.write('x')",
        "threading.Timer(0.1, os.mkdir, ['thread']).start()",
        "atexit.register(os.mkdir, 'handler')",
    )
    wait_until(lambda: {"thread", "handler"} <= set(os.listdir(sandbox.project)), seconds=10)
    wait_until((sandbox.project / "file").read_text, seconds=10)


def test_a_cancelled_task_fails_its_own_hook_only(ask):
    assert "hook team failed: CancelledError" in reason(ask("import asyncio", "raise asyncio.CancelledError"))


def test_a_hook_that_swallows_its_timeout_is_ended_all_the_same(launcher, python_hook):
    python_hook(
        "@hook(timeout=0.1)\ndef team(event: PreToolUse):\n    for _ in range(2):\n"
        "        try: time.sleep(60)\n        except: pass"
    )
    assert "gave no answer" in reason(launcher.call(launcher.payload(), HOOKWRIGHT_SERVER="off"))


def test_what_a_file_does_to_a_library_is_not_there_on_the_next_call(launcher, python_hook):
    python_hook(
        "import multiprocessing\nmultiprocessing.set_start_method('spawn')\n"
        "@hook\ndef team(event: PreToolUse): return context(str(os.getppid()))"
    )
    server = launcher.warm_up()
    assert told(launcher.call(launcher.payload())) == str(server)


def test_installed_libraries_are_loaded_ahead_of_the_call(launcher, python_hook):
    python_hook(
        "import sys\nAHEAD = 'click.core' in sys.modules\nimport click\n"
        "@hook\ndef team(event: PreToolUse): return context(str(AHEAD))"
    )
    launcher.warm_up()
    assert told(launcher.call(launcher.payload())) == "True"


def test_a_hook_named_like_one_that_another_install_ran_still_runs(launcher, python_hook, sandbox):
    python_hook("@hook\ndef guard(event: PreToolUse): return deny('Not today.')")
    sandbox.write(
        sandbox.home / ".claude/hookwright.sh", (sandbox.project / ".claude/hookwright.sh").read_text()
    )
    launcher.env["HOOKWRIGHT_SERVER"] = "off"
    users = 'hookwright_level=user; . "$HOME/.claude/hookwright.sh"'
    assert launcher.call(launcher.payload(), entry=users) == {}
    assert reason(launcher.call(launcher.payload())) == "Not today."
