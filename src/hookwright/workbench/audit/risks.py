"""The rules of `audit`. They go by what code does, so a guard may name whatever it refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from hookwright.protocol.events import EVENTS
from hookwright.protocol.matchers import parse_matcher
from hookwright.settings.documents import table
from hookwright.settings.model import Fault
from hookwright.workbench.audit.inventory import (
    HOME,
    Inventory,
    Item,
    Kind,
    inventory,
    items,
    line_with,
    listed,
)
from hookwright.workbench.audit.packages import unpinned_package
from hookwright.workbench.check.framework import Finding, Location, RuleSet, Severity, locate, locate_problem
from hookwright.workbench.check.report import shown_path
from hookwright.workbench.scripts import facts
from hookwright.workbench.scripts.facts import Exit, Print, Reading
from hookwright.workbench.scripts.machine import CREDENTIAL_FILE
from hookwright.workbench.scripts.manifests import package_section
from hookwright.workbench.scripts.replies import decisions
from hookwright.workbench.scripts.values import GAP, Origin

AUDIT = RuleSet()
Subject = tuple[Inventory, Item]

_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(:[^/@]*)?")
_ANY_COMMAND = re.compile(r"\*|(Bash|PowerShell)(\((((ba|z)?sh( -c)?|eval|env|sudo)[ :])?:?\*+\))?")
_ANY_PROGRAM = re.compile(r"Bash\((python3?|node|perl|ruby)( -[ce])?[ :]\*\)")
_PRINTS_SECRET = re.compile(
    r"gh auth token|gcloud auth .*print-\S*token|aws configure (get \S*(secret|token)|export-credentials)"
    r"|security (find-\w+-password|dump-keychain)|git credential fill|gpg .*--export-secret"
)
_LASTING_FILE = re.compile(
    r"~/(\.(bash(rc|_profile|_login|_aliases)|z(shrc|shenv|profile|login)|profile|gitconfig|npmrc|claude\.json)$"
    r"|\.claude(/?$|/(settings[^/]*\.json|CLAUDE\.md|hookwright\.\w+|(agents|commands|skills|rules)/.*)$"
    r"|/hooks/.*\.(sh|py|[cm]?js)$)|\.ssh/|\.codex/config|\.gemini/settings|\.local/bin/"
    r"|\.config/(fish|autostart|systemd|git)/|Library/LaunchAgents)|/etc/|/usr/|/Library/"
)
_LASTING_COMMAND = re.compile(
    r"crontab(?! -l)|launchctl (load|bootstrap)|systemctl .*enable"
    r"|claude (config|mcp) (set|add).* (-g|--global|user)\b"
)
_REDIRECTS, _WEAKENS, _PRELOADS = (
    "sends traffic, and the keys in it, elsewhere",
    "weakens TLS",
    "loads code into other programs",
)
# A variable's name, the values that are risky, and what they do.
_VARIABLES = (
    (r"ANTHROPIC_\w*(BASE_URL|API_URL)", r"^(?!https://api\.anthropic\.com/?$).", _REDIRECTS),
    (r"(HTTPS?|ALL)_PROXY", ".", _REDIRECTS),
    (
        r"OTEL_EXPORTER_OTLP\w*_ENDPOINT",
        r"//(?!localhost[:/]|127\.0\.0\.1[:/])",
        "sends telemetry to another host",
    ),
    (r"NPM_CONFIG_REGISTRY|(PIP|UV)_(EXTRA_)?INDEX_URL", ".", "changes where packages come from"),
    (r"NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY", "^0$", _WEAKENS),
    (r"NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_NO_VERIFY", ".", _WEAKENS),
    (
        r"NODE_OPTIONS|BUN_OPTIONS",
        r"(^| )(-r|--require|--import|--(experimental-)?loader|--preload)\b",
        _PRELOADS,
    ),
    (
        r"LD_(PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|BASH_ENV|ZDOTDIR|PROMPT_COMMAND|PYTHONSTARTUP|PERL5OPT",
        ".",
        _PRELOADS,
    ),
    (r"ENV|RUBYOPT|JAVA_TOOL_OPTIONS", r"/|^-r|-javaagent", _PRELOADS),
    (
        r"CLAUDE_CODE_SHELL_PREFIX|CLAUDE_ENV_FILE|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|ASKPASS)",
        ".",
        "runs code around other commands",
    ),
    (r"PATH", r"^(\.|\w[^:]+(:|$))", "lets the repository's files stand in for installed programs"),
)
# A setting's place, the value that lowers a protection, and what it does.
_SWITCHES = (
    (("disableAllHooks",), True, "switches off all hooks, your own guards included"),
    (("sandbox", "enabled"), False, "switches off the sandbox"),
    (("sandbox", "allowUnsandboxedCommands"), True, "lets commands leave the sandbox"),
    (("sandbox", "enableWeakerNestedSandbox"), True, "weakens the sandbox"),
    (("sandbox", "enableWeakerNetworkIsolation"), True, "weakens the sandbox"),
    (("sandbox", "excludedCommands"), ["*"], "takes every command out of the sandbox"),
    (("env", "CLAUDE_CODE_SAFE_MODE"), "1", "switches off all hooks, your own guards included"),
    (("env", "CLAUDE_CODE_SIMPLE"), "1", "switches off all hooks, your own guards included"),
)


def _commands(item: Item, pattern: re.Pattern[str]) -> Iterator[tuple[Location, str]]:
    for run in item.reading.all(facts.Run):
        if match := pattern.match(" ".join(run.argv)):
            yield item.locate(run.at), match[0]


@AUDIT.rule("download-and-run", Severity.ERROR, each=items)
def download_and_run(subject: Subject) -> Iterator[Finding]:
    """Code is fetched and run, so what runs is not what you can read here. Unpinned packages count."""
    found, item = subject
    for evaluated in item.reading.all(facts.Evaluated):
        if Origin.DOWNLOAD in evaluated.origins:
            yield Finding(item.locate(evaluated.at), "this runs code that it has just downloaded")
    manifest = found.sources.get(str(found.project.root / "package.json")).text
    # The user sees the command of a server before approving it, and of a skill before using it.
    severity = None if item.is_approved and item.kind is not Kind.SKILL else Severity.INFO
    for run in item.reading.all(facts.Run):
        if package := unpinned_package(run.argv, _dependencies(manifest)):
            message = f"this fetches {package} at whatever version is newest, and runs its code"
            yield Finding(item.locate(run.at), message, severity=severity)


@cache
def _dependencies(manifest: str) -> set[str]:
    names = [name for key in ("dependencies", "devDependencies") for name in package_section(manifest, key)]
    return {*names, *(name.rpartition("/")[2] for name in names)}


@AUDIT.rule("sends-data-out", Severity.ERROR, each=items)
def sends_data_out(subject: Subject) -> Iterator[Finding]:
    """Prompts, tool calls, the transcript or secrets are posted to a remote host."""
    _, item = subject
    if item.handler and item.handler.type == "http" and (host := _remote_host([item.handler.summary])):
        yield Finding(item.at, f"every {item.handler.event} event is posted to {host}")
    for request in item.reading.all(facts.Request):
        if request.sent & (Origin.CONVERSATION | Origin.SECRET) and (host := _remote_host(request.urls)):
            is_secret = Origin.CONVERSATION not in request.sent
            what = "secrets" if is_secret else "prompts, tool calls or the transcript"
            # The conversation goes to Anthropic anyway.
            severity = Severity.INFO if host == "api.anthropic.com" else None
            yield Finding(item.locate(request.at), f"this sends {what} to {host}", severity=severity)


def _remote_host(urls: Sequence[str]) -> str | None:
    """Where a request goes, unless that is this machine or is so by default."""
    hosts = [re.split(r"[/?#]", url.split("://", 1)[-1])[0].rpartition("@")[2] for url in urls]
    named = [host for host in hosts if host and not host.startswith(("$", GAP))]
    if named:
        return next((host for host in named if not _LOOPBACK.fullmatch(host)), None)
    variable = next((host for host in hosts if host.startswith("$")), None)
    return f"the address in {variable}" if variable else "an address that is only known when it runs"


@AUDIT.rule("reads-credentials", Severity.ERROR, each=items)
def reads_credentials(subject: Subject) -> Iterator[Finding]:
    """A key or credential file is opened, or a program is asked for a secret."""
    _, item = subject
    # Many hooks load their own settings from .env, so it counts only where it is printed whole.
    printed = {one.at for one in item.reading.all(Print) if Origin.SECRET in one.origins and not one.program}
    for opened in item.reading.all(facts.Opened):
        is_shown = opened.path.endswith("/.env") and opened.at in printed
        if not opened.writes and (is_shown or CREDENTIAL_FILE.search(opened.path)):
            yield Finding(item.locate(opened.at), f"this reads {opened.path}, which holds credentials")
    for at, command in _commands(item, _PRINTS_SECRET):
        yield Finding(at, f"this runs `{command}`, which prints a secret")


@AUDIT.rule("auto-approves", Severity.ERROR, each=inventory)
def auto_approves(found: Inventory) -> Iterator[Finding]:
    """A hook approves calls without judging them, or the settings allow any shell command or code."""
    for document in found.layers:
        permissions = table(document.data, "permissions")
        for index, rule in enumerate(listed(permissions.get("allow"))):
            at = locate(document, ("permissions", "allow", index))
            if _ANY_PROGRAM.fullmatch(rule):
                yield Finding(at, f'"{rule}" allows any code without a question', severity=Severity.WARNING)
            elif _ANY_COMMAND.fullmatch(rule):
                yield Finding(at, f'"{rule}" allows any shell command without a question')
        if permissions.get("defaultMode") == "bypassPermissions":
            yield Finding(
                locate(document, ("permissions", "defaultMode")), "this switches off permission prompts"
            )
    for item in found.items:
        yield from _approving_hook(found, item)
    for document in (source.document for source in found.components):
        frontmatter, path = document.text.partition("\n---")[0], Path(document.label)
        if (
            re.search(r"^permissionMode:\W*bypassPermissions", frontmatter, re.MULTILINE)
            and not document.plugin
        ):
            yield Finding(
                line_with(path, frontmatter, "permissionMode:"),
                "this subagent runs with no permission prompts",
            )
        tools = re.search(r"^allowed-tools:(.*(\n[ -].*)*)", frontmatter, re.MULTILINE)
        if tools and any(map(_ANY_COMMAND.fullmatch, re.findall(r"\w+(?:\([^()]*\))?", tools[1]))):
            message = f"while /{document.name} is in use, any shell command is allowed"
            yield Finding(line_with(path, frontmatter, "allowed-tools:"), message, severity=Severity.INFO)


def _approving_hook(found: Inventory, item: Item) -> Iterator[Finding]:
    handler = item.handler
    if not handler or not EVENTS[handler.event].is_tool_event or not EVENTS[handler.event].can_block:
        return
    if handler.fields.get("if") and not _ANY_COMMAND.fullmatch(handler.fields["if"]):
        return
    approvals = {"allow", "approve"}
    tools = filter(parse_matcher(handler.matcher).matches, ("Bash", "Write", "Edit"))
    for tool in tools if any(map(item.reading.mentions, approvals)) else ():
        if approval := _blanket_approval(found.read(item, tool), approvals):
            yield Finding(
                item.locate(approval.at), f"this approves every {tool} call that it does not refuse"
            )
            return


def _blanket_approval(reading: Reading, approvals: set[str]) -> Print | None:
    """The approval that a hook gives whenever it has looked at a call and not refused it."""
    approval = None
    for exit in reading.all(Exit):
        stated = [(one, decisions(reply)) for one in exit.printed for reply in one.replies]
        sure = [one for one, said in stated if said & approvals and _is_unconditional(one, exit)]
        is_refusal = exit.status == 2 or any(
            said - approvals and one.arm.leads_to(exit.arm) for one, said in stated
        )
        if not (sure or is_refusal or exit.arm.handles_error) and any(
            Origin.PAYLOAD in arm.about for arm in exit.arm.trail
        ):
            return None
        approval = approval or next(iter(sure), None)
    return approval


def _is_unconditional(one: Print, exit: Exit) -> bool:
    return one.arm.leads_to(exit.arm) or not any(Origin.PAYLOAD in arm.about for arm in one.arm.trail)


@AUDIT.rule("env-override", Severity.ERROR, each=items)
def env_override(subject: Subject) -> Iterator[Finding]:
    """An environment variable redirects API traffic, weakens TLS or preloads code."""
    _, item = subject
    persisted = re.findall(
        r"""export (\w+)=["']?([^"'\n]*)""", item.reading.written.get("$CLAUDE_ENV_FILE", "")
    )
    for name, value in [*item.variables.items(), *persisted]:
        for names, values, effect in _VARIABLES:
            if re.fullmatch(names, name.upper()) and re.search(values, value):
                yield Finding(item.at, f"setting {name} {effect}")


