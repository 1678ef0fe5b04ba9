"""The prompt and the tools that the Python agents share."""

from collections.abc import Callable
from pathlib import Path

ORDERS = {"412": "arrived broken", "413": "arrived intact"}

PARAMETERS: dict[str, object] = {
    "type": "object",
    "properties": {"order_id": {"type": "string"}},
    "required": ["order_id"],
    "additionalProperties": False,
}


def prompt() -> str:
    return Path("prompt.md").read_text(encoding="utf-8")


def get_order(order_id: str) -> str:
    """Look an order up."""
    return f"Order {order_id} {ORDERS[order_id]}."


def refund(order_id: str) -> str:
    """Refund an order."""
    with open("ledger.txt", "a", encoding="utf-8") as ledger:
        ledger.write(f"refund {order_id}\n")
    return f"Refunded order {order_id}."


TOOLS: dict[str, Callable[..., str]] = {"get_order": get_order, "refund": refund}
