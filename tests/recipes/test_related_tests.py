from concurrent.futures import ThreadPoolExecutor

import pytest

from hookwright.recipes import related_tests
from hookwright.recipes.related_tests import edit
from tests.support.agent import Agent, need, write, write_all
from tests.support.launching import told, wait_until

# A pytest that waits to be released, and that notices a second run beside it.
SLOW_PYTEST = """#!/bin/sh
mkdir running || touch overlap
content=$(cat app.py); echo "$content" >> runs
until [ -e release ]; do sleep 0.02; done
rmdir running; echo "FAILED test_app.py::test_$content"; exit 1
"""


@pytest.fixture(autouse=True)
def _no_settling(monkeypatch):
    monkeypatch.setattr(edit, "SETTLE", 0)


def agent_in(project, **options):
    return Agent(project, related_tests.hooks(related_tests.Options(**options)))


def with_pytest(sandbox, script, **options):
    return agent_in(write_all(sandbox.project, {".venv/bin/pytest": script, "test_app.py": ""}), **options)


def break_file(agent, path):
    return agent.edit(path, path.read_text().replace("a + b", "a - b"))


def test_a_failure_is_named_and_its_fix_gets_one_line(monorepo, worktree):
    write(worktree / "api/tests/test_other.py", "def test_other(): assert False\n")
    agent, path = agent_in(monorepo), worktree / "api/app.py"
    good = path.read_text()
    message = told(break_file(agent, path))
    assert message.startswith("The tests of api/app.py fail")
    assert "- tests/test_app.py::test_add\n\n" in message
    assert told(agent.edit(path, good)) == "The tests of api/app.py pass again."
    assert agent.edit(path, good + "\n") == {}


def test_vitest_runs_the_exact_path_and_no_longer_one(monorepo):
    source = monorepo / "web/src"
    test = (source / "cart.test.ts").read_text().replace("./cart", "./[id]")
    decoys = ["old/src/(shop)/[id].test.ts", "mysrc/(shop)/[id].test.ts", "src/(shop)/[id].test.tsx"]
    write_all(monorepo / "web", dict.fromkeys(decoys, "throw Error('decoy')\n"))
    write_all(source / "(shop)", {"[id].tsx": (source / "cart.ts").read_text(), "[id].test.ts": test})
    message = told(break_file(agent_in(monorepo), source / "(shop)/[id].tsx"))
    assert "\n- src/(shop)/[id].test.ts > adds up\n\n" in message
    assert "decoy" not in message


def test_go_runs_the_functions_of_the_files_own_test(monorepo):
    need("go")
    other = 'package svc\n\nimport "testing"\n\nfunc TestAddMore(t *testing.T) { t.Fatal("decoy") }\n'
    write(monorepo / "svc/b_test.go", other)
    message = told(break_file(agent_in(monorepo), monorepo / "svc/a.go"))
    assert "\n- TestAdd\n\n" in message
    assert "decoy" not in message


@pytest.mark.parametrize("name", ["api/untested.py", "web/src/untested.ts", "README.md", "../app.py"])
def test_a_file_without_tests_is_passed_over(monorepo, name):
    assert agent_in(monorepo).edit(name, "broken(") == {}


def test_six_edits_make_two_runs_in_turn_and_one_report_on_the_last_content(sandbox):
    agent, runs = with_pytest(sandbox, SLOW_PYTEST), sandbox.project / "runs"
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(agent.edit, "app.py", "first")]
        wait_until(runs.exists)
        for number in range(2, 7):
            sandbox.write("app.py", f"edit{number}")
            calls.append(pool.submit(agent.edit, "app.py"))
        sandbox.write("release")
    (report,) = [told(call.result()) for call in calls if call.result()]
    assert "test_edit6" in report
    assert runs.read_text().split() == ["first", "edit6"]
    assert not (sandbox.project / "overlap").exists()


def test_a_file_that_the_formatter_rewrote_meanwhile_is_tested_again(sandbox):
    script = SLOW_PYTEST.replace("until", "[ $content = tidy ] || echo tidy > app.py; touch release; until")
    assert "test_tidy" in told(with_pytest(sandbox, script).edit("app.py", "messy"))


@pytest.mark.parametrize(
    ("script", "says"),
    [("sleep 600", "ran out of time"), ("exit 127", "could not be started"), ("exit 1", "named no failing")],
)
def test_a_run_that_proves_nothing_is_no_failure(sandbox, script, says):
    timeout = 0.2 if "sleep" in script else 60
    reply = with_pytest(sandbox, f"#!/bin/sh\n{script}\n", timeout=timeout).edit("app.py", "")
    assert list(reply) == ["systemMessage"]
    assert says in reply["systemMessage"]
