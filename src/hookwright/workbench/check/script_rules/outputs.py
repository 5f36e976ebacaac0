"""Rules about what a hook prints."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hookwright.analysis.facts import Exit, Place, Print, Stream
from hookwright.analysis.flow import Way
from hookwright.analysis.replies import Reply, decisions, objects
from hookwright.analysis.values import GAP, Origin
from hookwright.protocol.events import EventSpec, Fields, Form
from hookwright.protocol.output_schema import SPECIFIC, TOP_LEVEL
from hookwright.protocol.tools import TOOLS
from hookwright.workbench.check.framework import Finding, Severity, lint
from hookwright.workbench.check.script_rules.intent import precedes_exit_2
from hookwright.workbench.check.script_rules.subjects import Hook, command_hooks, named_tools, quoted


class Fault(NamedTuple):
    """A fault in a reply, and the key and value that it is about."""

    message: str
    fix: str
    key: str
    value: object = None


_INNER = "hookSpecificOutput"
_BEHAVIOR: Fields = {"behavior": ("allow", "deny")}
_REFUSING = r"(deny|denied|block|blocked|reject|rejected|ask)(_\w+)?"
_OTHER_EVENT = "give context on an event that takes it, such as SessionStart, which also follows a compaction"
# Keys that people invent for a decision, and whether a value of theirs is meant to refuse.
INVENTED: dict[str, Callable[[object], bool]] = {
    **dict.fromkeys("block blocked deny denied reject abort cancel stop halt prevent".split(), bool),
    **dict.fromkeys("allow allowed approve approved ok proceed".split(), lambda value: value is False),
    **dict.fromkeys(
        "action permission result status verdict outcome behavior type".split(),
        lambda value: re.fullmatch(_REFUSING, str(value)) is not None,
    ),
}
_CAMEL_KEYS = {key.lower(): key for fields in (TOP_LEVEL, *SPECIFIC.values()) for key in fields}


def _reply_findings(hook: Hook, faults: Callable[[EventSpec, Reply], Iterator[Fault]]) -> Iterator[Finding]:
    prints = hook.reading.all(Print)
    for one in prints:
        for reply in one.replies:
            # Under some condition, a shared script may be answering another of its events.
            is_conditional = len(one.arm.trail) > 1 or len(one.replies) > 1
            found = list(faults(hook.event, reply))
            others = hook.other_events(one.at) if is_conditional else []
            if not found or any(_fits(event, reply) for event in others):
                continue
            if is_conditional and _is_for_another_agent(hook, one):
                continue
            doubt = hook.other_agent_doubt if is_conditional else ""
            if one.arm.handles_error and not re.search(_REFUSING, str(reply)):
                doubt = "it is printed only after an error"
            is_blocked = precedes_exit_2(one, hook.reading.all(Exit))
            for fault in found:
                if is_blocked and fault.key in INVENTED:
                    continue
                yield hook.finding(_written_at(hook, one, fault), fault.message, fault.fix, doubt=doubt)


def _is_for_another_agent(hook: Hook, one: Print) -> bool:
    """Whether a script may tell agents apart, and answers ours elsewhere."""
    by_variable = one.arm.way is Way.TEST and one.arm.about == Origin.ENVIRONMENT
    if not (by_variable or hook.other_agent_doubt):
        return False
    replies = (reply for other in hook.reading.all(Print) if has_effect(other) for reply in other.replies)
    refuses = any(exit.status == 2 and one not in exit.printed for exit in hook.reading.all(Exit))
    return refuses or any(
        _fits(hook.event, reply) and (_INNER in reply or decisions(reply)) for reply in replies
    )


def _written_at(hook: Hook, one: Print, fault: Fault) -> Place:
    """The line with the faulty key and value."""
    key = rf"""\b{re.escape(fault.key)}(\\?["']?\]? ?(:|=(?!=))| ?[,}}])"""
    value = rf"""["' ]{re.escape(fault.value)}(\\?["']| ["'$])""" if isinstance(fault.value, str) else ""
    if isinstance(fault.value, bool):
        return hook.nearest(one.at, [rf"{key} *(?i:{fault.value})"])
    return hook.nearest(one.at, [key, value], [value or key], [key])


def _fits(event: EventSpec, reply: Reply) -> bool:
    return not any(any(faults(event, reply)) for faults in (_misplaced, _misnamed, _invalid))


@lint("output-wrong-level", Severity.ERROR, each=command_hooks)
def output_wrong_level(hook: Hook) -> Iterator[Finding]:
    """A field of the JSON reply is inside or outside `hookSpecificOutput` wrongly, and is ignored.

    `permissionDecision`, `additionalContext` and `updatedInput` go inside. `decision`, `reason`,
    `continue` and `systemMessage` go at the top.
    """
    yield from _reply_findings(hook, _misplaced)


def _misplaced(event: EventSpec, reply: Reply) -> Iterator[Fault]:
    # An empty text loses nothing where it is ignored.
    reply = {key: values for key, values in reply.items() if values != [""]}
    inners, accepted = objects(reply, _INNER), SPECIFIC.get(event.name, {})
    inner_keys = {key for inner in inners for key in inner}
    belongs_inside = [
        key for key in reply if key in accepted and key not in TOP_LEVEL and key not in inner_keys
    ]
    for key in belongs_inside[:1]:
        fix = f'put it in {_INNER}, with "hookEventName": "{event.name}"'
        if event.name == "Stop":
            fix += ", which makes Claude go on; or use systemMessage to tell only the user"
        yield Fault(f"{key} is ignored at the top level", fix, key)
    belongs_outside = [
        key for key in TOP_LEVEL if key in inner_keys and key not in accepted and key not in reply
    ]
    if _only_consents([one for inner in inners for one in inner.get("decision", ())]):
        belongs_outside = [key for key in belongs_outside if key != "decision"]
    for key in [key for key in belongs_outside if key != "reason" or not decisions(reply) - {"allow"}][:1]:
        is_decision = key in ("decision", "reason") and event.form is Form.PERMISSION
        yield Fault(
            f"{key} is ignored inside {_INNER}",
            _how_to_decide(event) if is_decision else "move it to the top level",
            key,
        )
    keys = {*reply, *inner_keys}
    is_stray = (
        "permissionDecision" in keys and "permissionDecision" not in accepted and "decision" not in keys
    )
    if event.form is Form.BEHAVIOR and "decision" not in inner_keys:
        is_stray = not keys.isdisjoint(("permissionDecision", "decision", "behavior"))
    if is_stray and event.form:
        yield Fault(
            f"{event.name} does not take its decision there, so it is ignored",
            _how_to_decide(event),
            "permissionDecision" if "permissionDecision" in keys else "decision",
        )
    if "additionalContext" in reply and "additionalContext" not in accepted:
        yield Fault(
            f"{event.name} takes no additionalContext, so it is ignored",
            _OTHER_EVENT,
            "additionalContext",
        )


def _only_consents(stated: list[object]) -> bool:
    """Whether each decision is an object such as `{"block": false}`, which loses nothing if it is ignored."""
    return all(isinstance(one, dict) and one.get("block") == [False] for one in stated)


def _how_to_decide(event: EventSpec) -> str:
    if event.form is None:
        return f"remove it: {event.name} takes no decision"
    return f"set {event.form.value} to {' or '.join(map(json.dumps, event.decisions))}"


@lint("output-event-name", Severity.ERROR, each=command_hooks)
def output_event_name(hook: Hook) -> Iterator[Finding]:
    """`hookSpecificOutput` has no `hookEventName` or names another event, so the whole reply is void.

    Set it to the event that fires. A script for several events can copy `hook_event_name` from its input.
    """
    yield from _reply_findings(hook, _misnamed)


def _misnamed(event: EventSpec, reply: Reply) -> Iterator[Fault]:
    void = "so Claude Code rejects the whole reply"
    for inner in objects(reply, _INNER):
        names, fix = inner.get("hookEventName"), f'write "hookEventName": "{event.name}"'
        if event.name not in SPECIFIC:
            fix = _OTHER_EVENT if "additionalContext" in inner else "leave it out"
            yield Fault(f"{event.name} takes no {_INNER}, {void}", fix, _INNER)
        elif names is None and GAP not in inner:
            yield Fault(f"{_INNER} has no hookEventName, {void}", fix, _INNER)
        elif names and event.name not in names and ... not in names:
            yield Fault(
                f"hookEventName is {json.dumps(names[0])} on {event.name}, {void}",
                fix,
                "hookEventName",
                names[0],
            )


@lint("output-invalid-value", Severity.ERROR, each=command_hooks)
def output_invalid_value(hook: Hook) -> Iterator[Finding]:
    """The JSON reply has an invented key or value, such as `"decision": "deny"` or `"block": true`.

    Use a documented one. One wrong value voids the whole reply, and `updatedInput` must be the whole input.
    """
    yield from _reply_findings(hook, _invalid)
    yield from _partial_inputs(hook)


def _partial_inputs(hook: Hook) -> Iterator[Finding]:
    needs = [TOOLS[name].required if name in TOOLS else () for name in named_tools(hook.handler)]
    for one in hook.reading.all(Print) if needs else ():
        inners = (inner for reply in one.replies for inner in objects(reply, _INNER))
        for updated in (updated for inner in inners for updated in objects(inner, "updatedInput")):
            lacking = [[key for key in required if key not in updated] for required in needs]
            if GAP not in updated and all(lacking):
                message = (
                    f"updatedInput replaces the whole input and lacks {lacking[0][0]}, so the call fails"
                )
                yield hook.finding(one.at, message, "start from a copy of tool_input")


def _invalid(event: EventSpec, reply: Reply) -> Iterator[Fault]:
    inners = objects(reply, _INNER)
    levels = [(reply, TOP_LEVEL), *((inner, SPECIFIC.get(event.name, {})) for inner in inners)]
    levels += [(one, _BEHAVIOR) for inner in inners for one in objects(inner, "decision")]
    present = {key for values, _ in levels for key in values}
    # Where any text is context and nothing can be refused, an object may be mere data.
    may_decide = not decisions(reply) and (event.form is not None or not event.stdout_is_context)
    for values, fields in levels:
        for key, options in values.items():
            meant = _CAMEL_KEYS.get(key.replace("_", "").lower(), key)
            if key in fields:
                yield from _wrong_values(event, key, options, fields[key])
            elif meant not in present:
                yield Fault(
                    f"Claude Code does not know the key {key}, so it is ignored", f"write {meant}", key
                )
            elif key in INVENTED and may_decide and any(map(INVENTED[key], options)):
                message = f'"{key}" is not part of the protocol, so nothing is blocked'
                yield Fault(message, _how_to_decide(event), key, next(filter(INVENTED[key], options)))


def _wrong_values(
    event: EventSpec, key: str, options: list[object], kind: type | tuple[str, ...]
) -> Iterator[Fault]:
    for option in options:
        fits = option in kind if isinstance(kind, tuple) else isinstance(option, kind)
        # Among several, an empty value is most often a starting value that is never printed.
        if fits or option is ... or (not option and len(options) > 1):
            continue
        shown = "an object" if isinstance(option, dict) else json.dumps(option)
        is_decision = isinstance(kind, tuple) or key == "decision"
        fix = "give it a value of the documented type, or leave it out"
        if is_decision:
            fix = _how_to_decide(event)
            if option in ("allow", "continue", None):
                can_approve = option == "allow" and "allow" in event.decisions
                fix = "leave it out to have no opinion" + (f", or {fix}" if can_approve else "")
        yield Fault(f"{key} cannot be {shown}, so Claude Code rejects the whole reply", fix, key, option)


@lint("output-not-json", Severity.ERROR, each=command_hooks)
def output_not_json(hook: Hook) -> Iterator[Finding]:
    """Other text comes with the JSON reply on stdout, or the reply is not JSON, so it is not obeyed.

    Print one JSON object and nothing else. Send progress to stderr.
    """
    prints = [one for one in hook.reading.all(Print) if one.stream is Stream.STDOUT]
    if any(one.text.startswith(("}", "]")) or one.text.endswith(("{", ",", "[")) for one in prints):
        return  # one object, printed in pieces
    # Where any text is context, an object without the protocol's keys loses nothing.
    signs = [*TOP_LEVEL] if hook.event.stdout_is_context else [*TOP_LEVEL, GAP]
    for one in prints:
        if one.is_malformed and any(key in one.text for key in signs):
            message = f"{quoted(one.text)} is not JSON, so it is not obeyed"
            yield hook.finding(one.at, message, "build it with jq -n, json.dumps or JSON.stringify")
    for reply in filter(has_effect, prints):
        for other in prints:
            if _is_noise(other) and _come_together(reply, other):
                what = f"the output of {other.program}" if other.program else quoted(other.text)
                what, fix = (
                    ("a second reply", "merge the two") if other.replies else (what, "write it to stderr")
                )
                message = f"{what} is on stdout together with the JSON reply, so the reply is not obeyed"
                yield hook.inference(other.at, message, fix)
                return


def has_effect(one: Print) -> bool:
    """Whether a print may be a reply that the client acts on."""
    return any(map(acts, one.replies))


def acts(reply: Reply) -> bool:
    """Whether a reply has a key that does something. `stopReason` does so only in one that halts."""
    keys = reply.keys() & TOP_LEVEL.keys() - {"continue", "suppressOutput"}
    may_halt = reply.get("continue", [True]) != [True]
    return bool(keys if may_halt else keys - {"stopReason"})


def _is_noise(one: Print) -> bool:
    is_switched = one.arm.about == Origin.ENVIRONMENT  # a debugging aid
    is_text = not one.may_be_empty and (
        one.program or Origin.PAYLOAD in one.origins or re.search(r"\w", one.text)
    )
    return bool(is_text or has_effect(one)) and not is_switched and not one.arm.handles_error


def _come_together(reply: Print, other: Print) -> bool:
    first, second = sorted((reply, other), key=lambda one: one.number)
    is_one_statement = first.at == second.at and other.replies
    if first.number not in second.earlier or is_one_statement or reply.arm.handles_error:
        return False
    return first.arm.leads_to(second.arm) or (
        second.arm.leads_to(first.arm) and _always_follows(first, second)
    )


def _always_follows(first: Print, second: Print) -> bool:
    """Whether the second print always follows the first, whose branch might end the hook."""
    return not any(arm.about and arm.way is Way.REST for arm in first.arm.trail[len(second.arm.trail) :])
