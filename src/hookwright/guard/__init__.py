"""Judges a tool call by what it would lose."""
