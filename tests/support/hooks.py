"""Short ways to write the levels of a `hooks` object."""


def command(text="true", **fields):
    """A command handler. A field whose name Python reserves ends in an underscore: `if_`."""
    return {"type": "command", "command": text, **{name.rstrip("_"): value for name, value in fields.items()}}


def group(*handlers, **fields):
    return {**fields, "hooks": list(handlers or [command()])}


def on(event, *handlers, **fields):
    """Settings with one group on one event."""
    return {"hooks": {event: [group(*handlers, **fields)]}}
