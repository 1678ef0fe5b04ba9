"""What is particular to Python. The protocol itself is tested by vectors.json."""

import asyncio
import inspect
import sys
import unittest
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import NamedTuple, TypedDict, get_type_hints
from unittest import mock

import goldtape
from goldtape import _errors, _link


class Size(Enum):
    SMALL = "s"


class Point(NamedTuple):
    x: int
    day: date


class Row(TypedDict):
    day: date


@dataclass(frozen=True)
class Order:
    total: Decimal
    size: Size
    tags: set[str]


class Declined(Exception):
    def __init__(self, code, reason):
        self.code, self.reason = code, reason

    def __str__(self):
        return f"{self.code}: {self.reason}"


class RunContextWrapper:
    pass


class Hooked(unittest.TestCase):
    """Records into self.tape. After replay() it answers from there, in order."""

    def setUp(self):
        self.calls, self.tape, self.warnings, self.state = [], [], [], {}
        self.replaying = False
        patch = mock.patch.multiple(
            _link, ACTIVE=True, _exchange=self.exchange, warn=self.warnings.append
        )
        patch.start()
        self.addCleanup(patch.stop)

    def exchange(self, path, body):
        message = _link.loads(body)
        if path == "/result":
            self.tape.append(message)
        if path != "/call":
            return self.state
        self.calls.append(message["arguments"])
        if not self.replaying:
            return {"action": "run", "id": 1}
        entry = self.tape.pop(0)
        return {"action": "raise" if "error" in entry else "return", **entry}

    def replay(self):
        self.replaying = True

    def test_counts_the_functions_that_share_a_name(self):
        class Mail:
            def notify(self): ...

        class Sms:
            def notify(self): ...

        with mock.patch.object(_link, "post") as post:
            for cls in (Mail, Mail, Sms):
                goldtape.effect(cls.notify)
        names = [[h["name"] for h in c.args[1]["hooks"]] for c in post.call_args_list]
        self.assertEqual(names, [["notify"], ["notify"], ["notify", "notify#2"]])

    def test_returns_the_function_itself_outside_goldtape(self):
        with mock.patch.object(_link, "ACTIVE", False):
            self.assertIs(goldtape.tool(len), len)

    def test_keeps_what_frameworks_read(self):
        async def find(query: str, limit: int = 3) -> list[str]:
            """Finds things."""

        hooked = goldtape.tool(find)
        self.assertTrue(inspect.iscoroutinefunction(hooked))
        self.assertEqual(inspect.signature(hooked), inspect.signature(find))
        self.assertEqual(get_type_hints(hooked), get_type_hints(find))
        self.assertEqual((hooked.__name__, hooked.__doc__), ("find", "Finds things."))

    def test_names_arguments_without_defaults_or_context(self):
        class Shop:
            @goldtape.tool(ignore=["db"])
            def find(self, ctx: RunContextWrapper, query, db, limit=3, **more):
                pass

            @goldtape.tool
            @classmethod
            def count(cls, kind):
                pass

        Shop().find(RunContextWrapper(), "tea", object(), colour="green")
        Shop.count("pot")
        self.assertEqual(
            self.calls, [{"query": "tea", "colour": "green"}, {"kind": "pot"}]
        )
        self.assertEqual(self.warnings, [])

    def test_restores_results_by_their_annotation(self):
        day = date(2024, 2, 29)
        order = Order(Decimal("0.10000000000000000000001"), Size.SMALL, {"a", "b"})
        for hint, value in [
            (list[Order], [order]),
            (Order | None, order),
            (str | Order, order),
            (str | Order, "sold out"),
            (dict[int, bytes], {1: b"\xff"}),
            (tuple[str, float], ("a", float("inf"))),
            (tuple[date, ...], (day, day)),
            (Point, Point(1, day)),
            (Row, {"day": day}),
            ("list[Size]", [Size.SMALL]),
        ]:
            with self.subTest(hint):

                def get(value=value):
                    return value

                get.__annotations__["return"] = hint
                hooked = goldtape.tool(get)
                self.replaying = False
                self.assertIs(hooked(), value)
                self.replay()
                back = hooked()
                self.assertEqual((back, type(back)), (value, type(value)))
                self.assertEqual(self.warnings, [])

    def test_warns_of_a_result_that_would_not_come_back(self):
        goldtape.effect(lambda: date(2024, 2, 29), name="today")()
        self.assertRegex(self.warnings[0], "date that today returned; annotate")

    def test_encodes_and_decodes_on_request(self):
        hooked = goldtape.effect(lambda: 1j, encode=str, decode=complex)
        hooked()
        self.replay()
        self.assertEqual((hooked(), self.warnings), (1j, []))

    def test_refuses_generators_and_consumes_none(self):
        def stream():
            yield 1

        async def flow():
            yield 1

        for fn in stream, flow:
            self.assertRaisesRegex(TypeError, "is a generator", goldtape.tool, fn)
        self.assertEqual(list(goldtape.tool(lambda: stream())()), [1])
        self.assertIn("holds a generator", self.warnings[0])

    def test_refuses_mistakes(self):
        self.assertRaisesRegex(TypeError, "beneath", goldtape.tool, object())
        self.assertRaisesRegex(TypeError, "name='pay'", goldtape.tool, "pay")
        with self.assertRaisesRegex(TypeError, "no parameter 'bd'"):
            goldtape.tool(lambda db: None, ignore=["bd"])

    def test_raises_an_error_as_its_own_class(self):
        for error in (
            KeyError("a"),
            Declined(51, "no funds"),
            FileNotFoundError(2, "gone"),
        ):
            with self.subTest(error):

                @goldtape.tool
                def pay(error=error):
                    raise error

                self.replaying = False
                self.assertRaises(type(error), pay)
                self.replay()
                with self.assertRaises(type(error)) as caught:
                    pay()
                self.assertIsNot(caught.exception, error)
                self.assertEqual(str(caught.exception), str(error))

    def test_imports_and_calls_nothing_that_a_tape_names(self):
        for name in "SystemExit", "print", "ftplib.Error", "":
            error = _errors.revive(name, "x")
            self.assertEqual((type(error), error.type), (goldtape.TapedError, name))
        self.assertNotIn("ftplib", sys.modules)

    def test_concurrent_calls_are_not_nested(self):
        @goldtape.tool
        async def get(n):
            await asyncio.sleep(0)

        async def both():
            await asyncio.gather(get(1), get(2))

        asyncio.run(both())
        self.assertEqual(self.calls, [{"n": 1}, {"n": 2}])

    def test_hands_back_a_state_in_the_programs_own_types(self):
        self.state = {"state": {"days": ["2025-01-01"], "n": Decimal("1.5")}}
        state = goldtape.checkpoint("c", {"days": [date(2024, 2, 29)], "n": 1})
        self.assertEqual(state, {"days": [date(2025, 1, 1)], "n": 1.5})

    def test_replays_a_uuid(self):
        first = goldtape.uuid()
        self.replay()
        self.assertEqual(goldtape.uuid(), first)
