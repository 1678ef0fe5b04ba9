"""A chat service that keeps a conversation for each session, with its prompt in code.

POST /chat takes {"session", "message"} and returns {"reply"}. It knows nothing of goldtape.
"""

import datetime
import json
import os
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = os.environ.get("MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct")
BASE_URL = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")

Message = dict[str, str]
sessions: dict[str, list[Message]] = {}


def system_prompt() -> Message:
    today = datetime.datetime.now(datetime.timezone.utc).date()
    text = f"You take table bookings for a restaurant. Today is {today}.\nAnswer in one sentence."
    return {"role": "system", "content": text}


def answer(session: str, text: str) -> str:
    history = sessions.setdefault(session, [])
    history.append({"role": "user", "content": text})
    body = {"model": MODEL, "messages": [system_prompt(), *history]}
    request = urllib.request.Request(
        BASE_URL.rstrip("/") + "/chat/completions",
        json.dumps(body).encode(),
        {
            "Content-Type": "application/json",
            "Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "none"),
        },
    )
    with urllib.request.urlopen(request, timeout=120) as response:
        reply: str = json.load(response)["choices"][0]["message"]["content"]
    history.append({"role": "assistant", "content": reply})
    return reply


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"reply": answer(asked["session"], asked["message"])})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())


def main() -> None:
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
