"""Whether an exit is meant as a refusal or reports that the hook broke, by its condition and its words."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hookwright.analysis.facts import Exit, Print, Stream
from hookwright.analysis.flow import Way
from hookwright.analysis.replies import decisions
from hookwright.analysis.values import Origin

_REFUSAL = (
    r"(?i)\bblock(ed|ing)?\b|refus|\bden(y|ied)\b|reject|not (allowed|permitted)"
    r"|forbid|prohibit|off.limits|\bfr(ozen|eeze)\b|\babort|\b(cannot|can't|before you) start"
    r"|\b(may|must) not\b|\bdo(n't| not)\b|\bnever\b|protected|🚫|⛔|🛑"
)
_BREAKDOWN = (
    r"(?i)not (found|installed|set)|missing|install|usage|invalid (json|input)|no input"
    r"|pars(e|ing)|could not|unable to"
    r"|failed to|is required|no such|exception|unexpected|not (\w+ )?a git|skipp"
)
_BAD_INPUT = (
    r"(?i)(valid|bad|malformed|no|empty|unexpected|missing|expected|read) (\w+ )?(json|input|payload)"
    r"|pars(e|ing)|stdin|not (found|installed)|failed to|\bhook\b.* failed"
)
_ON_PURPOSE = r"(?i)advisory|non-?blocking|not block(ing|ed)"


def refuses(one: Print) -> bool:
    """Whether a print may be a JSON refusal."""
    return any({"deny", "block"} & decisions(reply) for reply in one.replies)


def halts(one: Print) -> bool:
    """Whether a print may be the reply that ends the turn."""
    return any(reply.get("continue") == [False] for reply in one.replies)


def precedes_exit_2(one: Print, exits: Iterable[Exit]) -> bool:
    """Whether the hook may refuse by its status after a print, whatever that says."""
    return any(exit.status == 2 and one in exit.printed for exit in exits)


def own_prints(exit: Exit) -> list[Print]:
    """What is printed under the same condition as an exit."""
    tests = [arm for arm in exit.arm.trail if arm.way is Way.TEST or arm.about]
    return [one for one in exit.printed if not tests or tests[-1].holds(one.arm)]


def words_of(exit: Exit) -> str:
    """The hook's own text that goes with an exit."""
    return " ".join(one.text for one in own_prints(exit) or exit.printed[-1:] if not one.program)


def says_no(exit: Exit) -> bool:
    """Whether the message is worded as a refusal."""
    return re.search(_REFUSAL, words_of(exit)) is not None


def says_blocked(exit: Exit) -> bool:
    """Whether the message begins by saying that something was stopped."""
    return re.match(r"(?i)\W*(blocked|refus|denied)", words_of(exit)) is not None


def reports_trouble(exit: Exit) -> bool:
    """Whether the message tells of something that the hook lacks or could not do."""
    return re.search(_BREAKDOWN, words_of(exit)) is not None and not says_no(exit)


def _is_raised(exit: Exit) -> bool:
    """Whether it is an uncaught error with a message, as opposed to the status of the last command."""
    return any(one.at == exit.at and one.stream is Stream.STDERR for one in own_prints(exit))


def is_verdict(exit: Exit) -> bool:
    """Whether an exit is meant to stop something, as opposed to reporting that the hook broke."""
    words = words_of(exit)
    about = next(
        (arm.about for arm in reversed(exit.arm.trail) if arm.about or arm.way is Way.TEST), Origin.NONE
    )
    if re.search(_ON_PURPOSE, words):
        return False
    if exit.arm.handles_error:
        return says_blocked(exit)
    if says_no(exit):
        return exit.is_explicit or bool(own_prints(exit))
    if re.match(r"(?i)\W*warn", words):  # exit 1 is how a hook shows text to the user
        return False
    if Origin.PAYLOAD in about:
        # In a branch that the call has chosen, "missing" or "install" is most likely about that call.
        excuses = _BAD_INPUT if exit.arm.way is Way.TEST or _is_raised(exit) else _BREAKDOWN
        return (exit.is_explicit or _is_raised(exit)) and not re.search(excuses, words)
    is_judged = Origin.CHECK in about or (Origin.REPOSITORY in about and words) or len(exit.arm.trail) == 1
    return exit.is_explicit and bool(is_judged) and not reports_trouble(exit)
