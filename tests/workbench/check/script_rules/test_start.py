"""The rules about whether a hook's command can start, and their repairs."""

import json

import pytest

from tests.support.hook_code import alarms, checked, lay_out, row_id, rows

ROOT = '"$CLAUDE_PROJECT_DIR"'
FILES = {
    "ok.sh": "#!/bin/sh\necho ready\n",
    "plain.sh": "echo ready\n",
    "arrays.sh": "#!/bin/bash\nwords=(a b)\n",
    "ok.py": "print('ready')\n",
    "ok.js": "console.log('ready');\n",
}


def script(name, text, runner=""):
    return f"{runner} {ROOT}/{name}", {name: text}


# fmt: off
CASES = {
    "exec-form-misuse": [
        ({"command": "node ${CLAUDE_PROJECT_DIR}/ok.js", "args": []},),
        ({"command": '"${CLAUDE_PROJECT_DIR}/ok.sh"', "args": []},),
        ({"command": "node", "args": ['"${CLAUDE_PROJECT_DIR}"/ok.js']},),
        ({"command": "node", "args": ["$CLAUDE_PROJECT_DIR/ok.js"]},),
        ({"command": "node", "args": ["~/ok.js"]},),
        ({"command": "git", "args": ["log", "|", "head"]},),
    ],
    "placeholder-unavailable": [
        ('node "$CLAUDE_PLUGIN_ROOT/ok.js"',),
        ({"command": "node", "args": ["${CLAUDE_PLUGIN_DATA}/ok.js"]},),
        ('"${CLAUDE_SKILL_DIR}"/ok.sh',),
        ("node '${CLAUDE_PROJECT_DIR}/ok.js'",),
        ("node %CLAUDE_PROJECT_DIR%/ok.js",),
        ('echo "${user_config.team}"',),
        ("cd '$CLAUDE_PROJECT_DIR' && git log",),
        script("a.py", 'print(open("$CLAUDE_PROJECT_DIR/notes").read())', "python3"),
        script("a.sh", '#!/bin/sh\ncat "$CLAUDE_PLUGIN_ROOT/notes"\n'),
    ],
    "script-missing": [
        (f"node {ROOT}/gone.js",),
        (f"uv run --with rich {ROOT}/gone.py",),
        (f"timeout 5 env A=1 bash -e {ROOT}/gone.sh",),
        (f"cd {ROOT} && ./gone.sh",),
        ("./gone.sh",),
        ('"~/ok.sh"',),
        ({"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/gone.py"]},),
        script("outer.sh",
               '#!/bin/bash\nhere=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)\n. "$here/gone.sh"\n'),
        (f"{ROOT}/.claude",),
        script("a.js", 'require("./gone");', "node"),
    ],
    "script-not-executable": [
        (f"{ROOT}/plain.sh",), ({"command": "${CLAUDE_PROJECT_DIR}/plain.sh", "args": []},),
    ],
    "crlf-line-endings": [
        script("a.sh", "if true; then\r\n  echo ready\r\nfi\r\n", "bash"),
        script("a.js", "#!/usr/bin/env node\r\n"),
        script("a.sh", "#!/bin/sh\recho ready\r"),
    ],
    "bad-shebang": [
        script("a.py", "#!/bin/sh\n"),
        script("a.py", "#!python3\n"), script("a.py", "#!/usr/bin/env python3 -u\n")],
    "bad-shebang script-not-executable": [
        (f"{ROOT}/ok.js",),
        script("a.py", "\n#!/usr/bin/env python3\n"),
        script("a.sh", "\ufeff#!/bin/sh\n"),
    ],
    "relative-path": [
        ("./ok.sh",), ("uv run ok.py",), ("[ -f ok.js ] && node ok.js",),
        ({"command": "node", "args": ["ok.js"]},),
        script("outer.sh", "#!/bin/sh\npython3 ok.py\n"),
        ("cd tools && ./a.sh", {"tools/a.sh": "#!/bin/sh\n"}),
    ],
    "unquoted-placeholder": [
        ("cd $CLAUDE_PROJECT_DIR && ./ok.sh",),
        ("node ${CLAUDE_PROJECT_DIR:-.}/ok.js",),
        ('echo "$(cat $CLAUDE_PROJECT_DIR/notes)"',),
        ("sh -c '$CLAUDE_PROJECT_DIR/ok.sh'",),
        script("a.sh", "#!/bin/sh\ncd $CLAUDE_PROJECT_DIR\n"),
    ],
    "machine-specific-path": [
        ("node /home/ana/shop/ok.js",),
        ('python3 "C:\\Users\\ana\\shop\\ok.py"',),
        ({"command": "node", "args": ["/Users/ana/ok.js"]},),
        ("date >>/Users/ana/log",),
        script("a.sh", '#!/bin/sh\nroot=/home/ana/shop\ncd "$root"\n'),
    ],
    "bashism-under-sh": [
        ("git status &>/dev/null",), ('[ "$A" == b ]',), ("set -o pipefail; git log",), ('echo "${A//a/b}"',),
        (f"sh {ROOT}/arrays.sh",), script("a.sh", "#!/bin/sh\nfunction f() { :; }\n"),
        ({"command": "sh", "args": ["-c", "diff <(ls) x"]},),
        ('echo "$RANDOM"',), ("trap date ERR",), ("git log >& /dev/null",), ("echo $((2**3))",),
        ('echo "$(<notes)"',), ("printf -v a b",), ("case a in a) :;& esac",),
    ],
    "script-syntax-error": [
        ("echo 'open",), ("if true; then echo a",), ("python3 -c 'print(1'",), ("node -e 'if (a {}'",),
        script("a.sh", "#!/bin/bash\nif true; then\n"), script("a.js", "function f( {\n", "node"),
        script("a.py",
        'if True\n    print(f"{1}")\n', "python3"), script("a.py", 'print(f"{1}"\n', "python3"),
        ("jq '.source |'",), ("jq '.source // \"'",), ('[ -n "$A"] || date',), ('["$A" = b ] || date',),
    ],
    "program-missing": [("no-such-linter --all",), script("a.py", "#!/usr/bin/env no-such-python\n")],
    "": [
        ({"command": "bash", "args": ["-c", 'cat "$CLAUDE_PROJECT_DIR/notes" | head']},),
        ({"command": "jq", "args": ["-n", "--arg", "a", "b", '$a | "x"']},),
        ('"${CLAUDE_PLUGIN_ROOT:-$CLAUDE_PROJECT_DIR}"/ok.sh',),
        (f"[ -x {ROOT}/own.sh ] && {ROOT}/own.sh; true",),
        (f"{ROOT}/node_modules/.bin/prettier --version",),
        (f"sh {ROOT}/plain.sh && . {ROOT}/plain.sh && {ROOT}/arrays.sh",),
        ('node "$(git rev-parse --show-toplevel)/ok.js"',),
        (f"uv run --directory {ROOT} ok.py",),
        (f"cat {ROOT}/src/home/page/notes /usr/share/doc/x; echo https://example.invalid/home/a/b",),
        ("command -v no-such-linter && no-such-linter; npx no-such-formatter",),
        script("a.py", "print('ready')\r\n", "python3"),
        script("a.py", "#!/usr/bin/env -S uv run --script\n"),
        script("a.py", "type Name = str\nprint(f'{ {'a': 1}['a'] }')\n", "python3"),
        script("a.sh", '#!/bin/sh\n[ -z "$CLAUDE_PLUGIN_ROOT" ] || cat "$CLAUDE_PLUGIN_ROOT/notes"\n'),
        script("a.py", 'import os\nopen(os.path.expandvars("$CLAUDE_PROJECT_DIR/notes"))', "python3"),
        script("a.js", 'try { require("./own"); } catch {}', "node"),
        ("command -v pwsh && pwsh -WindowStyle Hidden Get-Date",),
        (f"sh {ROOT}/both.cmd", {"both.cmd": ": <<'BATCH'\n@echo off\nBATCH\necho ready\n"}),
        (f"node {ROOT}/dist/built.js",),
        (f"{ROOT}/.venv/bin/python -V",),
        (f"PATH={ROOT} ok.sh",),
        script("a.js", 'if (require("fs").existsSync("own.js")) require("./own");', "node"),
    ],
}
# fmt: on


