"""Advisories' texts as a few sentences and their digits, which gzip to about half the size.

packs.js puts them together again.
"""

from collections.abc import Iterable
from typing import Any

_DIGITS = b"0123456789"
_TO_ZEROS = bytes.maketrans(_DIGITS, b"0" * len(_DIGITS))
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in _DIGITS)


def pack_texts(texts: Iterable[str | None]) -> dict[str, list[Any]]:
    """A pattern is a sentence with a zero for each digit. Its `digits` fill those, use by use."""
    places: dict[bytes, int] = {}
    uses: list[list[bytes]] = []
    orders = []
    for text in texts:
        whole, order = (text or "").encode(), []
        patterns = whole.translate(_TO_ZEROS).split(b". ")
        for pattern, sentence in zip(patterns, whole.split(b". "), strict=True):
            place = places.get(pattern)
            if place is None:
                place = places[pattern] = len(uses)
                uses.append([])
            uses[place].append(sentence)
            order.append(place)
        orders.append(order)
    return {
        "patterns": [pattern.decode() for pattern in places],
        "digits": [b"".join(own).translate(None, _NOT_DIGITS).decode() for own in uses],
        "orders": orders,
    }
