"""A support agent for a tiny shop: a model, three tools and a loop.

It talks to the Chat Completions server at OPENAI_BASE_URL, by default the one serve.sh starts.
"""

import argparse
import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROMPT = Path(__file__).parent / "prompts" / "system.md"
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MAX_TOKENS = 60
MAX_STEPS = 5

ORDERS: dict[int, Json] = {
    412: {"item": "kettle", "price": 35, "shipping": 4},
    427: {"item": "backpack", "price": 48, "shipping": 6},
    439: {"item": "teapot", "price": 22, "shipping": 5},
    453: {"item": "blender", "price": 64, "shipping": 8},
    468: {"item": "mirror", "price": 57, "shipping": 9},
    476: {"item": "umbrella", "price": 18, "shipping": 3},
    481: {"item": "toaster", "price": 29, "shipping": 7},
    514: {"item": "rug", "price": 86, "shipping": 9},
    526: {"item": "clock", "price": 27, "shipping": 4},
    538: {"item": "blanket", "price": 42, "shipping": 6},
    547: {"item": "helmet", "price": 53, "shipping": 5},
    615: {"item": "tent", "price": 95, "shipping": 8},
    629: {"item": "keyboard", "price": 46, "shipping": 5},
    634: {"item": "pillow", "price": 19, "shipping": 3},
    648: {"item": "jacket", "price": 72, "shipping": 6},
}


def tool(name: str, description: str, *integers: str) -> Json:
    """Describe a tool whose arguments are all required integers."""
    parameters = {
        "type": "object",
        "properties": {argument: {"type": "integer"} for argument in integers},
        "required": list(integers),
    }
    return {
        "type": "function",
        "function": {
            "name": name,
            "description": description,
            "parameters": parameters,
        },
    }


TOOLS = [
    tool("get_order", "Look up an order.", "order"),
    tool("issue_refund", "Refund an amount in dollars.", "order", "amount"),
    tool("cancel_order", "Cancel an order.", "order"),
]


class Shop:
    """Runs the tools of one conversation and notes its writes."""

    def __init__(self) -> None:
        self.writes: list[str] = []

    def call(self, name: str, arguments: str) -> str:
        """Run a tool. A result that starts with "Error" changed nothing."""
        try:
            return json.dumps(self.run(name, json.loads(arguments)))
        except ValueError as error:
            return f"Error: {error}"

    def run(self, name: str, arguments: Json) -> Json:
        match name, arguments:
            case _, {"order": int(number)} if number not in ORDERS:
                raise ValueError(f"no order {number}")
            case "get_order", {"order": int(number)}:
                return ORDERS[number]
            case "issue_refund", {"order": int(number), "amount": int(amount)}:
                self.writes.append(f"{name} {number} {amount}")
                return {"refunded": amount}
            case "cancel_order", {"order": int(number)}:
                self.writes.append(f"{name} {number}")
                return {"status": "cancelled"}
        raise ValueError(f"cannot call {name} with {json.dumps(arguments)}")


def complete(messages: list[Json], temperature: float) -> Json:
    """Ask the model for the next assistant message."""
    base_url = os.environ.get("OPENAI_BASE_URL") or "http://127.0.0.1:8080/v1"
    url = base_url.rstrip("/") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("OPENAI_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    params = {"temperature": temperature, "max_tokens": MAX_TOKENS}
    body = {"model": MODEL, "tools": TOOLS, "messages": messages, **params}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=120) as response:
            message: Json = json.load(response)["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        sys.exit(f"{url}: {error}: {error.read().decode(errors='replace')}")
    except OSError as error:
        sys.exit(f"{url}: {error}. Is serve.sh running?")
    return message


def converse(text: str, shop: Shop, temperature: float) -> list[Json]:
    """Run tools for the model until it answers the customer, or for MAX_STEPS steps."""
    messages: list[Json] = [
        {"role": "system", "content": PROMPT.read_text(encoding="utf-8").strip()},
        {"role": "user", "content": text},
    ]
    for _ in range(MAX_STEPS):
        message = complete(messages, temperature)
        messages.append(message)
        if not message.get("tool_calls"):
            break
        for call in message["tool_calls"]:
            result = shop.call(call["function"]["name"], call["function"]["arguments"])
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": result}
            )
    return messages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("message", help="the customer's message")
    parser.add_argument(
        "--expect", help='fail unless this is the only write, as "cancel_order 514"'
    )
    parser.add_argument("--temperature", type=float, default=0.5)
    args = parser.parse_args()

    shop = Shop()
    last = converse(args.message, shop, args.temperature)[-1]
    if last["role"] != "assistant":
        sys.exit(f"no reply after {MAX_STEPS} steps")
    print(last["content"])
    if args.expect and shop.writes != [args.expect]:
        sys.exit(f"expected {args.expect}, but the writes were {shop.writes}")


if __name__ == "__main__":
    main()