@pytest.mark.parametrize(("expected", "case"), rows(CASES), ids=row_id)
def test_a_command_that_cannot_start_is_found(sandbox, expected, case):
    command, *files = case
    lay_out(sandbox, "SessionStart", command, {**FILES, **dict(*files)})
    assert alarms(checked(sandbox)) == expected, case


def test_a_personal_settings_file_may_name_a_personal_folder(sandbox):
    lay_out(sandbox, "SessionStart", "date >>/Users/ana/log")
    (sandbox.project / ".claude/settings.json").rename(sandbox.project / ".claude/settings.local.json")
    assert checked(sandbox) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"command": "./plain.sh -v"}, {"command": '"${CLAUDE_PROJECT_DIR}"/plain.sh -v'}),
        ({"command": "node 'ok.js'"}, {"command": "node \"${CLAUDE_PROJECT_DIR}\"/'ok.js'"}),
        ({"command": "$CLAUDE_PROJECT_DIR/crlf.sh"}, {"command": f"{ROOT}/crlf.sh"}),
        (
            {"command": "node", "args": ["./ok.js"]},
            {"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/ok.js"]},
        ),
    ],
)
def test_after_its_repair_a_hook_is_clean(sandbox, before, after):
    lay_out(sandbox, "SessionStart", before, {**FILES, "crlf.sh": "#!/bin/sh\r\necho ready\r\n"})
    sandbox.hookwright("check", "--fix")
    settings = json.loads((sandbox.project / ".claude/settings.json").read_text())
    assert settings["hooks"]["SessionStart"][0]["hooks"] == [{"type": "command", **after}]
    assert checked(sandbox) == []


def test_a_path_that_is_named_twice_is_left_to_its_author(sandbox):
    lay_out(sandbox, "SessionStart", "[ -f ok.js ] && node ok.js", FILES)
    assert [(finding.rule, finding.repair) for finding in checked(sandbox)] == [("relative-path", None)]


def test_a_path_after_a_relative_cd_is_not_anchored_at_the_root(sandbox):
    lay_out(sandbox, "SessionStart", "cd tools && ./a.sh", {"tools/a.sh": "#!/bin/sh\n"})
    (finding,) = checked(sandbox)
    assert (finding.fix, finding.repair) == ('write "${CLAUDE_PROJECT_DIR}"/tools', None)


def test_the_folder_of_whoever_checks_is_personal_too(sandbox):
    lay_out(sandbox, "SessionStart", *script("a.sh", "#!/bin/sh\ndate >>/home/ana/log\n"))
    sandbox.env["HOME"] = "/home/ana"
    assert alarms(checked(sandbox)) == {"machine-specific-path"}


def test_no_repair_reaches_a_file_outside_the_project(sandbox):
    (sandbox.home / "own.sh").write_bytes(b"#!/bin/sh\r\n")
    lay_out(sandbox, "SessionStart", "~/own.sh")
    findings = checked(sandbox)
    assert alarms(findings) == {"script-not-executable", "crlf-line-endings"}
    assert not any(finding.repair for finding in findings)
