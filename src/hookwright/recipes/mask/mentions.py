"""Stops a prompt that brings a file with a secret along. No tool reads that file, so it cannot be masked."""

import os
import re
from collections.abc import Iterator

from hookwright.hosts import host_named
from hookwright.hosts.claude import MAX_ATTACHED
from hookwright.recipes.mask.conversation import first_unseen, is_notification
from hookwright.recipes.mask.results import masker_of
from hookwright.sdk import UserPromptSubmit, Verdict, block
from hookwright.secrets.contents import secrets_of
from hookwright.secrets.known import read_secret_file
from hookwright.secrets.masking import Masker
from hookwright.system.paths import absolute, is_within
from hookwright.system.resident import before_slow_work

# As observed on Claude Code 2.1.358: `@"a b.js"`, or `@a.js` without the punctuation after it.
# It follows a space, or the end of a Chinese or Japanese clause.
_MENTION = r'(?<![^\s\u3002\u3001\uff1f\uff01])@(?:"([^"\n]+)"|(\S+)\b)'
_LINES = r"L(\d{1,9})(?:-(\d{1,9}))?"


def refusal(event: UserPromptSubmit) -> Verdict | None:
    if not (found := next(_secrets(event), "")):
        return None
    return block(
        f"hookwright: {found}, which this prompt would send to the model unmasked. Name the file without "
        "the @, so that the agent reads it with a tool. To send it anyway, run `hookwright pause mask`.",
        rule="mention",
    )


def _secrets(event: UserPromptSubmit) -> Iterator[str]:
    host = host_named(event._surroundings.host)
    if attached := host.attached_text(event.raw):
        yield from _in_text(event, "an attached file", attached, masker_of(event))
    if not host.reads_mentions or "@" not in event.prompt or is_notification(event):
        return
    for mention in dict.fromkeys(quoted or plain for quoted, plain in re.findall(_MENTION, event.prompt)):
        name, _, lines = mention.partition("#")
        path = absolute(name, event.cwd)
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_ATTACHED and not event._scope.allows(path):
            yield from _in_file(event, name, path, lines)


def _in_file(event: UserPromptSubmit, name: str, path: str, lines: str) -> Iterator[str]:
    before_slow_work()
    scope, text, masker = event._scope, read_secret_file(path), masker_of(event)
    if scope.lists(path):
        yield f"{name} is one of protect's `secrets`"
    if scope.holds(path) and not is_within(path, scope.project):  # such as another project's .env
        masker = Masker([*masker.secrets, *secrets_of(path, text)])
    if chosen := re.fullmatch(_LINES, lines):
        first, last = int(chosen[1]), int(chosen[2] or chosen[1])
        text = "\n".join(text.split("\n")[max(first - 1, 0) : last])
    yield from _in_text(event, name, text, masker)


def _in_text(event: UserPromptSubmit, name: str, text: str, masker: Masker) -> Iterator[str]:
    if span := first_unseen(event, text, masker.find(text)):
        yield f"{name} holds a secret ({span.label})"
