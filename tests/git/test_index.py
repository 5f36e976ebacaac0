import pytest

from hookwright.git.index import Index

FILES = ["a.txt", "lib/a.txt", "lib/deep/b.txt", "other/é/c.txt", "z.txt"]
PREFIXES = ["a.txt", "lib", "lib/a.txt", "lib/deep", "lib/deep/b.txt", "other", "z.txt", "absent"]


@pytest.fixture(params=["sha1", "sha256"])
def index(request, sandbox):
    sandbox.git("init", "-q", f"--object-format={request.param}")
    for name in FILES:
        sandbox.write(name, name)
    sandbox.git("add", "-A")
    return lambda: Index(str(sandbox.project / ".git"))


@pytest.mark.parametrize(
    "flags",
    [["--assume-unchanged"], ["--skip-worktree"], ["--assume-unchanged", "--skip-worktree"]],
    ids=" ".join,
)
def test_only_the_paths_around_a_flagged_file_may_be_overlooked(sandbox, index, flags):
    for name in FILES:
        for flag in flags:
            sandbox.git("update-index", flag, name)
        assert list(filter(index().may_overlook, PREFIXES)) == list(filter(name.startswith, PREFIXES))
        for flag in flags:
            sandbox.git("update-index", flag.replace("--", "--no-"), name)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_flag_is_found_on_a_file_that_is_only_to_be_added(sandbox, index, flag):
    sandbox.write("new.txt")
    sandbox.git("add", "--intent-to-add", "new.txt")
    sandbox.git("update-index", flag, "new.txt")
    assert index().may_overlook("new.txt")


@pytest.mark.parametrize("option", ["--index-version=4", "--split-index"])
def test_an_index_that_does_not_spell_out_its_paths_rules_out_nothing(sandbox, index, option):
    assert index().may_hold("deep/")
    assert not index().may_hold("absent")
    sandbox.git("update-index", option)
    assert index().may_hold("absent")
    assert index().may_overlook("absent")


def test_the_whole_tree_and_names_that_a_disk_may_spell_otherwise_are_left_to_git(index):
    assert index().may_overlook("")
    assert index().may_overlook("other/é")
