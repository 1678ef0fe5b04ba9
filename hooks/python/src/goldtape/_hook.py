"""The decorator, and the life of one hooked call."""

import functools
import inspect
import re
import types
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar, cast, overload

from . import _errors, _link, _values

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Convert = Callable[[Any], Any]

# The annotations by which agent frameworks pass a tool what the model did not.
_CONTEXT = re.compile(
    r"\b(RunContext|RunContextWrapper|ToolContext|ToolRuntime|RunnableConfig"
    r"|Injected(ToolArg|ToolCallId|State|Store)|(Async)?CallbackManagerFor\w+)\b"
)


@dataclass
class _Call:
    """With `taped`, value is the answer. Otherwise the caller runs and sets it."""

    taped: bool = False
    running: bool = False
    value: Any = None


_current: ContextVar[_Call | None] = ContextVar("goldtape", default=None)


def nested() -> bool:
    """Whether this code was called by a hooked function that is still running."""
    call = _current.get()
    return call is not None and call.running


@dataclass
class _Hook:
    kind: str
    name: str
    encode: Convert
    decode: Convert

    @contextmanager
    def call(self, arguments: dict[str, Any]) -> Iterator[_Call]:
        # A replay skips the outer function, so an entry for a nested call would be left
        # over for a later one. In a replay the outer one is live, and this one must ask.
        answer = None
        if _link.REPLAYING or not nested():
            plain = _values.flatten(arguments, self.name, as_given=True)
            message = {"kind": self.kind, "name": self.name, "arguments": plain}
            answer = _link.post("/call", message)
        match answer:
            case None:
                yield _Call()
            case {"action": "run", "id": int(number)}:
                yield from self._run(number)
            case {"action": "return", "value": value}:
                yield self._taped(value)
            case {"action": "raise", "error": {"message": str(text)} as error}:
                raise _errors.revive(str(error.get("type", "")), text)
            case _:
                _link.fail(f"the answer to {self.name} is not of protocol 1")
                yield _Call()

    def _taped(self, value: object) -> _Call:
        try:
            return _Call(taped=True, value=self.decode(value))
        except Exception as error:
            _link.fail(f"the taped result of {self.name} does not fit: {error!r}")
            return _Call()

    def _run(self, number: int) -> Iterator[_Call]:
        call, outer = _Call(running=True), _current.get()
        _current.set(call)
        try:
            yield call
        except BaseException as error:
            _link.post("/result", {"id": number, "error": _errors.describe(error)})
            raise
        finally:
            call.running = False
            _current.set(outer)
        _link.post("/result", {"id": number, "value": self._plain(call.value)})

    def _plain(self, value: object) -> Any:
        """Flattens a result, and warns now if a replay would not get it back."""
        plain, same = None, False
        with suppress(Exception):
            plain = _values.flatten(self.encode(value), self.name)
            back = self.decode(_link.loads(_link.dumps(plain)))
            same = isinstance(back, type(value)) and (
                type(value).__eq__ is object.__eq__ or bool(back == value)
            )
        if inspect.isawaitable(value):
            _link.warn(f"{self.name} returns an awaitable; declare it with async def")
        elif not same:
            _link.warn(
                f"a replay would not get back the {type(value).__name__} that"
                f" {self.name} returned; annotate its return type, or give it decode="
            )
        return plain


def ambient(kind: str, name: str, read: Callable[[], T], cls: type[T]) -> T:
    """Tapes the clock or a random value.

    It does not announce itself: that would say that the program's effects are hooked.
    """
    if not _link.ACTIVE or nested():
        return read()
    hook = _Hook(kind, name, lambda v: v, lambda v: _values.restore(v, cls))
    with hook.call({}) as call:
        if not call.taped:
            call.value = read()
    return cast(T, call.value)


