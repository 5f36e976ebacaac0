#!/bin/sh
# Formats a JSON file that was just edited. If it is no longer valid, the model is told.
file=$(jq -r '.tool_input.file_path')
case $file in
*.json)
  formatted=$(jq . "$file") || exit 2
  printf '%s\n' "$formatted" >"$file"
  ;;
esac
