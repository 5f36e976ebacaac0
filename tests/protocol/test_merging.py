import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.protocol.events import EVENTS
from hookwright.protocol.merging import STRICTNESS, merge
from hookwright.protocol.payloads import build_payload
from hookwright.protocol.replies import Answer, read_answer


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def answers(event):
    outputs = [{}, {"decision": "block"}, {"decision": "approve"}, {"decision": "void"}]
    outputs += [specific(event, permissionDecision=decision) for decision in STRICTNESS[1:]]
    outputs += [specific(event, additionalContext="More."), specific(event, updatedInput={"command": "ls"})]
    stdouts = st.sampled_from(["", "text", *map(json.dumps, outputs)])
    return st.builds(Answer, stdouts, st.just("Why."), st.sampled_from([0, 0, 0, 1, 2, None]))


def merged(name, some, **fields):
    event = EVENTS[name]
    replies = [read_answer(event, answer, {"type": "command"}) for answer in some]
    return merge(event, build_payload(name, fields=fields), replies)


def says(output):
    return Answer(json.dumps(output))


# With a worktree, one hook's path makes up for another's failure.
@given(st.sampled_from(sorted(EVENTS.keys() - {"WorktreeCreate"})), st.data())
def test_one_more_hook_never_lets_a_blocked_action_through(name, data):
    some, extra = data.draw(st.lists(answers(name), max_size=4)), data.draw(answers(name))
    at = data.draw(st.integers(0, len(some)))
    assert merged(name, [*some[:at], extra, *some[at:]]).blocked >= merged(name, some).blocked


@given(st.lists(answers("PreToolUse"), min_size=1, max_size=5), st.data())
def test_a_tool_call_gets_the_strictest_decision_in_any_order(some, data):
    strictest = max((merged("PreToolUse", [answer]).decision for answer in some), key=STRICTNESS.index)
    assert merged("PreToolUse", data.draw(st.permutations(some))).decision == strictest


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        (
            "PermissionRequest",
            specific("PermissionRequest", decision={"behavior": "allow"}),
            specific("PermissionRequest", decision={"behavior": "deny"}),
        ),
        ("Stop", {"continue": False}, {"decision": "block"}),
    ],
)
def test_where_the_client_weakens_a_decision_a_note_says_so(name, first, second):
    assert merged(name, [says(second)]).blocked
    both = merged(name, [says(first), says(second)])
    assert not both.blocked
    assert both.notes


def test_a_change_to_managed_settings_cannot_be_blocked():
    assert not merged("ConfigChange", [Answer(exit_code=2)], source="policy_settings").blocked


@pytest.mark.parametrize(
    ("sequence", "passes"),
    [("\a", True), ("\x1b]9;Done\x1b\\\x1b]0;x\a", True), ("\x1b]52;c;eA==\a", False), ("\a\x1b[2J", False)],
)
def test_only_harmless_terminal_sequences_pass(sequence, passes):
    outputs = merged("Notification", [says({"terminalSequence": sequence})]).outputs
    assert outputs == ({"terminalSequence": sequence} if passes else {})


@pytest.mark.parametrize(
    ("name", "output", "fields", "counts"),
    [
        ("SessionStart", {"sessionTitle": "Fix"}, {"source": "resume"}, True),
        ("SessionStart", {"sessionTitle": "Fix"}, {"source": "compact"}, False),
        ("PermissionDenied", {"retry": True}, {"reason": "Blocked by classifier"}, True),
        ("PermissionDenied", {"retry": True}, {"reason": "Auto mode could not evaluate this action"}, False),
    ],
)
def test_some_outputs_count_only_for_some_payloads(name, output, fields, counts):
    assert merged(name, [says(specific(name, **output))], **fields).outputs == (output if counts else {})


def test_after_a_tool_a_halt_silences_its_own_context_and_later_hooks():
    halt = says({"continue": False, **specific("PostToolUse", additionalContext="Lost.")})
    early, late = (says(specific("PostToolUse", additionalContext=text)) for text in ("Early.", "Late."))
    assert merged("PostToolUse", [early, halt, late]).context == ["Early."]
