"""What a checkpoint costs around a call, and how large the store gets.

BENCHMARK_REPOSITORIES lists repositories to clone and measure in place of the two made-up ones.
"""

import itertools
import os
import random
import time

from benchmarks.harness import Row, Timing, interleave, process
from benchmarks.speed.launcher import HARMLESS, server_megabytes, settle
from hookwright.snapshots import backlog, retention
from hookwright.snapshots.checkpoint import has_backlog
from hookwright.snapshots.store import Store
from tests.support.launching import ENTRY, Launcher, wait_until

WITHOUT_UNDO = "[undo]\nenabled = false\n[format]\nenabled = false\n"
_numbers = itertools.count()


def measure(box):
    real = [path for path in os.environ.get("BENCHMARK_REPOSITORIES", "").split(os.pathsep) if path]
    yield from in_repositories(box, real or (500, 5_000))


def in_repositories(box, sources):
    """Each source is a repository to clone, or the number of files to make up."""
    for number, source in enumerate(sources):
        project = box.with_project(f"repository{number}")
        if isinstance(source, str):
            project.git("clone", "-q", source, ".")
        else:
            make_repository(project, source)
        process(project, "hookwright", "init")()
        launcher = Launcher(project)
        try:
            yield from around_a_call(launcher)
        finally:
            launcher.stop()


def make_repository(box, files):
    """Files of about 500 bytes, 25 to a folder, packed as in a clone."""
    noise = random.Random(0)
    for number in range(files):
        folder = f"packages/package{number // 1000}/module{number // 25 % 40}"
        box.write(f"{folder}/source_{number}.txt", f"{noise.getrandbits(400):x}\n" * 5)
    box.git("init", "-q")
    box.git("-c", "core.bigFileThreshold=1", "add", "-A")
    box.git("-c", "gc.auto=0", "commit", "-qm", "Start")


def hook(launcher, event, command, call, entry=ENTRY, **env):
    payload = launcher.payload(event, command, tool_use_id=call, tool_response={"stdout": "", "stderr": ""})
    job = process(launcher.sandbox, "sh", "-c", entry, stdin=payload, env={**launcher.env, **env})
    settle()
    started = time.perf_counter()
    if reply := job():
        raise RuntimeError(f"{event} got {reply}")
    return (time.perf_counter() - started) * 1000


def pairs(launcher, ways, rounds):
    """The times of the hooks before and after a call, for each (command, entry, environment) in turns."""
    timings = {(name, event): Timing() for name in ways for event in ("before", "after")}

    def job(name):
        command, entry, env = ways[name]
        call = f"toolu_{next(_numbers)}"
        timings[name, "before"].samples.append(hook(launcher, "PreToolUse", command, call, entry, **env))
        if command != HARMLESS and entry == ENTRY:
            launcher.sandbox.write(f"edited-{name}.txt", f"{call}\n" * 200)
        timings[name, "after"].samples.append(hook(launcher, "PostToolUse", command, call, entry, **env))

    interleave({name: lambda name=name: job(name) for name in ways}, rounds)
    return {key: timing.median for key, timing in timings.items()}


def wait_for_the_first_scan(launcher, store):
    def is_done():
        launcher.call(launcher.payload("UserPromptSubmit"))
        with store.reading():
            return not has_backlog(store) and not backlog.is_being_worked_off(store)

    wait_until(lambda: is_done() or time.sleep(1), 300)


def around_a_call(launcher):
    box, store = launcher.sandbox, Store(str(launcher.sandbox.project))
    count = box.git("ls-files").count("\n")
    files, is_large = f"{count:,} files", count >= 100_000
    launcher.warm_up()
    started = time.perf_counter()
    launcher.call(launcher.payload("SessionStart", source="startup"))
    yield Row(f"The wait for the first scan, {files}", time.perf_counter() - started, "the limit", 2, 1, "s")
    wait_for_the_first_scan(launcher, store)
    size = retention.size_of(store)

    private = box.base / f"checkpoints-{box.name}"
    box.git("init", "-q", "--bare", private)
    git = {"GIT_DIR": str(private), "GIT_WORK_TREE": str(box.project)}
    ways = {
        "writes": ("./build.sh", ENTRY, {}),
        "reads": (HARMLESS, ENTRY, {}),
        "floor": ("./build.sh", "cat >/dev/null", {}),
    }
    warm = pairs(launcher, ways, 50)
    slow = {"git": ("./build.sh", "cat >/dev/null; git add -A && git write-tree >/dev/null", git)}
    beside_git = pairs(launcher, {"writes": ways["writes"], **slow}, 8)
    floor = warm["floor", "before"]
    for event in ("before", "after"):
        yield Row(
            f"The hook {event} a change, {files}", warm["writes", event], "empty shell hook", floor, 2.5
        )
    yield Row(f"The hook before a read, {files}", warm["reads", "before"], "empty shell hook", floor, 2)
    goal = 1 / 50 if is_large else 1 / 4 if count >= 5_000 else None
    ours, theirs = beside_git["writes", "after"], beside_git["git", "after"]
    yield Row(f"The hook after a change, {files}", ours, "a `git add -A` checkpoint", theirs, goal)
    blocks = sum(os.lstat(f"{top}/{n}").st_blocks for top, _, names in os.walk(private) for n in names)
    yield Row(
        f"The store of a clean clone, {files}", size / 1e6, "that checkpoint's", blocks * 512e-6, None, "MB"
    )
    resident = server_megabytes(launcher)
    yield Row(f"The idle server, {files}", resident, "the limit", 80 if is_large else 40, 1, "MB")

    config = box.base / f"config-{box.name}"
    config.mkdir()
    (config / "hookwright.toml").write_text(WITHOUT_UNDO)
    off = {"HOOKWRIGHT_SERVER": "off"}
    ways = {
        "scan": ("./build.sh", ENTRY, off),
        "plain": ("./build.sh", ENTRY, {**off, "CLAUDE_CONFIG_DIR": str(config)}),
        "status": ("./build.sh", "cat >/dev/null; git status --porcelain >/dev/null", {}),
        "floor": ways["floor"],
    }
    cold = pairs(launcher, ways, 10)
    added, status = (
        cold["scan", "after"] - cold["plain", "after"],
        cold["status", "after"] - cold["floor", "after"],
    )
    yield Row(f"What a scan adds without the server, {files}", added, "`git status`", status, 1.3)
