"""Edits to the hosts' settings."""
