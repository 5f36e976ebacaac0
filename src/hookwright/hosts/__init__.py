"""A dialect per command-line host."""