@dataclass(frozen=True)
class Decorator:
    """Use it bare or with options, beneath a framework's own decorator.

    name: the name on the tape, if not the function's. A tool's is what the model calls it.
    ignore: parameters to leave off the tape, such as a connection.
    encode, decode: turn the result into JSON values and back, where its annotation cannot.
    """

    kind: str

    @overload
    def __call__(
        self,
        fn: F,
        /,
        *,
        name: str = "",
        ignore: Collection[str] = (),
        encode: Convert | None = None,
        decode: Convert | None = None,
    ) -> F: ...

    @overload
    def __call__(
        self,
        /,
        *,
        name: str = "",
        ignore: Collection[str] = (),
        encode: Convert | None = None,
        decode: Convert | None = None,
    ) -> Callable[[F], F]: ...

    def __call__(self, fn: Any = None, /, **options: Any) -> Any:
        if fn is None:
            return functools.partial(self, **options)
        if isinstance(fn, str):
            raise TypeError(f"write goldtape.{self.kind}(name={fn!r})")
        if not _link.ACTIVE:
            return fn
        if isinstance(fn, staticmethod | classmethod):
            return type(fn)(self(fn.__func__, **options))
        return _wrap(self.kind, fn, **options)


def _wrap(
    kind: str,
    fn: Any,
    name: str = "",
    ignore: Collection[str] = (),
    encode: Convert | None = None,
    decode: Convert | None = None,
) -> Any:
    if not (inspect.isroutine(fn) or isinstance(fn, functools.partial)):
        raise TypeError(
            f"goldtape.{kind} wraps a function, not a {type(fn).__name__};"
            " put it beneath the framework's decorator"
        )
    bare = inspect.unwrap(getattr(fn, "func", fn))
    name = name or bare.__name__
    if inspect.isgeneratorfunction(bare) or inspect.isasyncgenfunction(bare):
        raise TypeError(f"{name} is a generator; hook a function that returns a list")
    arguments = _binder(fn, name, [ignore] if isinstance(ignore, str) else ignore)

    def restore(value: object) -> Any:
        if decode:
            return decode(_values.restore(value))
        # Resolved late and alone, as a parameter's class may be out of scope.
        result = types.SimpleNamespace(
            __annotations__={
                "return": getattr(bare, "__annotations__", {}).get("return")
            },
            __globals__=getattr(bare, "__globals__", {}),
        )
        return _values.restore(value, _values.hints(result).get("return"))

    hook = _Hook(kind, name, encode or (lambda v: v), restore)

    def plain(*args: Any, **kwargs: Any) -> Any:
        with hook.call(arguments(args, kwargs)) as call:
            if not call.taped:
                call.value = fn(*args, **kwargs)
        return call.value

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        with hook.call(arguments(args, kwargs)) as call:
            if not call.taped:
                call.value = await fn(*args, **kwargs)
        return call.value

    hooks = [{"name": each, "kind": kind} for each in _announced(name, bare)]
    _link.post("/hello", {"protocol": 1, "hooks": hooks})
    return functools.wraps(fn)(coroutine if inspect.iscoroutinefunction(fn) else plain)


_namesakes: dict[str, set[object]] = {}


def _announced(name: str, fn: Any) -> list[str]:
    """Counts the functions of one name, such as the `send` of two classes.

    Otherwise one could lose its hook unnoticed, while the other still announced the name.
    """
    known = _namesakes.setdefault(name, set())
    known.add((getattr(fn, "__module__", None), getattr(fn, "__qualname__", name)))
    return [name] if len(known) == 1 else [name, f"{name}#{len(known)}"]


def _binder(
    fn: Any, name: str, ignore: Collection[str]
) -> Callable[[tuple[Any, ...], dict[str, Any]], dict[str, Any]]:
    """Returns a function that names a call's arguments. Defaults are not filled in."""
    try:
        signature = inspect.signature(fn)
    except ValueError:  # Some built-in functions have none.
        signature = inspect.signature(lambda *args, **kwargs: None)
    parameters = signature.parameters
    rest = next((n for n, p in parameters.items() if p.kind is p.VAR_KEYWORD), "")
    if not rest and (unknown := set(ignore) - set(parameters)):
        raise TypeError(f"{name} has no parameter {min(unknown)!r} to ignore")
    skipped = {*ignore, *({"self", "cls"} & set(list(parameters)[:1]))}
    skipped |= {n for n, p in parameters.items() if _CONTEXT.search(str(p.annotation))}

    def bind(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        given = dict(signature.bind(*args, **kwargs).arguments)
        given.update(given.pop(rest, {}))
        return {key: value for key, value in given.items() if key not in skipped}

    return bind