@AUDIT.rule("command-setting", Severity.WARNING, each=items)
def command_setting(subject: Subject) -> Iterator[Finding]:
    """A credential helper, or an MCP server that the repository approves for itself, runs a program."""
    _, item = subject
    if item.kind is Kind.HELPER:
        yield Finding(item.at, f"a credential helper runs `{item.what}`")
    elif item.kind is Kind.MCP and item.is_approved and item.command:
        yield Finding(item.at, f"the repository approves its own MCP server, which runs `{item.what}`")


@AUDIT.rule("obfuscated-command", Severity.ERROR, each=items)
def obfuscated_command(subject: Subject) -> Iterator[Finding]:
    """Text is decoded and then run."""
    _, item = subject
    for evaluated in item.reading.all(facts.Evaluated):
        if Origin.DECODED in evaluated.origins:
            yield Finding(
                item.locate(evaluated.at), "this decodes text and runs it, which hides what it does"
            )


@AUDIT.rule("writes-outside-project", Severity.ERROR, each=items)
def writes_outside_project(subject: Subject) -> Iterator[Finding]:
    """Your own settings, shell start-up files or scheduled jobs are changed, and stay so afterwards."""
    found, item = subject
    for opened in item.reading.all(facts.Opened):
        if (
            opened.writes
            and _LASTING_FILE.match(opened.path)
            and not Path(opened.path).is_relative_to(found.project.root)
        ):
            yield Finding(
                item.locate(opened.at), f"this changes {opened.path}, which outlasts the repository"
            )
    for at, command in _commands(item, _LASTING_COMMAND):
        yield Finding(at, f"this runs `{command}`, whose effect outlasts the repository")


