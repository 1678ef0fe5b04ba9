"""Puts an agent's tools and other effects on goldtape's tape.

While goldtape records, a hooked function runs and its result is kept. In a replay it is
answered from the tape and does not run. Outside goldtape the decorators return the
function itself. Imports only the standard library.
"""

import random as _random
import uuid as _uuid
from datetime import datetime, timezone
from typing import TypeVar, cast

from . import _link, _values
from ._errors import TapedError
from ._hook import Decorator, ambient, nested

__all__ = [
    "TapedError",
    "checkpoint",
    "effect",
    "handoff",
    "memory",
    "now",
    "random",
    "tool",
    "uuid",
]

_State = TypeVar("_State")

tool = Decorator("tool")
"""Hooks a function that the model calls by name."""

effect = Decorator("effect")
"""Hooks code that the model does not call, such as a retriever or a mailer."""


def now() -> datetime:
    """The time in UTC, or in a replay the recorded time."""
    return ambient("clock", "now", lambda: datetime.now(timezone.utc), datetime)


def random() -> float:
    """A number in [0, 1), or in a replay the recorded one."""
    return ambient("random", "random", _random.random, float)


def uuid() -> _uuid.UUID:
    """A random UUID, or in a replay the recorded one."""
    return ambient("random", "uuid", _uuid.uuid4, _uuid.UUID)


def memory(name: str, data: object = None) -> None:
    """Marks a write to the agent's memory, as a place to fork from.

    It stores nothing: hook a write that outlives the process with `effect` too.
    """
    _mark("memory", name, data)


def handoff(to: str, data: object = None) -> None:
    """Marks that the named agent takes over."""
    _mark("handoff", to, data)


def checkpoint(name: str, state: _State) -> _State:
    """Marks a state and returns the one to go on with, which a fork may have changed."""
    answer = _mark("checkpoint", name, state)
    if "state" not in answer:
        return state
    try:
        return cast(_State, _values.restore_like(answer["state"], state))
    except Exception as error:
        _link.fail(f"the state for checkpoint {name} does not fit: {error!r}")
        return state


def _mark(kind: str, name: str, data: object) -> dict[str, object]:
    # A replay would never reach a mark inside a hooked function.
    if not _link.ACTIVE or nested():
        return {}
    plain = _values.flatten(data, f"{kind} {name}")
    return _link.post("/mark", {"kind": kind, "name": name, "data": plain}) or {}
