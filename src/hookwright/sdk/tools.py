"""The inputs of Claude Code's tools. `event.tool` is one of these, ready for `match` or `isinstance`."""

from collections.abc import Mapping, Sequence
from typing import Any

from hookwright.sdk.records import Record


class Tool(Record):
    """The input of any tool. MCP tools and others without a class have only `raw`."""

    @property
    def target(self) -> str | None:
        """The file or folder that the call is about, as it was given."""
        paths = (self.raw.get(key) for key in ("file_path", "notebook_path", "path"))
        return next((path for path in paths if path and isinstance(path, str)), None)

    @property
    def new_text(self) -> str | None:
        """The text that the call would put into its file."""
        return None


class Shell(Tool):
    command: str = ""
    description: str = ""
    timeout: float | None = None
    run_in_background: bool = False


class Bash(Shell):
    pass


class PowerShell(Shell):
    pass


class FileChange(Tool):
    """A tool that changes the one file it names."""


class Write(FileChange):
    file_path: str = ""
    content: str = ""

    @property
    def new_text(self) -> str:
        return self.content


class Edit(FileChange):
    file_path: str = ""
    old_string: str = ""
    new_string: str = ""
    replace_all: bool = False

    @property
    def new_text(self) -> str:
        return self.new_string


class MultiEdit(FileChange):
    file_path: str = ""
    edits: Sequence[Mapping[str, Any]] = ()

    @property
    def new_text(self) -> str:
        return "\n".join(Edit(edit).new_string for edit in self.edits)


class NotebookEdit(FileChange):
    notebook_path: str = ""
    new_source: str = ""
    cell_id: str | None = None
    cell_type: str | None = None
    edit_mode: str = "replace"

    @property
    def new_text(self) -> str:
        return self.new_source


class Delete(FileChange):
    """A file that another host's patch removes. Claude Code has no such tool."""

    file_path: str = ""


class Read(Tool):
    file_path: str = ""
    offset: int | None = None
    limit: int | None = None


class Glob(Tool):
    pattern: str = ""
    path: str | None = None


class Grep(Tool):
    pattern: str = ""
    path: str | None = None
    glob: str | None = None
    output_mode: str = "files_with_matches"


class WebFetch(Tool):
    url: str = ""
    prompt: str = ""


class WebSearch(Tool):
    query: str = ""
    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()


class Agent(Tool):
    prompt: str = ""
    description: str = ""
    subagent_type: str | None = None
    model: str | None = None


class Skill(Tool):
    skill: str = ""
    args: str = ""


class AskUserQuestion(Tool):
    questions: Sequence[Mapping[str, Any]] = ()


class ExitPlanMode(Tool):
    plan: str = ""


_SHELLS = (Bash, PowerShell)
_FILES = (Write, Edit, MultiEdit, NotebookEdit, Delete, Read, Glob, Grep)
_OTHERS = (WebFetch, WebSearch, Agent, Skill, AskUserQuestion, ExitPlanMode)
BY_NAME: dict[str, type[Tool]] = {tool.__name__: tool for tool in (*_SHELLS, *_FILES, *_OTHERS)}
