"""Python values to plain JSON values, and back by their annotation."""

import base64
import dataclasses
import math
import types
import typing
from collections import abc
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from . import _link


def flatten(value: object, owner: str, *, as_given: bool = False) -> Any:
    """Returns the value as JSON would hold it. Never raises, nor consumes an iterator.

    as_given leaves out the fields of a pydantic model that were not set.
    """

    def walk(v: Any) -> Any:
        if isinstance(v, Enum):
            return walk(v.value)
        if isinstance(v, float | Decimal):
            finite = v.is_finite() if isinstance(v, Decimal) else math.isfinite(v)
            return v if finite else str(v)
        if v is None or isinstance(v, str | int):
            return v
        if isinstance(v, abc.Mapping):
            return {_text(walk(key)): walk(item) for key, item in v.items()}
        if isinstance(v, abc.Set):
            return sorted(map(walk, v), key=_link.dumps)
        if isinstance(v, bytes | bytearray):
            return base64.b64encode(v).decode()
        if isinstance(v, list | tuple):
            return [walk(item) for item in v]
        if isinstance(v, date | time):
            return v.isoformat()
        if isinstance(v, timedelta):
            return v.total_seconds()
        if isinstance(v, UUID | PurePath):
            return str(v)
        if hasattr(v, "model_dump"):
            return walk(v.model_dump(by_alias=True, exclude_unset=as_given))
        if dataclasses.is_dataclass(v):
            return {f.name: walk(getattr(v, f.name)) for f in dataclasses.fields(v)}
        if hasattr(v, "tolist"):
            return walk(v.tolist())
        _link.warn(
            f"{owner} holds a {type(v).__name__}, which is taped as its repr;"
            " leave an argument out with ignore=, or give a result encode= and decode="
        )
        return repr(v)

    try:
        return walk(value)
    except Exception as error:
        _link.warn(f"{owner} cannot be taped: {type(error).__name__}")
        # This holds an address, so that it matches no other call.
        return object.__repr__(value)


def restore(value: Any, hint: Any = Any) -> Any:
    """Undoes flatten as far as the annotation tells how. Raises if the value cannot fit."""
    cls, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if value is None:
        return None
    if cls is typing.Annotated:
        return restore(value, inner[0])
    if cls in (typing.Union, types.UnionType):
        return _restore_union(value, inner)
    if cls in (Any, object) or not isinstance(cls, type):
        return _untyped(value)
    if cls is str:
        # A trace recorded with no hooks, or an override, may hold JSON where text is due.
        return _text(value)
    if issubclass(cls, Enum):
        return cls(_untyped(value))
    if issubclass(cls, date | time):
        # Python 3.10 does not read the Z.
        return cls.fromisoformat(value.replace("Z", "+00:00"))
    if issubclass(cls, float | Decimal | UUID | PurePath):
        return cls(value)
    if issubclass(cls, bytes | bytearray):
        return cls(base64.b64decode(value, validate=True))
    if cls is timedelta:
        return timedelta(seconds=float(value))
    if isinstance(value, str):
        with suppress(ValueError):
            value = _link.loads(value)
    return _restore_compound(value, cls, inner)


def _restore_compound(value: Any, cls: Any, inner: tuple[Any, ...]) -> Any:
    if hasattr(cls, "model_validate"):
        return cls.model_validate(_untyped(value))
    if dataclasses.is_dataclass(cls) and isinstance(cls, type):
        # Not through __init__: the taped fields are those that __post_init__ left.
        made: object = object.__new__(cls)
        fields = hints(cls)
        for f in dataclasses.fields(cls):
            object.__setattr__(made, f.name, restore(value[f.name], fields.get(f.name)))
        return made
    if isinstance(value, dict) and issubclass(cls, abc.Mapping):
        keys, items = inner if len(inner) == 2 else (Any, Any)
        fields = hints(cls)  # Those of a TypedDict.
        return {
            restore(k, keys): restore(v, fields.get(k, items)) for k, v in value.items()
        }
    if isinstance(value, list) and issubclass(cls, tuple):
        each = inner or tuple(hints(cls).values())
        if len(each) != len(value) or ... in each:
            each = (each[0] if ... in each else Any,) * len(value)
        parts = map(restore, value, each)
        return getattr(cls, "_make", tuple)(parts)
    if isinstance(value, list) and issubclass(cls, abc.Iterable):
        listed = [restore(item, inner[0] if inner else Any) for item in value]
        return cls(listed) if cls in (set, frozenset) else listed
    return _untyped(value)


def _restore_union(value: Any, options: tuple[Any, ...]) -> Any:
    if isinstance(value, str | int) and type(value) in options:
        return value
    # Text goes last, because anything can be written as text.
    for option in sorted(options, key=lambda o: o is str):
        with suppress(Exception):
            restored = restore(value, option)
            cls = typing.get_origin(option) or option
            if isinstance(restored, dict if typing.is_typeddict(cls) else cls):
                return restored
    return _untyped(value)


def restore_like(value: Any, model: object) -> Any:
    """Restores a checkpoint's state to the types of the program's own."""
    if value == _link.loads(_link.dumps(flatten(model, "a checkpoint"))):
        return model
    if isinstance(value, dict) and isinstance(model, dict):
        keys = {_text(flatten(key, "a checkpoint")): key for key in model}
        pairs = ((keys.get(key, key), item) for key, item in value.items())
        return {key: restore_like(item, model.get(key)) for key, item in pairs}
    if isinstance(value, list) and isinstance(model, list) and model:
        last = len(model) - 1
        return [restore_like(v, model[min(i, last)]) for i, v in enumerate(value)]
    plain = isinstance(model, str | int | float) and not isinstance(model, Enum)
    return restore(value, Any if plain else type(model))


def hints(owner: object) -> dict[str, Any]:
    """The annotations, or none if one names a class that is not in scope."""
    try:
        return typing.get_type_hints(owner)
    except Exception:
        return {}


def _untyped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _untyped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_untyped(item) for item in value]
    return float(value) if isinstance(value, Decimal) else value


def _text(value: object) -> str:
    return value if isinstance(value, str) else _link.dumps(value)
