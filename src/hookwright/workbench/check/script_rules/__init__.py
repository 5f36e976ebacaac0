"""The rules that look at what a hook's command and scripts do. Importing this registers them."""

from hookwright.workbench.check.script_rules import command_line, exits, files, inputs, outputs

__all__ = ["command_line", "exits", "files", "inputs", "outputs"]
