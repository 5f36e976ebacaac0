"""Drives the real Codex and Gemini clients, headless, against a scripted model in a network namespace."""

import json
import subprocess
from dataclasses import dataclass

from tests.conformance.loopback import LoopbackServer, Response
from tests.conformance.namespace import entrance, isolated
from tests.support.sandbox import TOOLS


@dataclass
class Run:
    """What one client process printed and asked of the model."""

    output: str
    tool_results: list  # the text that the model got for each call, in order
    model_saw: str  # its last request, as JSON text to search in


class ScriptedModel(LoopbackServer):
    """Answers each request with the next turn, and with "Done." when there are none left."""

    def __init__(self, turns):
        super().__init__()
        self.turns = list(turns)
        self.requests = []

    def respond(self, request):
        if request.method != "POST":
            return Response(404)
        self.requests.append(json.loads(request.body))
        events = self.events(self.turns.pop(0) if self.turns else None)
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        return Response(200, stream, {"Content-Type": "text/event-stream"})

    def converse(self, argv, cwd, env):
        done = subprocess.run(
            argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == 0, done.stderr
        last = self.requests[-1] if self.requests else {}
        return Run(done.stdout + done.stderr, self.tool_results(last), json.dumps(last, ensure_ascii=False))


class CodexModel(ScriptedModel):
    def events(self, call):
        name = f"turn{len(self.requests)}"
        done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        return [
            {"type": "response.created", "response": {"id": name}},
            {"type": "response.output_item.done", "item": {**call, "call_id": name} if call else done},
            {"type": "response.completed", "response": {"id": name}},
        ]

    def tool_results(self, request):
        return [item["output"] for item in request.get("input", []) if item["type"].endswith("call_output")]


class GeminiModel(ScriptedModel):
    def events(self, call):
        content = {"role": "model", "parts": [call or {"text": "Done."}]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]

    def tool_results(self, request):
        parts = (part for content in request.get("contents", []) for part in content["parts"])
        return [json.dumps(part["functionResponse"]) for part in parts if "functionResponse" in part]


def codex_shell(command, **options):
    arguments = json.dumps({"cmd": command, **options})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}


def codex_patch(text):
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def gemini_call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def run_codex(sandbox, turns, *, cwd=None):
    """One `codex exec` in a trusted project, with its hooks taken as approved."""
    _require("codex")
    return isolated(_run_codex, sandbox, turns, cwd or sandbox.project)


def run_gemini(sandbox, turns):
    """One `gemini --yolo -p` in a trusted project."""
    _require("gemini")
    return isolated(_run_gemini, sandbox, turns)


def _require(program):
    import pytest

    if not (TOOLS / program).exists():
        pytest.skip(f"{program} is not installed in .tools (.ci/run does that)")
    if entrance() is None:
        pytest.skip("a network namespace cannot be made here")


def _run_codex(sandbox, turns, cwd):
    with CodexModel(turns) as model:
        config = sandbox.home / ".codex" / "config.toml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(f"""
            model = "gpt-5.5"
            model_provider = "stub"
            analytics.enabled = false
            features.plugins = false
            model_providers.stub = {{ name = "stub", base_url = "{model.url}/v1", wire_api = "responses" }}
            projects.{json.dumps(str(sandbox.project))}.trust_level = "trusted"
        """)
        flags = ["--skip-git-repo-check", "-s", "workspace-write", "--dangerously-bypass-hook-trust"]
        return model.converse([TOOLS / "codex", "exec", *flags, "Go ahead."], cwd, sandbox.env)


def _run_gemini(sandbox, turns):
    settings = sandbox.home / ".gemini" / "settings.json"
    settings.parent.mkdir(exist_ok=True)
    present = json.loads(settings.read_text()) if settings.exists() else {}
    offline = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    settings.write_text(json.dumps(present | offline))
    argv = [TOOLS / "gemini", "-m", "gemini-2.5-flash", "--yolo", "-p", "Go"]
    with GeminiModel(turns) as model:
        env = sandbox.env | {
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GOOGLE_GEMINI_BASE_URL": model.url,
        }
        return model.converse(argv, sandbox.project, env)
