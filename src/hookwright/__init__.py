"""Hooks for coding agents that can be trusted."""

__version__ = "0.1.0"
