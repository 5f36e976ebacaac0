"""The rules about what a hook's code does: each fault in each language, and its near misses."""

import pytest

from tests.support.hook_code import alarms, bash, checked, lay_out, node, python, row_id, rows, typescript

BASH, EDIT, EDITED = "PreToolUse:Bash", "PreToolUse:Edit|Write", "PostToolUse:Edit|Write"
PROMPT, START = "UserPromptSubmit", "SessionStart"
PATH = 'file=$(jq -r ".tool_input.file_path // empty")\n'
PY_PATH = 'path = json.load(sys.stdin).get("tool_input", {}).get("file_path", "")\n'
JS_PATH = 'const { tool_input: { file_path: file = "" } } = JSON.parse(fs.readFileSync(0));\n'
NO = 'echo "Not this one." >&2; exit 2'
PY_NO = 'print("Not this one.", file=sys.stderr); sys.exit(2)'
JS_NO = '{ console.error("Not this one."); process.exit(2); }'
DENY = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
ONCE = 'if event["stop_hook_active"]: sys.exit()\n'

# fmt: off
INPUTS = {
    "unknown-env-var": [
        (EDITED, 'ruff format "$CLAUDE_EDITED_FILES"'),
        (BASH, f'case "$TOOL_INPUT" in *sudo*) {NO};; esac'),
        (EDITED, 'ruff format "$FILE_PATH"'),
        (EDITED, bash('ruff format "${CLAUDE_TOOL_INPUT_FILE_PATH:-}"', "")),
        (PROMPT, python(f'if "x" in os.getenv("CLAUDE_USER_PROMPT", ""): {PY_NO}', "")),
        (BASH, node(f'if (process.env.CLAUDE_TOOL_NAME === "Bash") {JS_NO}', "")),
        (EDITED, node('const { CLAUDE_FILE_PATH: f } = process.env; cp.execFileSync("ruff", [f]);', "")),
        (START, '"$CLAUDE_PROJECT_ROOT"/start.sh'),
        ("Notification", 'echo "$CLAUDE_NOTIFICATION_TITLE" >>log'),
        ("Stop", bash('[ "$STOP_HOOK_ACTIVE" = true ] || date >>log', "")),
        (EDITED, 'ruff format "$MODIFIED_FILE"'),
    ],
    "input-not-from-stdin": [
        (EDITED, "npx prettier --write {{file_path}}"),
        (EDITED, 'ruff format "{{ tool_input.file_path }}"'),
        (EDITED, 'ruff format "$1"'),
        (EDITED, python('if len(sys.argv) < 2: sys.exit()\nsubprocess.run(["ruff", sys.argv[1]])', "")),
        (EDITED, python('import argparse\np = argparse.ArgumentParser()\np.add_argument("file")', "")),
        (BASH, node(f'const call = JSON.parse(process.argv[2] || "{{}}"); if (call.x) {JS_NO}', "")),
        (EDITED, node('const [file] = process.argv.slice(2); cp.execFileSync("ruff", [file]);', "")),
        (EDITED, bash('ruff format "$@"  # nothing comes on stdin', "")),
        (BASH, bash(f'line="$*"\n[[ $line == *x* ]] && {{ {NO}; }}; :', "")),
        (EDITED, python('for path in sys.argv[1:]: subprocess.run(["ruff", path])', "")),
        (EDITED, {"command": "ruff", "args": ["format", "${file_path}"]}),
    ],
    "unknown-input-field": [
        ("PreToolUse", python(f'if event["tool_input"]["cmd"]: {PY_NO}')),
        (BASH, f"jq -r .command | grep -q sudo && {{ {NO}; }}; true"),
        (BASH, f"jq -e '.toolInput.command | test(\"sudo\")' >/dev/null && {{ {NO}; }}; true"),
        (EDITED, 'ruff format "$(jq -r .tool_input.path)"'),
        (EDITED, 'ruff format "$(jq -r .tool_input.filePath)"'),
        (BASH, "python3 -c 'import json,sys; sys.exit(\"a\" in json.load(sys.stdin)[\"cmd\"])' || exit 2"),
        (PROMPT, python(f'if "x" in event["user_prompt"]: {PY_NO}')),
        (PROMPT, node(f'if (event.message?.includes("x")) {JS_NO}')),
        (BASH, node(f'const {{ tool, parameters }} = event; if (tool && parameters.x) {JS_NO}')),
        (BASH, python(f'if event["tool_input"].get("file_path"): {PY_NO}')),
        ("PostToolUse:Bash", python(f'if event["tool_response"].get("exit_code"): {PY_NO}')),
        (BASH, python(f'if event.get("tool_response"): {PY_NO}')),
        (BASH, typescript(f"""
            interface Call {{ input: {{ command: string }} }}
            const call = (await Bun.stdin.json()) as Call;
            if (call.input!.command) {JS_NO}""")),
        (BASH, node(f"""
            let text = "";
            process.stdin.on("end", () => {{ if (JSON.parse(text).toolName) {JS_NO} }});
            process.stdin.on("data", (chunk) => {{ text += chunk; }});""", "")),
        ("PreToolUse:^(Edit|Write)$", "jq -r .tool_input.filename >>log"),
        ("PreToolUse", {"command": "jq -r .tool_input.filename >>log", "if": "Edit(*.py)"}),
        (EDIT, "jq -r '.file_path // .path // .file' >>log"),
    ],
    "stdin-read-twice": [
        (BASH, f'cat >>"$CLAUDE_PROJECT_DIR/log"; jq -r .tool_input.command | grep -q x && {{ {NO}; }}; :'),
        (BASH, bash('tool=$(jq -r .tool_name); logger "$tool"')),
        (BASH, python("again = json.loads(sys.stdin.read())")),
        (BASH, python("try:\n  raw = sys.stdin.read()\nexcept OSError:\n  pass\njson.load(sys.stdin)", "")),
        (BASH, node('const again = fs.readFileSync("/dev/stdin", "utf8");')),
        (BASH, bash("python3 -c 'import json, sys; json.load(sys.stdin)'")),
        (BASH, "python3 - <<EOF\nimport json, sys\njson.load(sys.stdin)\nEOF"),
    ],
    "path-never-matches": [
        (EDIT, bash(f'case "$file" in src/generated/*|package-lock.json) {NO};; esac', PATH)),
        (EDIT, f'{PATH}if [ "$file" = .env ]; then {NO}; fi'),
        (EDIT, f"jq -r .tool_input.file_path | grep -qE '^(vendor|dist)/' && {{ {NO}; }}; true"),
        (EDIT, f"jq -e '.tool_input.file_path | startswith(\"vendor/\")' >/dev/null || exit 0; {NO}"),
        (EDIT, python(f'if path.startswith(("migrations/", "vendor/")): {PY_NO}', PY_PATH)),
        (EDIT, python(f'if path in {{".env", "uv.lock"}}: {PY_NO}', PY_PATH)),
        (EDIT, python(f'if any(fnmatch.fnmatch(path, p) for p in ["secrets/*"]): {PY_NO}', PY_PATH)),
        (EDIT, python(f'if re.match(r"\\.env", path): {PY_NO}', PY_PATH)),
        (EDIT, node(f"if (/^src\\/gen/.test(file)) {JS_NO}", JS_PATH)),
        (EDIT, node(f'if (["dist/", "build/"].some((p) => file.startsWith(p))) {JS_NO}', JS_PATH)),
        (EDIT, node(f'if (new Set([".env"]).has(file)) {JS_NO}', JS_PATH)),
        (EDIT, python(f'if Path("db") in Path(path).parents: {PY_NO}', PY_PATH)),
        (EDIT, python(f'if path in {{".env": "A secret."}} or path[:3] == "db/": {PY_NO}', PY_PATH)),
        (EDIT, node(f'if (require("path").dirname(file) === "db") {JS_NO}', JS_PATH)),
        (EDIT, bash(f'case $(realpath "${{file#./}}") in db/*) {NO};; esac', PATH)),
    ],
    "path-word-split": [
        (EDITED, "ruff format $(jq -r .tool_input.file_path)"),
        (EDITED, "jq -r .tool_input.file_path | { read -r f; ruff format $f; }"),
        (EDITED, bash("npx prettier --write $file", PATH)),
        (EDITED, python('subprocess.run(f"ruff format {path}", shell=True)', PY_PATH)),
        (EDITED, python('os.system("ruff format " + path)', PY_PATH)),
        (EDITED, node("cp.execSync(`npx prettier --write ${file}`);", JS_PATH)),
        (EDITED, "jq -r .tool_input.file_path | grep 'py$' | xargs ruff format"),
        (EDITED, bash("ruff format ${file#$PWD/}", PATH)),
        (EDITED, bash('cp "$file" $file.bak', PATH)),
        (EDITED, python('subprocess.run(f"ruff format {path}".split())', PY_PATH)),
    ],
    "no-terminal": [
        (BASH, bash('read -r -p "Go on? " answer </dev/tty\n[ "$answer" = y ] || exit 2')),
        ("Stop", python('with open("/dev/tty", "w") as tty:\n  tty.write("\\a")')),
        ("Stop", node('fs.writeFileSync("/dev/tty", "\\x07");')),
    ],
    "env-not-persisted": [
        (START, '. "$CLAUDE_PROJECT_DIR"/.venv/bin/activate'),
        (START, "export STAGE=dev; git log -1"),
        (START, bash('export PATH="$CLAUDE_PROJECT_DIR/bin:$PATH"', "")),
        (START, bash('export STAGE=dev\necho "The stage is $STAGE."', "")),
        (START, python('os.environ["STAGE"] = "dev"', "")),
        (START, node('process.env.STAGE = "dev";', "")),
        (PROMPT, 'echo "export STAGE=dev" >>"$CLAUDE_ENV_FILE"'),
        (BASH, python('open(os.environ["CLAUDE_ENV_FILE"], "a").write("export A=1")')),
        (START, bash("declare -x STAGE=dev\nmkdir -p out", "")),
        (START, 'set -a; . "$CLAUDE_PROJECT_DIR"/vars', {"vars": "STAGE=dev\n"}),
        (START, "echo export STAGE=dev"),
    ],
    "": [
        (EDITED, bash('ruff format "${CLAUDE_FILE_PATH:-$(jq -r .tool_input.file_path)}"', "")),
        (START, bash('[ "${CLAUDE_HOOKS_DEBUG:-0}" = 1 ] && echo "$CLAUDE_CODE_SESSION_ID"; true', "")),
        (START, python('print(os.environ.get("CLAUDE_SESSION_ID") or event["session_id"])')),
        (START, bash('mode=${1:-short}\necho "Mode: $mode"', "")),
        (START, "git log -1 | awk '{print $1}'"),
        (BASH, python(f'if (event.get("call") or event).get("tool_name"): {PY_NO}')),
        (START, python("""
            import argparse
            parser = argparse.ArgumentParser()
            parser.add_argument("--all", action="store_true")
            if parser.parse_args().all: print(event["history"])""")),
        (START, "echo \"$(git log -1 --format='{{.Name}}')\""),
        (BASH, "jq -c '{tool_name, cwd}' >>\"$CLAUDE_PROJECT_DIR/log\""),
        (EDITED, "ruff format \"$(jq -r '.tool_input.path // .tool_input.file_path')\""),
        ("PreToolUse:Bash|Edit", python(f'if event["tool_input"].get("file_path"): {PY_NO}')),
        ("PreToolUse:mcp__db__query", python(f'if event["tool_input"].get("sql"): {PY_NO}')),
        ("Stop", python('if "tool_name" in event:\n  open("log", "a").write(event["tool_name"])')),
        (BASH, python('for line in open(event["transcript_path"]):\n  json.loads(line)["message"]')),
        (BASH, bash('if [ -n "$A" ]; then x=$(cat); else x=$(jq .); fi; jq . config.json >/dev/null', "")),
        (EDIT, bash(f'case "$file" in .env|*/.env|/etc/*) {NO};; esac', PATH)),
        (EDIT, bash(f'[ "$file" = null ] && exit\n[ "$(basename "$file")" = .env ] && {{ {NO}; }}; :', PATH)),
        (EDIT, python(f'if os.path.relpath(path).startswith("src/") or "x/" in path: {PY_NO}', PY_PATH)),
        (EDIT, python(f'if Path(path).name == ".env" or re.match(r".*\\.pem", path): {PY_NO}', PY_PATH)),
        (EDIT, node(f'if (/(^|\\/)\\.env$/.test(file) || file.endsWith("x")) {JS_NO}', JS_PATH)),
        (EDITED, "jq -r .tool_input.file_path | xargs -I{} ruff format {}"),
        (EDITED, bash('[[ $file == *.py ]] && ruff format "$file"; exit 0', PATH)),
        (EDITED, python('subprocess.run(f"ruff format {shlex.quote(path)}", shell=True)', PY_PATH)),
        (EDITED,
         node('cp.execSync(`ruff "${file}"`); cp.execSync("ruff " + JSON.stringify(file));', JS_PATH)),
        (START, bash('export STAGE=dev\necho "export STAGE=$STAGE" >>"$CLAUDE_ENV_FILE"', "")),
        (START, "export CI=1; npm run --silent brief"),
        (START, "export PAGER=cat; git log -1"),
        (BASH, 'date >>"${CLAUDE_AUDIT_FILE:-audit.log}"'),
        ("Notification", 'echo "$CLAUDE_NOTIFICATION_SOUND $TEAM_NAME" >>log'),
        (EDITED, bash('ruff "$file" --extension ${file##*.}', PATH)),
        (EDITED, bash('exec npm run --silent hook "$@"', "")),
        (BASH, python('event["seen"] = 1\nopen("log", "a").write(event["seen"])')),
        ("SessionEnd", python('for key in ("summary", "note", "recap"): open("log", "a").write(event[key])')),
        (BASH, node("try { fs.readFileSync(0); } catch { fs.readFileSync('/dev/stdin'); }", "")),
        (BASH, python("import functools\n@functools.cache\ndef read(): return input()\nread(); read()", "")),
        (START, "export STAGE=dev; jq -n env.STAGE"),
        (START, "echo 'Templates use {{name}}.'"),
        (BASH, "jq -c '.at = now | .tool_input |= .command' >>log"),
        (BASH, python('event.pop("secret", None)')),
    ],
}
EXITS = {
    "exit-1-does-not-block": [
        (BASH, bash('case $cmd in "npm i"*) echo "Use pnpm install." >&2; exit 1;; esac')),
        (BASH, node('if (event.tool_input.command.includes("-f")) throw new Error("No force.");')),
        (BASH, python('assert "sudo" not in event["tool_input"]["command"], "No sudo."')),
        (BASH, {"command": "exit 1", "if": "Bash(rm *)"}),
        (BASH, python('if "sudo" in sys.stdin.read(): sys.exit(1)', "")),
        (BASH, "jq -r .tool_input.command | grep -q sudo && exit 1 || exit 0"),
        (BASH, bash('die() { echo "$1" >&2; exit 1; }\n[[ $cmd != *sudo* ]] || die "No sudo here."')),
        (BASH,
         python('def main():\n  if "x" in event["tool_input"]["command"]:\n    return 1\nsys.exit(main())')),
        (BASH, python('if "sudo" in event["tool_input"]["command"]: raise ValueError("Blocked: sudo")')),
        (PROMPT, node('if (/secret/.test(event.prompt)) { console.error("A secret."); process.exit(1); }')),
        (PROMPT,
         node('if (event.prompt.includes("x")) { console.error("Refused."); process.exitCode = 1; }')),
        ("Stop", 'pytest -q >&2 || { echo "Tests are failing." >&2; exit 1; }'),
        ("Stop", python('if subprocess.run(["pytest"]).returncode: sys.exit("The tests fail.")')),
        (BASH, bash('if [[ $cmd == *.json* ]]; then echo "JSON fixtures are generated." >&2; false; fi')),
        (BASH, 'if [ "$(git branch --show-current)" = main ]; then echo "Branch first." >&2; exit 1; fi'),
        (BASH, bash('bad=\n[[ $cmd == *x* ]] && bad=yes\n[ -z "$bad" ] || { echo "No x." >&2; exit 1; }')),
        (EDIT, python('found = []\nif path.endswith("k"): found.append("A lock.")\nif found: sys.exit(-1)',
                      PY_PATH)),
        (BASH, node('try { cp.execSync("npm test"); } catch { console.error("Red."); process.exit(1); }')),
        (BASH, python("""
            class Stop(Exception): pass
            try:
                if "x" in event["tool_input"]["command"]: raise Stop()
            except Stop:
                sys.exit("No x.")""")),
    ],
    "async-cannot-block": [
        (BASH, {"command": NO, "async": True}),
        (BASH, {"command": f"echo '{DENY}'", "asyncRewake": True}),
        (BASH, {"command": f"echo '{DENY.replace('deny', 'ask')}'", "async": True}),
        (EDITED, {"command": "pytest -q >&2 || exit 2", "async": True}),
    ],
    "event-cannot-block": [
        (START, f'[ "$(git branch --show-current)" = main ] && {{ {NO}; }}; true'),
        ("Notification", python(PY_NO)),
        ("SubagentStart", node(f'if (event.agent_type === "Explore") {JS_NO}')),
        ("SessionEnd", """echo '{"decision": "block", "reason": "Stay."}'"""),
        (START, """echo '{"continue": false}'"""),
        ("PostToolUse:Bash", bash('[[ $cmd == *-f* ]] && { echo "Blocked." >&2; exit 2; }; :')),
    ],
    "reason-on-stdout": [
        (BASH, python('if "x" in event["tool_input"]["command"]:\n  print("No x.")\n  sys.exit(2)')),
        (BASH, bash('say() { echo "$*"; }\nif [[ $cmd == *x* ]]; then say No x.; exit 2; fi')),
        (BASH,
         python('def main():\n  if event["cwd"]:\n    print("No.")\n    return 2\n  return 0\nexit(main())')),
        (PROMPT, node('if (event.prompt) { process.stdout.write("No."); process.exit(2); }')),
        (EDITED, "ruff check . || exit 2"),
        (BASH, bash('if [[ $cmd == *x* ]]; then cat "$CLAUDE_PROJECT_DIR/POLICY.md"; exit 2; fi')),
        (BASH, bash('echo checking >&2\nif [[ $cmd == *x* ]]; then echo "No x."; exit 2; fi')),
    ],
    "stop-loop": [
        ("Stop", "npm test >&2 || exit 2"),
        ("SubagentStop", python('print(json.dumps({"decision": "block", "reason": "Go on."}))')),
        ("Stop", node(f'// stop_hook_active\nif (fs.existsSync("TODO")) {JS_NO}')),
        ("Stop", "pytest -q >out 2>&1 || { cat out >&2; exit 2; }  # not stop_hook_active"),
        ("Stop", node(f'try {{ cp.execSync("npm test"); }} catch {JS_NO}')),
        ("Stop", "jq -n '{hookSpecificOutput: {hookEventName: \"Stop\", additionalContext: \"More.\"}}'"),
    ],
    "status-masked": [
        (EDITED, '"$CLAUDE_PROJECT_DIR"/build/run-tests 2>&1 | tail >&2 || exit 2'),
        ("Stop", "npm test 2>&1 | tail -20"),
        (EDITED, bash(f"if ! npx tsc --noEmit | head -5 >&2; then {NO}; fi")),
        (EDITED, bash(f'out=$(ruff check . | tail -3)\n[ $? -eq 0 ] || {{ {NO}; }}')),
        (EDITED, python(f'if subprocess.run("pytest | tail >&2", shell=True).returncode: {PY_NO}')),
    ],
    "": [
        (BASH, bash('command -v jq >/dev/null || { echo "jq is missing" >&2; exit 1; }', "")),
        (BASH, bash('[ -n "$cmd" ] || exit 1')),
        (BASH, python('try:\n  json.load(sys.stdin)\nexcept ValueError as e:\n  sys.exit(f"Bad: {e}")', "")),
        (BASH,
         node('async function main() {}\nmain().catch((e) => { console.error(e); process.exit(1); });')),
        (BASH, f"echo '{DENY}'; exit 1"),
        (BASH, bash('ok() { [[ $cmd != *x* ]] || return 1; }\nok || { echo "No x." >&2; exit 2; }')),
        (BASH, "sh -c 'echo Blocked >&2; exit 1' || exit 2"),
        (BASH, '{ echo "No x."; exit 2; } >&2'),
        (BASH, bash('echo "checking"\nif [[ $cmd == *x* ]]; then echo "No x." >&2; exit 2; fi')),
        (EDITED, {"command": "pytest -q || exit 2", "asyncRewake": True}),
        (START, 'command -v jq >/dev/null || { echo "jq is not installed" >&2; exit 2; }'),
        ("Stop", python(f"{ONCE}{PY_NO}")),
        ("Stop", f"[ -f /tmp/asked ] && exit 0; : >/tmp/asked; {NO}"),
        (EDITED, bash("set -euo pipefail\npytest -q 2>&1 | tail -n 20 >&2 || exit 2")),
        (EDITED, 'out=$(pytest -q 2>&1) || { echo "$out" | tail >&2; exit 2; }'),
        (START, "git log --oneline | head -5"),
        (BASH, python('import logging\nprint("start")\nlogging.error("No.")\nsys.exit(2)')),
        (EDITED, 'ruff check . >&2 || { echo "Lint failed (advisory)." >&2; exit 1; }'),
        (BASH, python('sys.stdout = sys.stderr\nprint("No.")\nsys.exit(2)')),
        (BASH, node('console.log = console.error; console.log("No."); process.exit(2);')),
        (EDITED, "npx cargo clippy || exit 2"),
        (BASH, node('try { cp.execSync("git fetch"); } catch { console.error("Red."); process.exit(1); }')),
        ("PostToolUse:Bash", bash('[[ $cmd == *pip* ]] && { echo "Update the lock." >&2; exit 2; }; :')),
        (BASH, python('if "tool_input" not in event: sys.exit("Nothing to judge.")')),
        (BASH, bash('[[ $cmd == *x* ]] && { echo "Warning: x is slow." >&2; exit 1; }; :')),
        (BASH, python('import contextlib as c\nwith c.redirect_stdout(sys.stderr): print("No.")\nexit(2)')),
        ("Stop", python(f'seen = Path("seen")\nif not seen.exists(): seen.touch(); {PY_NO}')),
        (EDITED, "pytest -q 2>&1 | tail >>log"),
        (EDITED, {"command": "pytest -q | tail", "async": True}),
        (EDITED, "bash -o pipefail -c 'pytest | tail >&2' || exit 2"),
    ],
}
OUTPUTS = {
    "output-wrong-level": [
        (BASH, node('console.log(JSON.stringify({ permissionDecision: "deny" }));')),
        (PROMPT, 'jq -n --arg c "$(git status -s)" \'{additionalContext: $c}\''),
        (BASH, python('out = {}\nout["updatedInput"] = {"command": "ls"}\njson.dump(out, sys.stdout)')),
        ("Stop", python(ONCE + 'inner = {"hookEventName": "Stop", "decision": "block"}\n'
                        'print(json.dumps({"hookSpecificOutput": inner}))')),
        ("PermissionRequest", f"echo '{DENY.replace('PreToolUse', 'PermissionRequest')}'"),
    ],
    "output-event-name": [
        (PROMPT, python('print(json.dumps({"hookSpecificOutput": {"additionalContext": event["cwd"]}}))')),
        (EDITED, node("""
            const say = (additionalContext) => ({ hookEventName: "PreToolUse", additionalContext });
            process.stdout.write(JSON.stringify({ hookSpecificOutput: say("Hello") }));""")),
        (START, bash('cat <<EOF\n{"hookSpecificOutput": {"additionalContext": "$USER"}}\nEOF', "")),
    ],
    "output-invalid-value": [
        (BASH, f"echo '{DENY.replace('deny', 'block')}'"),
        (BASH, """printf '{"decision": "%s"}\\n' allow"""),
        (BASH, node('console.log(JSON.stringify({ decision: event.cwd ? "reject" : undefined }));')),
        (BASH, python('print(json.dumps(dict(action="deny", reason="No.")))')),
        (PROMPT, """echo '{"continue": "false"}'"""),
        (START, """echo '{"system_message": "Hello."}'"""),
        ("PermissionRequest", "jq -n '{hookSpecificOutput: "
                              "{hookEventName: \"PermissionRequest\", decision: \"deny\"}}'"),
        (BASH, """echo '{"deny": "No force."}'"""),
        (BASH, "jq '{hookSpecificOutput: {hookEventName: .hook_event_name, updatedInput: {timeout: 5}}}'"),
    ],
    "output-not-json": [
        (BASH, bash(f"echo \"$cmd\"; echo '{DENY}'")),
        (BASH, python(f'print("Checking")\nif event["cwd"]: print(json.dumps({DENY}))')),
        (BASH, python(f"print({DENY})")),
        (BASH, node(f"console.log({DENY});")),
        (BASH, node(f'console.log("Result:", JSON.stringify({DENY}));')),
        (BASH, f"echo '{DENY}'; echo done"),
        (PROMPT, "echo \"{'decision': 'block'}\""),
        (PROMPT, 'echo {"decision": "block"}'),
        (EDITED, """pytest -q || echo '{"decision": "block", "reason": "Tests fail."}'"""),
        (BASH, python(f'reply = {DENY}\nprint(f"{{reply}}")')),
        (BASH, f"git status; echo '{DENY}'"),
    ],
    "message-goes-nowhere": [
        ("Stop", 'git diff --quiet || echo "You have uncommitted changes."'),
        (BASH, python('if "pip" in event["tool_input"]["command"]: print("Prefer uv.", file=sys.stderr)')),
        (EDITED, node('if (event.tool_input.file_path) console.log("The schema changed, so run codegen.");')),
        (EDITED, bash('ruff check "$file" >/dev/null || echo "Warning: lint errors" >&2', PATH)),
        (EDITED, """echo '{"message": "Update the changelog."}'"""),
        (EDITED, bash('ruff format -q "$file"\necho "Now run the tests."', PATH)),
        ("SubagentStart", 'cat "$CLAUDE_PROJECT_DIR/RULES.md"'),
    ],
    "": [
        (BASH, python('inner = {"hookEventName": event["hook_event_name"], "permissionDecision": "ask"}\n'
                      'print("Checking", file=sys.stderr)\n'
                      'print(json.dumps({"hookSpecificOutput": inner}))')),
        (BASH, python(f'def main():\n  if event["cwd"]:\n    print("Fine")\n    return\n'
                      f"  print(json.dumps({DENY}))\nmain()")),
        (BASH, """echo '{"decision": "block", "reason": "No."}'"""),
        (PROMPT, bash("""printf '{"decision": "block", "reason": %s}' "$(jq -Rs . <notes.txt)" """, "")),
        (PROMPT, bash("""echo '{'\necho '"systemMessage": "Hello"'\necho '}'""", "")),
        (EDITED, bash('echo "Formatting $file"\nruff format "$file"', PATH)),
        (START, 'echo "Remember to run the tests."'),
        (BASH, "jq '{hookSpecificOutput: "
               "{hookEventName: .hook_event_name, updatedInput: (.tool_input + {timeout: 5})}}'"),
        (BASH, f"""if [ -n "$OTHER" ]; then echo '{{"permission": "deny"}}'; else echo '{DENY}'; fi"""),
        ("WorktreeCreate", 'echo "/tmp/work trees/for the agent"'),
        (BASH, f"git fetch -q; ruff format -q; echo '{DENY}'"),
        ("Stop", 'date >>log || { echo "Warning: log write failed" >&2; echo "Warning: disk full?" >&2; }'),
        (START, """echo '{"ticket": 7, "status": "blocked"}'"""),
    ],
}
SHARED_BY_EVENTS = {
    "": [
        (f"{BASH}, {START}, Stop", python(f"""
            name = event.get("hook_event_name", "")
            if name == "PreToolUse":
                print(json.dumps({DENY}) if event["tool_input"]["command"] else "")
            elif name == "SessionStart":
                print("Remember the style guide.", event["source"])""")),
        (f"{BASH}, Notification", bash(f"""
            case $(jq -r .hook_event_name <<<"$input") in
              PreToolUse) [[ $cmd == *x* ]] && {{ {NO}; }} ;;
              Notification) jq -r .message <<<"$input" >>log ;;
            esac
            exit 0""")),
        (f"{PROMPT}, {BASH}, Stop", node(f"""
            switch (event.hook_event_name) {{
              case "UserPromptSubmit": console.log("Please be brief."); break;
              case "PreToolUse": if (event.tool_input.command) {JS_NO} break;
              default: fs.appendFileSync("log", event.last_assistant_message);
            }}""")),
        (f"{BASH}, {PROMPT}", python(f'if event.get("tool_name"): print(json.dumps({DENY}))')),
    ],
    "output-event-name output-wrong-level": [(f"{BASH}, {PROMPT}", python(f"print(json.dumps({DENY}))"))],
}
# fmt: on


