"""Hooks outside the command-line hosts: in Python agent frameworks, and on a central server.

Each framework has a module of its own, which is the only one to import it.
"""

from hookwright.adapters.core import Halted, PromptBlocked
from hookwright.adapters.toolmap import As, UnmappedToolError, UnmappedToolWarning

__all__ = ["As", "Halted", "PromptBlocked", "UnmappedToolError", "UnmappedToolWarning"]
