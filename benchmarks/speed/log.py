"""That `log` answers from a million records about as fast as from a tenth of them."""

import json
import os
import time
from unittest import mock

from benchmarks.harness import Row, interleave, process
from hookwright.recipes.log import store

# Ninety days of ten projects. One call in a thousand is denied, and a session has two hundred.
FILL = """
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
INSERT INTO records SELECT
    n, :now - (:count - n) * 7776000.0 / :count, iif(n / 200 % 10, '/elsewhere/' || (n / 200 % 10), :project),
    printf('%08d', n / 200), :project, 'claude', 'PreToolUse', iif(n % 3, 'Bash', 'Edit'), n,
    'pytest tests/test_' || n || '.py', '', iif(n % 1000, 'ran', 'denied'), '', 0.4
FROM numbers
"""
DERIVE = """
INSERT INTO verdicts SELECT id, 'guard', 'lose-work', 'deny', 'No.' FROM records WHERE outcome = 'denied';
INSERT INTO tallies SELECT CAST(time / 3600 AS INTEGER), project, 'guard', '', count(*),
    sum(outcome = 'denied'), 0, 0, sum(hook_milliseconds) FROM records GROUP BY 1, 2;
"""
QUESTIONS = {
    "the newest records": ((), 1.5),
    "--since 1d --all": (("--since", "1d", "--all"), 1.5),
    "--stopped": (("--stopped",), 1.5),
    "an old session's shell calls": (("--session", "00000010", "--tool", "Bash"), 1.5),
    "--stats": (("--stats",), 1.5),
    "a rare text, which has no index": (("--all", "test_7.py"), None),
}


def _fill(box, count):
    env = {"XDG_STATE_HOME": str(box.base / str(count))}
    with mock.patch.dict(os.environ, env), store.connect() as database:
        database.execute(FILL, {"count": count, "now": time.time(), "project": str(box.project)})
        database.executescript(DERIVE)
    store.close()
    return env


def measure(box):
    logs = {count: _fill(box, count) for count in (1_000_000, 100_000)}
    for question, (options, goal) in QUESTIONS.items():
        jobs = {n: process(box, "hookwright", "log", "--json", *options, env=env) for n, env in logs.items()}
        for job in jobs.values():
            answer = json.loads(job())
            assert answer.get("records") or answer.get("hooks"), question
        large, small = (timing.median for timing in interleave(jobs, rounds=5).values())
        yield Row(f"log of a million records, {question}", large, "100,000 records", small, goal)
