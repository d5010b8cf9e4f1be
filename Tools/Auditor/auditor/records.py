"""Decodes and validates a single record or the head."""

from dataclasses import dataclass
from typing import Any

from .encoding import (
    Fields,
    Test,
    decode,
    fields,
    is_count,
    is_hash,
    is_integer,
    is_map,
    is_positive,
    is_text,
)
from .faults import require

NONCE_AND_TAG_BYTES = 24 + 16


@dataclass(frozen=True, slots=True)
class Record:
    position: int
    recorded: int
    slots: list[int]
    """Of the keys that seal its fields and its receipt."""
    command_events: int | None
    """How many events its receipt counts, if it has one."""


@dataclass(frozen=True, slots=True)
class Event(Record):
    type: str
    version: int
    clear: Fields


@dataclass(frozen=True)
class Head:
    position: int
    root: bytes
    receipts: int
    peaks: list[bytes]
    chain: bytes
    recorded: int
    first_setback: int | None


def is_sender(value: Any) -> bool:
    return value is False or is_text(value)


def is_slots(value: Any) -> bool:
    return type(value) is list and len(value) in (1, 2) and all(map(is_positive, value))


def is_sealed(value: Any) -> bool:
    return type(value) is bytes and len(value) > NONCE_AND_TAG_BYTES


def is_command_id(value: Any) -> bool:
    """Text, or a UUID's 16 bytes and the case of its letters."""
    return is_text(value) or (type(value) is bytes and len(value) == 17 and value[16] in (0, 1))


def is_digest(value: Any) -> bool:
    return type(value) is bytes and len(value) == 16


def is_fields(value: Any) -> bool:
    """A map keyed by field numbers or, in an embedder's event, by property names."""
    return is_map(value) or (type(value) is dict and all(map(is_text, value)))


def is_result(value: Any) -> bool:
    return is_fields(value) or is_sealed(value)


def is_maps(value: Any) -> bool:
    return type(value) is list and all(map(is_map, value))


def is_hashes(value: Any) -> bool:
    return type(value) is list and all(map(is_hash, value))


IN_EVERY_EVENT: dict[int, Test] = {1: is_positive, 2: is_integer, 5: is_text, 6: is_positive, 7: is_fields}
IN_SOME_EVENTS: dict[int, Test] = {3: is_integer, 4: is_sender, 8: is_slots, 9: is_sealed, 10: is_map}
WITH_AN_ID: dict[int, Test] = {1: is_count, 2: is_text, 3: is_command_id, 4: is_digest}


def read_event(content: bytes) -> Event:
    record = fields(decode(content), "record", IN_EVERY_EVENT, IN_SOME_EVENTS)
    require((8 in record) == (9 in record), "has only one of its sealed fields and their slots")
    receipt = _receipt(record[10]) if 10 in record else {}
    slots = record.get(8, []) + receipt.get(5, [])
    return Event(record[1], _recorded(record), slots, receipt.get(1), record[5], record[6], record[7])


def read_lone_receipt(content: bytes) -> Record:
    """A row of `receipts`."""
    value = decode(content)
    if is_map(value) and 11 in value:
        record = fields(value, "record", {1: is_count, 2: is_integer, 11: is_map}, {})
        fields(record[11], "shape", {1: is_text, 2: is_positive, 3: is_maps}, {})
        return Record(record[1], record[2], [], 0)
    record = fields(value, "record", {1: is_count, 2: is_integer, 10: is_map}, {3: is_integer, 4: is_sender})
    receipt = _receipt(record[10])
    require(receipt[1] == 0, f"counts {receipt[1]} events, not 0")
    require(3 in receipt, "has no command id")
    return Record(record[1], _recorded(record), receipt.get(5, []), 0)


def read_head(content: bytes) -> Head:
    head = fields(
        decode(content), "value", {1: is_map, 2: is_hashes, 3: is_hash, 4: is_integer}, {5: is_positive}
    )
    mark = fields(head[1], "first map", {1: is_count, 2: is_hash, 3: is_count}, {})
    return Head(mark[1], mark[2], mark[3], head[2], head[3], recorded=head[4], first_setback=head.get(5))


def _recorded(record: Fields) -> int:
    require(record.get(3) != record[2], "repeats when it was recorded as when it happened")
    return int(record[2])


def _receipt(value: Fields) -> Fields:
    if value.keys() <= {1, 7}:
        return fields(value, "receipt", {1: is_count}, {7: is_positive})
    receipt = fields(value, "receipt", WITH_AN_ID, {5: is_slots, 6: is_result, 7: is_positive})
    require(5 in receipt or type(receipt.get(6)) is not bytes, "has a sealed result and no slots")
    return receipt
