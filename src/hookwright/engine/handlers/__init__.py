"""A module for each type of handler. Each is imported when a hook of its type first runs."""
