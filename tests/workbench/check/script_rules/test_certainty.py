"""How sure a rule is: the same code with one word changed is a fault, a note, or nothing."""

# ruff: noqa: E501

import pytest

from hookwright.workbench.check.project import Project
from hookwright.workbench.check.runner import check
from hookwright.workbench.check.script_rules.subjects import SHORT_HOOK
from tests.support.hook_code import Script, bash, checked, lay_out, node, python

BASH, EDITED = "PreToolUse:Bash", "PostToolUse:Edit|Write"
FAULT, NOTE, NOTHING = "fault", "note", "nothing"
LOG = 'open("/tmp/n", "a").write'

# Each row: the rule, the event, code and further files with a § in them, and what each word for § gives.
# fmt: off
ROWS = [
    ("unknown-input-field", EDITED, python(f'given = event.get("§", event)\n{LOG}(given.get("file_path"))'), {},
     {"tool_input": NOTHING, "call": FAULT}),
    ("unknown-input-field", "PostToolUse", python(f'given = event\nif "x" in event["cwd"]: given = event["§"]\n{LOG}(given["skill"])'), {},
     {"tool_input": NOTHING, "call": FAULT}),
    ("unknown-input-field", "Stop", python('why = event.get("stop_reason")\n§'), {},
     {f"{LOG}(why)": NOTE, 'if why == "done": sys.exit()': FAULT}),
    ("unknown-input-field", BASH, python(f'if "§" in os.environ: {LOG}(event["toolName"])'), {},
     {"COPILOT_CLI": NOTE, "SHOP_CLI": FAULT}),
    ("unknown-input-field", "PreToolUse, PostToolUse", python(f'out = event.get("§")\nif out is None: out = event.get("tool_output")\n{LOG}(out)'), {},
     {"tool_response": NOTHING, "tool_result": FAULT}),
    ("unknown-env-var", "Stop", bash('id=$CLAUDE_SESSION_ID\n[ -n "$id" ] || id=$(grep -o \'"§"[^,]*\' <<<"$input")\nlogger "$id"', "input=$(cat)\n"), {},
     {"session_id": NOTHING, "other": NOTE}),
    ("unknown-env-var", BASH, bash('logger "$CLAUDE_SESSION_ID" "§"', ""), {},
     {"$(jq -r .tool_input.command)": NOTE, "ran": FAULT}),
    ("stdin-read-twice", BASH, bash('load() { § text=$(cat); }\ntext=""\nload\nload', ""), {},
     {'[ -z "$text" ] &&': NOTHING, "": FAULT}),
    ("stdin-read-twice", BASH, bash("jq --arg § >/tmp/n"), {},
     {"state.json": NOTHING, "name value .cwd": FAULT}),
    ("exit-1-does-not-block", BASH, node('if (cp.spawnSync("policy", {input: event.tool_input.command}).error) { console.error("§"); process.exit(1); }'), {},
     {"Hook policy failed": NOTHING, "Against the policy": FAULT}),
    ("message-goes-nowhere", BASH, bash('if [[ $cmd == npm* ]]; then echo "§"; fi'), {},
     {"📦 Installing the packages now": NOTHING, "[hook] Review created: see the page": NOTHING, "The lock file is old": FAULT}),
    ("output-wrong-level", "SessionStart", python('print(json.dumps({"additionalContext": "§"}))'), {},
     {"": NOTHING, "Hello": FAULT}),
    ("output-invalid-value", BASH, python('if "x" in event["tool_input"]["command"]: print(json.dumps({"type": "§"}))'), {},
     {"note": NOTHING, "deny_tool": FAULT}),
    ("event-cannot-block", "TaskCompleted", bash("echo '{\"continue\": false}'; echo No. >&2; exit §", ""), {},
     {"2": NOTHING, "0": FAULT}),
    ("reason-on-stdout", BASH, bash("echo '{\"continue\": §, \"stopReason\": \"No.\"}'; exit 2"), {},
     {"false": NOTHING, "true": FAULT}),
    ("path-word-split", EDITED, node('cp.execFileSync("ruff", [event.tool_input.file_path], {shell: §});'), {},
     {'process.platform === "win32"': NOTHING, "true": FAULT}),
    ("script-syntax-error", "Stop", Script("run.cmd", "sh", ": ; true\n: ; §\n@echo off\nif 1==1 (\necho\n)\n"), {},
     {"exit": NOTHING, "true": FAULT}),
    ("message-goes-nowhere", BASH, bash('if [ -e /tmp/n ]; then echo "⚠ Old state" >&2; fi\necho "§"'), {},
     {"": NOTE, "Remember the changelog": FAULT}),
    ("relative-path", "SessionStart:§", "sh start.sh", {"start.sh": "true"},
     {"startup|resume": NOTHING, "startup|compact": FAULT}),
    ("async-cannot-block", BASH, {"command": "exit 2", "asyncRewake": True, "§": "Time is up."}, {},
     {"rewakeMessage": NOTHING, "statusMessage": FAULT}),
    ("prompt-wrong-answer", "UserPromptSubmit", {"type": "prompt", "prompt": 'Answer {"decision": "§"}.'}, {},
     {"approve": NOTHING, "block": FAULT}),
    ("matcher-unknown-tool", "PreToolUse:MultiEdit", "true", {".claude/settings.local.json": '{"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "§"}]}]}}'},
     {"true": NOTE, "date": FAULT}),
    ("wrong-location", "Stop", "true", {".claude/hooks/§.json": '{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "date"}]}]}}'},
     {"wiring-source": NOTHING, "hooks": FAULT}),
    ("wrong-location", "Stop", "true", {".claude/hooks.json": '{"hooks": [{"event": "§", "hooks": [{"type": "command", "command": "date"}]}]}'},
     {"OnSave": NOTHING, "SessionEnd": FAULT}),
    ("unknown-event", "Stop", "true", {"§/.claude-plugin/plugin.json": '{"name": "kit"}', "§/hooks/hooks.json": '{"hooks": {"Stopp": [{"hooks": [{"type": "command", "command": "date"}]}]}}'},
     {".cursor": NOTHING, "kit": FAULT}),
    ("relative-path", BASH, "sh a.sh", {"a.sh": "true", ".claude/settings.local.json": '{"env": {"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "§"}}'},
     {"1": NOTHING, "0": FAULT}),
    ("machine-specific-path", "Stop", "cd /home/§/shop && true", {},
     {"user": NOTE, "ann": FAULT}),
    ("machine-specific-path", "Stop", "cd /home/vscode/shop && true", {"§/devcontainer.json": "{}"},
     {".devcontainer": NOTE, "docs": FAULT}),
    ("unknown-env-var", BASH, bash('if [ -n "$§" ]; then logger "$§"; fi', ""), {},
     {"CLAUDE_CWD": NOTE, "CLAUDE_TOOL_INPUT": FAULT}),
    ("unknown-input-field", EDITED, python(f'{LOG}(event["tool_input"].get(§))\n{LOG}(event["tool_input"].get("file_text"))'), {},
     {'"content"': NOTE, '"body"': FAULT}),
    ("stdin-read-twice", BASH, bash("php §"), {},
     {"-m": NOTHING, "": FAULT}),
    ("exit-1-does-not-block", BASH, "npm run §", {},
     {"typecheck": NOTHING, "lint": FAULT}),
    ("exit-1-does-not-block", "Stop", bash('if git status | grep -q key; then echo "§: a key." >&2; exit 1; fi', ""), {},
     {"Commit aborted": NOTE, "Blocked": FAULT}),
    ("stop-loop", "Stop", bash("# §\ngrep -q TODO plan.md && exit 2", ""), {},
     {"Keeps the loop going.": NOTE, "Checks the plan.": FAULT}),
    ("event-cannot-block", "§", """echo '{"continue": false}'""", {},
     {"SessionEnd": NOTHING, "PreCompact": FAULT}),
    ("message-goes-nowhere", EDITED, bash('if ! cargo clippy &>/dev/null; then echo "§" >&2; fi', ""), {},
     {"⚠ clippy=1": NOTE, "Please run clippy": FAULT}),
    ("message-goes-nowhere", EDITED, python('print(f"[hook] § {event[\'tool_name\']} call", file=sys.stderr)'), {},
     {"processing the": NOTHING, "queued the": NOTE, "please review the": FAULT}),
    ("message-goes-nowhere", EDITED, bash('echo "[index] § within bounds"', ""), {},
     {"OK, all files": NOTHING, "Two files not": FAULT}),
    ("no-terminal", "Stop", python('§\n  tty = open("/dev/tty", "w")\n  tty.write("done")\nexcept OSError: pass'), {},
     {"try:": NOTE, 'open("/dev/tty", "w")\ntry:': FAULT}),
    ("bad-shebang", "Stop", Script("run.cmd", "", "§\r\nbash a.sh\r\n"), {},
     {"@echo off": NOTHING, "import os": FAULT}),
    ("relative-path", "Stop", bash("now=$(./now §)", ""), {"now": "#!/bin/sh\ndate"},
     {"|| date": NOTE, "": FAULT}),
    ("unknown-env-var", BASH, 'sh "$CLAUDE_PROJECT_DIR"/a.sh "$TOOL_INPUT"', {"a.sh": "logger §"},
     {"staged": NOTE, '"$1"': FAULT}),
    ("unknown-env-var", "SessionStart", python(f'{LOG}(os.environ.get("CLAUDE_CONTEXT_WINDOW") §)', ""), {},
     {'or ""': NOTE, "": FAULT}),
    ("fix-strips-imports", EDITED, bash("[ -f ruff.toml ] && ruff check --fix .", ""), {"§": "line-length = 90"},
     {"other.toml": NOTHING, "ruff.toml": FAULT}),
    ("stop-loop", "Stop", node("try { cp.execSync(§) } catch { console.log(JSON.stringify({decision: 'block', reason: 'No.'})) }", ""), {},
     {"'date'": NOTHING, "process.env.VERIFY": FAULT}),
    ("unknown-field", BASH, {"command": "true", "§": "Files that end in .ts"}, {},
     {"INTENT": NOTHING, "description": NOTHING, "condition": FAULT}),
    ("unknown-field", BASH, {"command": "true", "§": True}, {},
     {"enabled": NOTE, "disabled": FAULT, "silent": FAULT}),
    ("matcher-ignored", "Stop:§", "true", {},
     {"Stop": NOTHING, "Bash": FAULT}),
    ("message-goes-nowhere", EDITED, bash('echo "[planning-kit] §"', ""), {},
     {"The plan has open steps": FAULT, "Saving the open steps": NOTHING, "skip: the plan must exist": NOTHING}),
    ("stop-loop", "Stop", bash('grep -q Summary "$(jq -r .§)" || exit 2', ""), {},
     {"transcript_path": NOTE, "cwd": FAULT}),
    ("message-goes-nowhere", BASH, bash('if ! journal "$cmd"; then echo "⚠ §: $cmd" >&2; fi'), {},
     {"Checkpoint failed": NOTE, "Risky command": FAULT}),
    ("output-invalid-value", BASH, python('try:\n  §\nexcept ValueError:\n  print(\'{"decision": "allow"}\')'), {},
     {"pass": NOTE, """print('{"decision": "allow"}')""": FAULT}),
    ("output-invalid-value", "Stop", bash("""echo '{"approved": false}'; echo No. >&2; exit §""", ""), {},
     {"2": NOTHING, "0": FAULT}),
    ("output-not-json", "§", bash("""echo "{prompt: \\"$(date)\\"}" """, ""), {},
     {"UserPromptSubmit": NOTHING, BASH: FAULT}),
    ("unknown-input-field", "SessionStart", python(f'{LOG}(event§)'), {},
     {'.get("trigger", "")': NOTE, '["trigger"]': FAULT}),
    ("script-syntax-error", BASH, bash("if [[ $cmd == *push* ]]; then\n  exit 2\n§\nexit 0\necho ("), {},
     {"fi": NOTHING, "": FAULT}),
    ("exit-1-does-not-block", BASH, bash('if command -v bash; then bash "$CLAUDE_PROJECT_DIR"/a.sh; fi', ""), {"a.sh": 'if grep -q sudo; then echo "Blocked." >&2; exit §; fi'},
     {"2": NOTHING, "1": FAULT}),
    ("stdin-read-twice", BASH, bash("if [ -f package.json ]; then §=$(cat); fi"), {},
     {"input": NOTHING, "again": FAULT}),
    ("unknown-env-var", BASH, bash('logger "$cmd" "$§"'), {},
     {"CLAUDE_MODEL": NOTE, "CLAUDE_TOOL_OUTPUT": FAULT}),
    ("unknown-input-field", BASH, python(f'§ = db.cursor()\n{LOG}(event["toolName"] + "GEMINI.md")'), {},
     {"is_copilot": NOTE, "cursor": FAULT}),
    ("unknown-input-field", "PostToolUse:Bash", python('if event.get("exit_code", 0) §: sys.exit(2)'), {},
     {"is None": NOTE, "!= 0": FAULT}),
    ("prompt-wrong-answer", "UserPromptSubmit", {"type": "prompt", "prompt": 'Answer {"decision": "approve§"}.'}, {},
     {"|block": FAULT}),
    ("unknown-field", BASH, {"command": "true", "§": "Bash"}, {},
     {"owner": NOTHING, "macher": FAULT}),
    ("unknown-field", "Stop", "true", {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/§/plugin.json": "{}", "kit/hooks/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "commandWindows": "time"}]}]}}'},
     {".codex-plugin": NOTE, "docs": FAULT}),
    ("script-missing", "Stop", 'sh "$CLAUDE_PROJECT_DIR\\tools\\§"', {"tools/a.sh": "true"},
     {"a.sh": NOTE, "b.sh": FAULT}),
    ("script-missing", "Stop", 'sh "$CLAUDE_PROJECT_DIR"/§.sh', {},
     {"a" * 300: FAULT}),
    ("env-not-persisted", "SessionStart", bash('export PATH="/opt/bin:$PATH"\n§', ""), {},
     {"git status": NOTHING, "": FAULT}),
    ("env-not-persisted", BASH, bash('[ -n "$CLAUDE_ENV_FILE" ] && §"$CLAUDE_ENV_FILE"\ntrue'), {},
     {"cat ": NOTHING, "echo A=1 >>": FAULT}),
    ("event-cannot-block", "SessionStart", 'npm ci || { echo "§" >&2; exit 2; }', {},
     {"npm ci failed": NOTHING, "Do not start": FAULT}),
    ("async-cannot-block", BASH, {"command": 'grep -q x || { echo "§" >&2; exit 2; }', "async": True}, {},
     {"jq is missing": NOTHING, "Blocked": FAULT}),
    ("placeholder-unavailable", "Stop", '§ sh "$CLAUDE_PLUGIN_ROOT"/a.sh', {},
     {'[ -z "$CLAUDE_PLUGIN_ROOT" ] ||': NOTHING, "": FAULT}),
    ("relative-path", "Stop", 'bun run § "$CLAUDE_PROJECT_DIR" a.ts', {"a.ts": "1"},
     {"--cwd": NOTHING, "--env-file": FAULT}),
    ("wrong-location", "Stop", "true", {"hooks.json": '{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "date"}]}]}}', "install.sh": 'cp § "$1"'},
     {"hooks.json": NOTHING, "README.md": FAULT}),
    ("if-never-matches", "PreToolUse", {"command": "true", "if": "§(*.ts)"}, {},
     {"MultiEdit": NOTE, "Edits": FAULT}),
    ("unknown-input-field", "Stop", python('if event.get("stop_reason"§) != "end_turn": sys.exit()'), {},
     {', "end_turn"': NOTE, "": FAULT}),
    ("message-goes-nowhere", "Stop", bash('if git diff --quiet; then exit; fi\nif [ -e /tmp/n ]; then echo "§ the state files"; fi', ""), {},
     {"Auto-committing": NOTHING, "[OK] all of": NOTHING, "Please commit": FAULT}),
    ("stdin-read-twice", BASH, bash("§ >/tmp/n"), {},
     {"ssh node1 uptime": NOTHING, "cat": FAULT}),
    ("timeout-in-ms", "Stop", "§", {".claude/hooks.json": '{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "date", "timeout": 5000}]}]}}'},
     {"true": NOTE}),
    ("stop-loop", "Stop", bash("grep -q active § && exit 2", ""), {},
     {"state.json": NOTE, "plan.md": FAULT}),
    ("exit-1-does-not-block", "Stop", bash('if [ "$(§ "$(cat)")" != 200 ]; then echo "Got no." >&2; exit 1; fi', ""), {},
     {"curl -w %{http_code} -o /tmp/n https://example.invalid -d": NOTHING, "judge": FAULT}),
    ("reason-on-stdout", BASH, python('try:\n  pass\n§:\n  print("No."); sys.exit(2)'), {},
     {"except ValueError": NOTHING, "finally": FAULT}),
    ("wrong-location", "Stop", "true", {"§/settings.json": '{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "date"}]}]}}'},
     {".": NOTHING, ".claude/hooks": FAULT}),
    ("stdin-read-twice", BASH, bash("tool=$(jq -r .tool_name)\n§"), {},
     {"true": NOTE, 'logger "$tool"': FAULT}),
    ("unknown-env-var", BASH, bash('§ "${CLAUDE_TOOL_ARGS:-unknown}" >>/tmp/n', ""), {},
     {"echo": NOTE, "grep sudo <<<": FAULT}),
    ("input-not-from-stdin", BASH, bash('command="$1"\n§', ""), {},
     {"true": NOTHING, 'logger "$command"': FAULT}),
    ("wrong-value-type", "Stop", "true", {"kit/.claude-plugin/plugin.json": '{"name": "kit", "skills": ["plan"]}', "kit/§/hooks.json": '{"hooks": {}}'},
     {"docs": NOTE, "hooks": FAULT}),
    ("input-not-from-stdin", "SessionStart", node("const path = process.argv[2]§;\nfs.readFileSync(path);", ""), {},
     {'\n  ? process.argv[2]\n  : "index.html"': NOTHING, '\n  || "index.html"': NOTHING, "": FAULT}),
    ("stream-by-name", BASH, node("const text = §;", ""), {},
     {"fs.readFileSync('/dev/stdin')": FAULT, "fs.readFileSync(0)": NOTHING}),
    ("stream-by-name", BASH, node("try { fs.readFileSync('/dev/stdin'); }\ncatch { § }", ""), {},
     {"fs.readFileSync(0);": NOTHING, "": FAULT}),
    ("stream-by-name", BASH, bash("§", ""), {},
     {"jq .cwd </dev/stdin": FAULT, "date | jq -R . /dev/stdin": NOTHING, "[ -t /dev/stdin ] || cat": NOTHING,
      "cat | shellcheck /dev/stdin": NOTHING, "cat  # not /dev/stdin": NOTHING, "cat /dev/stdin || cat": NOTE, "date | tee /dev/stderr": FAULT}),
    ("stream-by-name", BASH, bash("§; exit 2"), {},
     {"echo No. >/dev/stderr": FAULT, "echo No. >&2": NOTHING, "(echo No. >/dev/stderr) 2>/tmp/n": NOTHING, """date | awk '{print >"/dev/stderr"}'""": NOTHING}),
    ("timeout-in-ms", EDITED, {"command": "true", "timeout": 30000, "§": True}, {},
     {"async": NOTE, "asyncRewake": NOTE, "once": FAULT}),
    ("timeout-in-ms", "§", {"command": "true", "timeout": 5000}, {},
     {"SessionEnd": NOTE, "Stop": FAULT}),
    ("timeout-in-ms", "Stop", "true", {".claude/settings.local.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "timeout": §}]}]}}'},
     {"9999": NOTE, "9000": FAULT}),
    ("unknown-event", "Stop", "true", {".claude/agents/a.md": "---\nname: a\ndescription: A\nhooks:\n  pre: [Plan]\n  done: [Tell]\n  §\n---\n"},
     {"notification: date": NOTE, "post: [{command: date}]": FAULT, "Stop: []": FAULT}),
    ("matcher-ignored", "Stop:auto, UserPromptSubmit:§", "true", {},
     {"auto": NOTE, "deploy": FAULT}),
    ("matcher-ignored", "UserPromptSubmit:deploy|ship", "jq -r .prompt | grep -E '§'", {},
     {"ship|deploy": NOTE, "ship": FAULT}),
    ("relative-path", BASH, "sh a.sh", {"a.sh": "true", ".claude/settings.local.example.json": '{"env": {"§": "1"}}'},
     {"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": NOTE, "DEBUG": FAULT}),
    ("message-goes-nowhere", "Stop", bash('date >>/tmp/n\necho "Counted: tests=1, §"', ""), {},
     {"warnings=2": NOTHING, "WARNING": FAULT}),
    ("message-goes-nowhere", "Stop", "echo 'The session has §'", {},
     {"ended.": NOTE, "ended. Update the notes.": FAULT, "to go on if files changed": FAULT}),
    ("message-goes-nowhere", EDITED, """echo '{"feedback": "No type errors.", "suppressOutput": §}'""", {},
     {"true": NOTHING, "false": FAULT}),
    ("unknown-env-var", "Notification", 'sh "$(which tell)" "$§"', {},
     {"NOTIFICATION_MESSAGE": FAULT, "NOTIFICATION_SOUND": NOTHING, "{NOTIFICATION_MESSAGE:-Hi}": NOTHING}),
    ("unknown-env-var", BASH, 'sh "$(which judge)" "$§"', {},
     {"TOOL_COMMAND": FAULT, "TOOL_HOME": NOTHING}),
    ("event-cannot-block", EDITED, bash('if [[ $(jq -r .tool_input.file_path) == *.lock ]]; then echo "§" >&2; exit 2; fi', ""), {},
     {"Blocked: a lock file": FAULT, "Do not edit lock files": NOTHING, "Blocked: revert it": NOTHING}),
    ("message-goes-nowhere", "Stop", """echo '{"continue": §, "stopReason": "Please save your notes."}'""", {},
     {"false": NOTHING, "true": FAULT}),
    ("payload-in-code", "Notification:§", bash('osascript -e "say \\"$(jq -r .message)\\""', ""), {},
     {"permission_prompt|idle_prompt": NOTE, "idle_prompt|elicitation_dialog": FAULT}),
    ("path-never-matches", EDITED, node('const file = event.tool_input.file_path;\nif (file.startsWith("src/") || file.includes(§)) process.exit(2);'), {},
     {"fs.readFileSync('/tmp/n', 'utf8')": NOTE, '".env"': FAULT}),
    ("script-missing", BASH, bash("""echo "$cmd" | § 'print(1)' >/tmp/n"""), {},
     {"perl -ne": NOTHING, "perl -0777 -lape": NOTHING, "ruby -ne": NOTHING, "python3 -uc": NOTHING, "node -pe": NOTHING, "perl -w": FAULT, "perl -wc": FAULT, "python3 -sE": FAULT}),
    ("status-masked", "Stop", bash('set -e\nout=$(tsc) && exit 0\nerrors=$(§ | head)\necho "$errors" >&2; exit 2', ""), {},
     {'echo "$out" | grep error': NOTHING, "mypy": FAULT}),
    ("message-goes-nowhere", EDITED, '"$CLAUDE_PROJECT_DIR"/node_modules/.bin/eslint § . || true', {},
     {"--fix": NOTHING, "--cache": FAULT}),
    ("script-not-executable", "Stop", python('path = os.environ["CLAUDE_PROJECT_DIR"] + "/a.py"\nif os.path.getsize(path): argv = §\nelse: argv = [path]\nsubprocess.run(argv)'), {"a.py": "pass"},
     {"[sys.executable, path]": NOTE, "[path, '-v']": FAULT}),
    ("exit-1-does-not-block", BASH, bash('if [[ $cmd == *x* ]]; then echo "Do not." >&2; exit §; fi\nif [[ $cmd == *y* ]]; then echo "No." >&2; exit 2; fi'), {},
     {"3": NOTE, "1": FAULT}),
    ("stop-loop", "Stop", bash("# Blocks §.\npytest >&2 || exit 2", ""), {},
     {"until the tests pass": NOTE, "if the tests fail": FAULT}),
    ("reason-on-stdout", "Stop", bash('if ! tsc §; then echo "Types failed." >&2; exit 2; fi', ""), {},
     {"": NOTE, ">&2": NOTHING}),
    ("unknown-input-field", BASH, node("if (event.tool_response §) process.exit(0);"), {},
     {"!== undefined": NOTE, '!== "done"': FAULT}),
    ("message-goes-nowhere", EDITED, "ktlint § . || true", {},
     {"--format": NOTHING, "-F": NOTHING, "--relative": FAULT}),
    ("message-goes-nowhere", EDITED, bash('prettier --write . >/dev/null || echo "⚠ Prettier §"', ""), {},
     {"skipped": NOTHING, "found errors": FAULT, "must never be skipped": FAULT}),
    ("message-goes-nowhere", "PostCompact:§", "echo Remember the plan.", {},
     {"manual": NOTHING, "^manual$": NOTHING, "auto": FAULT, "": FAULT}),
    ("exit-1-does-not-block", EDITED, "eslint . §", {},
     {"": NOTE, ">&2 || exit 2": NOTHING}),
    ("event-cannot-block", BASH, bash("""if [[ $cmd == *x* ]]; then echo '{"continue": false§}'; fi"""), {},
     {"": FAULT, ', "decision": "block"': NOTHING}),
    ("event-cannot-block", BASH, bash("""if [[ § ]]; then echo '{"continue": false}'; fi"""), {},
     {"-f /tmp/stop": NOTHING, "$cmd == *x*": FAULT}),
    ("event-cannot-block", EDITED, bash('i=$(cat)\nif [[ $(jq -r .tool_input.§ <<<"$i") == *x* ]]; then echo "Blocked: $(jq -r .tool_input.file_path <<<"$i")" >&2; exit 2; fi', ""), {},
     {"content": NOTHING, "file_path": FAULT}),
    ("message-goes-nowhere", "Stop", """echo '{"§", "suppressOutput": true}'""", {},
     {'stopReason": "ok': NOTHING, 'feedback": "Type errors. Fix them now.': FAULT}),
    ("unknown-event", "Stop", "true", {".claude/agents/a.md": "---\nname: a\ndescription: A\nhooks:\n  pre§: [./a.sh]\n  post§: [./b.sh]\n---\n"},
     {"": NOTE, "ToolUse": FAULT}),
    ("exit-1-does-not-block", BASH, bash('if [[ $cmd == *x* ]]; then echo "§" >&2; exit 3; fi\nif [[ $cmd == *y* ]]; then echo "No." >&2; exit 2; fi'), {},
     {"Never mind": NOTE, "BLOCKED": FAULT}),
]
# fmt: on


