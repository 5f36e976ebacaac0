#!/bin/sh
# Formats a JSON file that the agent has just edited.
file=$(jq -r '.tool_input.file_path')
case $file in
  *.json) formatted=$(jq . "$file") && printf '%s\n' "$formatted" >"$file" ;;
esac
