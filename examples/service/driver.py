"""Plays one conversation's user turns to service.py.

goldtape names a JSON file of the turns in GOLDTAPE_INPUT. The driver starts the service itself, so
that the service inherits goldtape's environment and is ended along with it. It uses a free port,
because several conversations are played at once.
"""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path


def say(url: str, session: str, message: str) -> str:
    body = json.dumps({"session": session, "message": message}).encode()
    request = urllib.request.Request(
        url + "/chat", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=180) as response:
        return str(json.load(response)["reply"])


def main() -> None:
    if "GOLDTAPE_INPUT" not in os.environ:
        sys.exit("Run this through goldtape: goldtape record --cases cases.jsonl")
    case = json.loads(Path(os.environ["GOLDTAPE_INPUT"]).read_text(encoding="utf-8"))
    command = [sys.executable, str(Path(__file__).with_name("service.py"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            url = service.stdout.readline().strip() if service.stdout else ""
            if not url:
                sys.exit("the service did not start")
            for turn in case["turns"]:
                print(say(url, case["id"], turn))
        finally:
            service.terminate()


if __name__ == "__main__":
    main()
