"""Calls a verb in this process."""

import json

from click.testing import CliRunner

from hookwright.cli import cli


def verb(*args, status=0):
    """What it printed, on both streams. A `status` of None stands for 0 or 1."""
    done = CliRunner().invoke(cli, [str(word) for word in args], catch_exceptions=False)
    assert done.exit_code in ((0, 1) if status is None else (status,)), done.output
    return done.output


def verb_json(*args, status=0):
    return json.loads(verb(*args, "--json", status=status))
