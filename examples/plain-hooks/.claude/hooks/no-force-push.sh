#!/bin/sh
# Refuses a Bash call whose text holds a forced push.
jq -c 'select(.tool_input.command | test("git push.* (--force|-f)( |$)")) | {
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: "Use --force-with-lease."
  }
}' || exit 2
