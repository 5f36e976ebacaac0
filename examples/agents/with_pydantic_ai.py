"""This folder's Claude Code hooks in a pydantic-ai agent."""

from pathlib import Path

from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from hookwright.adapters.pydantic_ai import ClaudeHooks


def shell(command: str) -> str:
    """Run a command line."""
    print("would run:", command)
    return "ok"


script = [
    ToolCallPart("shell", {"command": "make deploy"}),
    ToolCallPart("shell", {"command": "git push"}),
    TextPart("Pushed."),
]
agent = Agent(
    FunctionModel(lambda messages, info: ModelResponse([script.pop(0)])),
    tools=[shell],
    output_type=[str, DeferredToolRequests],
    capabilities=[ClaudeHooks(Path(__file__).parent, trusted=True)],
)

result = agent.run_sync("Ship it.")
while isinstance(requests := result.output, DeferredToolRequests):
    for call in requests.approvals:
        print("asked:", requests.metadata[call.tool_call_id]["reason"])
    answers = requests.build_results(approve_all=True)
    result = agent.run_sync(message_history=result.all_messages(), deferred_tool_results=answers)

for message in result.all_messages():
    for part in message.parts:
        if isinstance(part, ToolReturnPart):
            print("model read:", part.content)
