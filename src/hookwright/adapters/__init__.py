"""Hooks for Python agent frameworks and a team server."""
