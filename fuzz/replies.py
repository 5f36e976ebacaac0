"""Fuzz the reading and merging of hooks' answers with atheris. No hook is run.

    pip install atheris
    python fuzz/replies.py -max_total_time=600 -timeout=20 -rss_limit_mb=1024 [CORPUS_FOLDER]

Any exception is a finding, as is a result that cannot be printed or an exit 2 that a tool call survives.
"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["hookwright.protocol"]):
    from hookwright.protocol import output_schema
    from hookwright.protocol.events import EVENTS
    from hookwright.protocol.merging import merge
    from hookwright.protocol.payloads import build_payload, encode
    from hookwright.protocol.replies import Answer, read_answer, read_late_answer

PAYLOADS = [build_payload(name) for name in EVENTS]
SPECIFIC_KEYS = sorted({key for fields in output_schema.SPECIFIC.values() for key in fields})
OTHER_KEYS = "async behavior message interrupt updatedPermissions updatedInput type command timeout stdout"
KEYS = [*output_schema.TOP_LEVEL, *SPECIFIC_KEYS, *OTHER_KEYS.split(), "hookEventName"]
WORDS = [*"allow deny ask defer approve block accept decline setMode 5 \a \ud800".split(" "), *EVENTS]


def json_value(data: atheris.FuzzedDataProvider, depth: int) -> object:
    kind = data.ConsumeIntInRange(0, 6 if depth else 4)
    if kind == 6:
        return json_object(data, KEYS, depth - 1)
    if kind == 5:
        return [json_value(data, depth - 1) for _ in range(data.ConsumeIntInRange(0, 2))]
    return data.PickValueInList(WORDS) if kind == 4 else [None, True, False, 1][kind]


def json_object(data: atheris.FuzzedDataProvider, keys: list[str], depth: int) -> dict[str, object]:
    return {data.PickValueInList(keys): json_value(data, depth) for _ in range(data.ConsumeIntInRange(0, 3))}


def stdout(data: atheris.FuzzedDataProvider, event: str) -> str:
    """Raw text, or JSON that is near enough to a reply to get past its validation."""
    if data.ConsumeBool():
        return data.ConsumeUnicode(data.ConsumeIntInRange(0, 60))
    output = json_object(data, KEYS, 2)
    if data.ConsumeBool():
        output["hookSpecificOutput"] = {"hookEventName": event, **json_object(data, SPECIFIC_KEYS, 3)}
    return json.dumps(output)


def try_input(raw: bytes) -> None:
    data = atheris.FuzzedDataProvider(raw)
    payload = data.PickValueInList(PAYLOADS)
    event = EVENTS[payload["hook_event_name"]]
    handler = {
        "type": data.PickValueInList(["command", "http"]),
        "onFailure": data.PickValueInList(["continue", "block"]),
    }
    answers = [
        Answer(
            stdout(data, event.name),
            "no such file" * data.ConsumeBool(),
            data.PickValueInList([0, 1, 2, None]),
        )
        for _ in range(data.ConsumeIntInRange(1, 3))
    ]
    replies = [read_answer(event, answer, handler) for answer in answers]
    merged = merge(event, payload, replies)
    encode(vars(merged)).encode()
    assert all(isinstance(text, str) for text in (*merged.to_model, *merged.to_user, *merged.context))
    for answer, reply in zip(answers, replies, strict=True):
        read_late_answer(event, answer, "", rewake=True)
        if event.name == "PreToolUse" and answer.exit_code == 2 and reply.status != "background":
            assert merged.decision == "deny"


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
