"""Checkpoints and proofs, as `tally audit` prints them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .encoding import is_count, is_text
from .faults import UsageError

# A record may hold a command of 1 MiB, and a proof spells it in hexadecimal.
MOST_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Checkpoint:
    store: str
    position: int
    root: bytes


@dataclass(frozen=True)
class Proof:
    position: int
    record: bytes
    path: list[bytes]
    tree: Checkpoint


def read_checkpoint(path: Path) -> Checkpoint:
    with _document(path, "checkpoint") as found:
        # A proof has the same fields, but its root is not the one at its position.
        if "record" in found:
            raise ValueError("it is a proof")
        return Checkpoint(_store(found), _count(found, "position"), _hash(found["root"], "root"))


def read_proof(path: Path) -> Proof:
    with _document(path, "prove") as found:
        tree = Checkpoint(_store(found), _count(found, "size"), _hash(found["root"], "root"))
        if type(found["path"]) is not list:
            raise ValueError("'path' is not a list")
        hashes = [_hash(each, "path") for each in found["path"]]
        return Proof(_count(found, "position"), _bytes(found["record"], "record"), hashes, tree)


@contextmanager
def _document(path: Path, verb: str) -> Iterator[dict[str, Any]]:
    wrong = f"{path} is not what 'tally audit {verb}' prints"
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise ValueError("it is too large")
        found = json.loads(text)
        if type(found) is not dict:
            raise ValueError("it is not a JSON object")
        yield found
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise UsageError(f"{wrong}: it has no {error}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{wrong}: {error}") from error


def _store(found: dict[str, Any]) -> str:
    if not is_text(found["store"]):
        raise ValueError("'store' is not text")
    return str(found["store"])


def _count(found: dict[str, Any], name: str) -> int:
    if not is_count(found[name]):
        raise ValueError(f"'{name}' is not a whole number")
    return int(found[name])


def _bytes(value: Any, name: str) -> bytes:
    try:
        return bytes.fromhex(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"'{name}' is not hexadecimal") from error


def _hash(value: Any, name: str) -> bytes:
    if len(found := _bytes(value, name)) != 32:
        raise ValueError(f"'{name}' has a hash of {len(found)} bytes, not 32")
    return found
