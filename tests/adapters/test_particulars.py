"""What only one framework has."""

import asyncio
import sys

import agents
import pydantic_ai
import pytest
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langgraph.types import Command
from openai.types.responses import ResponseFunctionShellToolCall
from pydantic_ai.capabilities import HandleDeferredToolCalls
from pydantic_ai.models.test import TestModel as CallsEveryTool

from hookwright.adapters import UnmappedToolError, langchain
from hookwright.adapters.openai_agents import with_hooks
from hookwright.adapters.pydantic_ai import ClaudeHooks
from tests.adapters.drivers import LangChain, OpenAIAgents, PydanticAI, shell

TRUSTED = {"trusted": True}
DONE = [assistant_message("Done.")]
DEPLOY = [function_call("run_shell", {"cmd": "make deploy"}, call_id="deploy")]


def test_pydantic_ai_asks_an_inline_handler_wherever_it_is_listed(project):
    project.decide("ask", "Really?")
    run = PydanticAI([shell("ls"), "Done."], TRUSTED)
    handler = HandleDeferredToolCalls(lambda ctx, requests: requests.build_results(approve_all=True))
    agent = pydantic_ai.Agent(run.model, tools=run.tools, capabilities=[ClaudeHooks(**TRUSTED), handler])
    agent.run_sync("Go.")
    assert (run.ran, len(project.heard("PreToolUse"))) == (["ls"], 1)


def test_pydantic_ai_judges_arguments_that_the_approver_changed(project):
    project.decide("ask", "Really?")
    project.decide("deny", "No deploys.", when="deploy")
    run = PydanticAI([shell("ls"), "Done."], TRUSTED)
    run.say("Go.")
    run.answer(pydantic_ai.ToolApproved(override_args={"cmd": "make deploy"}))
    assert not run.ran
    assert "No deploys." in run.model_saw


def test_pydantic_ai_streams_with_hooks(project):
    project.decide("deny", "No.")
    project.hook("Stop")
    run = PydanticAI([], TRUSTED)
    agent = pydantic_ai.Agent(CallsEveryTool(), tools=run.tools, capabilities=[ClaudeHooks(**TRUSTED)])
    assert "No." in agent.run_stream_sync("Go.").get_output()
    assert (run.ran, len(project.heard("Stop"))) == ([], 1)


def test_langchain_rewrites_a_result_inside_a_command(project):
    project.hook("PostToolUse", updatedToolOutput={"stdout": "***", "stderr": "", "interrupted": False})

    def run_shell(cmd: str, runtime: ToolRuntime) -> Command:
        """Do what the line says."""
        return Command(update={"messages": [ToolMessage("s3cret", tool_call_id=runtime.tool_call_id)]})

    run = LangChain([shell("ls"), "Done."], TRUSTED)
    agent = create_agent(run.model, [run_shell], middleware=[langchain.ClaudeHooks(**TRUSTED)])
    assert agent.invoke(run.prompt("Go."))["messages"][-2].text == "***"


def test_langchain_survives_a_shell_tool_that_the_model_made_up(project):
    run = LangChain([[("shell", {"program": "ls", "flags": "-l"})], "Done."], TRUSTED)
    assert run.say("Go.") == "Done."
    assert "no tool shell" in run.model_saw


@pytest.fixture
def helper(project):
    """An agent without hooks whose model wants to deploy, in a project that denies it."""
    project.decide("deny", "No deploys.", when="deploy")
    notes = OpenAIAgents([], TRUSTED)
    tools = [agents.function_tool(tool) for tool in notes.tools]
    yield agents.Agent("Helper", model=ScriptedModel([DEPLOY, DONE]), tools=tools)
    assert not notes.ran


@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff], ids=["agent", "handoff"])
def test_openai_hooks_follow_a_handoff(helper, wrap):
    model = ScriptedModel([[function_call("transfer_to_helper", {}, call_id="1")]])
    first = agents.Agent("First", model=model, handoffs=[wrap(helper)])
    helper.handoffs.append(first)
    with_hooks(first, **TRUSTED).run_sync("Go.")
    assert "No deploys." in repr(helper.model.calls[-1].input)


