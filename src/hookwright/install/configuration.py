"""The configuration that `init` writes, and its later edits for `--with` and `--without`. Pure."""

import re
import tomllib
from collections.abc import Mapping

from hookwright.recipes import RECIPES
from hookwright.runtime.config import VERSION
from hookwright.runtime.places import Level

Choices = Mapping[str, bool]
"""The ready-made hooks that were switched on or off by name."""

_HEADINGS = {
    "project": "# The hooks of this project. Commit this file.",
    "local": "# Your own additions to hookwright.toml in this project. Keep this file out of git.",
    "user": "# Your hooks, in every project.",
}
# Keys are shown as comments: a table without any is read without importing its hook.
_EXAMPLES = {
    "guard": """\
# protected_branches = ["main", "release/*"]
# disposable = ["scratch/"]              # safe to delete
# allow = ["docker volume rm test-*"]""",
    "protect": """\
# paths = ["vendor/"]                    # added to the defaults
# secrets = ["config/production.yaml"]   # not to be read either""",
    "context": '# notes = ["Run the tests with make check."]',
    "stop-tests": '# command = "pytest -q"                  # detected when left out',
}
_RULE = """\
# [[rule]]
# name = "pnpm-only"
# command = "npm *"                      # or path, content, prompt, tool
# deny = "This project uses pnpm."       # or ask, warn"""
# Tells a line of ours from the same line typed by the user, whose file `uninstall` keeps.
_CHOSEN = "set by init"
_PYTHON = '# [python]\n# hooks = ["{}hooks/team.py"]'


def render(level: Level, choices: Choices) -> str:
    """A new configuration."""
    # A local file only adds to the project's, which has the defaults.
    shown = [name for name in RECIPES if name in choices or (RECIPES[name].default and level != "local")]
    optional = ", ".join(name for name, recipe in RECIPES.items() if not recipe.default)
    init = "hookwright init" + ("" if level == "project" else f" --{level}")
    heading = (
        f"{_HEADINGS[level]}\n"
        f"# Changes apply at once. After adding a hook or a rule, run `{init}`.\n"
        f"# More hooks, for `--with NAME`: {optional}\n"
        f"version = {VERSION}"
    )
    tables = [_table(name, choices.get(name)) for name in shown]
    python = _PYTHON.format("" if level == "user" else ".claude/")
    return "\n\n".join([heading, *tables, _RULE, python]) + "\n"


def untouched_choices(level: Level, text: str) -> Choices | None:
    """The choices that a text was rendered from, or None if someone has edited it."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")  # as git may check it out
    try:
        data = tomllib.loads(text)
        choices = {name: data[name]["enabled"] is True for name in RECIPES if "enabled" in data.get(name, ())}
    except (ValueError, TypeError, RecursionError):
        return None
    return choices if render(level, choices) == text else None


def choose(level: Level, text: str, choices: Choices) -> str:
    """A valid configuration with these hooks switched on or off, and the rest as it is."""
    if not choices:
        return text
    if (earlier := untouched_choices(level, text)) is not None:
        return render(level, {**earlier, **choices})
    body = text.removeprefix("\ufeff")
    mark = text.removesuffix(body)
    for name, enabled in choices.items():
        body = _switch(body, name, enabled)
    return mark + (re.sub(r"\r?\n", "\r\n", body) if "\r\n" in text else body)


def _table(name: str, enabled: bool | None) -> str:
    lines = [f"[{name}]  # {RECIPES[name].summary}"]
    if enabled is not None:
        lines.append(f"{_enabled(enabled)}  # {_CHOSEN}")
    if name in _EXAMPLES:
        lines.append(_EXAMPLES[name])
    return "\n".join(lines)


def _enabled(enabled: bool) -> str:
    return f"enabled = {str(enabled).lower()}"


def _switch(text: str, name: str, enabled: bool) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    header = re.search(rf"^\[{re.escape(name)}\].*\n", text, re.MULTILINE)
    if header and name in document and "enabled" not in document.unwrap()[name]:
        # tomlkit would put the key below the table's last comment, which is often about the next table.
        return f"{text[: header.end()]}{_enabled(enabled)}\n{text[header.end() :]}"
    document.setdefault(name, tomlkit.table())["enabled"] = enabled
    return tomlkit.dumps(document)
