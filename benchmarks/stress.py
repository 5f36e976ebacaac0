"""Many launcher calls at once, while the server is killed or stopped and callers are abandoned."""

import argparse
import collections
import contextlib
import os
import random
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from benchmarks.speed.launcher import PYTHON_HOOK
from hookwright.runtime.server import control
from tests.support.launching import Launcher, reason, wait_until
from tests.support.sandbox import Sandbox

# Each call's answer names one of so many rules or changed files, so an answer that goes astray shows.
RULES = 97


def one_call(launcher, number):
    chance = random.Random(number)
    rule = number % RULES
    line, expected = chance.choice(
        [
            (f"echo tool{rule} {number}", ""),
            (f"tool{rule} {number}", f"No. (rule r{rule})"),
            (f"git checkout -- changed{rule}.py", f"changes to changed{rule}.py"),  # the guard asks git
        ]
    )
    call = launcher.start(launcher.payload(command=line))
    if chance.random() < 0.05:
        time.sleep(chance.random() * 0.02)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(call.pid, chance.choice([signal.SIGKILL, signal.SIGTERM]))
        call.communicate()
        return "abandoned"
    reply = launcher.finish(call)
    right = reply and expected in reason(reply) if expected else not reply
    return "right" if right else f"wrong: {reply}"


def harass(launcher, done, counts):
    chance = random.Random(0)
    while not done.wait(0.1):
        # Each server gets to answer for a while, or the run would try little but the one-shot path.
        server = launcher.server
        if server and any(launcher.folder.glob(f"slot.*.{server}")) and not done.wait(chance.uniform(0, 5)):
            number = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGSTOP])
            with contextlib.suppress(ProcessLookupError):
                os.kill(server, number)
                counts[f"server got {number.name}"] += 1


def processes_of(box):
    """Those that were started with this sandbox's home."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"HOME={box.home}\0".encode() in path.read_bytes():
                found.append(path.parent.name)
    return found


def stress(box, calls, at_a_time, *, python):
    rules = (f'[[rule]]\nname = "r{n}"\ncommand = "tool{n} *"\ndeny = "No."\n' for n in range(RULES))
    box.write("team.py", PYTHON_HOOK.format(imports=""))
    box.write(".claude/hookwright.toml", "".join(rules) + '[python]\nhooks = ["team.py"]\n' * python)
    files = [box.write(f"changed{n}.py", "print(1)\n") for n in range(RULES)]
    box.commit_all()
    for file in files:
        box.write(file, "print(2)\n")
    launcher, done, counts = Launcher(box), threading.Event(), collections.Counter()
    with ThreadPoolExecutor(at_a_time + 1) as pool:
        pool.submit(harass, launcher, done, counts)
        try:
            counts.update(list(pool.map(lambda number: one_call(launcher, number), range(calls))))
        finally:
            done.set()
    launcher.warm_up()
    launcher.stop()
    with contextlib.suppress(AssertionError):
        wait_until(lambda: not processes_of(box), seconds=10)
    counts["processes left"] = len(processes_of(box))
    counts["files left"] = len(list(Path(control.run_folder()).rglob("*")))
    return counts


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.stress", description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--at-a-time", type=int, default=50)
    parser.add_argument("--python", action="store_true", help="with a Python hook, so that every call forks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder).resolve()).create()
        with mock.patch.dict(os.environ, box.env, clear=True):
            counts = stress(box, options.calls, options.at_a_time, python=options.python)
    for what, count in counts.items():
        print(f"{count:6} {what}")
    clean = counts["right"] + counts["abandoned"] == options.calls
    sys.exit(not clean or counts["processes left"] + counts["files left"] > 0)


if __name__ == "__main__":
    main()
