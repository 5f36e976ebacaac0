"""A step's changes as a diff, with secrets masked."""

import difflib
import stat
from collections.abc import Iterator, Sequence

import click

from hookwright.cli._shared import one_line, printable
from hookwright.cli._steps import name_of, size_in_words
from hookwright.cli._stored_secrets import StoredSecrets
from hookwright.snapshots.contents import Contents
from hookwright.snapshots.model import GAPS, INDEX, REFLOGS, Difference, Entry, same_content
from hookwright.snapshots.store import Store

_LARGEST = 1_000_000
_MOST_LINES_COMPARED = 5_000
_CONTEXT = 3
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Differ:
    def __init__(self, store: Store, differences: Sequence[Difference], secrets: StoredSecrets) -> None:
        self._contents = Contents(store)
        self._secrets = secrets
        entries = [entry for each in differences for entry in each[1:] if entry and entry.size <= _LARGEST]
        self._contents.fetch(entry.content for entry in entries)

    def diff(self, difference: Difference) -> str:
        """The lines that changed, or a remark where they cannot be shown."""
        return "\n".join(self._lines(difference))

    def _lines(self, difference: Difference) -> Iterator[str]:
        key, before, after = difference
        if before and after and before.mode != after.mode:
            yield f"mode {stat.filemode(before.mode)} became {stat.filemode(after.mode)}"
        if difference.is_folder or (before and after and same_content(before, after)):
            return
        if (after or before or Entry(0)).mode in (INDEX, REFLOGS):
            return
        old, new = self._text(before), self._text(after)
        if old is None or new is None:
            sizes = " to ".join(size_in_words(entry.size) for entry in (before, after) if entry)
            gap = next((GAPS[entry.gap] for entry in (before, after) if entry and entry.gap in GAPS), "")
            yield f"{sizes}; not kept, because {gap}" if gap else f"{sizes}; not shown"
        elif self._secrets.is_secret_file(key) and key not in self._secrets.parsed:
            yield "not shown, because the file is secret"
        else:
            # Masking comes first, since a diff can cut a secret of several lines.
            masked = [self._secrets.mask(text).splitlines() for text in (old, new)]
            yield from _compare(*masked)
            if masked[0] == masked[1] and old != new:
                yield (
                    "only line endings differ"
                    if old.splitlines() == new.splitlines()
                    else "a secret's value differs"
                )

    def _text(self, entry: Entry | None) -> str | None:
        if entry is None or entry.is_folder:
            return ""
        data = self._contents.read(entry.content) if entry.size <= _LARGEST else None
        return None if data is None or b"\0" in data else data.decode(errors="replace")


def print_diff(difference: Difference, diff: str) -> None:
    click.secho(f"\n{difference.kind} {one_line(name_of(difference))}", bold=True)
    if diff:
        click.echo(
            "\n".join(click.style(line, fg=_COLOURS.get(line[:1])) for line in printable(diff).split("\n"))
        )


def _compare(old: list[str], new: list[str]) -> Iterator[str]:
    """The hunks of a unified diff. difflib takes quadratic time, so it is spared what the ends share."""
    start = max(_shared_start(old, new) - _CONTEXT, 0)
    end = max(_shared_start(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if min(len(old), len(new)) > _MOST_LINES_COMPARED:
        yield f"too many lines to compare, from line {start + 1} on"
        return
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        (_, first, _, new_first, _), (_, _, last, _, new_last) = group[0], group[-1]
        old_range = f"{start + first + bool(old)},{last - first}"
        yield f"@@ -{old_range} +{start + new_first + bool(new)},{new_last - new_first} @@"
        for tag, old_from, old_to, new_from, new_to in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_from:new_to])


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (number for number, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))
