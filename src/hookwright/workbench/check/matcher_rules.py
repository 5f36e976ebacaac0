"""Rules about a group's `matcher`. Whether one matches is always asked of the engine's own matcher."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from hookwright.protocol.events import EVENTS
from hookwright.protocol.matchers import parse_matcher
from hookwright.protocol.rules import TOOLS_WITH_CONDITIONS
from hookwright.protocol.spelling import closest
from hookwright.protocol.tools import ALIASES, TOOLS
from hookwright.settings.model import Handler
from hookwright.settings.shapes import quote
from hookwright.workbench.check.framework import Finding, Severity, lint, locate
from hookwright.workbench.check.project import Project, serves_other_agents, whole
from hookwright.workbench.check.script_rules.subjects import command_hooks
from hookwright.workbench.check.strays import handlers, matcher_path

MAX_LENGTH = 2000  # of a matcher or an `if`
_MATCH_ALL = r"\^?\(?(\.?\*|\.\+)\)?\$?"
_PERMISSION_RULE = r"\s*([A-Za-z][\w-]*[A-Za-z0-9])\((.*)\)\s*"
# Pattern syntax that holds characters which are not matched literally.
_SYNTAX = r"\[[^]]*\]|\(\?(?:<?[=!]|P?<\w+>|[a-z-]*:)|\{[\d,]*\}"
# No tool's name has these, so they come from a path, a command or an expression.
_NOT_IN_A_NAME = r"\\[.s/]|[\s/\"'=&:<>!]|[^ -~]|(?:^|[^.])\*\.|\.[a-z]{1,4}\$?$"
_BARE_SERVER = r"mcp(_{0,2}|__(?:(?!__)[\w-])+(?:__)?)"
_FORMER_VALUES = ("bypass_permissions_disabled",)


class Group:
    """A matcher that filters, and one of its handlers."""

    def __init__(
        self, handler: Handler, text: str, own_servers: tuple[str, ...], *, is_repeated: bool
    ) -> None:
        self.handler = handler
        self.text = text
        self.own_servers = own_servers  # the MCP servers that the handler's plugin brings
        self.is_repeated = is_repeated  # the same handler is in another group of the event
        self.event = EVENTS[handler.event]
        self.matcher = parse_matcher(text, handler.event)

    @cached_property
    def dead_parts(self) -> list[str]:
        """On a tool event, the alternatives that match no built-in tool."""
        if not self.event.is_tool_event:
            return []
        if self.matcher.names is not None:
            return [name for name in self.matcher.names if name not in TOOLS and name not in ALIASES]
        # The group keeps a plain word a pattern, as it is beside the other alternatives.
        return [part for part in _alternatives(self.text) if not _matches_any(f"(?:{part})", TOOLS)]

    def finding(
        self, message: str, fix: str, severity: Severity | None = None, *, doubt: str = ""
    ) -> Finding:
        at = locate(self.handler.document, matcher_path(self.handler))
        return Finding(at, message, fix, severity=severity, doubt=doubt)


def groups(project: Project) -> Iterator[Group]:
    """Each group whose matcher does not match everything and is quick to evaluate."""
    uses = Counter((each.event, each.summary) for each in project.subjects(handlers))
    for handler in {
        (each.document, matcher_path(each)): each for each in project.subjects(handlers)
    }.values():
        text = handler.matcher or "*"
        if not is_quick(text):
            # The start of an expression is enough to know it by, and is safe to try.
            expression = re.match(r'[\w. ]+== ?"\w+"', text[:100])
            text = expression[0] if expression else "*"
        if not re.fullmatch(_MATCH_ALL, text):
            yield Group(
                handler,
                text,
                own_servers(project, handler),
                is_repeated=uses[handler.event, handler.summary] > 1,
            )


def is_quick(matcher: str | None) -> bool:
    """Whether a matcher is sure not to backtrack for long. Once begun, a match cannot be interrupted."""
    if len(matcher or "") > MAX_LENGTH:
        return False
    for part in _alternatives(matcher or ""):
        repeats, groups = len(re.findall(r"[*+?{]", part.replace("(?", "("))), part.count("(")
        if re.search(r"\)[*+{]", part) or groups > 8 or 5**repeats * (part.count("|") + 1) ** groups > 20_000:
            return False
    return True


def matched_by(handler: Handler, *values: str) -> list[str] | None:
    """Those of the values that a handler's matcher lets through, or None if it is too slow to try."""
    if not is_quick(handler.matcher):
        return None
    return list(filter(parse_matcher(handler.matcher, handler.event).matches, values))


def own_servers(project: Project, handler: Handler) -> tuple[str, ...]:
    """The keys of the MCP servers that a handler's plugin brings."""
    if handler.plugin is None:
        return ()
    return tuple(str(each.path[-1]) for each in project.mcp_servers if each.document.plugin is handler.plugin)


def scoped_prefix(handler: Handler, server: str) -> str:
    """How the names of the tools of a plugin's own server begin."""
    name = f"plugin_{handler.plugin.name if handler.plugin else ''}_{server}"
    return f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', name)}__"


