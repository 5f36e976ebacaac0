"""Draws the chart of docs/benchmarks.md from that page's own table."""

import re
from html import escape
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
TARGET = PAGE.parent / "images" / "cost.svg"
ROW = re.compile(
    r"^\| Harmless command, (default hooks|cold .*?) \| ([\d.]+) ms \| (.*?) \| ([\d.]+) ms", re.M
)
LEFT, WIDEST, ROW_HEIGHT = 210, 420, 30


def bars():
    times = {}
    for what, ours, peer, theirs in ROW.findall(PAGE.read_text(encoding="utf-8")):
        times["hookwright" if what == "default hooks" else "hookwright, no server"] = float(ours)
        times[peer] = float(theirs)
    return sorted(times.items(), key=lambda bar: bar[1])


def render():
    rows = bars()
    shapes = ['<text x="16" y="26" font-weight="bold">Time to judge one harmless command</text>']
    for number, (name, milliseconds) in enumerate(rows):
        top, width = 42 + number * ROW_HEIGHT, round(WIDEST * milliseconds / rows[-1][1], 1)
        colour = "#0969da" if name.startswith("hookwright") else "#8c959f"
        shapes += [
            f'<text x="{LEFT - 10}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{width}" height="20" fill="{colour}"/>',
            f'<text x="{LEFT + width + 8:.1f}" y="{top + 15}">{milliseconds:g} ms</text>',
        ]
    size = f'width="720" height="{50 + len(rows) * ROW_HEIGHT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    TARGET.write_text(render(), encoding="utf-8")
