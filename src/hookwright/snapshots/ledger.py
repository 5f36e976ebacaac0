"""The record of calls and steps."""

import json
import os
import time
from collections.abc import Sequence
from typing import Any

from hookwright.snapshots.manifest import range_below
from hookwright.snapshots.model import Actor, Call, Difference, Entry, Step, same
from hookwright.snapshots.store import Store

PROMPT = "prompt"

_WIDTH = len(Entry._fields)
_ABSENT = (None,) * _WIDTH
_STEP = ", ".join(Step._fields)
_DETAILS = ("tool", "summary", "agent", "files", "places", "actor", "questioned", "only_tests", "targets")
_UNDER = "(key = ? OR key >= ? AND key < ?)"
# A call that has ended stays for a moment, for the hooks that ask what it changed.
_SECONDS_KEPT = {"ended": 120, "running": 2 * 3600, "asked": 2 * 3600, "background": 24 * 3600}
_LONGEST_CALL = 15 * 60


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store

    def open_calls(self) -> list[Call]:
        """The calls that may still change files, oldest first.

        A session that is killed leaves its call open, which must not be given what the user does afterwards.
        """
        due = time.time() - _LONGEST_CALL
        return [
            call._replace(state="overdue")
            if call.state in ("running", "asked") and call.started < due
            else call
            for call in self._calls("state != 'ended' ORDER BY started")
        ]

    def call(self, session: str, id_: str) -> Call | None:
        return next(iter(self._calls("session = ? AND id = ?", session, id_)), None)

    def put_call(self, call: Call) -> None:
        details = json.dumps([getattr(call, name) for name in _DETAILS])
        row = (call.session, call.id, call.state, call.started, details)
        self._store.run("REPLACE INTO calls VALUES (?, ?, ?, ?, ?)", *row)

    def end_call(self, call: Call) -> None:
        """Close a call, and forget earlier ones that nobody will ask about."""
        stale = time.time() - _SECONDS_KEPT["ended"]
        self._store.run("DELETE FROM calls WHERE state = 'ended' AND started < ?", stale)
        self._store.run(
            "UPDATE calls SET state = 'ended' WHERE session = ? AND id = ?", call.session, call.id
        )

    def forget_old_calls(self) -> None:
        """Drop the calls of sessions that died without a word."""
        for state, seconds in _SECONDS_KEPT.items():
            self._store.run("DELETE FROM calls WHERE state = ? AND started < ?", state, time.time() - seconds)

    def add(self, actor: Actor, call: Call, differences: Sequence[Difference], *, review: bool) -> int:
        """File differences under the call's step, or under a new one. Returns the step's number."""
        number = self._step_to_extend(actor, call, differences)
        if number is None:
            number = self._store.run(
                "INSERT INTO steps (time, actor, session, call, tool, summary) VALUES (?, ?, ?, ?, ?, ?)",
                *(time.time(), actor, call.session, call.id, call.tool, _storable(call.summary)),
            ).lastrowid
            assert number
        else:
            earlier = {each.key: each.before for each in self.differences(number)}
            differences = [each._replace(before=earlier.get(each.key, each.before)) for each in differences]
        for key, before, after in differences:
            if same(before, after):
                self._store.run("DELETE FROM changes WHERE step = ? AND key = ?", number, os.fsencode(key))
            else:
                row = (number, os.fsencode(key), *(before or _ABSENT), *(after or _ABSENT))
                self._store.run(f"REPLACE INTO changes VALUES ({', '.join('?' * len(row))})", *row)
        if not self._store.value("SELECT 1 FROM changes WHERE step = ? LIMIT 1", number):
            self._store.run("DELETE FROM steps WHERE number = ?", number)
        elif review:
            self._store.run("UPDATE steps SET to_review = 1 WHERE number = ?", number)
        return number

    def step(self, number: int) -> Step | None:
        return next(iter(self.steps("number = ?", number)), None)

    def steps(
        self, condition: str = "1", *values: object, keys: Sequence[str] = (), limit: int = -1
    ) -> list[Step]:
        """The steps that meet an SQL condition and changed something at or below `keys`, newest first."""
        if keys:
            condition += f" AND EXISTS (SELECT 1 FROM changes WHERE step = number AND ({_any_under(keys)}))"
        query = f"SELECT {_STEP} FROM steps WHERE {condition} ORDER BY number DESC LIMIT ?"
        return [Step(*row) for row in self._store.run(query, *values, *_bounds(keys), limit)]

    def steps_of(self, call: Call) -> list[Step]:
        """A call's steps, newest first. Some hosts use an id again, so the time counts too."""
        first = self._store.value(
            "SELECT number FROM steps WHERE time < ? ORDER BY number DESC LIMIT 1", call.started
        )
        return self.steps("number > ? AND session = ? AND call = ?", first or 0, call.session, call.id)

    def differences(self, number: int, keys: Sequence[str] = ()) -> list[Difference]:
        """What a step changed, at or below `keys` if there are any."""
        query = f"SELECT * FROM changes WHERE step = ? AND ({_any_under(keys) or 1}) ORDER BY key"
        return [
            Difference(os.fsdecode(row[1]), _entry(row[2 : 2 + _WIDTH]), _entry(row[2 + _WIDTH :]))
            for row in self._store.run(query, number, *_bounds(keys))
        ]

    def changed_keys(self) -> list[str]:
        """Every path that a step has changed."""
        return [os.fsdecode(key) for (key,) in self._store.run("SELECT DISTINCT key FROM changes")]

    def contents_of(self, key: str, *, largest: int) -> list[bytes]:
        """The ids of the contents that a path has had in any step."""
        query = """SELECT old_content FROM changes WHERE key = ?1 AND old_size <= ?2
            UNION SELECT new_content FROM changes WHERE key = ?1 AND new_size <= ?2"""
        return [id_ for (id_,) in self._store.run(query, os.fsencode(key), largest)]

    def latest(self) -> int:
        return self._store.value("SELECT max(number) FROM steps") or 0

    def mark(self, session: str, name: str) -> int:
        """The last step that a reader has seen, or that came before the session's prompt."""
        return self._store.value("SELECT step FROM marks WHERE session = ? AND name = ?", session, name) or 0

    def set_mark(self, session: str, name: str) -> None:
        self._store.run("REPLACE INTO marks VALUES (?, ?, ?, ?)", session, name, self.latest(), time.time())

    def _calls(self, condition: str, *values: object) -> list[Call]:
        calls = []
        for session, id_, state, started, details in self._store.run(
            f"SELECT * FROM calls WHERE {condition}", *values
        ):
            given: list[Any] = [
                tuple(each) if isinstance(each, list) else each for each in json.loads(details)
            ]
            fields = dict(zip(_DETAILS, given, strict=False))
            calls.append(Call(session, id_, state=state, started=started, **fields))
        return calls

    def _step_to_extend(self, actor: Actor, call: Call, differences: Sequence[Difference]) -> int | None:
        """The step that the call already has, unless a later one changed the same paths."""
        step = next(iter(self.steps_of(call)), None) if call.id else None
        if step is None or step.actor != actor or step.undone_by:
            return None
        later = {
            os.fsdecode(key)
            for (key,) in self._store.run("SELECT key FROM changes WHERE step > ?", step.number)
        }
        return step.number if later.isdisjoint(each.key for each in differences) else None


def _entry(columns: Sequence[Any]) -> Entry | None:
    return None if columns[0] is None else Entry(*columns)


def _any_under(keys: Sequence[str]) -> str:
    return " OR ".join([_UNDER] * len(keys))


def _bounds(keys: Sequence[str]) -> list[bytes]:
    return [bound for key in keys for bound in (os.fsencode(key), *range_below(key))]


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
