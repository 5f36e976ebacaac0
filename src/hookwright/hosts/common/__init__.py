"""What the hosts share. Every module beside this package is a host."""
