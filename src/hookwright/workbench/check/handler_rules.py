"""Rules about a handler's own fields."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hookwright.protocol.events import EVENTS
from hookwright.protocol.matchers import parse_matcher
from hookwright.protocol.rules import TOOLS_WITH_CONDITIONS, ToolCall, ToolRule, condition_holds, parse_rule
from hookwright.protocol.spelling import closest
from hookwright.protocol.tools import ALIASES, FILE_TOOLS, TOOLS
from hookwright.settings.model import Handler, Level
from hookwright.settings.shapes import quote
from hookwright.workbench.check.framework import FOR_ANOTHER_AGENT, Finding, Severity, lint, locate_field
from hookwright.workbench.check.matcher_rules import MAX_LENGTH, is_quick, own_servers, scoped_prefix
from hookwright.workbench.check.project import Project, serves_other_agents, whole
from hookwright.workbench.check.strays import handlers

_TOOL = "|".join([*TOOLS, *ALIASES, "MultiEdit", r"mcp__[\w-]+"])
_JOINED = rf"(?:\)|^(?:{_TOOL}))\s*(?:[|&,;]+|\b(?i:or|and)\b|\s)\s*(?:{_TOOL})(?:\(|\s*$|\s*[|&,])"
_HEADER_VARIABLE = r"\$\{?([A-Z_][A-Z0-9_]*)"
_WAY_OUT = (
    r"(?i)stop.hook.(active|feedback)|impossible|\bloop|\bonce\b|already (been )?(blocked|asked|reminded)"
    r"|always (return|respond|answer|approve|allow)|(never|do not|don't) block"
)
_ONE_RULE_EACH = "give each rule a handler of its own"


@lint("unsupported-handler", Severity.ERROR, each=handlers)
def unsupported_handler(handler: Handler) -> Iterator[Finding]:
    """The event does not take this type of handler.

    Use a type that it takes; every event takes `command`.
    """
    event = EVENTS[handler.event]
    if handler.type not in event.handlers:
        yield Finding(
            locate_field(handler, "type"),
            f"{event.name} does not take {handler.type} handlers, so this hook never runs",
            f"use {' or '.join(event.handlers)}",
        )


@lint("nothing-to-run", Severity.ERROR, each=whole)
def nothing_to_run(project: Project) -> Iterator[Finding]:
    """A command is empty, or an `mcp_tool` handler names its plugin's server without the plugin.

    Give a command. Name a plugin's server as `plugin:PLUGIN:SERVER`.
    """
    for handler in project.subjects(handlers):
        server = handler.fields.get("server")
        if handler.fields.get("command") == "":
            yield Finding(
                locate_field(handler, "command"), "the command is empty, so this hook fails", "write one"
            )
        elif server and handler.plugin and server in own_servers(project, handler):
            message = f"a plugin's server is not known as {quote(server)} alone, so this hook fails"
            yield Finding(
                locate_field(handler, "server"), message, f'write "plugin:{handler.plugin.name}:{server}"'
            )


@lint("prompt-wrong-answer", Severity.WARNING, each=handlers)
def prompt_wrong_answer(handler: Handler) -> Iterator[Finding]:
    """A `prompt` or `agent` hook asks the model for a `decision`, which is how commands answer.

    Ask for `{"ok": true}`, or `{"ok": false, "reason": "..."}`.
    """
    prompt = handler.fields.get("prompt", "")
    asks_for_decision = re.search(r'"(decision|permissionDecision)"\s*:', prompt) and '"ok"' not in prompt
    if asks_for_decision and re.search(r"""["'`|](block|deny|ask)\\?["'`|]""", prompt):
        message = 'the model can answer only with "ok", so it has to guess what the form asked for here means'
        yield Finding(locate_field(handler, "prompt"), message, 'ask for {"ok": false, "reason": "..."}')


@lint("prompt-stop-loop", Severity.INFO, each=handlers)
def prompt_stop_loop(handler: Handler) -> Iterator[Finding]:
    """A `prompt` or `agent` hook on Stop has no way out, so it can send Claude back eight times.

    Tell the model to answer `{"ok": true}` when `stop_hook_active` is true.
    """
    prompt = handler.fields.get("prompt", "")
    if prompt and handler.event in ("Stop", "SubagentStop") and not re.search(_WAY_OUT, prompt):
        message = (
            "nothing here lets Claude stop if it cannot meet the condition, so this can repeat eight times"
        )
        yield Finding(
            locate_field(handler, "prompt"), message, 'add: If stop_hook_active is true, answer {"ok": true}.'
        )


@lint("timeout-in-ms", Severity.WARNING, each=handlers)
def timeout_in_ms(handler: Handler) -> Iterator[Finding]:
    """A `timeout` of 1000 or more was probably meant in milliseconds.

    Give it in seconds.
    """
    seconds = min(handler.fields.get("timeout", 0), 10**15)
    is_whole_minutes = seconds % 60 == 0 and seconds % 500 != 0  # such as 1800 or 7200
    if seconds < 1000 or is_whole_minutes:
        return
    length = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
    message, doubt = f"timeout is in seconds, so a stuck hook is given {length}", ""
    if handler.is_async or handler.event == "SessionEnd":
        message = f"timeout is in seconds, so this is {length}"
        doubt = "it is not enforced in the background" if handler.is_async else "the client ends it sooner"
    elif set(f"{seconds:.0f}") == {"9"}:
        doubt = "it may be meant as no limit"
    elif serves_other_agents(handler.document):
        doubt = FOR_ANOTHER_AGENT
    fix = f"write {seconds / 1000:g} if you meant milliseconds"
    yield Finding(locate_field(handler, "timeout"), message, fix, doubt=doubt)


class Condition(NamedTuple):
    """A handler's `if`."""

    handler: Handler
    text: str
    own_servers: tuple[str, ...]


def _conditions(project: Project) -> Iterator[Condition]:
    for handler in project.subjects(handlers):
        text = handler.fields.get("if", "")
        if 0 < len(text) <= MAX_LENGTH:
            yield Condition(handler, text, own_servers(project, handler))


@lint("if-never-matches", Severity.ERROR, each=_conditions)
def if_never_matches(condition: Condition) -> Iterator[Finding]:
    """`if` joins several rules, names no tool, contradicts the matcher or is on an event without a tool.

    Write one rule, such as `Bash(git *)`, for each handler, on a tool event.
    """
    rule = parse_rule(condition.text)
    if found := _misuse(condition, rule) or _wrong_tool(condition, rule) or _wrong_content(rule):
        cause, fix = found
        doubt = "older clients have that tool" if rule.tool == "MultiEdit" else ""
        at = locate_field(condition.handler, "if")
        yield Finding(at, f"{cause}, so this hook never runs", fix, doubt=doubt)


def _misuse(condition: Condition, rule: ToolRule) -> tuple[str, str] | None:
    event = EVENTS[condition.handler.event]
    if not event.is_tool_event:
        return f'{event.name} has no tool call to hold "if" against', "remove it, and test inside the hook"
    if re.search(_JOINED, condition.text):
        return f'"if" takes one rule, and {quote(condition.text)} joins several', _ONE_RULE_EACH
    if rule.tool not in TOOLS and not re.fullmatch(r"mcp__[\w-]+?__[\w-]+", rule.tool):
        meant = closest(rule.tool, TOOLS)
        fix = f'name the tool "{meant}"' if meant else "write Tool(pattern), as in Bash(git *) or Edit(*.ts)"
        return f"{quote(rule.tool)} is not a tool", fix
    return None


def _wrong_tool(condition: Condition, rule: ToolRule) -> tuple[str, str] | None:
    handler = condition.handler
    for server in condition.own_servers:
        if rule.tool.startswith(f"mcp__{server}__"):
            cause = f"the tools of this plugin's server {quote(server)} carry the plugin's name"
            return cause, f'begin with "{scoped_prefix(handler, server)}"'
    matcher = parse_matcher(handler.matcher, handler.event)
    if is_quick(handler.matcher) and not matcher.error and not matcher.matches(rule.tool):
        cause = f'"if" is about {rule.tool} calls, which the matcher {quote(handler.matcher)} leaves out'
        return cause, "name the same tool in both"
    return None


def _wrong_content(rule: ToolRule) -> tuple[str, str] | None:
    if rule.content is None:
        return None
    if rule.tool not in TOOLS_WITH_CONDITIONS:
        return (
            f'"if" cannot look into {rule.tool} calls',
            f'write "{rule.tool}" alone, and filter in the hook',
        )
    if rule.tool in FILE_TOOLS and re.search(r"\||\{.*,.*\}", rule.content):
        return f"a path pattern has no alternatives, and {quote(rule.content)} lists some", _ONE_RULE_EACH
    if rule.tool == "Bash" and re.search(r"[|&;]", rule.content):
        # If the pattern misses even its own text, it spans commands, and each is matched alone.
        own_text = ToolCall(
            "Bash", {"command": rule.content.replace(":*", " *").replace("*", "x")}, "/", "/", "/"
        )
        if not condition_holds(rule, own_text):
            return (
                f"each command of a line is matched alone, and {quote(rule.content)} spans two",
                _ONE_RULE_EACH,
            )
    return None


@lint("once-ignored", Severity.WARNING, each=handlers)
def once_ignored(handler: Handler) -> Iterator[Finding]:
    """`once` does nothing outside a skill's frontmatter.

    Move the hook to a skill, or run it on SessionStart.
    """
    if not handler.fields.get("once"):
        return
    if handler.level is not Level.SKILL:
        yield Finding(
            locate_field(handler, "once"),
            f'"once" counts only in a skill\'s frontmatter, so this hook runs on every {handler.event}',
            'remove it; to run once, use a skill, or SessionStart with the matcher "startup"',
        )
    elif EVENTS[handler.event].is_tool_event and parse_matcher(handler.matcher).names != (handler.matcher,):
        message = '"once" takes effect only where the matcher is exactly one tool\'s name'
        yield Finding(locate_field(handler, "once"), message, "match one tool", severity=Severity.INFO)


@lint("header-env-not-allowed", Severity.ERROR, each=whole)
def header_env_not_allowed(project: Project) -> Iterator[Finding]:
    """A header uses a variable that is not in `allowedEnvVars`, and gets an empty string for it.

    List the variable there, and in the `httpHookAllowedEnvVars` setting if that is set.
    """
    policy = project.settings.allowed_http_env_vars
    for handler in project.subjects(handlers):
        lists = {"allowedEnvVars": handler.fields.get("allowedEnvVars", ()), "httpHookAllowedEnvVars": policy}
        for header, value in handler.fields.get("headers", {}).items():
            for name in re.findall(_HEADER_VARIABLE, value):
                lacking = [key for key, names in lists.items() if names is not None and name not in names]
                if lacking:
                    yield Finding(
                        locate_field(handler, "headers", header),
                        f"{name} is not in {lacking[0]}, so the header is sent without its value",
                        f'add "{name}" to {" and ".join(lacking)}',
                    )
