"""Claude Code's settings as Claude Code reads them: layers, plugins, frontmatter and trust.

Start at `loader.load`. This file imports nothing, because `trust` is used on every tool call.
"""
