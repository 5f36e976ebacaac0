"""Claude Code's hook protocol, as tables and pure functions."""
