"""Forms that real projects use, on which a rule is easily wrong."""

# ruff: noqa: E501

import pytest

from tests.support.hook_code import alarms, audited, bash, checked, lay_out, node, python, row_id, rows

BASH, EDITED = "PreToolUse:Bash", "PostToolUse:Edit|Write"
FILE = 'input=$(cat)\nf=$(jq -r .tool_input.file_path <<<"$input")\n'
OURS = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
NESTED_DECISION = (
    'console.log(JSON.stringify({hookSpecificOutput: {hookEventName: "PreToolUse", decision: {block: %s}}}));'
)
NOTIFY = 'osascript -e "display notification \\"$m\\""'
OPTIONS = 'while [ $# -gt 0 ]; do case $1 in --help) echo "Please use it so.";; --quiet) ;; esac; shift; done'
SUBCOMMANDS = """
import argparse
def setup(args=None):
    input("Continue? ")
def hook(args=None):
    print("{}")
parser = argparse.ArgumentParser()
"""


def with_arguments(script, words):
    return {"command": f"{script.command} {words}"}, {script.name: script.text}


TABLE = {
    "": [
        # A field that the author knows may be absent, or that only backs up an argument
        (
            EDITED,
            python(
                '# TODO: price the call once `tokens` is sent.\nopen("/tmp/n", "a").write(str(event.get("tokens")))'
            ),
        ),
        (
            EDITED,
            *with_arguments(
                python(
                    'def option(argv):\n  return argv[argv.index("--as") + 1]\nkind = option(sys.argv) or event.get("event_type")\nopen("/tmp/n", "a").write(kind)'
                ),
                "--as edit",
            ),
        ),
        # A status that reports and is not meant to stop anything
        (
            "Setup",
            bash(
                'if grep -q legacy "$CLAUDE_PROJECT_DIR/hook.sh"; then echo "Two settings are outdated." >&2; exit 2; fi',
                head="",
            ),
        ),
        ("Stop", "pytest -q | tail -3 >/tmp/last && ruff format -q .; true"),
        # An ignored key that would have changed nothing
        (BASH, node(NESTED_DECISION % "false")),
        # The hook's own trouble, and a library's diagnostics
        (EDITED, bash('cargo fmt || echo "WARN: no luck, continuing without formatting" >&2', head="")),
        (
            EDITED,
            node('require("./graph.js").order(event.tool_input.file_path);'),
            {
                "graph.js": 'exports.order = (name) => { if (name.length > 9) console.error("⚠ Errors in the graph:"); };'
            },
        ),
        # A reply for another agent
        (
            BASH,
            python(
                f'if "cursor_version" in event:\n  print(\'{{"permission": "deny"}}\')\nelse:\n  print(\'{OURS}\')'
            ),
        ),
        (
            BASH,
            bash(
                'grep -q rm <<<"$cmd" || exit 0\nif [ -n "$GEMINI_CWD" ]; then echo \'{"decision": "deny"}\'; exit 0; fi\necho no >&2; exit 2'
            ),
        ),
        (
            BASH,
            node(
                f'const copilot = "toolArgs" in event;\nconsole.log(JSON.stringify(copilot ? {{permissionDecision: "deny"}} : {OURS}));'
            ),
        ),
        # A question in a subcommand that the hook does not call
        (
            BASH,
            *with_arguments(
                python(
                    SUBCOMMANDS
                    + 'parser.add_subparsers(dest="verb")\nif parser.parse_args().verb == "setup": setup()'
                ),
                "hook",
            ),
        ),
        (
            BASH,
            *with_arguments(
                python(
                    SUBCOMMANDS
                    + 'parser.add_argument("verb")\nif parser.parse_args().verb == "setup": setup()'
                ),
                "hook",
            ),
        ),
        (
            BASH,
            *with_arguments(
                python(SUBCOMMANDS + 'parser.add_subparsers().add_parser("setup").set_defaults(run=setup)'),
                "hook",
            ),
        ),
        (
            BASH,
            *with_arguments(python(SUBCOMMANDS + '{"setup": setup, "hook": hook}[sys.argv[1]]()'), "hook"),
        ),
        # Another interpreter, if the first is not there
        (BASH, *with_arguments(python(""), '|| python "$CLAUDE_PROJECT_DIR"/hook.py')),
        # A fallback beside the right field
        (
            "UserPromptSubmit",
            python('text = event.get("prompt")\nif not text:\n    text = event.get("query")\nprint(text)'),
        ),
        (
            "UserPromptSubmit",
            python('text = event["prompt"] if event.get("prompt") else event.get("query")\nprint(text)'),
        ),
        (BASH, bash('[ -n "$cmd" ] || cmd=$(jq -r .tool_input.script <<<"$input")\nlogger "$cmd"')),
        # A debug line
        (BASH, bash('echo "[DEBUG] should check $cmd" >&2')),
        (BASH, bash('echo "PreToolUse hook triggered for $cmd" >&2')),
        (
            BASH,
            python(
                'def log(text):\n    if os.path.exists(".debug"): print(text, file=sys.stderr)\nlog("should not happen")'
            ),
        ),
        # A path in a branch that is not taken
        ("Stop", bash('if [ "$(uname)" = Darwin ]; then /Users/ann/bin/chime; fi')),
        ("Stop", bash("[ -d /home/ann/notes ] || exit 0\ncd /home/ann/notes")),
        ("Stop", bash('if [ -f Cargo.toml ]; then "$CLAUDE_PROJECT_DIR"/rust.sh; fi')),
        ("Stop", bash('[ -d "$CLAUDE_PROJECT_DIR/tools" ] || exit 0\n"$CLAUDE_PROJECT_DIR"/tools/sync.sh')),
        # An option that the command does not pass
        (BASH, bash(OPTIONS)),
        (BASH, *with_arguments(bash(OPTIONS), "--quiet")),
        (BASH, bash('for word in "$@"; do case $word in --help) echo "Please use it so.";; esac; done')),
        # Reads that take nothing, or are one of several ways to get input
        (BASH, bash("sed --version >/dev/null")),
        (
            BASH,
            python('subprocess.run(["python3", os.environ["CLAUDE_PROJECT_DIR"] + "/cli.py", event["cwd"]])'),
            {"cli.py": "import sys\nif not sys.argv[1]:\n    sys.stdin.read()"},
        ),
        # Other spellings of a field, in a list and in a script for several events
        (
            BASH,
            python(
                'ways = [\nevent.get("tool_input", {}).get("command"),\nevent.get("tool", {}).get("command"),\n]'
            ),
        ),
        (
            "PreToolUse, Stop",
            python('print(event.get("tool_name") or event.get("toolName"), file=open("/tmp/log", "a"))'),
        ),
        # A marker against running twice, a log and a status
        ("SessionStart", bash('[ -n "$SHOWN" ] && exit 0\necho hello\nexport SHOWN=1', head="")),
        ("Stop", bash('echo "Please review the log." | tee -a /tmp/log', head="")),
        ("PreCompact", python('print(json.dumps({"message": "State saved"}))')),
        # A program whose path has the name of a check in it
        (BASH, "go run /srv/checkout/hook.go"),
        # Near misses of the rules below
        (BASH, bash("bad=0\ncommand -v rg >/dev/null || bad=1\nif (( bad )); then exit 1; fi")),
        ("Stop", bash('"$CLAUDE_PROJECT_DIR/$(cat .runner)" || exit 2', head="")),
        ("Stop", {"type": "prompt", "prompt": "Done? If stop_hook_active is true, say ok. $ARGUMENTS"}),
        ("UserPromptSubmit", {"type": "prompt", "prompt": "Is this polite? $ARGUMENTS"}),
        (EDITED, bash('ruff check --fix --unfixable F401 "$f"', FILE)),
        (EDITED, bash('ruff check --fix --select I "$f"', FILE)),
        (EDITED, bash('ruff check --fix "$f"', FILE), {"ruff.toml": '[lint]\nunfixable = ["F401"]'}),
        ("Stop", "ruff check --fix ."),
        (EDITED, bash('pytest "$f"', FILE)),
        (EDITED, bash('case "$f" in */package.json) npm test;; esac', FILE)),
        (EDITED, {"command": "npm test", "async": True}),
        ("Notification", 'm=$(jq -r .message); osascript -e "on run argv" -e "end run" "$m"'),
        ("Notification", f"m=$(jq -r .message | tr -d '\"\\\\'); {NOTIFY}"),
        ("Notification", f"m=$(jq -r .notification_type); {NOTIFY}"),
    ],
    "output-invalid-value": [
        (
            BASH,
            python(
                '# Also for Cursor.\nif "rm" in event["tool_input"]["command"]:\n  print(\'{"permission": "deny"}\')'
            ),
        ),
    ],
    "output-wrong-level output-invalid-value": [(BASH, node(NESTED_DECISION % "true"))],
    "stdin-read-twice": [
        (
            BASH,
            *with_arguments(
                python(
                    SUBCOMMANDS
                    + 'parser.add_argument("verb")\nif parser.parse_args().verb == "setup": setup()'
                ),
                "setup",
            ),
        ),
        (BASH, python('if "rm" in event["tool_input"]["command"]:\n    input("Sure? ")')),
    ],
    "exit-1-does-not-block": [
        (BASH, bash(f'{start}\nif grep -q "rm -rf" <<<"$cmd"; then {change}; fi\n{end}'))
        for start, change, end in [
            ("bad=0", "bad=1", '[ "$bad" = 1 ] && exit 1\nexit 0'),
            ("bad=0", "bad=1", 'if [ "$bad" -eq 1 ]; then echo "Too risky" >&2; exit 1; fi'),
            ("bad=false", "bad=true", "if $bad; then exit 1; fi"),
            ("bad=false", "bad=true", 'if [[ "$bad" == true ]]; then exit 1; fi'),
            ("n=0", "((n++))", "if (( n > 0 )); then exit 1; fi"),
            ("n=0", "n=$((n + 1))", "if [ $n -gt 0 ]; then exit 1; fi"),
            ('why=""', 'why="risky"', 'if [ -n "$why" ]; then echo "$why" >&2; exit 1; fi'),
            ('[ -n "$cmd" ] || exit 0\nrc=0', "rc=1", "exit $rc"),
            ("bad=0", "for x in a b; do bad=1; done", '[ "$bad" = 0 ] || exit 1'),
        ]
    ]
    + [
        (
            BASH,
            python(
                'bad = False\nfor word in WORDS:\n    if word in event["tool_input"]["command"]:\n        bad = True\nif bad:\n    sys.exit(1)'
            ),
        ),
        (
            BASH,
            python(
                'bad = False\nif "rm" in event["tool_input"]["command"]:\n    bad = True\nsys.exit(1 if bad else 0)'
            ),
        ),
        (BASH, python('code = 0\nif "rm" in event["tool_input"]["command"]:\n    code = 1\nsys.exit(code)')),
        (
            BASH,
            node(
                'let ok = true;\nif (event.tool_input.command.includes("rm")) ok = false;\nif (!ok) process.exit(1);'
            ),
        ),
    ],
    "message-goes-nowhere": [(BASH, *with_arguments(bash(OPTIONS), "--quiet --help"))],
    "stop-loop": [
        ("Stop", bash("$TEST_COMMAND >&2 || exit 2", head="")),
        ("Stop", bash('check=$(cat .check)\nif ! eval "$check" >&2; then exit 2; fi', head="")),
        ("Stop", python('if subprocess.run(os.environ["CHECK"], shell=True).returncode:\n    sys.exit(2)')),
    ],
    "prompt-stop-loop": [("Stop", {"type": "prompt", "prompt": "Are all tasks complete? $ARGUMENTS"})],
    "fix-strips-imports": [
        (EDITED, bash('ruff check --fix "$f"', FILE)),
        (
            EDITED,
            "uv run ruff check . --fix",
            {"pyproject.toml": '[tool.ruff.lint]\nselect = ["E", "F"]\nignore = ["E501"]'},
        ),
    ],
    "suite-after-each-edit": [
        (EDITED, "npm test >&2 || exit 2"),
        (EDITED, bash('[[ "$f" == *.py ]] || exit 0\npython -m pytest -q tests/ >&2 || exit 2', FILE)),
    ],
    "payload-in-code": [
        ("Notification", f"m=$(jq -r .message); {NOTIFY}"),
        ("Notification", f"m=$(jq -r '.message // \"Done\"'); {NOTIFY}"),
        (
            "Notification",
            python(
                """subprocess.run(["osascript", "-e", f'display notification "{event["message"]}"'])""".replace(
                    'event["message"]', "text"
                ),
                head='text = json.load(sys.stdin)["message"]\n',
            ),
        ),
        (BASH, bash("""python3 -c "import json; json.loads('''$input''')" """)),
    ],
}