def verdict(sandbox, rule):
    severities = {finding.severity for finding in checked(sandbox) if finding.rule == rule}
    return FAULT if severities - {"info"} else NOTE if severities else NOTHING


def filled(value, word):
    if isinstance(value, Script):
        return value._replace(text=filled(value.text, word))
    if isinstance(value, dict):
        return {filled(key, word): filled(item, word) for key, item in value.items()}
    return value.replace("§", word) if isinstance(value, str) else value


@pytest.mark.parametrize(
    ("rule", "case", "word", "expected"),
    [(rule, case, word, expected) for rule, *case, words in ROWS for word, expected in words.items()],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_finding_is_an_alarm_only_where_the_code_leaves_no_doubt(sandbox, rule, case, word, expected):
    lay_out(sandbox, *(filled(part, word) for part in case))
    assert verdict(sandbox, rule) == expected


def test_the_status_in_an_else_branch_is_that_of_the_failed_condition(sandbox):
    lay_out(sandbox, "Stop", bash('if mkdir /tmp/n; then :; else echo "Warning: exit $?"; fi', ""))
    (finding,) = checked(sandbox)
    assert '"Warning: exit …"' in finding.message


def test_a_note_says_what_the_doubt_is(sandbox):
    lay_out(sandbox, "Stop", python(f'{LOG}(event.get("stop_reason"))'))
    (finding,) = checked(sandbox)
    assert finding.message.endswith("always finds it empty (it may be optional)")


@pytest.mark.parametrize(
    ("on", "code", "advice"),
    [
        (BASH, "uv run --directory tools a.py", 'write "${CLAUDE_PROJECT_DIR}"/tools'),
        ("SessionStart", python('if event.get("type") == "compact": print("Hi")'), "read source"),
        (BASH, {"command": "true", "on_failure": "warn"}, "remove it"),
        (BASH, {"command": "true", "on_failure": "block"}, 'rename it to "onFailure"'),
        ("Notification", python('if event.get("type") == "idle": sys.exit()'), "read notification_type"),
        (BASH, """echo '{"decision": "allow"}'""", "leave it out to have no opinion, or set"),
        (
            BASH,
            bash(
                """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'; exit 2"""
            ),
            "exit 0",
        ),
        ("Notification:compact", "true", "or move the hooks to SessionStart"),
        ("PreToolUse:Bash(git push|gh pr merge)", "true", "filter in the hook"),
        (BASH, {"command": "true", "env": {"A": "1"}}, "set the variables in the command"),
        ("PreToolUse:Skill(plan*)", "true", "filter in the hook"),
        ("PostCompact", "echo Remember the plan.", 'SessionStart hook with the matcher "compact"'),
        ("PreCompact", "echo Remember the plan. >&2", "print it on stdout"),
        ("Stop", """echo '{"additionalContext": "Hi"}'""", "systemMessage"),
        (BASH, bash("""echo '{"systemMessage": "A"}'\necho '{"systemMessage": "B"}'"""), "merge the two"),
        ("PreToolUse:Bash(command=/git/)", "true", "filter in the hook"),
        (BASH, bash('if [[ $cmd == *x* ]]; then echo "Blocked."; exit 1; fi'), "reason to stderr"),
        ("PostToolUse:Compact", "true", 'SessionStart, with the matcher "compact"'),
        (BASH, bash('logger "$1"', ""), ".tool_input.command"),
        ("PreToolUse:Delete", "true", "name a tool"),
        (
            "PostCompact",
            """echo '{"hookSpecificOutput": {"additionalContext": "Hi"}}'""",
            "give context on an event",
        ),
    ],
)
def test_following_the_advice_mends_the_fault(sandbox, on, code, advice):
    lay_out(sandbox, on, code, {"tools/a.py": "pass"})
    (finding,) = checked(sandbox)
    assert advice in finding.fix


@pytest.mark.parametrize(
    ("on", "script"),
    [
        (
            EDITED,
            python(
                'def run(argv):\n    subprocess.run(argv)\n\nrun(["ruff", "check", "--fix", "."])  # HERE'
            ),
        ),
        (
            BASH,
            node(
                'const additionalContext = "Hi";\n\nconsole.log(JSON.stringify({ additionalContext }));  // HERE'
            ),
        ),
        (
            EDITED,
            python(
                '"""Runs ruff --fix."""\ndef run(argv):\n    subprocess.run(argv)\n\n\n\nrun(["ruff", "check", "--fix", "."])  # HERE'
            ),
        ),
        (
            "Stop",
            python(
                'print(json.dumps({\n"ok": True} if event["stop_hook_active"] else\n{"ok": False}))  # HERE'
            ),
        ),
        ("Stop", bash('echo "=== The final report ==="\necho "Warning: no tests"  # HERE', "")),
        (BASH, bash('echo "Types first."\ntsc --noEmit || exit 2  # HERE', "")),
    ],
)
def test_a_finding_is_at_the_line_to_change(sandbox, on, script):
    lay_out(sandbox, on, script)
    (finding,) = (one for one in checked(sandbox) if one.rule != "program-missing")
    assert "HERE" in script.text.splitlines()[finding.at.line - 1]


@pytest.mark.parametrize(("on", "is_refusal"), [(BASH, True), ("Notification", False)])
def test_a_syntax_error_is_a_refusal_only_on_an_event_that_can_block(sandbox, on, is_refusal):
    lay_out(sandbox, on, "beep (twice)")
    (finding,) = checked(sandbox)
    assert ("refusal" in finding.message) == is_refusal


@pytest.mark.parametrize(
    ("script", "files", "in_a_clone"),
    [
        ("hooks/a.sh", {"setup.sh": "chmod +x hooks/*.sh"}, "info"),
        ("hooks/a.sh", {"setup.sh": "chmod +x .git/hooks/*"}, "error"),
        ("bin/hook", {".gitignore": "# built\r\nbin/*\r\n"}, "info"),
        ("bin/hook", {".gitignore": "bin/*\n!bin/hook\n"}, "error"),
        ("kit/a.sh", {".gitmodules": '[submodule "kit"]\n\tpath = kit\n'}, "info"),
        ("kit/a.sh", {".gitmodules": '[submodule "kit"]\n\tpath = other\n'}, "error"),
    ],
)
def test_what_setup_brings_is_missing_only_on_the_users_own_machine(sandbox, script, files, in_a_clone):
    lay_out(sandbox, "Stop", f'"$CLAUDE_PROJECT_DIR"/{script}', files)
    sandbox.write("hooks/a.sh", "#!/bin/sh\n").chmod(0o644)
    for own_layers, severity in ((False, in_a_clone), (True, "error")):
        project = Project.read(
            sandbox.project, environ=sandbox.env, own_layers=own_layers, managed_dir=sandbox.base
        )
        assert [finding.severity for finding in check(project)] == [severity]


@pytest.mark.parametrize(
    ("rule", "on", "body", "when_long"),
    [
        ("message-goes-nowhere", EDITED, 'echo "Remember the changelog"', NOTE),
        ("stop-loop", "Stop", "pytest >&2 || exit 2", NOTE),
        ("stdin-read-twice", BASH, "cat >/tmp/n", NOTE),
        ("machine-specific-path", "Stop", "cd /home/ann/shop", NOTE),
        ("unknown-input-field", EDITED, 'logger "$(jq -r .tool_output <<<"$input")"', NOTE),
        (
            "exit-1-does-not-block",
            BASH,
            'if [[ $cmd == *x* ]]; then echo "Use staging." >&2; exit 1; fi',
            NOTE,
        ),
        # These are wrong whatever else the hook does.
        ("exit-1-does-not-block", BASH, 'if [[ $cmd == *x* ]]; then echo "Blocked." >&2; exit 1; fi', FAULT),
        ("unknown-input-field", BASH, 'logger "$(jq -r .toolName <<<"$input")"', FAULT),
        ("output-invalid-value", BASH, """echo '{"decision": "deny"}'""", FAULT),
        ("reason-on-stdout", BASH, 'if [[ $cmd == *x* ]]; then echo "No."; exit 2; fi', FAULT),
    ],
)
def test_an_inference_is_an_alarm_only_in_a_short_hook(sandbox, rule, on, body, when_long):
    for filler, expected in (("# a comment\n\n", FAULT), ("count=1\n", when_long)):
        lay_out(
            sandbox,
            on,
            bash(
                filler * SHORT_HOOK + body,
                "input=$(cat)\n" + 'cmd=$(jq -r .tool_input.command <<<"$input")\n' * (on == BASH),
            ),
        )
        assert verdict(sandbox, rule) == expected
