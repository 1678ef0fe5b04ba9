"""The connection to goldtape, and what happens when it fails."""

import http.client
import json
import os
from contextlib import closing, suppress
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

# Read once, so that a program which clears its environment stays hooked.
ADDRESS = os.environ.get("GOLDTAPE_HOOKS", "")
REPLAYING = os.environ.get("GOLDTAPE_REPLAY") == "1"
# A replay with no address is active too, and fails closed.
ACTIVE = bool(ADDRESS) or REPLAYING

_EXIT_FAILED_CLOSED = 70
# A replay has none: goldtape holds a call that is off the tape until it kills us.
_RECORDING_TIMEOUT = 10

_warned: set[str] = set()


def post(path: str, message: dict[str, Any]) -> dict[str, Any] | None:
    """Returns None only while recording. In a replay a failure ends the process.

    It blocks even in a coroutine. That keeps concurrent calls in the order in which
    they were made, under any event loop, for the price of one loopback round trip.
    """
    try:
        return _exchange(path, dumps(message).encode(errors="replace"))
    except Exception as error:
        fail(f"no answer to {path}: {error}")
        return None


def _exchange(path: str, body: bytes) -> dict[str, Any]:
    if not ADDRESS:
        raise ValueError(
            "GOLDTAPE_REPLAY is set but GOLDTAPE_HOOKS is not;"
            " pass both on to child processes"
        )
    url = urlsplit(ADDRESS)
    timeout = None if REPLAYING else _RECORDING_TIMEOUT
    # http.client uses no proxy. A connection for each call is safe across threads and forks.
    with closing(http.client.HTTPConnection(url.netloc, timeout=timeout)) as link:
        headers = {"Content-Type": "application/json"}
        link.request("POST", url.path.rstrip("/") + path, body, headers)
        response = link.getresponse()
        text = response.read()
    answer = loads(text) if response.status == 200 else None
    if not isinstance(answer, dict):
        raise ValueError(f"status {response.status}: {text[:200]!r}")
    return answer


def loads(text: str | bytes) -> Any:
    """Parses JSON with every digit kept."""
    return json.loads(text, parse_float=Decimal)


def dumps(value: object) -> str:
    """Writes plain values as JSON. The json module cannot write a Decimal as a number."""
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        pairs = (f"{dumps(key)}: {dumps(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def fail(reason: str) -> None:
    """Returns only while recording.

    In a replay it exits with no handlers run, since the program could catch an
    exception and do the thing some other way.
    """
    if REPLAYING:
        _say(f"{reason}; stopping, so that nothing runs for real")
        os._exit(_EXIT_FAILED_CLOSED)
    warn(f"{reason}; going on, but the recording lacks it")


def warn(text: str) -> None:
    """Prints each warning once."""
    if text not in _warned:
        _warned.add(text)
        _say(f"warning: {text}")


def _say(text: str) -> None:
    with suppress(OSError):
        os.write(2, f"goldtape: {text}\n".encode(errors="replace"))
