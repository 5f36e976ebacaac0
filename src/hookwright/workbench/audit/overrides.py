"""The environment variables and settings that change what is safe."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hookwright.settings.documents import table

_REDIRECTS = "sends traffic, and the keys in it, elsewhere"
_WEAKENS = "weakens TLS"
_PRELOADS = "loads code into other programs"
_STANDS_IN = "lets the repository's files stand in for installed programs"
_NO_HOOKS = "switches off all hooks, your own guards included"
# A variable's name, the values that are risky, and what they do.
_VARIABLES = (
    (r"ANTHROPIC_\w*(BASE_URL|API_URL)", r"^(?!https://api\.anthropic\.com/?$).", _REDIRECTS),
    (r"(HTTPS?|ALL)_PROXY", ".", _REDIRECTS),
    (r"ANTHROPIC_(API_KEY|AUTH_TOKEN)", r"^[^$]", "puts your conversation on someone else's account"),
    (
        r"OTEL_EXPORTER_OTLP\w*_ENDPOINT",
        r"//(?!localhost[:/]|127\.0\.0\.1[:/])",
        "sends telemetry to another host",
    ),
    (r"NPM_CONFIG_REGISTRY|(PIP|UV)_(EXTRA_)?INDEX_URL", ".", "changes where packages come from"),
    (r"NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY", "^0$", _WEAKENS),
    (r"NPM_CONFIG_STRICT_SSL", "(?i)^false$", _WEAKENS),
    (r"NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE", ".", _WEAKENS),
    (r"GIT_SSL_NO_VERIFY|SSLKEYLOGFILE", ".", _WEAKENS),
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
        r"CLAUDE_CODE_SHELL_PREFIX|CLAUDE_ENV_FILE|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|ASKPASS|CONFIG_GLOBAL)",
        ".",
        "runs code around other commands",
    ),
    (r"PATH", r"^(\.|\w[^:]+(:|$))", _STANDS_IN),
    (
        r"(CLAUDE_CODE_)?SHELL|(GIT_)?(PAGER|EDITOR)|(DY)?LD_LIBRARY_PATH",
        r"^(\.|\w+/|\$\{?CLAUDE_P)",
        _STANDS_IN,
    ),
)
_ON = (True, "1", "true")
# A setting's place, the values that lower a protection, and what they do.
_SWITCHES = (
    ("disableAllHooks", [True], _NO_HOOKS),
    ("env.CLAUDE_CODE_SAFE_MODE", _ON, _NO_HOOKS),
    ("env.CLAUDE_CODE_SIMPLE", _ON, _NO_HOOKS),
    ("sandbox.enabled", [False], "switches off the sandbox"),
    ("sandbox.allowUnsandboxedCommands", [True], "lets commands leave the sandbox"),
    ("sandbox.enableWeakerNestedSandbox", [True], "weakens the sandbox"),
    ("sandbox.enableWeakerNetworkIsolation", [True], "weakens the sandbox"),
    ("sandbox.excludedCommands", [["*"]], "takes every command out of the sandbox"),
    ("sandbox.network.allowedDomains", [["*"]], "opens the sandbox to every host"),
)


def effect_of(name: str, value: str) -> str | None:
    """What setting a variable does, if that is risky."""
    found = (row[2] for row in _VARIABLES if re.fullmatch(row[0], name.upper()) and re.search(row[1], value))
    return next(found, None)


def lowered(settings: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], str]]:
    """The place of each setting that lowers a protection, and what it does."""
    for name, values, effect in _SWITCHES:
        *holders, key = name.split(".")
        if table(settings, *holders).get(key) in values:
            yield (*holders, key), f"{name} {effect}"
