"""The command line. Each verb is the `command` of the module with its name, imported when used."""

from importlib import import_module

import click

from hookwright import __version__

# The summaries stand here so that `--help` and completion import no verb.
SECTIONS = {
    "Protect a project": {
        "init": "Install the hooks, or bring them in line with the configuration",
        "uninstall": "Remove exactly what init added",
        "explain": "Show the guard's verdict on a shell command, and why",
        "pause": "Switch one of hookwright's hooks off for a while",
        "resume": "Switch paused hooks back on",
        "log": "Show what ran, what was stopped and how long it took",
    },
    "Work on any hook": {
        "list": "Show every hook in force, with its source",
        "check": "Find why a hook will not work",
        "audit": "Show what a stranger's repository would run",
        "fire": "Send one event through the real hooks",
        "test": "Run the project's hook tests",
        "replay": "Ask today's hooks about past conversations",
        "trust": "Allow a folder's own hooks and commands to run",
    },
    "Called by the agent": {
        "run": "Answer one event: payload on stdin, reply on stdout",
    },
}
VERBS = {verb: summary for section in SECTIONS.values() for verb, summary in section.items()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in VERBS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, verbs in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{verb:9}", summary) for verb, summary in verbs.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version")
def cli() -> None:
    """Hooks for coding agents that can be trusted.

    \b
    Example:
      hookwright init
      hookwright explain 'git reset --hard'
    """
