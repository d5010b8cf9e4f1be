"""A scratch SQLite database, driven through the C program in Peers/SQLite."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .disk import bytes_on_disk, copy, settle
from .measure import require_accepted, time_process
from .programs import compiled

MEBIBYTE = 1 << 20


class SQLite:
    """A new database in `folder`, or a copy of `like`. What the last call printed is in the file `output`."""

    def __init__(self, folder: Path, like: "SQLite | None" = None) -> None:
        self.path = folder / "peer.sqlite"
        self.output = folder / "peer.output"
        if like:
            like.checkpoint()
            copy(like.path, self.path)

    def time(self, *arguments: str | Path) -> float:
        settle(self.path.parent)
        return time_process([compiled("SQLite"), self.path, *arguments], self.output)

    def run(self, commands: Path, batch: int = 1000) -> float:
        """The seconds that a file of tab-separated lines takes. Every line must be accepted."""
        seconds = self.time("run", commands, str(batch))
        require_accepted(commands, self.output)
        return seconds

    def connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.path))

    def checkpoint(self) -> None:
        with self.connect() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def preallocate_wal(self) -> None:
        """Leaves an empty WAL of full length, as a server has that has been running for a while.

        Overwriting a file is flushed faster than growing one. SQLite reads zeros as no frames.
        """
        self.checkpoint()
        with Path(f"{self.path}-wal").open("wb") as wal:
            wal.writelines(bytes(MEBIBYTE) for _ in range(256))

    def sizes(self) -> dict[str, int]:
        self.checkpoint()
        return {"SQLite": bytes_on_disk(self.path)}
