"""Plays the program of a test vector, read from standard input. Pass "async" for coroutines."""

import asyncio
import atexit
import json
import sys
from typing import Any

import goldtape


def say(key: str, value: object) -> None:
    print(json.dumps({key: value}), flush=True)


async def call(step: dict[str, Any]) -> object:
    async def body(**_: object) -> Any:
        say("ran", step["name"])
        await play(step.get("inside", []))
        if "raises" in step:
            raise ValueError(step["raises"])
        return step.get("returns")

    def plain(**arguments: object) -> Any:
        # Nothing in the body really waits, so one push runs it to its end.
        try:
            body(**arguments).send(None)
        except StopIteration as end:
            return end.value

    hook = getattr(goldtape, step["op"])(name=step["name"])
    if "async" in sys.argv:
        return await hook(body)(**step["arguments"])
    return hook(plain)(**step["arguments"])


async def play(program: list[dict[str, Any]]) -> None:
    for step in program:
        match step["op"]:
            case "tool" | "effect":
                try:
                    say("value", await call(step))
                except BaseException as error:
                    say("error", str(error))
            case "now":
                say("value", int(goldtape.now().timestamp()))
            case "random":
                say("value", goldtape.random())
            case "checkpoint":
                say("value", goldtape.checkpoint(step["name"], step["data"]))
            case mark:
                getattr(goldtape, mark)(step["name"], step.get("data"))


if __name__ == "__main__":
    atexit.register(say, "finished", True)
    asyncio.run(play(json.loads(sys.stdin.buffer.read())))
