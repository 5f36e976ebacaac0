"""Defines the record that describes a host. Each host's module states one as its `HOST`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from hookwright.hosts.common.replies import without_asking
from hookwright.protocol.events import Json

USUAL_SECONDS = 600


class Launch(NamedTuple):
    """The command that starts hookwright on one event, for each kind of shell."""

    sh: str  # it holds no single quote
    powershell: str
    either: str  # one line that works in both
    direct: str  # plain words that start the program itself, without the server
    seconds: int  # how long the hooks may take, and at least `USUAL_SECONDS`
    fails_closed: bool  # whether the tool must not run if the command fails


class Setup(NamedTuple):
    """Where `init` puts a host's entries, and what the host accepts there."""

    events: Mapping[str, str]  # Claude Code's events, with the host's name for each
    user_file: Callable[[], str]
    project_file: str
    handler: Callable[[Launch], Json]
    # For a file that is ours alone: its text, given the handler for each of the host's events.
    own_file: Callable[[Mapping[str, Json]], str] | None = None
    comments: bool = False  # whether the file may have any
    only_keys: tuple[str, ...] | None = None  # the host ignores a file that has any other key
    voiding_handlers: tuple[str, ...] = ()  # the host ignores a file that has a handler of these types


class Guest(NamedTuple):
    """What there is to know of a host that runs entries which were written for another."""

    entries: tuple[str, ...]  # the hosts whose entries it runs
    sent: Callable[[Json], bool]  # whether this payload is the host's
    # What tells the event from all others, as the next entry gets it after this reply. None if nothing does.
    identity: Callable[[Json, Json], object] = lambda payload, reply: None


class Host(NamedTuple):
    """A coding agent that runs hooks. After changing a record, run `python -m scripts.hosts`."""

    name: str
    title: str
    # The Claude Code payloads that one of the host's stands for. It raises ValueError for a broken one.
    to_claude: Callable[[Json], list[Json]]
    # The host's form of a reply, given the host's own payload, which is empty if it was unreadable.
    from_claude: Callable[[Json, Json], Json]
    tested_with: str = ""  # the version that the tests run, or none if we only know its documentation

    setup: Setup | None = None  # Claude Code needs none, as the rest of hookwright models its settings
    guest: Guest | None = None
    next_step: str = ""  # what the user does after `init` to get the hooks running

    settings: tuple[str, ...] = ()  # the files that decide which hooks run, from a project or the home folder
    credentials: tuple[str, ...] = ()  # from the home folder
    notes: str = ""  # the folder of the agent's own plans and memories, from the home folder
    in_git: str = ""  # the name of its cache inside a repository's .git
    markers: tuple[str, ...] = ()  # a project that has one of these is used with this host
    plugin_manifest: str = ""  # marks a repository as a plugin for this host

    can_ask: bool = False  # whether a hook can put a question to the user
    shell_variable: str = ""  # is set in the shells that the agent starts
    can_rewrite: bool = True  # whether a hook can change a call's input
    can_replace_output: bool = True
    can_replace_failed_output: bool = False  # the same, for a command that exits with an error
    reads_mentions: bool = False  # whether it attaches the files that a prompt names with @, unseen by hooks
    # Gives the text of the files that it has put into a prompt's payload.
    attached_text: Callable[[Mapping[str, object]], str] = lambda payload: ""
    reports_batches: bool = False  # whether PostToolBatch tells that no call is still waiting to run
    reports_compaction: bool = True
    readable_transcripts: bool = False  # whether `transcripts` reads their format

    def answer(self, reply: Json, payload: Json) -> Json:
        """What to send the host, given the hooks' reply and the host's own payload."""
        return self.from_claude(reply if self.can_ask else without_asking(reply, self.title), payload)
