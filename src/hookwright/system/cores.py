"""Tells whether more work could run at once without slowing what runs already."""

import os
import re

from hookwright.system.files import read_start

_LOAD_FILE = "/proc/loadavg"
# Only Linux says how many threads run at this moment. An average would still count the last build.
_PRESUMED_RUNNING = 3


def has_idle_core() -> bool:
    """Whether a core is free beside the one that the caller is using."""
    found = re.search(r" ([1-9]\d*)/", read_start(_LOAD_FILE))
    running = int(found[1]) if found else _PRESUMED_RUNNING
    return running < (os.cpu_count() or 1)
