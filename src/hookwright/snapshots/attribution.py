"""Attributes a change to the agent or the user, from the calls that were running. Pure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hookwright.catalog.regenerable import is_output_folder, is_typed
from hookwright.snapshots.model import Actor, Call, Difference, parent_of

NOBODY = Call("", "")
OVERLAP = "overlap"
BEHIND = ("background", "overdue")
"""The states of calls that may be writing while the agent and the user go on."""


class Author(NamedTuple):
    actor: Actor
    call: Call = NOBODY


def authors(differences: Iterable[Difference], calls: Sequence[Call]) -> dict[Author, list[Difference]]:
    """The differences, grouped by who made them."""
    reaches = {call: _reach(call) for call in calls if call.state not in BEHIND}
    background = [call for call in calls if call.state in BEHIND]
    grouped: dict[tuple[Call, ...], list[Difference]] = {}
    for difference in differences:
        able = tuple(
            call for call, reach in reaches.items() if not reach or difference.key.casefold() in reach
        )
        if not able and not background and difference.after is None:
            # A file tool is not given what an editor saves meanwhile. But a deletion is safe to take back.
            able = tuple(call for call in reaches if call.state == "running" and call.actor == "agent")
        # An undo holds the store's lock, so it knows its own changes even inside an agent's call.
        grouped.setdefault(tuple(call for call in able if call.actor == "undo")[-1:] or able, []).append(
            difference
        )
    by_author: dict[Author, list[Difference]] = {}
    for able, group in grouped.items():
        author = _author(able, background)
        only_tests = author.actor == "agent" and all(call.only_tests for call in able)
        for difference in group:
            if only_tests and _may_be_a_save(difference):
                by_author.setdefault(Author("unknown", _one_of(able, "background")), []).append(difference)
            else:
                by_author.setdefault(author, []).append(difference)
    return by_author


def _may_be_a_save(difference: Difference) -> bool:
    """Whether it is what an editor does, and a test seldom: writing source code or a document."""
    key, _, after = difference
    if not (after and after.is_file and is_typed(key)):
        return False
    return key.startswith("./") and not any(map(is_output_folder, key.split("/")[1:-1]))


def _reach(call: Call) -> set[str]:
    """The files that a call is limited to, with the folders that it may make for them."""
    reach = set()
    for key in map(str.casefold, call.files):  # A disk may ignore case.
        while key and key not in reach:
            reach.add(key)
            key = parent_of(key)
    return reach


def _author(able: Sequence[Call], background: Sequence[Call]) -> Author:
    if not able:
        return Author("unknown", _one_of(background, "background")) if background else Author("user")
    # The user was asked about such a call and may have refused it, and then edited.
    is_doubtful = any(call.state == "asked" for call in able)
    call = able[0] if len(able) == 1 else _one_of(able, OVERLAP)
    return Author("unknown" if is_doubtful else able[0].actor, call)


def _one_of(calls: Sequence[Call], tool: str) -> Call:
    sessions = {call.session for call in calls}
    summary = "  or  ".join(
        dict.fromkeys(call.summary for call in sorted(calls, key=lambda call: call.started))
    )
    return Call(
        sessions.pop() if len(sessions) == 1 else "", "", tool, summary, started=min(c.started for c in calls)
    )
