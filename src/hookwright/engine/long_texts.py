"""Keeps a hook's long text out of the model's context: it gets a file and a preview."""

import tempfile

from hookwright.protocol.replies import Reply

CAP = 10_000  # UTF-16 units of one text, past which the model gets a file and a preview
_PREVIEW = 2_000
_FIELDS = ("additionalContext", "initialUserMessage")


def capped(reply: Reply) -> Reply:
    """The reply with each long text moved to a file. Reasons for a block are not capped."""
    texts = {
        "text": reply.text,
        "message": reply.message,
        **{key: reply.specific.get(key) for key in _FIELDS},
    }
    long = {name: _persist(text) for name, text in texts.items() if isinstance(text, str) and _is_long(text)}
    if not long:
        return reply
    return reply._replace(
        text=long.pop("text", reply.text),
        message=long.pop("message", reply.message),
        specific={**reply.specific, **long},
        notes=(*reply.notes, f"a text of more than {CAP:,} characters is replaced by a file and a preview"),
    )


def _is_long(text: str) -> bool:
    return len(text[: CAP + 1].encode("utf-16-le", "surrogatepass")) > 2 * CAP


def _persist(text: str) -> str:
    descriptor, path = tempfile.mkstemp(".txt", "hookwright-output-")
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        file.write(text)
    line_end = text.rfind("\n", _PREVIEW // 2 + 1, _PREVIEW)
    preview = text[: _PREVIEW if line_end < 0 else line_end]
    return (
        f"<persisted-output>\nOutput too large ({len(text) / 1024:.1f}KB). Full output saved to: {path}\n\n"
        f"Preview (first 2KB):\n{preview}\n...\n</persisted-output>"
    )
