"""Which files on disk a path, a glob, a listing or a search stands for. Nothing here runs a command."""
