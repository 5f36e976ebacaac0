"""This folder's Claude Code hooks in a LangChain agent."""

from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from hookwright.adapters.langchain import ClaudeHooks


def shell(command: str) -> str:
    """Run a command line."""
    print("would run:", command)
    return "ok"


class FakeModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


script = [
    AIMessage("", tool_calls=[{"id": "1", "name": "shell", "args": {"command": "make deploy"}}]),
    AIMessage("", tool_calls=[{"id": "2", "name": "shell", "args": {"command": "git push"}}]),
    AIMessage("Pushed."),
]
agent = create_agent(
    FakeModel(messages=iter(script)),
    [shell],
    checkpointer=InMemorySaver(),
    middleware=[ClaudeHooks(Path(__file__).parent, trusted=True)],
)

config = {"configurable": {"thread_id": "example"}}
result = agent.invoke({"messages": [("user", "Ship it.")]}, config)
while questions := result.get("__interrupt__"):
    for question in questions:
        print("asked:", question.value["action_requests"][0]["description"])
    answers = {question.id: {"decisions": [{"type": "approve"}]} for question in questions}
    result = agent.invoke(Command(resume=answers), config)

for message in result["messages"]:
    if isinstance(message, ToolMessage):
        print("model read:", message.text)
