"""Runs hooks as Claude Code does."""
