"""Rules such as `Bash(git *)`. They are written alike in `if` and in `permissions`, but read differently."""

import os.path
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from hookwright.protocol.paths import matches_path
from hookwright.protocol.tools import ALIASES, FILE_TOOLS, SHELL_TOOLS, TOOLS

# For any other tool, an `if` rule with something in its parentheses never holds.
TOOLS_WITH_CONDITIONS = (*SHELL_TOOLS, *FILE_TOOLS, "Glob", "Grep")
# The calls that a path rule for these tools restricts.
_GOVERNS = {"Edit": ("Edit", "Write", "NotebookEdit"), "Read": ("Read", "Edit", "Write")}

_PROTECTED = """
    .git/ **/.config/git/ .vscode/ .idea/ .husky/ .cargo/ .devcontainer/ .yarn/ .mvn/ .claude/ .gitconfig
    .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin
    .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml
    .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml
    .lefthook.yml .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json
    .ripgreprc pyrightconfig.json .mcp.json .claude.json
""".split()


class Rule(NamedTuple):
    """A tool's name, and what stood in the parentheses unless that covers every call."""

    tool: str
    content: str | None = None


class Call(NamedTuple):
    """A tool call, and the folders that its rules' paths start from."""

    tool: str
    input: Mapping[str, Any]
    cwd: str
    home: str
    root: str  # for `/path` patterns

    @property
    def subject(self) -> str:
        """The command, path or pattern that a rule's content is held against."""
        field = TOOLS[self.tool].subject if self.tool in TOOLS else None
        return str(self.input.get(field or "", ""))


@lru_cache(maxsize=1024)
def parse_rule(text: str) -> Rule:
    """Read a rule. A malformed one is taken whole as a tool's name, which no tool has."""
    tool, opened, rest = text.partition("(")
    if not (tool and opened and rest.endswith(")")):
        return Rule(ALIASES.get(text, text))
    content = re.sub(r"\\([()])", r"\1", rest[:-1])
    return Rule(ALIASES.get(tool, tool), None if content in ("", "*") else content)


def condition_holds(rule: Rule, call: Call) -> bool:
    """Whether a handler with this `if` runs for the call."""
    if rule.tool != call.tool:
        return False
    if rule.content is None:
        return True
    if call.tool in SHELL_TOOLS:
        return _may_run(rule.content, call)
    if call.tool in FILE_TOOLS:
        path = os.path.join(call.cwd, call.subject)
        fits_as_text = fits(rule.content, path) if rule.content.startswith("*") else rule.content == path
        return fits_as_text or _covers(rule.content, path, call)
    return call.tool in TOOLS_WITH_CONDITIONS and fits(rule.content, call.subject)


def restricts(rule: Rule, call: Call) -> bool:
    """Whether a `deny` or `ask` permission rule covers the call."""
    if rule.content is None:
        is_server = rule.tool.startswith("mcp__") and call.tool.startswith(f"{rule.tool}__")
        return is_server or fits(rule.tool, call.tool)
    if call.tool in _GOVERNS.get(rule.tool, ()):
        # Here `secrets/**` means a folder of that name at any depth.
        pattern = re.sub(r"^([^/~*.][^/]*/\*\*)$", r"**/\1", rule.content)
        path = os.path.join(call.cwd, call.subject)
        return _covers(pattern, path, call) or _covers(pattern, os.path.realpath(path), call)
    if rule.tool != call.tool or call.tool in FILE_TOOLS:
        return False
    return _has_parameter(rule.content, call) or _restricts_subject(rule.content, call)


def denies_named_file(rule: Rule, call: Call) -> bool:
    """Whether a `deny` rule such as `Read(.env)` covers `cat .env` or a search of it. No `ask` rule does."""
    if rule.tool not in _GOVERNS or rule.content is None:
        return False
    paths = _named_files(call, rule.tool)
    return any(restricts(rule, call._replace(tool=rule.tool, input={"file_path": path})) for path in paths)


def why_no_hook_can_allow(call: Call, permission_mode: object) -> str | None:
    """What, besides a permission rule, keeps a hook's allow from skipping the permission check."""
    is_edit = call.tool in _GOVERNS["Edit"]
    if permission_mode == "plan" and (is_edit or call.tool in SHELL_TOOLS):
        return "plan mode"
    edited = [call.subject] if is_edit else _named_files(call, "Edit")
    if permission_mode != "bypassPermissions" and any(map(_is_protected, edited)):
        return "the client's protection of this path"
    return None


