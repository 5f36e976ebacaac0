"""The git commands that replace or remove files in the work tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from hookwright.catalog.generated import is_generated
from hookwright.catalog.regenerable import is_lock_file
from hookwright.guard.effects import NAMED, SAVE_MAY_FAIL, Copy, Delete, Effect, Harm, Run, Save, listed
from hookwright.guard.git_call import GitCall
from hookwright.guard.repository import Entry, pathspec_test
from hookwright.guard.rules.git.history import moved_branch
from hookwright.shell import Argument
from hookwright.system.patterns import matches_path

_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_PATHS_IN_FILE = "--pathspec-from-file"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_RESETS_BRANCH = ("-B", "-C", "--force-create")


def _discarded(
    call: GitCall, words: Sequence[Argument] | None, goes: Callable[[Entry], bool]
) -> Iterator[Effect]:
    """The harm of undoing the changes within some pathspecs or, with None, in the whole tree."""
    yield from call.out_of_sight("uncommitted changes")
    if call.repository is None:
        return
    specs = [call.repository.root] if words is None else call.pathspecs(words)
    excluded = [word.lstrip(":!^") for word in words or () if word.startswith((":!", ":^"))]
    context = call.context
    copies = (path for save in context.earlier.saves if save.action == "copy" for path in save.paths)
    is_backed_up = pathspec_test([*map(context.located, copies)])

    def is_lost(entry: Entry) -> bool:
        path = entry.path
        left_out = any(matches_path(pattern, path[len(call.folder) :]) for pattern in excluded)
        return entry.tracked and goes(entry) and not (left_out or is_backed_up(path) or _is_remade(path))

    lost = [*filter(is_lost, call.entries(specs))] or [*filter(is_lost, call.overlooked(specs))]
    named = set(specs) if words is not None and all(word.known for word in words) else set()
    if paths := [e.path for e in lost if not (e.path in named and _is_agents_work(e.path, call))]:
        consequence = f"discard the uncommitted changes to {listed(map(context.show, paths))}"
        instead = "Set them aside with git stash, which can be undone."
        if context.earlier.has_doubtful_save:
            instead = SAVE_MAY_FAIL
        elif any(path not in named and _is_agents_work(path, call) for path in paths[:NAMED]):
            instead += " The agent's own edits may be reverted by naming their files."
        # Undoing one named file may be just what the user asked for.
        yield Harm("git-discard", consequence, instead, "ask" if named.issuperset(paths) else "deny")
    yield from _in_submodules(call, specs)


def _is_agents_work(path: str, call: GitCall) -> bool:
    if not call.context.session:
        return False
    from hookwright.guard.session import Session

    return Session(call.context).may_revert(path)


def _is_remade(path: str) -> bool:
    return is_lock_file(path) or is_generated(path)


def _in_submodules(call: GitCall, specs: Sequence[str]) -> Iterator[Run]:
    repository, has = call.repository, call.command.has_flag
    if repository is None or not repository.submodules or has("--no-recurse-submodules"):
        return
    # The last value of the setting is our own.
    if has("--recurse-submodules") or "true" in repository.git.config.get("submodule.recurse", ())[-2:]:
        for folder in filter(pathspec_test(specs), repository.submodules):
            yield Run("git reset --hard --recurse-submodules", Argument(folder))


def resolutions(call: GitCall, words: Sequence[Argument] | None = None) -> Iterator[Harm]:
    """The harm of throwing away conflicts that were worked out by hand, in some paths or in all."""
    repository = call.repository
    if repository is None or call.is_scratch or not repository.is_in(*_UNFINISHED):
        return
    specs = call.pathspecs(words) if words else [repository.root]
    if lost := [path for path in filter(pathspec_test(specs), repository.resolved()) if not _is_remade(path)]:
        consequence = f"discard the resolved conflicts in {listed(map(call.context.show, lost))}"
        yield Harm("git-discard", consequence, "Finish with --continue, or copy those files first.", "ask")


def aborted(call: GitCall) -> Iterator[Effect]:
    """Giving up a merge, pick or rebase. A rebase also resets the files that were edited meanwhile."""
    if call.command.has_flag("--abort", "--skip"):
        yield from resolutions(call)
        if (
            call.verb == "rebase"
            and call.repository
            and call.repository.is_in("rebase-merge", "rebase-apply")
        ):
            yield from _discarded(call, None, lambda entry: entry.unstaged and not entry.conflicted)


revert = am = aborted


def merge(call: GitCall) -> Iterator[Effect]:
    """What the line merges is held by the current branch from then on."""
    yield from aborted(call)
    for revision in call.command.operands():
        yield from call.changes("anchor", revision)


def cherry_pick(call: GitCall) -> Iterator[Effect]:
    """Picking a branch takes only its last commit, which is all of it if it has no other of its own."""
    yield from aborted(call)
    repository = call.repository
    if repository is None or call.command.has_flag("-n", "--no-commit"):
        return
    for name in call.command.operands():
        if name in repository.branches and repository.stranded([f"refs/heads/{name}"], [name]) == 1:
            yield from call.changes("anchor", name)


def rebase(call: GitCall) -> Iterator[Effect]:
    """`git rebase --exec LINE` runs the line on commit after commit."""
    yield from aborted(call)
    yield from (Run(line, call.command.cwd) for line in call.command.values("-x", "--exec"))


def _any_change(entry: Entry) -> bool:
    return True


def reset(call: GitCall) -> Iterator[Effect]:
    """`--hard` and `--merge` touch the files. The other modes keep the changes of the commits they undo."""
    if call.command.has_flag("--hard"):
        yield from _discarded(call, None, _any_change)
    elif call.command.has_flag("--merge"):
        yield from resolutions(call)
        if call.repository and not call.repository.is_in(*_UNFINISHED, "SQUASH_MSG"):
            yield from _discarded(call, None, lambda entry: entry.staged and not entry.conflicted)
    elif not call.command.has_flag("--soft", "--keep"):
        yield from _unstaged(call)
    targets = call.command.operands()
    if call.command.has_flag("--hard", "--keep", "--merge") and call.repository and targets:
        yield from moved_branch(call, call.repository.branch, targets[0])


def _unstaged(call: GitCall) -> Iterator[Save]:
    """What leaves the index is no longer safe from `git checkout -- .`."""
    if call.repository:
        paths = [word for word in call.command.operands() if word.known and _is_path(call, word)]
        yield Save(call.repository.root, "unstage", call.pathspecs(paths), "staged")


def checkout(call: GitCall) -> Iterator[Effect]:
    """`git checkout`, which switches branches or restores paths."""
    command = call.command
    operands = command.operands()
    if "--" in command.args:
        paths = list(command.args[command.args.index("--") + 1 :])
    elif command.has_flag(*_NEW_BRANCH, "--detach", "-t", "--track") or not operands:
        paths = []
    else:
        paths = operands if _is_path(call, operands[0]) else operands[1:]
    if not (paths or command.has_flag(_PATHS_IN_FILE)):
        yield from switch(call)
    elif not command.has_flag("-p", "--patch"):
        yield from _restored(call, paths, from_index=len(paths) == len(operands))


def _is_path(call: GitCall, word: Argument) -> bool:
    if not word.known:
        return any(
            inner.program != "git" or "--name-only" in inner.args or "ls-files" in inner.args
            for part in word.unknowns
            for inner in part.commands[:1]
        )
    if word in (".", "..") or word.startswith(":") or "*" in word:
        return True
    repository = call.repository
    return bool(repository and os.path.lexists(f"{call.folder}/{word}") and word not in repository.branches)


def _restored(call: GitCall, paths: Sequence[Argument], from_index: bool) -> Iterator[Effect]:
    resolves = call.command.has_flag("--ours", "--theirs", "-m", "--merge", "--conflict")

    def goes(entry: Entry) -> bool:
        return (entry.unstaged or not from_index) and not (entry.conflicted and (resolves or not from_index))

    if resolves or not from_index:
        yield from resolutions(call, paths)
    yield from _discarded(call, None if call.command.has_flag(_PATHS_IN_FILE) else paths, goes)


def restore(call: GitCall) -> Iterator[Effect]:
    """`git restore`. With `--staged` alone it leaves the files as they are."""
    command = call.command
    staged = command.has_flag("-S", "--staged")
    if command.has_flag("-p", "--patch"):
        return
    if not staged or command.has_flag("-W", "--worktree"):
        yield from _restored(call, command.operands(), from_index=not staged)
    else:
        yield from _unstaged(call)


def switch(call: GitCall) -> Iterator[Effect]:
    """Later commands of the line, such as a bare push, act on the new branch."""
    command, repository = call.command, call.repository
    if command.has_flag("-f", "--force", "--discard-changes"):
        yield from _discarded(call, None, _any_change)
    operands, created = command.operands(), command.value(*_NEW_BRANCH)
    if repository is None or not (created or operands):
        return
    if created and command.has_flag(*_RESETS_BRANCH):
        yield from moved_branch(call, created, operands[0] if operands else "HEAD")
    branch: str | None = created or operands[0]
    if created and operands:
        yield from call.changes("track", created, operands[0])
    elif created:
        yield from call.changes("anchor", "HEAD")
    elif branch == "-":
        branch = repository.previous_branch or repository.last_left()
    elif command.has_flag("-t", "--track"):
        branch = operands[0].partition("/")[2]
    elif command.has_flag("-d", "--detach"):
        branch = None
    yield from call.changes("switch", branch)


def clean(call: GitCall) -> Iterator[Effect]:
    """`git clean` deletes what git does not track, which is then weighed like any other deletion."""
    command = call.command
    has = command.has_flag
    if has("-n", "--dry-run", "-i", "--interactive"):
        return
    if not has("-f", "--force") and call.setting("clean.requireforce") != "false":
        return
    yield from call.out_of_sight("untracked files")
    operands, spared = command.operands(), command.values("-e", "--exclude")
    for entry in call.entries(call.pathspecs(operands) or [call.folder]):
        folder = os.path.isdir(entry.path)
        relative = entry.path[len(call.folder) :] + ("/" if folder else "")
        kind_goes = entry.ignored if has("-X") else entry.untracked or (entry.ignored and has("-x"))
        is_spared = any(matches_path(pattern.lstrip("!"), relative) for pattern in spared)
        if kind_goes and not is_spared and (not folder or has("-d", "-X") or operands or relative == "/"):
            # With -X, git takes the whole ignored folder around a path that it is given.
            whole = entry.top if has("-X") and entry.top else entry.path
            yield Delete(Argument(whole), recursive=True, swept=True)


def read_tree(call: GitCall) -> Iterator[Effect]:
    """`git read-tree --reset -u` is a hard reset."""
    if call.command.has_flag("--reset") and call.command.has_flag("-u"):
        yield from _discarded(call, None, _any_change)


def checkout_index(call: GitCall) -> Iterator[Effect]:
    """`git checkout-index -f` restores files from the index."""
    command = call.command
    if command.has_flag("-f", "--force") and not command.has_flag("--prefix"):
        yield from _restored(call, command.operands() or [Argument(".")], from_index=True)


def apply(call: GitCall) -> Iterator[Effect]:
    """A patch changes its files."""
    from hookwright.guard.rules.writers import patched

    if not call.command.has_flag("--check", "--stat", "--numstat", "--cached"):
        yield from patched(call.command, call.context)


def rm(call: GitCall) -> Iterator[Effect]:
    """`git rm` takes only tracked files, and refuses changed ones unless it is forced."""
    command = call.command
    if command.has_flag("--cached", "-n", "--dry-run") or call.is_scratch:
        return
    specs = call.pathspecs(command.operands())
    if command.has_flag("-f", "--force") or not any(entry.tracked for entry in call.entries(specs)):
        yield from (Delete(Argument(file), recursive=os.path.isdir(file)) for file in call.tracked(specs))


def mv(call: GitCall) -> Iterator[Effect]:
    """`git mv` replaces a file only when forced."""
    command = call.command
    *sources, target = command.operands() or [Argument()]
    if not command.has_flag("-n", "--dry-run"):
        forced = command.has_flag("-f", "--force")
        yield from (
            Copy(command.path(word), command.path(target), moves=True, replaces=forced) for word in sources
        )
