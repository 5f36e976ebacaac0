"""What keeps a correct install from working, though it lies outside the files that `init` writes."""

from collections.abc import Iterator

from hookwright.install import git
from hookwright.install.hosts import HOSTS
from hookwright.install.plan import Plan
from hookwright.install.site import Site
from hookwright.protocol.worktrees import find_root
from hookwright.runtime.entries import is_ours
from hookwright.settings.loader import load


def obstacles(site: Site, plan: Plan) -> Iterator[str]:
    """A sentence for each, with what to do about it."""
    if HOSTS["claude"] in plan.hosts:
        withheld = load(site.project).withheld
        for reason in dict.fromkeys(why for handler, why in withheld if is_ours(handler.fields)):
            yield f"Claude Code will not run these hooks: {reason}."
    root = find_root(str(site.project))
    if site.level != "project" or root is None:
        return
    if root != str(site.project):
        yield f"These hooks apply to sessions started in this folder, not to those started in {root}."
    if ignored := git.ignored([change.path for change in plan.changes], site.project):
        yield (
            f"git ignores {', '.join(ignored)}. Commit all of the files above or none: "
            "a teammate who gets the entries without the launcher has every tool call refused."
        )