@pytest.mark.parametrize(("rules", "case"), rows(TABLE), ids=row_id)
def test_alarms(sandbox, rules, case):
    lay_out(sandbox, *case)
    findings = checked(sandbox)
    advice = {finding.rule for finding in findings} & {"prompt-stop-loop", "suite-after-each-edit"}
    assert (alarms(findings) | advice) - {"program-missing"} == rules, case


@pytest.mark.parametrize(
    ("on", "code", "advice"),
    [
        (
            EDITED,
            python("""os.system(f"ruff format {event['tool_input']['file_path']}")"""),
            "list of arguments",
        ),
        (EDITED, node("cp.execSync(`npx prettier -w ${event.tool_input.file_path}`)"), "list of arguments"),
        (EDITED, bash("ruff format $f", FILE), "quote it"),
        ("Stop", python('open("/home/ann/log.txt", "a")'), 'os.environ["CLAUDE_PROJECT_DIR"]'),
        ("Stop", python('subprocess.run(["sh", "other.sh"])'), 'os.environ["CLAUDE_PROJECT_DIR"]'),
        ("Stop, SessionEnd", bash('logger "$(jq -r .sid)"', head=""), "they have session_id"),
    ],
)
def test_advice_fits_the_language_and_names_what_to_use(sandbox, on, code, advice):
    lay_out(sandbox, on, code, {"other.sh": "true"})
    (finding,) = checked(sandbox)
    assert advice in finding.fix


