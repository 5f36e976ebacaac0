"""Takes the text of files out of a command line that writes them from here-documents. Pure."""

from collections.abc import Iterator

from hookwright.shell import ShellError, parse, tree, walk

_WRITERS = ("tee", "sponge", "apply_patch", "patch")


def without_file_contents(line: str) -> str:
    """`line` with a mark for each such text. What a program is told to run, as SQL is, stays."""
    try:
        bodies = {body.start: body.end for node in walk(parse(line)) for body in _written(node)}
    except ShellError:
        return line
    for start, end in sorted(bodies.items(), reverse=True):
        line = f"{line[:start]}[a file's text: {end - start:,} characters]\n{line[end:]}"
    return line


def _written(node: tree.Node) -> Iterator[tree.Word]:
    """The here-documents that a command, or a `cat` at the start of a pipeline, puts into a file."""
    stages = node.commands if isinstance(node, tree.Pipeline) else [node]
    commands = [stage for stage in stages if isinstance(stage, tree.Simple)]
    if commands and (
        _writes(commands[0]) or (_names(commands[0]) == ["cat"] and any(map(_writes, commands)))
    ):
        yield from (redirect.body for redirect in commands[0].redirects if redirect.body)


def _writes(command: tree.Simple) -> bool:
    names = _names(command)
    if names[:1] == ["cat"]:
        return any(each.operator in (">", ">>", ">|") and not each.descriptor for each in command.redirects)
    return names[:2] == ["git", "apply"] or any(name in _WRITERS for name in names[:1])


def _names(command: tree.Simple) -> list[str | None]:
    return [word.literal for word in command.words if word.literal not in ("sudo", "-")]
