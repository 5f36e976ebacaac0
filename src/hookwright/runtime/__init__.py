"""Runs hookwright's own hooks."""
