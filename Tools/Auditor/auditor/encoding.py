"""Keys, checked rows and CBOR values."""

import io
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

import cbor2

from .faults import Fault, require
from .merkle import leaf

CHECKSUM_BYTES = 8

Fields = dict[int, Any]
Test = Callable[[Any], bool]


def number_key(number: int) -> bytes:
    length = (number.bit_length() + 7) // 8
    return bytes([0x80 + length]) + number.to_bytes(length)


def text_key(text: str) -> bytes:
    return text.encode() + b"\0"


def checked_content(row: bytes) -> bytes:
    content = row[CHECKSUM_BYTES:]
    require(row[:CHECKSUM_BYTES] == leaf(content)[:CHECKSUM_BYTES], "does not match its checksum")
    return content


class _NoTags(Mapping[int, Any]):
    """Replaces cbor2's tag decoders, and refuses every tag."""

    def __getitem__(self, tag: int) -> NoReturn:
        raise ValueError(f"tag {tag}")

    def __iter__(self) -> Iterator[int]:
        return iter(())

    def __len__(self) -> int:
        return 0


def decode(content: bytes) -> Any:
    stream = io.BytesIO(content)
    try:
        value = cbor2.CBORDecoder(
            stream, semantic_decoders=_NoTags(), allow_indefinite=False, allow_duplicate_keys=False
        ).decode()
    except cbor2.CBORDecodeError as error:
        raise Fault(f"is not CBOR with definite lengths and no tags ({error})") from error
    require(stream.tell() == len(content), "has bytes after its value")
    return value


def fields(value: Any, name: str, required: Mapping[int, Test], optional: Mapping[int, Test]) -> Fields:
    """A map that has all the required keys, no unknown one, and values that pass their tests."""
    if not is_map(value):
        raise Fault(f"has no map with integer keys as its {name}")
    for key in required:
        if key not in value:
            raise Fault(f"lacks key {key} of its {name}")
    for key, item in value.items():
        test = required.get(key) or optional.get(key)
        if test is None:
            raise Fault(f"has a key {key} that does not belong in its {name}")
        if not test(item):
            raise Fault(f"has a value of the wrong form at key {key} of its {name}")
    return dict(value)


# These compare types exactly, since Python takes a Boolean for an integer.
def is_integer(value: Any) -> bool:
    return type(value) is int


def is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def is_positive(value: Any) -> bool:
    return type(value) is int and value > 0


def is_text(value: Any) -> bool:
    return type(value) is str and value != ""


def is_hash(value: Any) -> bool:
    return type(value) is bytes and len(value) == 32


def is_map(value: Any) -> bool:
    return type(value) is dict and all(type(key) is int for key in value)
