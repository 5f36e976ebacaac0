"""Where projects install their dependencies, and what a `package.json` declares."""

import json
from typing import Any

NODE_MODULES = "node_modules"
VIRTUAL_ENVIRONMENTS = (".venv", "venv")
DEPENDENCY_FOLDERS = (NODE_MODULES, *VIRTUAL_ENVIRONMENTS)
PACKAGE_CACHES = ("__pycache__", ".cache", ".tmp", ".vite", ".vite-temp")
NEVER_SEARCHED = (".git", "__pycache__", *DEPENDENCY_FOLDERS)
DEVELOPMENT_TOOLS = tuple(
    "prettier tsc tsx ts-node biome vitest jest lint-staged vite next playwright prisma".split()
)
"""Projects install their own copy of these, which `npx` finds without a download."""


def parse_package_json(text: str) -> dict[str, Any]:
    """Parse a `package.json`. A broken one counts as empty, and as in npm a byte order mark is allowed."""
    try:
        manifest = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def package_section(manifest: dict[str, Any], name: str) -> dict[str, str]:
    """The entries of a section such as "scripts", without those that are not strings."""
    section = manifest.get(name)
    entries = section.items() if isinstance(section, dict) else ()
    return {key: value for key, value in entries if isinstance(value, str)}


def package_dependencies(manifest: dict[str, Any]) -> list[str]:
    """The names of the packages that the project needs to run or to be developed."""
    return [*package_section(manifest, "dependencies"), *package_section(manifest, "devDependencies")]
