"""sftp, lftp and ftp, which upload what a script in their own small language names."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from hookwright.guard.context import CallContext
from hookwright.guard.effects import Destination, Exclusions, Reveal, Send
from hookwright.guard.rules import rule
from hookwright.guard.rules.arguments import given_files
from hookwright.guard.rules.uploads import other_host
from hookwright.shell import Argument
from hookwright.shell.invocation import Invocation

_PUTS = ("put", "mput", "reput", "send", "append")
_VALUED = {
    "open": "-e -u -p -s --user --password",
    "mirror": """
        -x -X -i -I -f -F -O -N --exclude --exclude-glob --include --include-glob --file --directory
        --exclude-rx-from --exclude-glob-from --target-directory --newer-than
    """,
}
_EVERYTHING = ["*"]


@rule("sftp lftp ftp")
def scripted_upload(command: Invocation, context: CallContext) -> Iterator[Send]:
    """Follow the script's `open` and `lcd`, and send what it puts or mirrors."""
    if command.remote:
        return
    host, folder = other_host(command.operands()[:1]), command.cwd
    for verb, *words in (line for script in _scripts(command, context) for line in _lines(script)):
        verb = verb.lstrip("-@").lower()  # sftp's marks for a line that may fail, or is not echoed
        args = [_word(word, context) for word in words]
        line = Invocation.of(command.with_args(args, folder), _VALUED.get(verb, "-o -O").split())
        if verb == "open":
            host = other_host(line.operands()[:1])
        elif verb == "lcd":
            folder = next(iter(line.paths), Argument(context.home))
        elif verb in _PUTS and host:
            is_deep = command.record.name == "sftp" and (command.has_flag("-r") or line.has_flag("-r", "-R"))
            takes_many = verb == "mput" or command.record.name == "lftp"
            for path in line.paths if takes_many else line.paths[:1]:
                yield Send(Reveal(path), Destination(host, is_own=True), () if is_deep else _EVERYTHING)
        elif verb == "mirror" and host and line.fits("-R|--reverse !--dry-run|--just-print|--script*"):
            named = line.values("-f", "--file", "-F", "--directory") or line.operands()[:1]
            for path in [line.path(name) for name in named] or [folder]:
                yield Send(Reveal(path), Destination(host, is_own=True), _left_out(line, context))


def _scripts(command: Invocation, context: CallContext) -> Iterator[str]:
    is_lftp = command.record.name == "lftp"
    if is_lftp:
        yield from command.values("-e", "-c")
    for name in command.values("-f" if is_lftp else "-b"):
        yield context.text_of(command.path(name))
    yield command.stdin or ""
    yield from (text for _, text in given_files(command, context, ()))


def _lines(script: str) -> Iterator[list[str]]:
    """The words of each command. lftp also has `;`, `&&` and `||`."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|")
        lexer.whitespace_split, lexer.commenters = True, ""
        words: list[str] = []
        with suppress(ValueError):  # A quote is left open. The words before it count.
            words.extend(() if line.lstrip().startswith("#") else lexer)
        groups = groupby(words, key=lambda word: word in (";", "&", "&&", "|", "||"))
        yield from (list(group) for is_separator, group in groups if not is_separator)


def _word(text: str, context: CallContext) -> Argument:
    """The clients expand `~` and patterns themselves."""
    word = Argument(context.home + text[1:] if text == "~" or text.startswith("~/") else text)
    if re.search(r"[*?[]", text):
        word.pattern = str(word)
    return word


def _left_out(mirror: Invocation, context: CallContext) -> Exclusions:
    if mirror.has_flag("-i", "-I", "--include", "--include-glob"):
        return _EVERYTHING  # what is taken from the folder is not worked out

    def listed(option: str) -> list[str]:
        texts = (context.text_of(mirror.path(name)) for name in mirror.values(option))
        return [line for text in texts for line in text.splitlines() if line]

    globs = [*mirror.values("-X", "--exclude-glob"), *listed("--exclude-glob-from")]
    if mirror.has_flag("-r", "--no-recursion"):
        globs.append("*/")
    expressions = []
    for text in (*mirror.values("-x", "--exclude"), *listed("--exclude-rx-from")):
        with suppress(re.error):
            expressions.append(re.compile(text))
    return [*globs, *expressions]
