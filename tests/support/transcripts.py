"""Writes transcripts in the shape that Claude Code gives them."""

import itertools
import json
import re

_numbers = itertools.count()


def row(kind, cwd, **fields):
    return {"type": kind, "cwd": str(cwd), "sessionId": "s", "uuid": f"u{next(_numbers)}", **fields}


def call(cwd, tool="Bash", **tool_input):
    block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": tool, "input": tool_input}
    return row("assistant", cwd, message={"role": "assistant", "content": [block]})


def result(call_row, text):
    block = {"type": "tool_result", "tool_use_id": call_row["message"]["content"][0]["id"], "content": text}
    return row("user", call_row["cwd"], message={"role": "user", "content": [block]})


def save(box, rows, name="s.jsonl", project=None):
    """Put the rows among a project's transcripts. Bytes are written as they are."""
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(project or box.project))
    path = box.home / ".claude" / "projects" / folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for each in rows:
            file.write((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n")
    return path