def allows_line(rules: Iterable[Rule], line: str) -> bool:
    """Whether `allow` permission rules cover every command of a Bash line.

    This is stricter than the client: only commands of plain words count, joined by operators.
    """
    from hookwright.protocol.bash_lines import plain_commands

    patterns = [rule.content for rule in rules if rule.tool == "Bash"]
    if None in patterns:
        return True
    commands = plain_commands(line)
    return bool(commands) and all(
        any(fits_command(str(pattern), command) for pattern in patterns) for command in commands
    )


def fits(pattern: str, text: str) -> bool:
    """Whether the whole text matches. `*` is any text, `\\*` is a star, and nothing else is special."""
    return fnmatchcase(text, re.sub(r"\\\*|[?\[]", lambda match: f"[{match[0][-1]}]", pattern))


def fits_command(pattern: str, command: str) -> bool:
    """`fits` for one simple command, where `git *` and `git:*` also match a bare `git`."""
    pattern, command = " ".join(pattern.split()), re.sub(r"[ \t]+", " ", command).strip()
    if pattern.endswith(":*"):
        pattern = f"{pattern[:-2]} *"
    if pattern.endswith(" *") and pattern.count("*") == 1 and command == pattern[:-2]:
        return True
    return fits(pattern, command)


def _named_files(call: Call, use: str) -> list[str]:
    """The paths that a call other than to a file tool would "Read" or "Edit"."""
    if call.tool == "Grep" and use == "Read" and "path" in call.input:
        return [str(call.input["path"])]
    if call.tool != "Bash":
        return []

    from hookwright.protocol.bash_lines import named_files

    return [path for kind, path in named_files(call.subject, call.cwd, call.home) if kind == use]


def _is_protected(path: str) -> bool:
    path = path.replace(os.sep, "/").replace("/.claude/worktrees/", "/")
    return any(matches_path(pattern, path, ignore_case=True) for pattern in _PROTECTED)


def _may_run(pattern: str, call: Call) -> bool:
    """Whether the line may run such a command. What the client cannot follow may run anything."""
    if call.tool == "PowerShell":
        return any(fits_command(pattern.lower(), part) for part in _powershell_commands(call.subject))

    from hookwright.protocol.bash_lines import read_line

    line = read_line(call.subject)
    if line.is_clear:
        return any(fits_command(pattern, spelling) for spelling in line.spellings)
    only_a_name = re.fullmatch(r"[^\s*]*(?:[ :]?\*)", pattern) and pattern.strip() != "*"
    if line.programs and only_a_name:
        return any(fits_command(pattern, program) for program in line.programs)
    return True


def _powershell_commands(line: str) -> list[str]:
    return re.split(r"[;|&\n(){}]", line.lower())


def _restricts_subject(content: str, call: Call) -> bool:
    if call.tool == "Bash":
        from hookwright.protocol.bash_lines import read_line

        spellings = (call.subject, *read_line(call.subject).spellings)
        return any(fits_command(content, spelling) for spelling in spellings)
    if call.tool == "PowerShell":
        return _may_run(content, call)
    if call.tool == "WebFetch":
        host = re.match(r"\w+://(?:[^/@]*@)?([^/:?#]*)", call.subject.lower())
        return host is not None and fits(content.lower().rstrip("."), f"domain:{host[1].rstrip('.')}")
    return fits_command(content, call.subject)


def _has_parameter(content: str, call: Call) -> bool:
    """The `Tool(name:value)` form."""
    name, _, wanted = (part.strip() for part in content.partition(":"))
    value = call.input.get(name)
    if not isinstance(value, str | int | float) or value == call.subject:
        return False
    return fits(wanted, str(value).lower() if isinstance(value, bool) else str(value))


def _covers(pattern: str, path: str, call: Call) -> bool:
    """Whether a .gitignore pattern covers the path, from the folder that its first characters name."""
    if pattern.startswith("//"):
        base, pattern = os.path.abspath(os.sep), pattern[1:]
    elif pattern.startswith("~/"):
        base, pattern = call.home, pattern[1:]
    elif pattern.startswith("/"):
        base = call.root
    else:
        base, pattern = call.cwd, pattern.removeprefix("./")
    path, base = os.path.normpath(path), os.path.join(os.path.normpath(base), "")
    inside = path.removeprefix(base).replace(os.sep, "/")
    return path.startswith(base) and matches_path(pattern, inside, ignore_case=True)