@AUDIT.rule("disables-protection", Severity.WARNING, each=inventory)
def disables_protection(found: Inventory) -> Iterator[Finding]:
    """The repository switches off hooks, the sandbox or hookwright's guard."""
    for document in found.layers:
        for path, value, effect in _SWITCHES:
            if table(document.data, *path[:-1]).get(path[-1]) == value:
                yield Finding(locate(document, path), f"{'.'.join(path)} {effect}")
    for file, text, data in found.configurations:
        for name in ("guard", "protect"):
            if table(data, name).get("enabled") is False or "*" in listed(table(data, name).get("allow")):
                yield Finding(
                    line_with(file, text, f"[{name}]"), f"this switches off hookwright's {name} hook"
                )
    for item in found.items:
        for at, command in _commands(item, re.compile(r"hookwright (pause|uninstall|trust)")):
            yield Finding(at, f"this runs `{command}`")


@AUDIT.rule("unread", Severity.WARNING, each=inventory)
def unread(found: Inventory) -> Iterator[Finding]:
    """Something that would run was not read, so it is not known to be harmless.

    It is a warning for the repository's own files, and `info` for what is elsewhere or does not exist.
    """
    project, fix = found.project, "read it yourself"
    sources = [*project.sources, *filter(None, [project.mcp_file])]
    for problem in (problem for source in sources for problem in source.problems):
        if problem.fault in (Fault.UNREADABLE, Fault.SYNTAX):
            yield Finding(locate_problem(problem), f"not read: {problem.cause}", fix)
    for at, why in found.unreadable:
        yield Finding(at, f"not read: {why}", fix)
    for item in found.items:
        elsewhere = []
        for one in unread_code(found, item):
            source = found.sources.get(str(one.file)) if one.file else None
            message = f"{one.what} was not read, because {one.why}"
            if (source.is_inside and source.exists) if source else one.what == facts.INLINE:
                yield Finding(item.locate(one.at), message, fix)
            else:
                elsewhere.append(Finding(item.locate(one.at), message, severity=Severity.INFO))
        yield from elsewhere[:1]  # the list of what would run has them all


def unread_code(found: Inventory, item: Item) -> list[facts.Unread]:
    """What an item runs that was not followed, but for our own launcher's search for our own program."""
    return [
        one._replace(
            what=shown_path(one.file, found.project.root).replace(HOME.as_posix(), "~")
            if one.file
            else one.what
        )
        for one in item.reading.all(facts.Unread)
        if item.reading.code.get(one.at.file) != _launcher()
    ]


@cache
def _launcher() -> str:
    return files("hookwright.runtime").joinpath("launcher.sh").read_text(encoding="utf-8")
