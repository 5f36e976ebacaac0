"""This folder's Claude Code hooks in an agent of the OpenAI Agents SDK."""

from pathlib import Path

from agents import Agent, ToolCallOutputItem, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from hookwright.adapters.openai_agents import with_hooks

set_tracing_disabled(True)


@function_tool
def shell(command: str) -> str:
    """Run a command line."""
    print("would run:", command)
    return "ok"


script = [
    [function_call("shell", {"command": "make deploy"}, call_id="1")],
    [function_call("shell", {"command": "git push"}, call_id="2")],
    [assistant_message("Pushed.")],
]
agent = Agent("Helper", model=ScriptedModel(script), tools=[shell])
agent = with_hooks(agent, Path(__file__).parent, trusted=True)

result = agent.run_sync("Ship it.")
while result.interruptions:
    state = result.to_state()
    for interruption in result.interruptions:
        print("asked:", agent.question(interruption))
        state.approve(interruption)
    result = agent.run_sync(state)

for item in result.new_items:
    if isinstance(item, ToolCallOutputItem):
        print("model read:", item.output)
