"""A support agent on the OpenAI Agents SDK, which may hand refunds to a second agent."""

import argparse
import asyncio
from pathlib import Path

import shop
from agents import Agent, Runner, function_tool

MODEL = "gpt-4o-mini"


async def answer(question: str, stream: bool, handoff: bool) -> str:
    agent = Agent[None](
        name="support",
        model=MODEL,
        instructions=shop.prompt(),
        tools=[function_tool(shop.get_order)],
    )
    refund = function_tool(shop.refund)
    if handoff:
        instructions = Path("refunds.md").read_text(encoding="utf-8")
        agent.handoffs.append(
            Agent[None](
                name="refunds", model=MODEL, instructions=instructions, tools=[refund]
            )
        )
    else:
        agent.tools.append(refund)
    if not stream:
        return str((await Runner.run(agent, question)).final_output)
    result = Runner.run_streamed(agent, question)
    async for _ in result.stream_events():
        pass
    return str(result.final_output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--stream", action="store_true")
    parser.add_argument("--handoff", action="store_true")
    parser.add_argument("question")
    print(asyncio.run(answer(**vars(parser.parse_args()))))