def _alternatives(pattern: str) -> list[str]:
    """A pattern cut at each `|` that is outside brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.|\[[^]]*\]|.", pattern, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _matches_any(text: str, values: Iterable[str], event_name: str = "") -> bool:
    return any(map(parse_matcher(text, event_name).matches, values))


def _is_permission_rule(part: str) -> bool:
    found = re.fullmatch(_PERMISSION_RULE, part)
    if found is None:
        return False
    is_mcp_call = found[1].count("__") >= 2 and _is_no_name(found[2])
    return is_mcp_call or closest(found[1], [*TOOLS, *ALIASES, "MultiEdit"]) is not None


def _is_no_name(part: str) -> bool:
    return re.search(_NOT_IN_A_NAME, re.sub(_SYNTAX, "", part)) is not None


@lint("pattern-unchecked", Severity.INFO, each=handlers)
def pattern_unchecked(handler: Handler) -> Iterator[Finding]:
    """A matcher or `if` was not tried: it has over 2,000 characters, a repeated group or many repeats.

    Write a simpler pattern, or a plain list.
    """
    message = "this pattern could take very long to match, so it was not checked"
    if not is_quick(handler.matcher):
        yield Finding(locate(handler.document, matcher_path(handler)), message, "simplify it")
    if len(handler.fields.get("if", "")) > MAX_LENGTH:
        yield Finding(locate(handler.document, (*handler.path, "if")), message, "simplify it")


@lint("matcher-unknown-tool", Severity.WARNING, each=groups)
def matcher_unknown_tool(group: Group) -> Iterator[Finding]:
    """No name in the matcher is a tool, or one is a tool's name in the wrong case.

    Use exact tool names, joined by `|`. A retired name beside live ones is not reported.
    """
    is_list = group.matcher.names is not None
    if group.matcher.error or (not is_list and any(map(_is_no_name, group.dead_parts))):
        return
    parts = [part for part in group.dead_parts if not _is_permission_rule(part) and "mcp" not in part]
    nothing_matches = parts == group.dead_parts and not _matches_any(group.text, TOOLS)
    # A group for the retired tool is harmless where another runs the same command.
    has_twin = group.text == "MultiEdit" and group.is_repeated
    for part in parts:
        meant = closest(part, TOOLS, likeness=0.8)
        words = re.findall(r"\w+", part.lower())
        wrong_case = meant is not None and meant.lower() in words and not group.matcher.matches(meant)
        # A pattern that is open at its start may be meant for the tools of some MCP server.
        is_closed = is_list or part.startswith("^") or part[:1].isupper()
        if (wrong_case and not part.startswith(".")) or (nothing_matches and is_closed):
            message = f"no tool is called {quote(part)}, so these hooks never run for it"
            is_harmless = has_twin or (not wrong_case and serves_other_agents(group.handler.document))
            yield group.finding(message, _tool_advice(part, meant), Severity.INFO if is_harmless else None)


def _tool_advice(part: str, meant: str | None) -> str:
    if len(words := part.split()) > 1 and all(word in TOOLS for word in words):
        return f'write "{"|".join(words)}"'
    if part.lower() in EVENTS["SessionStart"].match_values:
        return f'move the hooks to SessionStart, with the matcher "{part.lower()}"'
    return (
        f'write "{meant}"'
        if meant
        else 'name a tool, such as "Bash" or "Edit|Write"; filter further with "if"'
    )


@lint("matcher-permission-syntax", Severity.ERROR, each=groups)
def matcher_permission_syntax(group: Group) -> Iterator[Finding]:
    """A permission rule such as `Bash(git *)` is used as a matcher, which sees only the tool's name.

    Make the matcher `Bash`, and put the rule in the handler's `if`.
    """
    if rule := next(filter(_is_permission_rule, group.dead_parts), None):
        tool = rule.partition("(")[0].strip()
        can_filter = (closest(tool, TOOLS) or tool) in TOOLS_WITH_CONDITIONS and not re.search(
            r"\||\(\w+=", rule
        )
        rest = f'give the handler "if": {quote(rule)}' if can_filter else "filter in the hook"
        message = f"{quote(rule)} is a permission rule, which as a matcher never matches"
        yield group.finding(message, f'match "{tool}", and {rest}')


@lint("matcher-not-a-name", Severity.ERROR, each=groups)
def matcher_not_a_name(group: Group) -> Iterator[Finding]:
    """An expression, a command or a file pattern is used as a matcher.

    Match the tool's name, and filter in `if` or in the script. On FileChanged, list file names.
    """
    if group.event.matches == "file_path" and re.search(r"[*\\]", group.text):
        message = f"{quote(group.text)} is taken as the name of a file to watch, not as a pattern"
        yield group.finding(message, 'list the files by name, as in ".env|.envrc"')
    part = next(filter(_is_no_name, group.dead_parts), None)
    if part and group.matcher.names is None and not any(map(_is_permission_rule, group.dead_parts)):
        # `a || b` has an empty alternative, which matches anything.
        effect = "these hooks run for every tool" if group.matcher.matches("") else "that never matches"
        yield group.finding(
            f"a matcher sees only the tool's name, which {quote(part.strip())} is not, so {effect}",
            'match the tool, such as "Edit|Write", and filter in "if" or in the script',
        )


@lint("matcher-invalid-regex", Severity.ERROR, each=groups)
def matcher_invalid_regex(group: Group) -> Iterator[Finding]:
    """The matcher does not compile as a JavaScript pattern, and so matches nothing.

    Write a valid pattern, or a plain list such as `Edit|Write`.
    """
    if group.event.matches and group.matcher.error and not any(map(_is_permission_rule, group.dead_parts)):
        yield group.finding(
            f"the matcher is not a JavaScript pattern ({group.matcher.error}), so these hooks never run",
            'correct it, or list names as in "Edit|Write"; "any text" is .* and not *',
        )


@lint("matcher-mcp-prefix", Severity.ERROR, each=groups)
def matcher_mcp_prefix(group: Group) -> Iterator[Finding]:
    """The matcher names an MCP server but no tool, or a plugin's server without the plugin's name.

    Write `mcp__server__.*`, or in a plugin `mcp__plugin_NAME_server__.*`.
    """
    for part in group.dead_parts:
        is_whole_name = group.matcher.names is not None or part.endswith("$")
        for name in part.strip("^$()").split("|"):
            if is_whole_name and re.fullmatch(_BARE_SERVER, name):
                message = f"{quote(name)} is compared as a tool's whole name, so it never matches"
                yield group.finding(message, f'write "{name.rstrip("_")}__.*"')
            elif re.match(r"mcp[_-][a-z]", name):
                message = (
                    f"the names of MCP tools have two underscores after mcp, so {quote(name)} never matches"
                )
                yield group.finding(message, 'write "mcp__SERVER__.*"')
    for server in group.own_servers:
        scoped = scoped_prefix(group.handler, server)
        if re.search(rf"mcp__{re.escape(server)}(?=__|[^\w-]|$)", group.text) and "plugin_" not in group.text:
            message = (
                f"the tools of this plugin's server {quote(server)} carry the plugin's name, so none matches"
            )
            yield group.finding(message, f'begin with "{scoped}"')


@lint("matcher-unknown-value", Severity.WARNING, each=groups)
def matcher_unknown_value(group: Group) -> Iterator[Finding]:
    """The matcher is not a value that this event produces.

    Use a listed value, such as `startup` on SessionStart.
    """
    event = group.event
    if not event.match_values or event.is_tool_event or group.matcher.error:
        return
    fix = f"use {', '.join(event.match_values)}"
    unmatched = [value for value in event.match_values if not group.matcher.matches(value)]
    if len(unmatched) == len(event.match_values):
        message = (
            f"the {event.matches} of {event.name} is never {quote(group.text)}, so these hooks never run"
        )
        owner = next((one.name for one in EVENTS.values() if group.text in one.match_values), None)
        yield group.finding(message, f"{fix}; or move the hooks to {owner}" if owner else fix)
        return
    for name in group.matcher.names or ():
        if name not in event.match_values:
            meant = closest(name, unmatched) or next((one for one in unmatched if one.startswith(name)), None)
            message = f"the {event.matches} of {event.name} is never {quote(name)}"
            # The kinds of notification and of failure grow from one client to the next.
            may_be_real = name in _FORMER_VALUES or (
                event.name in ("Notification", "StopFailure") and not meant
            )
            yield group.finding(
                message, f'write "{meant}"' if meant else fix, Severity.INFO if may_be_real else None
            )


@lint("matcher-ignored", Severity.WARNING, each=whole)
def matcher_ignored(project: Project) -> Iterator[Finding]:
    """A matcher on an event that has nothing to match filters nothing.

    Remove it, and test the condition inside the hook.
    """
    for group in project.subjects(groups):
        is_label = group.text.lower() in (group.event.name.lower(), "all", "any", "always", "default")
        if group.event.matches is None and not is_label:
            yield group.finding(
                f"{group.event.name} ignores matchers, so these hooks run every time",
                "remove the matcher, or test the condition inside the hook",
                doubt=_why_no_filter(project, group),
            )


def _why_no_filter(project: Project, group: Group) -> str:
    """Why the hooks may be meant to run every time, whatever their matcher says."""
    events = {other.event.name for other in project.subjects(groups) if other.text == group.text}
    if len(events) > 1 and re.fullmatch("[a-z]+", group.text):
        return "it may be a mere label"
    words = re.findall(r"\w+", group.text)
    for hook in project.subjects(command_hooks):
        is_looking = hook.handler is group.handler and any(hook.fields_read)
        if is_looking and words and all(hook.reading.matches(rf"\b{word}\b") for word in words):
            return "the hook may test the same itself"
    return ""
