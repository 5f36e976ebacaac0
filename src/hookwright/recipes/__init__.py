"""The ready-made hooks."""