@pytest.mark.parametrize(
    "body",
    [
        'reply = {\n    "reason": "No.",\n    "decision": "deny",  # HERE\n}\nprint(json.dumps(reply))',
        'def say(what):\n    print(json.dumps({"decision": what}))\n\nsay("deny")  # HERE',
        'print(json.dumps({\n    "systemMessage": "Hi",\n    "additionalContext": "x",  # HERE\n}))',
    ],
)
def test_a_replys_fault_is_placed_at_the_value(sandbox, body):
    script = python(body)
    lay_out(sandbox, BASH, script)
    (finding,) = checked(sandbox)
    assert "HERE" in script.text.splitlines()[finding.at.line - 1]


@pytest.mark.parametrize(("library", "rules"), [("kit/lib.js", set()), ("lib.js", {"script-missing"})])
def test_node_finds_imports_from_a_linked_scripts_real_place(sandbox, library, rules):
    files = {"kit/hooks/start.js": 'require("../lib.js");', library: ""}
    lay_out(sandbox, "Stop", 'node "$CLAUDE_PROJECT_DIR"/linked/start.js', files)
    (sandbox.project / "linked").symlink_to("kit/hooks")
    assert alarms(checked(sandbox)) == rules


@pytest.mark.parametrize(
    ("on", "code", "words"),
    [
        ("Stop", python('os.system("beep (twice)")'), "the command that is started here fails"),
        ("Stop", bash("beep (twice)", head=""), "the hook exits 2"),
        (EDITED, python('print("\\033[33mRemember\\033[0m the changelog")'), '"Remember the changelog"'),
    ],
)
def test_a_message_says_what_really_happens(sandbox, on, code, words):
    lay_out(sandbox, on, code)
    (finding,) = checked(sandbox)
    assert words in finding.message


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ('cp.execFileSync("node", [event.cwd.replaceAll(String.fromCharCode(92), "/") + "/a.js"]);', set()),
        ("cp.execSync(String.fromCharCode(108) + String.fromCharCode(115));", {"obfuscated-command"}),
    ],
)
def test_a_backslash_given_by_its_code_hides_nothing(sandbox, body, rules):
    lay_out(sandbox, "Stop", node(body))
    assert alarms(audited(sandbox)) & {"obfuscated-command"} == rules


