"""Comparisons of text: decide those between constants, and note those of the tool's file path."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase

from hookwright.analysis.facts import FieldTest, PathTest
from hookwright.analysis.machine import Machine, Variable
from hookwright.analysis.values import (
    PAYLOAD,
    Field,
    Origin,
    PathEnd,
    Regex,
    Symbol,
    Value,
    is_known,
)


class Match(Enum):
    """How a pattern is matched against a text."""

    EXACT = auto()
    PREFIX = auto()
    SUFFIX = auto()
    PART = auto()
    GLOB = auto()
    REGEX = auto()
    REGEX_AT_START = auto()


# A script's regular expressions are never run: a hostile one could take for ever.
_DECIDERS: dict[Match, Callable[[str, str], bool]] = {
    Match.EXACT: str.__eq__,
    Match.PREFIX: str.startswith,
    Match.SUFFIX: str.endswith,
    Match.PART: str.__contains__,
    Match.GLOB: fnmatchcase,
}
_MAX_DECIDED_LENGTH = 500
_FREE_TEXT = "message title prompt last_assistant_message command description content new_string".split()
# Not the start of an absolute path on any system, nor of a word that stands for no path at all.
_RELATIVE = r"(?![A-Za-z]:|(null|None|undefined|empty|unknown|none)$)(\./)?\.?\w[\w.-]*/?"
_EVENT_IN_TEXT = r'hook_event_name"[: *]+"(\w+)"'
_LEADING_GROUP = r"\((?:\?:)?([^()]*)\)(?![?*{])"


def compare(machine: Machine, subject: Value, pattern: Value, how: Match) -> Value:
    """True or False where constants decide it, and otherwise a symbol."""
    if how is Match.EXACT and isinstance(machine.value(pattern), Field):
        subject, pattern = pattern, subject
    subjects = machine.options(subject)
    patterns = [one.source if isinstance(one, Regex) else one for one in machine.options(pattern)]
    machine.step(len(subjects) * len(patterns) // 20)
    if is_file_path(machine, subject):
        wanted = (one for one in patterns if isinstance(one, str | Symbol))
        for text in (text for one in wanted for text in machine.texts(one)):
            machine.note(PathTest(machine.at, machine.shown(text), _relative_start(text, how)))
    if subjects == [PAYLOAD] and all(_names_another_event(machine, one) for one in patterns):
        return False
    outcome = agreed(_decide(one, other, how) for one in subjects for other in patterns)
    if outcome is not None:
        return outcome
    if any(one not in (None, "", "null") for one in patterns):
        for field in (one for one in subjects if isinstance(one, Field)):
            machine.note(FieldTest(field.path))
    # Whether a field is there at all says nothing of the call that it describes.
    if all(not one or one == "null" for one in patterns):
        return Symbol(presence(machine, subject))
    return machine.derived(subject, pattern)


def _names_another_event(machine: Machine, pattern: Value) -> bool:
    """Whether a pattern searches the payload's text for the name of another event."""
    named = re.search(_EVENT_IN_TEXT, pattern) if isinstance(pattern, str) else None
    event = machine.situation.event
    return bool(named and event and named[1] != event.name)


def presence(machine: Machine, value: Value) -> Origin:
    """The origins of a test of whether a value is empty."""
    options = machine.options(value)
    for variable in (one for one in options if isinstance(one, Variable)):
        machine.probe(variable)
    tested = [one for one in options if not isinstance(one, Field)]
    return machine.origins(*tested) if len(tested) < len(options) else machine.origins(value)


def is_file_path(machine: Machine, value: Value) -> bool:
    """Whether the value is the tool's file path as the client sent it."""
    fields = [option for option in machine.options(value) if option]
    paths = [one.is_file_path for one in fields if isinstance(one, Field)]
    return len(paths) == len(fields) and any(paths)


def has_file_path(machine: Machine, value: Value) -> bool:
    """Whether the tool's file path, or the end of it, is anywhere in a text."""
    return any(
        isinstance(one, PathEnd) or is_file_path(machine, one) for one in machine.symbols(machine.text(value))
    )


def has_free_text(machine: Machine, text: str) -> bool:
    """Whether a field that can hold quotes stands, unchanged, inside other text."""
    parts = machine.symbols(text) if len(text) > 1 else []
    fields = (one for part in parts for one in machine.options(part) if isinstance(one, Field))
    return any(not field.path or field.path[-1] in _FREE_TEXT for field in fields)


def end_of(machine: Machine, value: Value) -> Symbol:
    """A value with some of its start taken off."""
    return (PathEnd if has_file_path(machine, value) else Symbol)(machine.origins(value))


def agreed(outcomes: Iterable[bool | None]) -> bool | None:
    """The outcome, if all are the same."""
    distinct = set(outcomes)
    return distinct.pop() if len(distinct) == 1 else None


def _decide(subject: Value, pattern: Value, how: Match) -> bool | None:
    if not (is_known(subject) and is_known(pattern)) or how not in _DECIDERS:
        return None
    if not (isinstance(subject, str) and isinstance(pattern, str)):
        return subject == pattern if how is Match.EXACT and type(subject) is type(pattern) else None
    if len(subject) + len(pattern) > _MAX_DECIDED_LENGTH or (
        how is Match.GLOB and re.search(r"[(\[]", pattern)
    ):
        return None
    return _DECIDERS[how](subject, pattern)


def _relative_start(pattern: str, how: Match) -> str | None:
    if how in (Match.SUFFIX, Match.PART):
        return None
    starts = _regex_starts(pattern, how) if how in (Match.REGEX, Match.REGEX_AT_START) else [pattern]
    found = [re.match(_RELATIVE, start) for start in starts]
    return found[0][0] if found[0] and all(found) else None


def _regex_starts(pattern: str, how: Match) -> list[str]:
    """The literal text that each alternative must begin with; empty where it can begin with anything."""
    starts = []
    for alternative in re.split(r"\\?\|(?![^(]*\))", pattern[:_MAX_DECIDED_LENGTH]):
        if how is Match.REGEX and not alternative.startswith("^"):
            return [""]
        alternative = alternative.removeprefix("^")
        group = re.match(_LEADING_GROUP, alternative)
        for option in group[1].split("|") if group else [alternative]:
            literal = re.match(r"(?:(?:[\w/:-]|\\[./])(?![?*]))*", option)
            starts.append(literal[0].replace("\\", "") if literal else "")
    return starts
