"""Small projects with one hook, for the tests of `check` and `audit`. Their code is read, never run."""

import os
import textwrap
from typing import NamedTuple

from hookwright.workbench.audit.risks import AUDIT
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.runner import check

INSTALLED = "jq node npx npm bun uv ruff pytest curl wget python3 python make"


class Script(NamedTuple):
    name: str
    runner: str
    text: str

    @property
    def command(self):
        return f'{self.runner} "$CLAUDE_PROJECT_DIR"/{self.name}'.strip()


def bash(body, head='input=$(cat)\ncmd=$(jq -r .tool_input.command <<<"$input")\n'):
    return Script("hook.sh", "", f"#!/usr/bin/env bash\n{head}{textwrap.dedent(body)}\n")


def python(body, head="event = json.load(sys.stdin)\n"):
    imports = "import base64, fnmatch, json, os, re, shlex, subprocess, sys\nfrom pathlib import Path\n"
    return Script("hook.py", "python3", f"{imports}{head}{textwrap.dedent(body)}\n")


def node(body, head='const event = JSON.parse(fs.readFileSync(0, "utf8"));\n'):
    imports = 'const fs = require("fs"), os = require("os"), cp = require("node:child_process");\n'
    return Script("hook.js", "node", f"{imports}{head}{textwrap.dedent(body)}\n")


def typescript(body):
    return Script("hook.ts", "bun", textwrap.dedent(body))


def lay_out(sandbox, on, code, files=None, **settings):
    """`on` is such as "PreToolUse:Bash, Stop". `code` is a Script, a command or a handler's fields."""
    if isinstance(code, Script):
        sandbox.write(code.name, code.text)
        code = code.command
    handler = {"type": "command", **(code if isinstance(code, dict) else {"command": code})}
    hooks = {}
    for event, _, matcher in (one.partition(":") for one in on.split(", ")):
        hooks[event] = [{"matcher": matcher, "hooks": [handler]}]
    sandbox.write(".claude/settings.json", {"hooks": hooks, **settings})
    for name, text in (files or {}).items():
        sandbox.write(name, text)


def checked(sandbox):
    """The findings of `check` on a machine that has the usual programs."""
    programs = sandbox.base / "programs"
    programs.mkdir(exist_ok=True)
    for name in INSTALLED.split():
        (programs / name).touch(0o755)
    environ = {**sandbox.env, "PATH": f"{programs}{os.pathsep}{sandbox.env['PATH']}"}
    return check(Project.read(sandbox.project, environ=environ, managed_dir=sandbox.base / "managed"))


def audited(sandbox):
    return AUDIT.run(Project.read(sandbox.project, environ={}, own_layers=False))


def alarms(findings):
    return {finding.rule for finding in findings if finding.severity != "info"}


def rows(table):
    """A table from rules, separated by spaces, to cases, as rows for `parametrize`."""
    return [(set(rules.split()), case) for rules, cases in table.items() for case in cases]


def row_id(value):
    return "+".join(sorted(value)) or "clean" if isinstance(value, set) else ""
