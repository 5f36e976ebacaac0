"""Find where a here-document ends."""

from __future__ import annotations

from hookwright.shell.quoting import is_escaped
from hookwright.shell.tree import Literal, Word


def delimiter(source: str, word: Word) -> tuple[str, bool]:
    """The line that ends the document, and whether it was quoted. Nothing in it is expanded."""
    texts = [part.text if isinstance(part, Literal) else source[part.start : part.end] for part in word.parts]
    written = source[word.start : word.end].replace("\\\n", "")
    return "".join(texts), any(quote in written for quote in "'\"\\")


def find_end(
    source: str, start: int, mark: str, *, quoted: bool, indented: bool, in_substitution: bool
) -> tuple[int, int]:
    """Where the text that begins at `start` ends, and where the commands resume.

    Like bash, this takes the end of the source for a missing delimiter, and accepts `EOF)`.
    """
    at = start
    while at < len(source) and (found := source.find(mark, at)) >= 0:
        line_start = source.rfind("\n", 0, found) + 1
        line_end = source.find("\n", found + len(mark))
        if line_end < 0:
            line_end = len(source)
        at = line_end + 1
        if not quoted and line_start > start and is_escaped(source, line_start - 1):
            continue
        line = source[line_start:line_end]
        if indented:
            line = line.lstrip("\t")
        if line == mark:
            return line_start, min(at, len(source))
        if in_substitution and line.startswith(mark) and ")" in line[len(mark) :]:
            return line_start, line_end - len(line) + len(mark)
    return len(source), len(source)


def strip_tabs(body: Word) -> None:
    """Remove the tabs that start each line, as `<<-` does, leaving the offsets as they are."""
    for part in body.parts:
        if isinstance(part, Literal):
            first, *others = part.text.split("\n")
            first = first.lstrip("\t") if part.start == body.start else first
            part.text = "\n".join([first, *(line.lstrip("\t") for line in others)])
