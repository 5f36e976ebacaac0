"""The rules that look at what a hook's command and scripts do."""
