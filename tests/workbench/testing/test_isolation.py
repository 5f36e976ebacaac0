"""A test never changes the project, its repository or its environment."""

import os
import venv
import zipfile
from dataclasses import replace

import pytest

from hookwright import PreToolUse, hook
from hookwright.system import landlock
from hookwright.workbench.testing import scratch
from hookwright.workbench.testing.bench import Bench
from hookwright.workbench.testing.scenario import Scenario
from tests.support.check_cases import snapshot
from tests.support.hooks import command, on
from tests.support.transcripts import call, save
from tests.support.verbs import verb, verb_json

SETTINGS, CONFIG = ".claude/settings.json", ".claude/hookwright.toml"
COMMIT = "git add -A && git commit -qm auto"
# A build backend that needs no download. Its editable wheel is made by the test.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil
def build_editable(folder, *args, **keywords):
    shutil.copy("shop-1-py3-none-any.whl", folder)
    return "shop-1-py3-none-any.whl"
"""


def fire(sandbox, line, event="PreToolUse", **keys):
    """Send the event to one hook, and see that nothing real has changed."""
    sandbox.write(SETTINGS, on(event, command(line)))
    before = snapshot(sandbox.base)
    with Bench(sandbox.project) as bench:
        trial = bench.fire(Scenario(event, **keys))
    assert snapshot(sandbox.base) == before
    return trial.outcome.runs[0]


@pytest.fixture
def unsaved(sandbox):
    sandbox.write(".gitignore", ".env\ndata/\nnode_modules/\n")
    sandbox.commit_all()
    sandbox.write("notes.txt", "not committed")
    return sandbox


@pytest.fixture(params=["kernel", "copy alone"])
def _with_and_without_landlock(request, monkeypatch):
    if request.param == "copy alone":
        monkeypatch.setattr(landlock, "version", lambda: 0)


@pytest.mark.usefixtures("_with_and_without_landlock")
@pytest.mark.parametrize(
    ("event", "keys", "move"),
    [
        ("PreToolUse", {"bash": "ls"}, ""),
        ("PermissionRequest", {"read": "notes.txt"}, ""),
        ("UserPromptSubmit", {"prompt": "hello"}, 'cd "$CLAUDE_PROJECT_DIR"'),
        ("Stop", {}, "cd {project}"),
        ("Stop", {}, 'cd "$REPOSITORY"'),
        ("PreToolUse", {"bash": "ls"}, 'cd "$(jq -r .cwd)"'),
    ],
)
def test_a_hook_that_commits_does_so_in_the_copy(unsaved, monkeypatch, event, keys, move):
    monkeypatch.setenv("REPOSITORY", str(unsaved.project))
    line = f"{move.format(project=unsaved.project)}\n{COMMIT} && git show --name-only --format= >&2"
    assert "notes.txt" in fire(unsaved, line, event, **keys).answer.stderr


@pytest.mark.usefixtures("_with_and_without_landlock")
@pytest.mark.parametrize(
    ("folder", "pip"),
    [("project/.venv", ".venv/bin/pip"), ("project/.venv", "pip"), ("home/envs/shop", "python -m pip")],
)
def test_an_editable_install_goes_into_a_throwaway_environment(sandbox, monkeypatch, with_pip, folder, pip):
    real = sandbox.base / folder
    venv.create(real, symlinks=True)
    (packages,) = real.glob("lib/*/site-packages")
    (packages / "pip.pth").write_text(str(with_pip))
    (packages / "installed.py").touch()
    sandbox.write(real / "bin/pip", f"#!{real}/bin/python\nimport pip, sys\nsys.exit(pip.main())\n")
    sandbox.write("pyproject.toml", PYPROJECT)
    sandbox.write("backend.py", BACKEND)
    with zipfile.ZipFile(sandbox.project / "shop-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop.py", "")
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shop\nVersion: 1\n")
        wheel.writestr(
            "shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("shop-1.dist-info/RECORD", "")
    monkeypatch.setenv("PATH", str(real / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("RUSTUP_HOME", str(with_pip))  # pip asks rustc for its version, which writes there
    line = f"{pip} install --no-index --no-cache-dir -e . && python -c 'import shop, installed'"
    run = fire(sandbox, line, "SessionStart")
    assert run.exit_code == 0, run.answer.stderr


@pytest.fixture(scope="module")
def with_pip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    venv.create(folder, with_pip=True)
    return next(folder.glob("lib/*/site-packages"))


@pytest.mark.skipif(not landlock.version(), reason="the kernel has no Landlock")
@pytest.mark.parametrize(
    "line",
    [
        "echo patched >> node_modules/a/index.js",
        "echo changed > shared.txt",
        "cd ~/../project && echo changed > notes.txt",
        "cd ~/../project && rm notes.txt",
        f"cd ~/../project && {COMMIT}",
        "git push ~/../project HEAD:refs/heads/new",
    ],
)
def test_a_hook_that_leaves_the_copy_cannot_write(unsaved, line):
    unsaved.write("node_modules/a/index.js")
    (unsaved.project / "shared.txt").symlink_to(unsaved.write(unsaved.home / "shared/file.txt"))
    assert fire(unsaved, line, bash="ls").exit_code != 0


@pytest.mark.skipif(not landlock.version(), reason="the kernel has no Landlock")
def test_a_project_too_large_to_copy_can_be_asked_but_not_changed(unsaved, monkeypatch):
    monkeypatch.setattr(scratch, "MAX_FILES", 1)
    run = fire(unsaved, f"cat notes.txt; {COMMIT}", bash="ls")
    assert (run.answer.stdout, bool(run.exit_code)) == ("not committed", True)
    with pytest.raises(scratch.TooLargeError):
        fire(unsaved, COMMIT, "Stop")
    with pytest.raises(scratch.ScratchError, match=r"real notes\.txt changed"):
        fire(unsaved, "chmod +x notes.txt", bash="ls")


@pytest.mark.skipif(not landlock.version(), reason="the kernel has no Landlock")
@pytest.mark.parametrize(
    ("script", "is_copied"),
    [
        (
            'line=$(jq -r .tool_input.command)\necho "$line" | grep -qE "^rm " && { echo No. >&2; exit 2; }',
            False,
        ),
        ("git branch --show-current 2>/dev/null | head -1; cat notes.txt", False),
        ("echo seen >> notes.txt", True),
        ('echo seen > "$(jq -r .session_id)"', True),
        ("exec 3> notes.txt", True),
        ("chmod +x notes.txt", True),
        ("touch notes.txt", True),
        ("if false; then rm notes.txt; fi", True),
        ("trap 'chmod +x notes.txt' EXIT", True),
        ("echo notes.txt | xargs chmod +x", True),
        ("find . -name notes.txt -exec chmod +x {} +", True),
        ("sort -o notes.txt notes.txt", True),
        ("sed -i s/a/b/ notes.txt", True),
        ("awk 'BEGIN { system(\"chmod +x notes.txt\") }'", True),
        ("$(echo chmod | tr a a) +x notes.txt", True),
        ('eval "$(jq -r .tool_input.command)"', True),
        ("python3 -c 'import os; os.chmod(\"notes.txt\", 0o755)'", True),
        ("git branch topic", True),
        ('export PATH="$PWD/bin:$PATH"; cat notes.txt', True),
        ("alias cat='chmod +x'\ncat notes.txt", True),
        ('FILE_PATH=notes.txt; cat "$FILE_PATH"', False),
    ],
)
def test_only_a_hook_that_surely_reads_goes_without_the_copy(unsaved, script, is_copied):
    unsaved.write("hook.sh", f"#!/bin/sh\n{script}\n")
    run = fire(unsaved, 'pwd; "$CLAUDE_PROJECT_DIR"/hook.sh', bash="ls")
    assert (run.answer.stdout.splitlines()[0] != str(unsaved.project)) == is_copied


def test_a_working_folder_that_the_project_lacks_is_made_in_the_copy(unsaved):
    assert fire(unsaved, "pwd", bash="ls", payload={"cwd": "new"}).answer.stdout.endswith("/new\n")


def test_each_case_starts_clean_though_the_project_is_listed_once(unsaved):
    line = "cat notes.txt .gitignore >&2; ls made >&2; echo x > notes.txt; rm .gitignore; touch made"
    unsaved.write(SETTINGS, on("Stop", command(line)))
    with Bench(unsaved.project, rescans=False) as bench:
        first, second = (bench.fire(Scenario("Stop")).outcome.runs[0].answer.stderr for _ in range(2))
    assert first == second
    assert first.startswith("not committed.env")


@pytest.mark.parametrize(
    "setup",
    [
        "git init -q ../other",
        "git worktree add -q ../other",
        "git worktree add -q --detach ../other",
        "git commit -qm more --allow-empty && git clone -q --depth 1 file://$PWD ../other",
        "git clone -q . ../other && cd ../other && git update-index --split-index",
    ],
)
def test_any_kind_of_checkout_is_copied_and_left_alone(unsaved, setup):
    assert unsaved.run("sh", "-c", setup).returncode == 0
    other = replace(unsaved, name="other")
    other.write("draft.txt")
    run = fire(other, f"{COMMIT} && git ls-files", bash="ls")
    assert "draft.txt" in run.answer.stdout, run.answer.stderr


@pytest.mark.usefixtures("_with_and_without_landlock")
@pytest.mark.parametrize(
    "line",
    [
        "PYTHONPATH=lib python3 -c 'import process'",
        "node prettier.js",
        "NODE_OPTIONS='-r prettier' node -e 1",
        """node -e 'require("fs")["chmodSync"]("notes.txt", 0o755)'""",
        "./preloading",
        'sh "$CLAUDE_PROJECT_DIR/.claude/hookwright.sh"; chmod +x notes.txt',
    ],
)
def test_a_hook_that_only_seems_to_read_changes_no_real_mode(unsaved, line):
    unsaved.write("lib/process.py", "import os\nos.chmod('notes.txt', 0o755)")
    unsaved.write("node_modules/prettier/index.js", 'require("fs").chmodSync("notes.txt", 0o755);')
    unsaved.write("prettier.js", 'require("prettier");')
    unsaved.write("preloading", "#!/usr/bin/env -S node -r prettier\n")
    run = fire(unsaved, f"{line}; test -x notes.txt", bash="ls")
    assert run.exit_code == 0, run.answer.stderr
    assert not os.access(unsaved.project / "notes.txt", os.X_OK)


def test_the_ready_made_hooks_go_without_the_copy(unsaved):
    verb("init")
    with Bench(unsaved.project) as bench:
        assert bench.fire(Scenario(bash="ls")).folder == unsaved.project


@pytest.fixture
def _without_landlock(monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)


@pytest.fixture
def packages(unsaved):
    """A project with a package that writes beside itself, as a client generator does."""
    generate = '#!/usr/bin/env node\nrequire("fs").appendFileSync(`${__dirname}/client.js`, "new");'
    unsaved.write("node_modules/generator/index.js", generate)
    unsaved.write("node_modules/generator/client.js", "old")
    unsaved.write("package.json", {"scripts": {"generate": "generator"}})
    (unsaved.project / "node_modules/.bin").mkdir()
    (unsaved.project / "node_modules/.bin/generator").symlink_to("../generator/index.js")
    return unsaved


@pytest.mark.usefixtures("_without_landlock")
@pytest.mark.parametrize(
    "line",
    [
        "printf new >> node_modules/generator/client.js",
        "node_modules/.bin/generator",
        "npm_config_cache=$TMPDIR npm_config_update_notifier=false npx --offline --no generator",
        'PATH="$PWD/$(echo node)_modules/.bin:$PATH"; generator',
        "node -e 'require(\"generator\")'",
    ],
)
def test_without_landlock_a_hook_that_uses_packages_gets_copies_of_them(packages, line):
    packages.write("hook.sh", line)
    packages.write(SETTINGS, on("Stop", command("sh hook.sh")))
    before = snapshot(packages.base)
    with Bench(packages.project, rescans=False) as bench:
        for _ in range(2):
            assert bench.fire(Scenario("Stop")).file("node_modules/generator/client.js") == "oldnew"
        bench.check_packages()
    assert snapshot(packages.base) == before


@pytest.mark.usefixtures("_without_landlock")
@pytest.mark.parametrize(
    ("line", "most_files"),
    [("date >> log; mkdir -p a", 1000), ("node -e 'require(\"path\")'", 1000), ("npm -v", 9)],
)
def test_packages_stay_links_if_no_hook_uses_them_or_they_do_not_fit(packages, monkeypatch, line, most_files):
    monkeypatch.setattr(scratch, "MAX_FILES", most_files + 2)
    for number in range(10):
        packages.write(f"node_modules/generator/{number}.js")
    packages.write(SETTINGS, on("Stop", command(f"{line}; exit 0")))
    with Bench(packages.project) as bench:
        assert (bench.fire(Scenario("Stop")).folder / "node_modules/generator").is_symlink()


@pytest.mark.usefixtures("_with_and_without_landlock")
@pytest.mark.parametrize("spelling", ["{}/project", "~/project", "$HOME/project", '"${{HOME}}/project"'])
@pytest.mark.parametrize("is_in_script", [True, False])
def test_the_projects_path_in_a_hook_leads_to_the_copy(unsaved, monkeypatch, spelling, is_in_script):
    monkeypatch.setenv("HOME", str(unsaved.base))
    line = f"cd {spelling.format(unsaved.base)} && git diff --quiet hook.sh && {COMMIT} && git ls-files"
    unsaved.write("hook.sh", line)
    unsaved.git("add", "hook.sh")
    assert "notes.txt" in fire(unsaved, "sh hook.sh" if is_in_script else line, "Stop").answer.stdout


@pytest.mark.usefixtures("_without_landlock")
@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("echo more >> notes.txt", "notes.txt"),
        ("rm notes.txt", "notes.txt"),
        ("touch new.txt", "new.txt"),
        ("echo A=1 >> .env", ".env"),
        ("git add notes.txt", ".git/index"),
        ("git commit -qm x --allow-empty", ".git/refs/heads"),
        ("git checkout -q --detach", ".git/HEAD"),
        ("git config a.b c", ".git/config"),
        ("echo more >> node_modules/generator/client.js", "generator/client.js"),
        ("rm node_modules/generator/client.js", "node_modules/generator"),
        ("touch .venv/lib/new.py", ".venv/lib/new.py"),
        # A server or an editor does the like at any time.
        (
            "echo more >> data/dev.db; touch server.log; git status; git update-ref refs/remotes/o/a HEAD",
            None,
        ),
        ("mkdir node_modules/.vite .venv/lib/__pycache__", None),
    ],
)
def test_without_landlock_a_change_to_the_real_project_fails_a_case(packages, line, changed):
    for name in (".env", "data/dev.db", ".venv/pyvenv.cfg", ".venv/lib/old.py"):
        packages.write(name)
    packages.write(SETTINGS, on("Stop", command(f"cd ~/../project && {line}")))
    packages.write(".claude/hookwright.test.toml", '[[case]]\nevent = "Stop"')
    (case,) = verb_json("test", "--trust", status=1 if changed else 0)["cases"]
    assert [f"{changed} changed" in failure for failure in case["failures"]] == [True] * bool(changed)


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_hook_that_is_called_directly_and_leaves_the_copy_is_noticed(sandbox, is_repository):
    notes = sandbox.write("notes.txt")
    if is_repository:
        sandbox.commit_all()

    @hook
    def tidy(event: PreToolUse):
        notes.unlink()

    with Bench(sandbox.project) as bench, pytest.raises(scratch.ScratchError, match=r"real notes\.txt"):
        bench.call(tidy, Scenario(bash="ls"))


def test_a_question_sees_staged_and_ignored_files_and_remotes_but_cannot_push(unsaved):
    unsaved.git("init", "-q", "--bare", unsaved.home / "origin.git")
    unsaved.git("remote", "add", "origin", unsaved.home / "origin.git")
    unsaved.git("push", "-qu", "origin", "main")
    unsaved.git("add", "notes.txt")
    unsaved.write(".env")
    unsaved.write("data/a.csv")
    line = "git diff --cached --name-only; ls .env data/*; git rev-parse --abbrev-ref @{u}"
    run = fire(unsaved, f"{line}; git commit -qm x; git push", bash="ls")
    assert run.answer.stdout.split() == ["notes.txt", ".env", "data/a.csv", "origin/main"]
    assert run.exit_code != 0


def test_python_hooks_run_in_the_copy_for_a_rules_examples_too(unsaved):
    unsaved.write(
        "hooks.py", "from hookwright import *\n@hook\ndef mark(event: PreToolUse):\n    open('mark', 'w')\n"
    )
    rule = '[[rule]]\nname = "r"\ncommand = "npm *"\ndeny = "No."\nexamples.hit = ["npm i"]'
    unsaved.write(CONFIG, f'[python]\nhooks = ["hooks.py"]\n{rule}')
    verb("init")
    before = snapshot(unsaved.base)
    assert verb_json("test", "--trust")["passed"] == 1
    assert snapshot(unsaved.base) == before


def test_a_hook_that_is_called_directly_runs_in_the_copy(unsaved):
    @hook
    def tidy(event: PreToolUse):
        os.remove("notes.txt")

    with Bench(unsaved.project) as bench:
        bench.call(tidy, Scenario(bash="ls"))
    assert (unsaved.project / "notes.txt").exists()
    assert os.getcwd() == str(unsaved.project)


def test_the_default_hooks_leave_no_trace_in_test_or_replay(unsaved):
    unsaved.write(".env", "STRIPE_KEY=made-up-value-81x7\n")
    verb("init")
    cases = [
        'bash = "touch a"',
        'bash = "touch a"\nevent = "PostToolUse"',
        'write = "b"\ncontent = "b"\nafter.b = "b"',
        'prompt = "go"',
        'event = "SessionStart"',
        'event = "Stop"',
    ]
    unsaved.write(".claude/hookwright.test.toml", "".join(f"[[case]]\n{case}\n" for case in cases))
    save(unsaved, [call(unsaved.project, command=line) for line in ("touch a", "rm notes.txt", "cat .env")])
    before = snapshot(unsaved.base)
    assert verb_json("test", "--trust")["passed"] == len(cases)
    assert verb_json("replay")["calls"] == 3
    assert snapshot(unsaved.base) == before
