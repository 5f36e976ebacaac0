"""What formatting a file and ending a turn cost, beside the one-liner that people copy."""

import time
from functools import partial

from benchmarks.harness import Row, interleave, peer, process
from tests.support.agent import install_node_tools
from tests.support.launching import ENTRY, Launcher

ONE_LINER = "jq -r '.tool_input.file_path' | xargs npx prettier --write"
COLD = {"HOOKWRIGHT_SERVER": "off"}
FUNCTION = "export function  f{0}(a:number,b:number){{ return a+b+{0} }}\n"
TIDY_FUNCTION = "export function f{0}(a: number, b: number) {{\n  return a + b + {0};\n}}\n"


def measure(box):
    if not (peer("prettier") and peer("npx") and peer("jq")):
        return
    install_node_tools(box.project)
    box.write("package.json", {"devDependencies": {"prettier": "3"}})
    box.write("ruff.toml")
    box.write(".gitignore", "node_modules\n")
    box.write(".claude/hookwright.toml", '[stop-tests]\ncommand = "touch ../tests-ran"\nexclude = ["*.ts"]\n')
    for number in range(2000):
        box.write(f"packages/{number // 50}/{number}.txt", "text")
    process(box, "hookwright", "init")()
    box.commit_all()
    launcher = Launcher(box)
    try:
        launcher.warm_up()
        for job in (_idle_stop, _one_file, _many_files):
            yield from job(launcher)
    finally:
        launcher.stop()


def _hook(launcher, payload, command=ENTRY, **env):
    return process(launcher.sandbox, "sh", "-c", command, stdin=payload, env={**launcher.env, **env})


def _edit(launcher, path, event="PostToolUse"):
    return launcher.payload(
        event, tool_name="Edit", tool_input={"file_path": str(path)}, tool_use_id="toolu_1"
    )


def _first_edit(launcher, path, text):
    """Begin a turn whose edit gives this text to a file that the formatter has laid out."""
    _hook(launcher, launcher.payload("UserPromptSubmit", prompt="Go."))()
    _hook(launcher, _edit(launcher, path, "PreToolUse"))()
    path.write_text(f"{text}{'#' if path.suffix == '.py' else '//'} {time.time()}\n")


def _shell_call(launcher, line, work=lambda: None):
    call = {"command": line, "tool_use_id": "toolu_1"}
    _hook(launcher, launcher.payload("PreToolUse", **call))()
    work()
    _hook(launcher, launcher.payload("PostToolUse", **call))()
    time.sleep(0.02)


def _checked(job, path, expected):
    def run():
        job()
        if expected not in path.read_text():
            raise RuntimeError(f"{path} was not formatted")

    return run


def _one_file(launcher):
    box = launcher.sandbox
    for what, function, count, rounds, goal in (
        ("an untidy edit of a small file", FUNCTION, 10, 20, 0.5),
        ("a tidy edit of a small file", TIDY_FUNCTION, 10, 10, 0.5),
        ("an untidy edit of a 3,000-line file", FUNCTION, 1000, 5, None),
    ):
        text = "".join(map(function.format, range(count)))
        path = box.write("src/cart.ts")
        payload = _edit(launcher, path)
        jobs = {
            "through the server": _hook(launcher, payload),
            "without the server": _hook(launcher, payload, **COLD),
            "theirs": _hook(launcher, payload, ONE_LINER),
        }
        jobs = {name: _checked(job, path, "f0(a: number") for name, job in jobs.items()}
        timings = interleave(jobs, rounds, before=partial(_first_edit, launcher, path, text))
        theirs = timings.pop("theirs").median
        for name, timing in timings.items():
            yield Row(f"Prettier after {what}, {name}", timing.median, "jq and npx prettier", theirs, goal)

    path = box.write("app.py")
    payload = _edit(launcher, path)
    commands = {"ours": ENTRY, "theirs": "jq -r '.tool_input.file_path' | xargs ruff format --no-cache"}
    jobs = {name: _checked(_hook(launcher, payload, line), path, "x = 1") for name, line in commands.items()}
    timings = interleave(jobs, 40, before=partial(_first_edit, launcher, path, "x  =  1\n"))
    yield Row("Ruff on a small file", timings["ours"].median, "jq and ruff", timings["theirs"].median)


def _idle_stop(launcher):
    box = launcher.sandbox
    jobs = {
        "stop": _hook(launcher, launcher.payload("Stop")),
        "guard": _hook(launcher, launcher.payload("PreToolUse", "ls")),
        "status": process(box, "git", "status", "--porcelain"),
    }
    for turn, line in (("reading commands", "ls"), ("a command that might write", "make")):
        timings = interleave(jobs, 60, before=lambda line=line: _shell_call(launcher, line))
        budget = timings["guard"].median + timings["status"].median
        what = f"A Stop with nothing changed, after {turn}"
        yield Row(what, timings["stop"].median, "a guard call and `git status`", budget, 1)
    if (box.base / "tests-ran").exists():
        raise RuntimeError("a Stop with nothing changed ran the tests")


def _many_files(launcher):
    """A search and replace that touches 100 files and spoils the layout of three."""
    box = launcher.sandbox
    paths = [box.project / "many" / f"{number}.ts" for number in range(100)]

    def replace():
        for number, path in enumerate(paths):
            box.write(path, "let  a = 1;\n" if number < 3 else "let a = 1;\n")

    jobs = {
        "ours": _hook(launcher, launcher.payload("Stop")),
        "theirs": process(box, "npx", "prettier", "--write", *paths),
    }
    jobs = {name: _checked(job, paths[0], "let a") for name, job in jobs.items()}
    timings = interleave(jobs, 5, before=lambda: _shell_call(launcher, "sed -i s/b/a/ many/*.ts", replace))
    what = "A Stop after `sed` on 100 files"
    yield Row(what, timings["ours"].median, "one npx prettier", timings["theirs"].median)