@pytest.mark.parametrize(
    ("expected", "case"), [*rows(INPUTS), *rows(EXITS), *rows(OUTPUTS), *rows(SHARED_BY_EVENTS)], ids=row_id
)
def test_a_fault_is_found_in_any_language_and_its_near_misses_are_not(sandbox, expected, case):
    lay_out(sandbox, *case)
    assert alarms(checked(sandbox)) == expected, case


@pytest.mark.parametrize(
    ("hook", "library", "text"),
    [
        (
            bash('. "$(dirname "$0")/lib/no.sh"\n[[ $cmd == *x* ]] && no'),
            "lib/no.sh",
            "no() {\necho No.; exit 2; }",
        ),
        (
            python('from lib.no import no\nif event["cwd"]: no()'),
            "lib/no.py",
            'def no():\n  print("No."); exit(2)',
        ),
        (
            node('if (event.cwd) require("./lib/no").no();'),
            "lib/no.js",
            'exports.no = () => {\nconsole.log("No."); process.exit(2); };',
        ),
        (
            typescript('import { No } from "./lib/no.js";\nnew No("No.").say();'),
            "lib/no.ts",
            "export class No { constructor(why: string) { this.why = why; }\n"
            "say(): never { console.log(this.why); process.exit(2); } }",
        ),
    ],
)
def test_a_fault_in_a_library_is_reported_at_its_own_line(sandbox, hook, library, text):
    lay_out(sandbox, BASH, hook, {library: text})
    (finding,) = checked(sandbox)
    assert (finding.rule, finding.at.file, finding.at.line) == (
        "reason-on-stdout",
        sandbox.project / library,
        2,
    )


def test_a_variable_that_the_settings_define_is_known(sandbox):
    lay_out(sandbox, START, 'echo "$CLAUDE_FILES"', env={"CLAUDE_FILES": "src"})
    assert checked(sandbox) == []
