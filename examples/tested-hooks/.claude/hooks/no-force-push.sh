#!/bin/sh
# Refuses a forced push. Exit 2 blocks the call, and the model reads stderr.
command=$(jq -r '.tool_input.command')
case "$command " in
  *"git push"*" --force "* | *"git push"*" -f "*)
    echo "A forced push can erase other people's commits. Use --force-with-lease." >&2
    exit 2
    ;;
esac