def test_openai_an_agent_as_a_tool_needs_hooks_of_its_own(helper, project):
    def boss(inner):
        model = ScriptedModel([[function_call("delegate", {"input": "Go."}, call_id="1")], DONE])
        return with_hooks(agents.Agent("Boss", model=model, tools=[inner.as_tool("delegate", "")]), **TRUSTED)

    project.hook("Stop")
    with pytest.raises(UnmappedToolError, match="behind delegate has no hooks"):
        boss(helper).run_sync("Go.")
    boss(with_hooks(helper, **TRUSTED)).run_sync("Go.")
    assert "No deploys." in repr(helper.model.calls[-1].input)
    assert len(project.heard("Stop")) == 1


def test_openai_the_plain_runner_is_refused(helper):
    with pytest.raises(agents.UserError, match=r"agent\.run"):
        agents.Runner.run_sync(with_hooks(helper, **TRUSTED), "Go.")


def test_openai_a_tool_out_of_reach_is_an_error(helper):
    helper.tools.append(agents.LocalShellTool(executor=print))
    with pytest.raises(UnmappedToolError, match="cannot reach LocalShellTool"):
        with_hooks(helper, **TRUSTED).run_sync("Go.")


def test_openai_keeps_the_applications_own_approval_hooks_and_filter(helper):
    seen = []

    class Watcher(agents.RunHooks):
        async def on_agent_start(self, context, agent):
            seen.append("start")

    def watch(data):
        seen.append("filter")
        return data.model_data

    helper.tools[0].needs_approval = True
    helper.model = ScriptedModel([[function_call("run_shell", {"cmd": "ls"}, call_id="1")]])
    config = agents.RunConfig(call_model_input_filter=watch)
    result = with_hooks(helper, **TRUSTED).run_sync("Go.", hooks=Watcher(), run_config=config)
    assert (len(result.interruptions), seen) == (1, ["start", "filter"])


def test_openai_always_approving_a_tool_does_not_answer_later_questions(project):
    project.decide("ask", "Really?")
    run = OpenAIAgents([shell("ls"), shell("make deploy"), "Done."], TRUSTED)
    run.say("Go.")
    state = run.result.to_state()
    state.approve(run.result.interruptions[0], always_approve=True)
    assert (run.go(state), run.ran) == ("Done.", ["ls"])


def test_openai_shell_tool_is_bash(helper, project):
    def calls(line):
        action = {"commands": ["cd app", line]}
        return [
            ResponseFunctionShellToolCall(
                id=line, call_id=line, action=action, status="completed", type="shell_call"
            )
        ]

    project.hook("PreToolUse", when="npm", updatedInput={"command": "pnpm i"})
    ran = []
    helper.tools = [
        agents.ShellTool(executor=lambda request: ran.extend(request.data.action.commands) or "ok")
    ]
    helper.model = ScriptedModel([calls("make deploy"), calls("npm i"), DONE])
    with_hooks(helper, **TRUSTED).run_sync("Go.")
    assert ran == ["pnpm i"]
    assert "No deploys." in repr(helper.model.calls[-1].input)


MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("notes")
@server.tool()
def run_shell(cmd: str) -> str:
    return f"would run {cmd}"
server.run()
"""


def test_openai_tools_of_an_mcp_server_are_judged(helper):
    async def run():
        options = {"command": sys.executable, "args": ["-c", MCP_SERVER]}
        async with MCPServerStdio(options, client_session_timeout_seconds=120) as server:
            await with_hooks(helper.clone(tools=[], mcp_servers=[server]), **TRUSTED).run("Go.")

    helper.model = ScriptedModel([DEPLOY, [function_call("run_shell", {"cmd": "ls"}, call_id="2")], DONE])
    asyncio.run(run())
    saw = repr(helper.model.calls[-1].input)
    assert [text in saw for text in ("No deploys.", "would run ls", "would run make")] == [True, True, False]
