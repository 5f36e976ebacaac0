"""The operators of `${name<operator>argument}` that edit a value."""

from __future__ import annotations

import re

# Trimming tries the pattern at every length, so it is kept to values the size of a path.
_LONGEST_TRIMMED = 1024


def edit(value: str, operator: str, argument: str, pattern: str) -> str | None:
    """`value` after the operator, or None for the forms that are not worked out.

    `pattern` is `argument` with its quoted characters behind backslashes.
    """
    if operator in ("#", "##", "%", "%%"):
        return _trim(value, operator, pattern)
    if operator in ("/", "//"):
        old, _, new = pattern.partition("/")
        if not old or re.search(r"[\\*?[(&]", pattern) or len(value) * len(new) > _LONGEST_TRIMMED**2:
            return None
        return value.replace(old, new, 1 if operator == "/" else -1)
    if operator == ":" and (found := re.fullmatch(r"([0-9]{1,9})(?::([0-9]{1,9}))?", argument)):
        rest = value[int(found[1]) :]
        return rest[: int(found[2])] if found[2] else rest
    if argument:
        return None
    return {"^^": value.upper(), ",,": value.lower()}.get(operator)


def _trim(value: str, operator: str, pattern: str) -> str | None:
    from fnmatch import fnmatchcase

    if max(len(value), len(pattern)) > _LONGEST_TRIMMED or re.search(r"(?<!\\)\(|\[[:^]|\[.*-", pattern):
        return None
    pattern = re.sub(r"(?s)\\(.)", r"[\1]", pattern)
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return value
