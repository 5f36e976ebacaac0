"""Which project a command means, and how to speak of a project that is somewhere else."""

import os
import re
from pathlib import Path
from typing import Any

from hookwright.protocol.folders import config_folder
from hookwright.protocol.worktrees import is_work_tree


def project_around(start: str | os.PathLike[str]) -> Path:
    """The nearest folder that has a `.claude` of its own or is a repository, or else `start`."""
    start = Path(start).resolve()
    users = (Path(os.path.realpath(config_folder())), Path.home().resolve() / ".claude")
    for folder in (start, *start.parents):
        if folder / ".claude" in users:
            break
        if (folder / ".claude").is_dir() or is_work_tree(str(folder)):
            return folder
    return start


def relocated(value: Any, old: str, new: str) -> Any:
    """A JSON value in which every mention of the folder `old` names `new`."""
    if isinstance(value, dict):
        return {key: relocated(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [relocated(item, old, new) for item in value]
    if isinstance(value, str) and old in value:
        return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w.-])", lambda _: new, value)
    return value
