"""Parses bash and lists the commands a line would run."""
