"""Reading a command: beside the standard library's word splitter, beside bash, and as the input grows."""

import shlex
import sys
from functools import partial

from benchmarks.harness import Row, interleave, process
from hookwright.shell import commands, parse

TYPICAL = 'cd web && npm run build 2>&1 | tail -20 && git commit -am "Fix the totals"'
STANZA = 'if [ -f "$dir/a" ]; then grep -c x "$dir/a" | sort > out; fi\n'
DOCUMENT = "cat > notes.md <<EOF\n" + "A line of prose, with a price of 5$ in it.\n" * 120_000 + "EOF\n"
IMPORT = "import re, time, typing; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"


def follow(line):
    return commands(line, cwd="/project", env={"dir": "src"})


def measure(box):
    assert [command.program for command in follow(TYPICAL)] == ["cd", "npm", "tail", "git"]
    assert len(follow(STANZA * 1000)) == 3000
    jobs = {"ours": partial(follow, TYPICAL), "shlex": partial(shlex.split, TYPICAL)}
    times = interleave(jobs, 2000)
    yield Row("commands(), a typical line", times["ours"].median, "shlex.split", times["shlex"].median)

    jobs = {
        "small": partial(follow, STANZA * 100),
        "large": partial(follow, STANZA * 1000),
        "ours": partial(parse, DOCUMENT),
        "bash": process(box, "bash", "-n", box.write("document.sh", DOCUMENT)),
    }
    times = interleave(jobs, 7)
    yield Row("commands(), 1,000 lines", times["large"].median, "100 lines", times["small"].median, goal=12)
    yield Row("parse(), a 5 MB here-document", times["ours"].median, "bash -n", times["bash"].median)

    yield Row(
        "import hookwright.shell", _import_time(box, "hookwright.shell"), "json", _import_time(box, "json")
    )


def _import_time(box, module):
    """The best of several, with bytecode cached as it is after an install."""
    cache = {"PYTHONPYCACHEPREFIX": str(box.base / "bytecode")}
    job = process(box, sys.executable, "-c", IMPORT.format(module), env=cache)
    return min(float(job()) for _ in range(15)) * 1000
