"""The same small agent in each real framework, played by its fake model. Its tools only take notes."""

import asyncio
import json
from dataclasses import dataclass, field

import agents
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from hookwright.adapters import langchain as langchain_adapter
from hookwright.adapters import pydantic_ai as pydantic_adapter
from hookwright.adapters.openai_agents import with_hooks

agents.set_tracing_disabled(True)


def shell(line):
    """A turn in which the model calls the shell. A turn is a text, or a list of calls."""
    return [("run_shell", {"cmd": line})]


@dataclass
class Driver:
    """`say` and `answer` give the model's last text, or a list of the questions that stopped the run."""

    turns: list
    options: dict = field(default_factory=dict)
    mode: str = "sync"
    approvals: bool = True
    ran: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def __post_init__(self):
        def run_shell(cmd: str) -> str:
            """Do what the line says."""
            self.ran.append(cmd)
            if cmd == "explode":
                raise OSError("it exploded")
            return "token=s3cret"

        def save_file(path: str, text: str) -> str:
            """Keep a text."""
            self.ran.append(path)
            return "saved"

        self.tools = [run_shell, save_file]
        self.build()

    def say(self, prompt):
        return self.go(self.prompt(prompt))

    def answer(self, approve):
        return self.go(self.resumption(approve))

    def go(self, given):
        return self.conclude(self.run_sync(given) if self.mode == "sync" else asyncio.run(self.run(given)))

    def numbered(self):
        """The turns, with an id for each call. The ids repeat from one driver to the next."""
        for number, turn in enumerate(self.turns):
            calls = [] if isinstance(turn, str) else turn
            yield turn, [(f"call_{number}_{index}", *call) for index, call in enumerate(calls)]

    def prompt(self, text):
        return text

    @property
    def model_saw(self):
        return self.requests[-1]


class PydanticAI(Driver):
    history = None

    def build(self):
        script = self.numbered()

        def model(messages, info):
            self.requests.append(repr([[getattr(p, "content", "") for p in m.parts] for m in messages]))
            turn, calls = next(script)
            return ModelResponse([ToolCallPart(n, json.dumps(a), i) for i, n, a in calls] or [TextPart(turn)])

        self.model = FunctionModel(model)
        self.restart()

    def restart(self):
        self.agent = pydantic_ai.Agent(
            self.model,
            tools=self.tools,
            output_type=[str, pydantic_ai.DeferredToolRequests] if self.approvals else str,
            capabilities=[pydantic_adapter.ClaudeHooks(**self.options)],
        )

    def prompt(self, text):
        return {"user_prompt": text}

    def resumption(self, approve):
        answers = {call.tool_call_id: approve for call in self.result.output.approvals}
        return {"deferred_tool_results": pydantic_ai.DeferredToolResults(approvals=answers)}

    def run_sync(self, given):
        return self.agent.run_sync(**given, message_history=self.history)

    def run(self, given):
        return self.agent.run(**given, message_history=self.history)

    def conclude(self, result):
        self.result, self.history, output = result, result.all_messages(), result.output
        return output if isinstance(output, str) else [each["reason"] for each in output.metadata.values()]


class LangChain(Driver):
    def build(self):
        requests = self.requests

        class Model(GenericFakeChatModel):
            def bind_tools(self, tools, **options):
                return self

            def _generate(self, messages, *args, **options):
                requests.append(repr([message.content for message in messages]))
                return super()._generate(messages, *args, **options)

        messages = (
            AIMessage(
                "" if calls else turn, tool_calls=[{"id": i, "name": n, "args": a} for i, n, a in calls]
            )
            for turn, calls in self.numbered()
        )
        self.model, self.saver = Model(messages=messages), InMemorySaver() if self.approvals else None
        self.config = {"configurable": {"thread_id": f"thread-{id(self)}"}}
        self.restart()

    def restart(self):
        middleware = [langchain_adapter.ClaudeHooks(**self.options)]
        self.agent = create_agent(self.model, self.tools, middleware=middleware, checkpointer=self.saver)

    def prompt(self, text):
        return {"messages": [("user", text)]}

    def resumption(self, approve):
        decision = {"decisions": [{"type": "approve" if approve else "reject"}]}
        return Command(resume={question.id: decision for question in self.result["__interrupt__"]})

    def run_sync(self, given):
        return self.agent.invoke(given, self.config)

    def run(self, given):
        return self.agent.ainvoke(given, self.config)

    def conclude(self, result):
        self.result = result
        asked = [each.value["action_requests"][0]["description"] for each in result.get("__interrupt__", ())]
        return asked or result["messages"][-1].text


class OpenAIAgents(Driver):
    result = None

    def build(self):
        steps = [
            [function_call(n, a, call_id=i) for i, n, a in calls] or [assistant_message(turn, item_id=turn)]
            for turn, calls in self.numbered()
        ]
        self.model = ScriptedModel(steps)
        self.restart()

    def restart(self):
        tools = [agents.function_tool(tool, failure_error_function=None) for tool in self.tools]
        agent = agents.Agent("Helper", model=self.model, tools=tools)
        self.agent = with_hooks(agent, can_ask=self.approvals, **self.options)

    def prompt(self, text):
        return [*self.result.to_input_list(), {"role": "user", "content": text}] if self.result else text

    def resumption(self, approve):
        state = asyncio.run(agents.RunState.from_string(self.agent, self.result.to_state().to_string()))
        for question in state.get_interruptions():
            (state.approve if approve else state.reject)(question)
        return state

    def run_sync(self, given):
        return self.agent.run_sync(given)

    async def run(self, given):
        if self.mode != "streamed":
            return await self.agent.run(given)
        result = await self.agent.run_streamed(given)
        async for _ in result.stream_events():
            pass
        return result

    def conclude(self, result):
        self.result = result
        return [self.agent.question(each) for each in result.interruptions] or result.final_output

    @property
    def model_saw(self):
        return repr(self.model.calls[-1].input)
