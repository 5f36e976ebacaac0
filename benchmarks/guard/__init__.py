"""Labelled tool calls, the project they are judged in, and a scorer for any PreToolUse guard."""
