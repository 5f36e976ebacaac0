"""Draws the README's picture from what hookwright really prints in a scratch project.

Run it as `python -m scripts.picture`.
"""

import shlex
import tempfile
import textwrap
from html import escape
from pathlib import Path

from tests.support.sandbox import Sandbox

TARGET = Path(__file__).parents[1] / "docs" / "images" / "stopped.svg"
LINES = ["cd db && rm migrations/*.sql", "git reset --hard", "git stash && git reset --hard"]
COLOURS = {"$": "#79c0ff", "deny": "#ff7b72", "pass": "#7ee787"}
LINE_HEIGHT = 20


def session():
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder).resolve()).create()
        for name in ("db/migrations/001_users.sql", "db/migrations/002_orders.sql", "src/billing.py"):
            box.write(name, "committed\n")
        box.commit_all()
        box.write("src/billing.py", "an afternoon's work\n")
        for line in LINES:
            yield f"$ hookwright explain {shlex.quote(line)}"
            done = box.hookwright("explain", line, env={"COLUMNS": "78"})
            yield from done.stdout.replace("\n\n", "\n").splitlines()
            yield ""


def render():
    lines = list(session())[:-1]
    texts = "\n".join(
        f'<text x="20" y="{32 + number * LINE_HEIGHT}" fill="{_colour(line)}">{escape(line)}</text>'
        for number, line in enumerate(lines)
        if line
    )
    frame = """\
        <svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" xml:space="preserve"
         font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" style="white-space: pre">
        <rect width="100%" height="100%" rx="8" fill="#0d1117"/>
        {texts}
        </svg>
    """
    return textwrap.dedent(frame).format(height=len(lines) * LINE_HEIGHT + 32, texts=texts)


def _colour(line):
    return next((colour for start, colour in COLOURS.items() if line.startswith(start)), "#c9d1d9")


if __name__ == "__main__":
    TARGET.write_text(render(), encoding="utf-8")
