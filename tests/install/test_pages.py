"""The commands on the pages about installing work as they are written."""

import re
import shlex

import pytest

from tests.support.sandbox import ROOT


@pytest.mark.parametrize("page", ["install.md", "hosts.md"])
def test_a_pages_commands_succeed_in_order(verb, page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    assert lines
    for program, *args in map(shlex.split, lines):
        assert program == "hookwright"
        verb(*args)