def test_a_refused_manifest_is_not_also_searched_for_its_files(sandbox):
    sandbox.write(".claude-plugin/plugin.json", {"name": "kit", "hooks": ["greet", "lint", "tidy"]})
    (finding,) = checked(sandbox)
    assert '"hooks" is a list with the string "greet"' in finding.message


@pytest.mark.parametrize(
    "line",
    [
        "pytest --token={} | tail -3",
        "echo 'Please sign in to the registry with ghp_{0}{0}{0}'",
        {"command": "true", "timeout": "ghp_{0}{0}{0}"},
    ],
)
def test_a_finding_does_not_repeat_a_secret(sandbox, line):
    secret = "Xk4m9Qz2Lw7p"
    fields = line if isinstance(line, dict) else {"command": line}
    lay_out(sandbox, EDITED, {key: text.format(secret) for key, text in fields.items()})
    findings = checked(sandbox)
    assert findings
    assert not any(secret[:6] in finding.message + finding.fix for finding in findings)


def test_a_fix_does_not_repeat_a_secret(sandbox):
    name = "ghp_" + "Xk4m9Qz2Lw7p" * 3
    lay_out(sandbox, EDITED, f"sh {name}/hook.sh", {f"{name}/hook.sh": "true"})
    (finding,) = checked(sandbox)
    assert finding.fix == 'write "${CLAUDE_PROJECT_DIR}"/***/hook.sh'


