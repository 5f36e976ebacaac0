"""Drives the other hosts' real clients, headless, against a scripted model in a network namespace."""

import json
import os
import select
import signal
import subprocess
import termios
import time
from dataclasses import dataclass

from tests.conformance.loopback import LoopbackServer, Response
from tests.conformance.namespace import entrance, isolated
from tests.support.launching import wait_until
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
        while self.turns and callable(self.turns[0]):  # the user does something meanwhile
            self.turns.pop(0)()
        return self.stream(self.turns.pop(0) if self.turns else None)

    def stream(self, turn):
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in self.events(turn))
        return Response(200, stream, {"Content-Type": "text/event-stream"})

    def converse(self, argv, cwd, env, may_fail=False):
        done = subprocess.run(
            argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
        )
        assert may_fail or done.returncode == 0, done.stderr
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


class ChatModel(ScriptedModel):
    """Chat Completions. A turn is a tool's name with its arguments, or with a text for a custom tool.

    A list of those is one batch.
    """

    def respond(self, request):
        if request.method == "POST" and not json.loads(request.body).get("tools"):  # a title, say
            return self.stream(None)
        return super().respond(request)

    def events(self, call):
        delta, ending = {"role": "assistant", "content": "Done."}, "stop"
        if call:
            calls = []
            for index, (name, given) in enumerate(call if isinstance(call, list) else [call]):
                tool = {"type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
                if isinstance(given, str):
                    tool = {"type": "custom", "custom": {"name": name, "input": given}}
                calls.append({"index": index, "id": f"call_{len(self.requests)}_{index}", **tool})
            delta, ending = {"role": "assistant", "tool_calls": calls}, "tool_calls"
        chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": "stub"}
        choices = ({"delta": delta}, {"delta": {}, "finish_reason": ending})
        return [chunk | {"choices": [{"index": 0, **choice}]} for choice in choices]

    def tool_results(self, request):
        results = (message["content"] for message in request.get("messages", []) if message["role"] == "tool")
        return [each if isinstance(each, str) else "".join(p["text"] for p in each) for each in results]


def codex_shell(command, **options):
    arguments = json.dumps({"cmd": command, **options})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}


def codex_patch(text):
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def gemini_call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def approve(sandbox):
    """Say yes to `hookwright approve`, in a terminal of the user's own."""
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    streams = {"stdin": terminal, "stdout": terminal}
    subprocess.run(["hookwright", "approve"], cwd=sandbox.project, env=sandbox.env, check=True, **streams)
    os.close(keyboard)
    os.close(terminal)


def run_pi_with_a_user(sandbox, turns, answers):
    """One turn of pi's RPC mode, in which each question gets the next answer. Returns the questions too."""
    _require("pi")
    return isolated(_run_pi_with_a_user, sandbox, turns, answers)


def run_qwen_in_a_terminal(sandbox, batch):
    """Run a batch, which headless Qwen would split, and prompt again. Returns the screen and requests."""
    _require("qwen")
    return isolated(_run_qwen_in_a_terminal, sandbox, batch)


def run_codex(sandbox, turns, *, cwd=None):
    """One `codex exec` in a trusted project, with its hooks taken as approved."""
    _require("codex")
    return isolated(_run_codex, sandbox, turns, cwd or sandbox.project)


def run_gemini(sandbox, turns, *, prompt="Go"):
    """One `gemini --yolo -p` in a trusted project."""
    _require("gemini")
    return isolated(_run_gemini, sandbox, turns, prompt)


def run_chat_client(host, sandbox, turns, *, cwd=None, model="stub", prompt=("Go",), may_fail=False):
    """One headless turn of a client that speaks Chat Completions, in a trusted project.

    `prompt` is the last words of its command line.
    """
    _require(host)
    return isolated(_run_chat_client, host, sandbox, turns, cwd or sandbox.project, model, prompt, may_fail)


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


def _run_gemini(sandbox, turns, prompt):
    settings = sandbox.home / ".gemini" / "settings.json"
    settings.parent.mkdir(exist_ok=True)
    present = json.loads(settings.read_text()) if settings.exists() else {}
    offline = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    settings.write_text(json.dumps(present | offline))
    argv = [TOOLS / "gemini", "-m", "gemini-2.5-flash", "--yolo", "-p", prompt]
    with GeminiModel(turns) as model:
        env = sandbox.env | {
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GOOGLE_GEMINI_BASE_URL": model.url,
        }
        return model.converse(argv, sandbox.project, env)


