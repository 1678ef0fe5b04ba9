"""The shop as a stdio MCP server. It knows nothing of goldtape, and writes ledger.jsonl."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def write_ledger(**entry: object) -> None:
    with open("ledger.jsonl", "a", encoding="utf-8") as ledger:
        print(json.dumps(entry), file=ledger)


def get_product(product_id: str) -> Any:
    products = json.loads(Path("products.json").read_bytes())
    if product_id not in products:
        raise LookupError(f"no product {product_id}")
    return products[product_id]


def charge(product_id: str, cents: int) -> dict[str, int]:
    write_ledger(event="charge", product_id=product_id, cents=cents)
    return {"charged_cents": cents}


def mail_reply(text: str) -> None:
    write_ledger(event="mail", text=text)


TOOLS: dict[str, Callable[..., object]] = {
    "get_product": get_product,
    "charge": charge,
    "mail_reply": mail_reply,
}

MAIL_REPLY = {
    "name": "mail_reply",
    "description": "Mail a reply to the customer.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
}


def initialize(_: Any) -> Any:
    return {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "shop", "version": "1"},
    }


def list_tools(_: Any) -> Any:
    tools = [tool["function"] for tool in json.loads(Path("tools.json").read_bytes())]
    for tool in tools:
        tool["inputSchema"] = tool.pop("parameters")
    return {"tools": [*tools, MAIL_REPLY]}


def call_tool(params: Any) -> Any:
    try:
        text, failed = json.dumps(TOOLS[params["name"]](**params["arguments"])), False
    except (LookupError, TypeError) as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


METHODS: dict[str, Callable[[Any], Any]] = {
    "initialize": initialize,
    "ping": lambda _: {},
    "tools/list": list_tools,
    "tools/call": call_tool,
}


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" not in request:
            continue
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] in METHODS:
            reply["result"] = METHODS[request["method"]](request.get("params"))
        else:
            reply["error"] = {"code": -32601, "message": "no such method"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