@pytest.mark.parametrize(
    ("rule", "script", "harmless", "faulty"),
    [
        (
            "unknown-input-field",
            node(
                'if (event.§ === "search") { fs.appendFileSync("/tmp/n", event.needle); process.exit(0); }\nfs.appendFileSync("/tmp/n", event.tool_input.file_path);'
            ),
            "mode",
            "tool",
        ),
        (
            "message-goes-nowhere",
            node(
                'if (event.§ === "search") { console.log(JSON.stringify({error: "No index"})); process.exit(0); }\nfs.appendFileSync("/tmp/n", event.tool_input.file_path);'
            ),
            "mode",
            "cwd",
        ),
        (
            "unknown-input-field",
            python('if isinstance(event.get("§"), list):\n  open("/tmp/n", "a").write("more")'),
            "labels",
            "files",
        ),
        (
            "unknown-input-field",
            python('open("/tmp/n", "a").write(os.environ.get("§") or event.get("session"))'),
            "SHOP_TEAM",
            "CLAUDE_TEAM",
        ),
        (
            "unknown-env-var",
            python(
                'text = sys.stdin.read()\n§ = os.environ.get("CLAUDE_TOOL_NAME", "")\nopen("/tmp/n", "a").write(text + §)',
                head="",
            ),
            "text",
            "tool",
        ),
        (
            "output-wrong-level",
            node('if (process.env.§) console.log(JSON.stringify({additionalContext: "Edited."}));'),
            "COPILOT_CLI",
            "GEMINI_API_KEY",
        ),
        (
            "stdin-read-twice",
            python('subprocess.run([§ "sh", "-c", "read -r answer"])'),
            '"tmux", "new-window",',
            '"nice",',
        ),
        *(
            (
                "message-goes-nowhere",
                bash('if [ ! -s "$f" ]; then echo "Warning: §" >&2; fi', FILE),
                trouble,
                "add a header to the file",
            )
            for trouble in (
                "cannot open the state",
                "no recent turns in the transcript",
                "empty model output",
            )
        ),
    ],
)
def test_a_harmless_form_is_told_from_the_fault_that_it_resembles(sandbox, rule, script, harmless, faulty):
    for word in (harmless, faulty):
        lay_out(sandbox, EDITED, script._replace(text=script.text.replace("§", word)))
        assert (rule in alarms(checked(sandbox))) == (word == faulty), word