def _run_chat_client(host, sandbox, turns, cwd, name, prompt, may_fail):
    with ChatModel(turns) as model:
        args, env = _CHAT_CLIENTS[host](sandbox, f"{model.url}/v1", name)
        env |= {"PATH": f"{TOOLS}{os.pathsep}{sandbox.env['PATH']}"}  # for Node 22
        return model.converse([TOOLS / host, *args[:-1], *prompt], cwd, sandbox.env | env, may_fail)


def _run_pi_with_a_user(sandbox, turns, answers):
    questions, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ChatModel(turns) as model:
        args, _ = _pi(sandbox, f"{model.url}/v1", "stub")
        argv = [TOOLS / "node", TOOLS / "pi", *args[:-2], "--mode", "rpc"]
        with subprocess.Popen(["timeout", "200", *argv], cwd=sandbox.project, env=sandbox.env, **pipes) as pi:
            print(json.dumps({"type": "prompt", "message": "Go"}), file=pi.stdin, flush=True)
            for event in map(json.loads, pi.stdout):
                if event.get("method") == "confirm":
                    questions.append(event["message"])
                    answer = {"type": "extension_ui_response", "id": event["id"], "confirmed": answers.pop(0)}
                    print(json.dumps(answer), file=pi.stdin, flush=True)
                elif event["type"] == "agent_settled":
                    pi.stdin.close()
        return questions, model.tool_results(model.requests[-1])


def _run_qwen_in_a_terminal(sandbox, batch):
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (50, 300))
    screen = bytearray()

    def shows(text):
        while select.select([keyboard], [], [], 0.1)[0]:
            screen.extend(os.read(keyboard, 65536))
            if text in screen:
                break
        return text in screen

    with ChatModel([batch]) as model:
        args, _ = _qwen(sandbox, f"{model.url}/v1", "stub")
        env = sandbox.env | {"TERM": "xterm", "PATH": f"{TOOLS}{os.pathsep}{sandbox.env['PATH']}"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        argv = [TOOLS / "qwen", *args[:-2], "-i", "Go"]
        with subprocess.Popen(argv, cwd=sandbox.project, env=env, start_new_session=True, **streams) as qwen:
            try:
                wait_until(lambda: shows(b"UserPromptSubmit") or len(model.requests) > 1, 120)
                os.write(keyboard, b"Once_more")
                wait_until(lambda: shows(b"Once_more"))
                time.sleep(1)  # or the Enter counts as part of a paste
                os.write(keyboard, b"\r")
                wait_until(lambda: shows(b"Done.") and "Once_more" in json.dumps(model.requests))
            finally:
                os.killpg(qwen.pid, signal.SIGKILL)
        return screen.decode(errors="replace"), json.dumps(model.requests)


def _copilot(sandbox, url, model):
    env = {"COPILOT_OFFLINE": "true", "COPILOT_ALLOW_ALL": "true", "COPILOT_PROVIDER_BASE_URL": url}
    return ["--allow-all-tools", "-p", "Go"], env | {"COPILOT_MODEL": model}


def _opencode(sandbox, url, model):
    options = {"baseURL": url, "apiKey": "x"}
    stub = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}
    config = {"model": f"stub/{model}", "provider": {"stub": stub}, "snapshot": False, "formatter": False}
    off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
    return ["run", "Go"], env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _pi(sandbox, url, model):
    stub = {"baseUrl": url, "api": "openai-completions", "apiKey": "x", "models": [{"id": model}]}
    sandbox.write(sandbox.home / ".pi/agent/models.json", {"providers": {"stub": stub}})
    return ["--offline", "--approve", "--provider", "stub", "--model", model, "-p", "Go"], {}


def _qwen(sandbox, url, model):
    login = ["--auth-type", "openai", "--openai-base-url", url, "--openai-api-key", "x"]
    return [*login, "-m", model, "--yolo", "-p", "Go"], {}


_CHAT_CLIENTS = {"copilot": _copilot, "opencode": _opencode, "pi": _pi, "qwen": _qwen}
