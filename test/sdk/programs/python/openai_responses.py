"""A support agent on OpenAI's SDK, whose Responses history stays on the server."""

import argparse
import json

import shop
from openai import Omit, OpenAI, omit
from openai.types.responses import FunctionToolParam, Response, ResponseInputParam

MODEL = "gpt-4o-mini"
TOOLS: list[FunctionToolParam] = [
    {
        "type": "function",
        "name": name,
        "description": tool.__doc__,
        "parameters": shop.PARAMETERS,
        "strict": True,
    }
    for name, tool in shop.TOOLS.items()
]


def answer(question: str, stream: bool) -> str:
    client = OpenAI()

    def ask(news: str | ResponseInputParam, previous: str | Omit) -> Response:
        if not stream:
            return client.responses.create(
                model=MODEL,
                instructions=shop.prompt(),
                tools=TOOLS,
                input=news,
                previous_response_id=previous,
            )
        with client.responses.stream(
            model=MODEL,
            instructions=shop.prompt(),
            tools=TOOLS,
            input=news,
            previous_response_id=previous,
        ) as events:
            return events.get_final_response()

    response = ask(question, omit)
    while calls := [item for item in response.output if item.type == "function_call"]:
        results: ResponseInputParam = [
            {
                "type": "function_call_output",
                "call_id": call.call_id,
                "output": shop.TOOLS[call.name](**json.loads(call.arguments)),
            }
            for call in calls
        ]
        response = ask(results, response.id)
    return response.output_text


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--stream", action="store_true")
    parser.add_argument("question")
    print(answer(**vars(parser.parse_args())))
