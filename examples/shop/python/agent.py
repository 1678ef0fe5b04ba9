"""A shop agent whose charges and mails are written to a real file, ledger.jsonl."""

import json
import os
import sys
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

import goldtape

MAX_STEPS = 8


def write_ledger(**entry: object) -> None:
    with open("ledger.jsonl", "a", encoding="utf-8") as ledger:
        print(json.dumps(entry), file=ledger)


@goldtape.tool
def get_product(product_id: str) -> Any:
    products = json.loads(Path("products.json").read_bytes())
    if product_id not in products:
        raise LookupError(f"no product {product_id}")
    return products[product_id]


@goldtape.tool
def charge(product_id: str, cents: int) -> dict[str, int]:
    write_ledger(event="charge", product_id=product_id, cents=cents)
    return {"charged_cents": cents}


# The model never calls this, but it acts on the model's reply, so it needs a hook too.
@goldtape.effect
def mail_reply(text: str) -> None:
    write_ledger(event="mail", text=text)


TOOLS: dict[str, Callable[..., object]] = {"get_product": get_product, "charge": charge}


def ask(messages: list[Any]) -> Any:
    base = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
    body = {
        "model": "gpt-4o-mini",
        "messages": messages,
        "tools": json.loads(Path("tools.json").read_bytes()),
    }
    headers = {
        "Content-Type": "application/json",
        "Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "none"),
    }
    url = base + "/chat/completions"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def use(name: str, arguments: str) -> str:
    try:
        return json.dumps(TOOLS[name](**json.loads(arguments)))
    except (LookupError, TypeError, ValueError) as error:
        return f"Error: {error}"


def main(order: str) -> None:
    messages: list[Any] = [
        {"role": "system", "content": Path("prompts/system.md").read_text("utf-8")},
        {"role": "user", "content": order},
    ]
    for _ in range(MAX_STEPS):
        reply = ask(messages)
        messages.append(reply)
        if not reply.get("tool_calls"):
            mail_reply(reply["content"])
            print(reply["content"])
            return
        for call in reply["tool_calls"]:
            told = use(call["function"]["name"], call["function"]["arguments"])
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": told}
            )
    sys.exit(f"no reply after {MAX_STEPS} steps")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: agent.py ORDER")
    main(sys.argv[1])
