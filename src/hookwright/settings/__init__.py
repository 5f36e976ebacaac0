"""Claude Code's settings layers, plugins, frontmatter and trust."""
