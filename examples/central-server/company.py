"""A hook that needs nothing but the event, so that a central server can run it."""

from hookwright import PreToolUse, Verdict, deny, hook, tools


@hook(matcher="WebFetch")
def https_only(event: PreToolUse) -> Verdict | None:
    if isinstance(event.tool, tools.WebFetch) and not event.tool.url.startswith("https://"):
        return deny("Fetch pages over HTTPS.")
    return None
