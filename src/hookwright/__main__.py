"""The `hookwright` program."""

import atexit
import gc
import sys


def main() -> None:
    # Most of a short run is imports, which make many objects and no garbage, and then the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        if sys.argv[1:2] == ["run"] and _run_at_once(sys.argv[2:]):
            return
        from hookwright.cli import cli

        cli(prog_name="hookwright")
    except KeyboardInterrupt:
        sys.exit(130)


def _run_at_once(args: list[str]) -> bool:
    """A host waits for `run` on every tool call, so its two usual forms go without importing click."""
    from hookwright.runtime import launcher, oneshot
    from hookwright.runtime.dispatch import Caller

    if args and args[0] != launcher.FLAG:
        return False
    oneshot.run(Caller(*args[1:]))
    return True


if __name__ == "__main__":
    main()
