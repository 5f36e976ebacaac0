"""The central server beside an empty Starlette route, both under uvicorn on loopback."""

import asyncio
import json
from collections.abc import Iterator
from functools import partial

from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from benchmarks.harness import Row, interleave
from hookwright.engine import build_payload
from tests.support.sandbox import Sandbox
from tests.support.serving import CENTRAL, EXAMPLE, TOKEN, uvicorn

CONNECTIONS = 16
REQUESTS = 60  # on each connection, in each round
ROUNDS = 9
PATIENCE = 20  # seconds for a round

# Each call, and whether the example policy denies it. Within a round no two are the same.
CALLS = [
    ("bash", "cd app && npm test -- --shard {n} | tail -20", False),
    ("bash", "git commit -m 'make deploy {n} faster'", False),
    ("bash", "cd infra && make deploy-{n}", True),
    ("edit", "src/app{n}.py", False),
    ("write", "src/generated/api{n}.py", True),
    ("read", "docs/{n}.md", False),
]
LOADS = [
    ("half shell lines", CALLS, CONNECTIONS, 2),
    ("file calls only", [call for call in CALLS if call[0] != "bash"], CONNECTIONS, 2),
    ("half shell lines", CALLS, 1, None),
]


def empty() -> Starlette:
    async def nothing(request: object) -> Response:
        return Response(b"{}", media_type="application/json")

    return Starlette(routes=[Route("/hook", nothing, methods=["POST"])])


def measure(box: Sandbox) -> Iterator[Row]:
    env = {**box.env, "HOOKWRIGHT_POLICY": str(EXAMPLE / "policy.toml"), "HOOKWRIGHT_TOKEN": TOKEN}
    with uvicorn(CENTRAL, env) as ours, uvicorn(f"{__name__}:empty", env) as floor:
        for what, calls, connections, goal in LOADS:
            starts = range(0, connections * REQUESTS, REQUESTS)
            loads = [[_request(box, calls, start + n) for n in range(REQUESTS)] for start in starts]
            passing = [[(request, False) for request, _ in load] for load in loads]
            jobs = {"ours": partial(_round, ours, loads), "floor": partial(_round, floor, passing)}
            timings = interleave(jobs, ROUNDS)
            ours_ms, floor_ms = (timings[name].median / (connections * REQUESTS) for name in jobs)
            label = f"central server, {what}, {connections} at a time"
            yield Row(label, ours_ms, "an empty Starlette route", floor_ms, goal)


def _request(box: Sandbox, calls: list[tuple[str, str, bool]], number: int) -> tuple[bytes, bool]:
    kind, text, denied = calls[number % len(calls)]
    body = json.dumps(build_payload(cwd=box.project, **{kind: text.format(n=number)}))
    head = [
        "POST /hook HTTP/1.1",
        "Host: 127.0.0.1",
        f"Authorization: Bearer {TOKEN}",
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
        f"X-Project: {box.project}",
        f"X-Home: {box.home}",
    ]
    return "\r\n".join([*head, "", body]).encode(), denied


def _round(port: int, loads: list[list[tuple[bytes, bool]]]) -> None:
    async def everyone() -> None:
        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(*(_converse(port, load) for load in loads))

    asyncio.run(everyone())


async def _converse(port: int, load: list[tuple[bytes, bool]]) -> None:
    """Bare streams, because an HTTP library would cost more than either server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for request, denied in load:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        right = (b'"deny"' in body and b"(rule " in body) if denied else body == b"{}"
        if not (right and head.startswith(b"HTTP/1.1 200")):
            raise RuntimeError(f"wrong answer {body!r} to {request!r}")
    writer.close()
    await writer.wait_closed()
