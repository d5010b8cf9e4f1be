"""Reads the log's LMDB environment, also while others append to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import lmdb

from .encoding import checked_content, decode, is_positive, is_text, number_key, text_key
from .faults import Fault, require
from .records import read_head

FORMAT = 1
DATABASES = ("meta", "events", "receipts", "tree")

# While a read transaction lasts, writers cannot use freed pages again, and the file grows.
ROWS_IN_A_TRANSACTION = 4096


class Log:
    """The log up to its length when it was opened. Those rows never change."""

    def __init__(self, environment: lmdb.Environment) -> None:
        self._environment = environment
        self._databases = {name: environment.open_db(name.encode(), create=False) for name in DATABASES}
        with environment.begin() as transaction:
            self.counts = {name: transaction.stat(db)["entries"] for name, db in self._databases.items()}
            self._meta = dict(transaction.cursor(self._databases["meta"]))

        with self._meta_row("format") as content:
            found = decode(content)
            require(is_positive(found) and found == FORMAT, f"is {found!r}, and only {FORMAT} is known")
        with self._meta_row("store") as content:
            self.store: str = decode(content)
            require(is_text(self.store), "is not text")
        with self._meta_row("types") as content:
            self.types: dict[str, int] = decode(content)
            require(_is_versions(self.types), "is not a map from types to versions")
        with self._meta_row("head") as content:
            self.head = read_head(content)

    def row(self, database: str, key: bytes) -> bytes | None:
        with self._environment.begin(db=self._databases[database]) as transaction:
            row = transaction.get(key)
            return None if row is None else bytes(row)

    def numbered_rows(self, database: str, count: int) -> Iterator[tuple[int, bytes]]:
        """The rows from 1 to `count`, up to the first that is missing."""
        for first in range(1, count + 1, ROWS_IN_A_TRANSACTION):
            numbers = range(first, min(first + ROWS_IN_A_TRANSACTION, count + 1))
            with self._environment.begin(db=self._databases[database]) as transaction:
                cursor = transaction.cursor()
                rows = dict(islice(cursor, len(numbers))) if cursor.set_range(number_key(first)) else {}
            for number in numbers:
                # A stray key in the range can push a row out of this batch, so look it up singly too.
                row = rows.get(number_key(number)) or self.row(database, number_key(number))
                if row is None:
                    raise Fault(f"{database}: row {number} is missing, and the head counts {count}")
                yield number, bytes(row)

    @contextmanager
    def _meta_row(self, name: str) -> Iterator[bytes]:
        try:
            require(text_key(name) in self._meta, "is missing")
            yield checked_content(bytes(self._meta[text_key(name)]))
        except Fault as fault:
            raise Fault(f"meta: the row '{name}' {fault}") from fault


def _is_versions(value: Any) -> bool:
    return type(value) is dict and all(map(is_text, value)) and all(map(is_positive, value.values()))


@contextmanager
def open_log(folder: Path) -> Iterator[Log]:
    """Opens the log read-only. It registers in LMDB's reader table, if there is a lock file."""
    lock = os.access(folder / "lock.mdb", os.W_OK)
    try:
        with lmdb.open(str(folder), readonly=True, create=False, lock=lock, max_dbs=len(DATABASES)) as opened:
            yield Log(opened)
    except lmdb.Error as error:
        raise Fault(f"log: LMDB cannot read it: {error}") from error
