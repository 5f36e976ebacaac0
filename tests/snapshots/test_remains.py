"""What an undo does about the files that it has no copy of, or that are a running program's."""

import pytest

from tests.support.undoing import git_state, tree
from tests.support.verbs import verb


@pytest.fixture
def _limits(sandbox):
    (sandbox.home / ".claude/hookwright.toml").write_text('[undo]\nmax_file = "10 kB"\nskip = ["raw/"]\n')
    sandbox.write("big.csv", "".join(f"{number}\n" for number in range(4000)))
    sandbox.write("raw/a.csv", "1,2\n")
    sandbox.write("notes.md", "the user's\n")


@pytest.mark.usefixtures("_limits")
@pytest.mark.parametrize(
    ("lines", "stays"),
    [
        (["mkdir data; mv big.csv data"], "data/big.csv"),
        (["gzip big.csv"], "big.csv.gz"),
        (["cp big.csv copy.csv", "rm big.csv"], "copy.csv"),
        (["mv raw old"], "old/a.csv"),
    ],
)
def test_what_was_made_of_a_file_without_a_copy_stays(agent, sandbox, lines, stays):
    agent.run("mv notes.md NOTES.md")
    for line in lines:
        agent.run(line)
    assert f"{stays}: it may be all that is left of" in verb("undo", "--since", 1, status=1)
    assert {stays, "notes.md"} <= tree(sandbox.project).keys()
    assert not (sandbox.project / "NOTES.md").exists()


@pytest.mark.usefixtures("_limits")
def test_a_version_in_between_needs_no_copy(agent, sandbox):
    before = tree(sandbox.project)
    for line in ("cat big.csv >> notes.md; cp big.csv made", "echo 1 > notes.md; rm made"):
        agent.run(line)
    verb("undo", "--since", 1)
    assert tree(sandbox.project) == before


@pytest.mark.parametrize("then", ["true", "git -C moved commit -q --allow-empty -m More"])
def test_a_moved_repository_goes_back_with_its_reflog_and_lfs_objects(agent, sandbox, then):
    inner = sandbox.write("lib/file", "1").parent
    sandbox.commit_all("The user's", cwd=inner)
    sandbox.write("lib/file", "2"), sandbox.git("stash", cwd=inner)
    only_copy = sandbox.write("lib/.git/lfs/objects/ab/cd/abcd", "never pushed")
    before = git_state(sandbox, inner)
    agent.run("mv lib moved")
    agent.run(then)
    verb("undo", "--since", 1)
    assert only_copy.read_text() == "never pushed"
    assert "The user's" in sandbox.git("reflog", cwd=inner)
    assert git_state(sandbox, inner) == before
    assert not (sandbox.project / "moved").exists()


def test_a_running_servers_log_keeps_its_lines_and_does_not_hold_up_the_undo(agent, project, sandbox):
    with sandbox.write("dev.log", "started\n").open("a", buffering=1) as log:
        agent.run("rm notes.md; echo one >> dev.log; echo 1 > server.pid")
        agent.run("echo two >> dev.log")
        sandbox.write("server.pid", "2")
        verb("undo"), verb("undo")
        log.write("three\n")
    assert (project / "notes.md").exists()
    assert (project / "dev.log").read_text() == "started\none\ntwo\nthree\n"


def test_a_clash_says_how_to_go_further_back(agent, project, sandbox):
    agent.run("touch made"), agent.run("echo agent > notes.md")
    sandbox.write("notes.md", "user")
    assert "further back, run `hookwright undo 1`" in verb("undo", status=1)


def test_a_dependency_folder_that_is_committed_is_kept(either, sandbox):
    sandbox.write("ios/Pods/Kit/kit.m", "as released\n")
    sandbox.commit_all()
    sandbox.write("ios/Pods/Kit/kit.m", "patched\n")
    sandbox.write("Pods/Kit/kit.m", "not tracked\n")
    either.run("rm -r ios Pods")
    verb("undo")
    assert (sandbox.project / "ios/Pods/Kit/kit.m").read_text() == "patched\n"
    assert not (sandbox.project / "Pods").exists()
