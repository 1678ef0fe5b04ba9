"""Exceptions to and from the tape."""

import ast
import sys
from contextlib import suppress


class TapedError(Exception):
    """A replayed error whose own class cannot be raised. `type` names that class."""

    type = ""


def describe(error: BaseException) -> dict[str, str]:
    cls = type(error)
    module = "" if cls.__module__ == "builtins" else cls.__module__ + "."
    message = cls.__name__
    with suppress(Exception):
        message = str(error)
    return {"type": module + cls.__qualname__, "message": message}


def revive(name: str, message: str) -> Exception:
    """Makes an exception of the named class that prints as the message.

    A tape is a file that anyone may have edited, so nothing is imported, the class's
    __init__ is not called, and SystemExit and its like are not raised.
    """
    cls = _loaded(name)
    if cls is not None:
        with suppress(Exception):
            return _instance(cls, message)
    error = TapedError(message)
    error.type = name
    return error


def _loaded(name: str) -> type[Exception] | None:
    parts = name.split(".") if "." in name else ["builtins", name]
    for cut in range(len(parts) - 1, 0, -1):
        found: object = sys.modules.get(".".join(parts[:cut]))
        for part in parts[cut:]:
            # Not getattr, with which a lazy module would import.
            found = getattr(found, "__dict__", {}).get(part)
        if isinstance(found, type) and issubclass(found, Exception):
            return found
    return None


def _instance(cls: type[Exception], message: str) -> Exception:
    error = cls.__new__(cls)
    with suppress(Exception):
        # A KeyError prints the repr of its key.
        error.args = (ast.literal_eval(message) if cls is KeyError else message,)
        if str(error) == message:
            return error
    # Its __str__ needs attributes that the tape lacks.
    body = {"__str__": lambda _: message, "__module__": cls.__module__}
    twin: type[Exception] = type(cls.__name__, (cls,), body)
    error = twin.__new__(twin)
    error.args = (message,)
    return error
