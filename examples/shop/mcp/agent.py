"""The shop agent with its tools in an MCP server. Its only hook is in servers.json."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any

MAX_STEPS = 8

# Like the official clients, this one gives its server only a few variables. The last
# two are added for goldtape, which can find them by itself only on Linux.
PASSED = ["HOME", "PATH", "SYSTEMROOT", "GOLDTAPE_HOOKS", "GOLDTAPE_REPLAY"]


class Client:
    """As much of an MCP client as the shop needs."""

    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdin and server.stdout
        self.requests, self.replies, self.sent = server.stdin, server.stdout, 0
        self.request(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={},
            clientInfo={"name": "shop-agent", "version": "1"},
        )
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.requests.flush()

    def request(self, method: str, **params: object) -> Any:
        self.sent += 1
        self.send(id=self.sent, method=method, params=params)
        line = self.replies.readline()
        if not line:
            sys.exit("the MCP server has ended")
        reply = json.loads(line)
        if "error" in reply:
            sys.exit(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def call(self, name: str, arguments: object) -> str:
        result = self.request("tools/call", name=name, arguments=arguments)
        text = "".join(block["text"] for block in result["content"])
        return f"Error: {text}" if result.get("isError") else text


def ask(messages: list[Any], tools: list[Any]) -> Any:
    base = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
    body = {"model": "gpt-4o-mini", "messages": messages, "tools": tools}
    headers = {
        "Content-Type": "application/json",
        "Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "none"),
    }
    url = base + "/chat/completions"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def serve(order: str, shop: Client) -> None:
    tools = []
    for tool in shop.request("tools/list")["tools"]:
        if tool["name"] != "mail_reply":  # The agent calls that one itself.
            tool["parameters"] = tool.pop("inputSchema")
            tools.append({"type": "function", "function": tool})
    messages: list[Any] = [
        {"role": "system", "content": Path("prompts/system.md").read_text("utf-8")},
        {"role": "user", "content": order},
    ]
    for _ in range(MAX_STEPS):
        reply = ask(messages, tools)
        messages.append(reply)
        if not reply.get("tool_calls"):
            shop.call("mail_reply", {"text": reply["content"]})
            print(reply["content"])
            return
        for call in reply["tool_calls"]:
            function = call["function"]
            told = shop.call(function["name"], json.loads(function["arguments"]))
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": told}
            )
    sys.exit(f"no reply after {MAX_STEPS} steps")


def main(order: str) -> None:
    entry = json.loads(Path("mcp/servers.json").read_bytes())["mcpServers"]["shop"]
    with subprocess.Popen(
        [entry["command"], *entry["args"]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={name: os.environ[name] for name in PASSED if name in os.environ},
    ) as server:
        serve(order, Client(server))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: agent.py ORDER")
    main(sys.argv[1])
