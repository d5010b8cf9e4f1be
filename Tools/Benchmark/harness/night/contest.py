"""One night, which each system runs from the same start and must get right."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..disk import settle, write_lines
from ..limit import time_appending
from ..measure import BenchmarkError, Json, time_process
from ..options import Options
from ..redis import running_redis
from ..sqlite import SQLite
from ..store import Store
from .cells import write_tab_separated
from .outcome import require_same
from .readers import read_redis, read_sqlite, read_store
from .reference import expected_outcome
from .workload import Night


class Script:
    """Commands, in a file for `tally` and in one for the peers."""

    def __init__(self, stem: Path, lines: Iterable[str]) -> None:
        self.json = write_lines(stem.with_suffix(".jsonl"), lines)
        with self.json.open("rb") as file:
            self.commands: list[Json] = list(map(json.loads, file))
        self.cells = write_tab_separated(stem.with_suffix(".tsv"), self.commands)


class Venue:
    """Each system once the audience is in. Every run starts from a copy."""

    def __init__(self, options: Options, folder: Path) -> None:
        self.options = options
        self.folder = folder
        audience = Script(folder / "audience", Night(options.users, 0).audience())
        self.store = Store(options.tally, folder)
        self.store.run(audience.json)
        self.sqlite = SQLite(folder)
        self.sqlite.run(audience.cells)
        with running_redis(folder) as self.redis:
            self.redis.run(audience.cells)

    def room(self, name: str) -> Path:
        """An empty folder, in the place of the last one of that name."""
        folder = self.folder / "runs" / name
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        return folder


class Contest:
    """Each `run_` method gives the seconds of one run, and keeps what it left until the next."""

    store: Store
    sqlite: SQLite
    shared_store: Store | None = None

    def __init__(self, venue: Venue, commands: int, batch: int) -> None:
        night = Night(venue.options.users, commands)
        self.venue, self.batch, self.users, self.length = venue, batch, night.users, night.length
        self.questions = Script(venue.folder / "questions", night.questions())
        self.play = Script(venue.folder / "play", night.play())
        self.expected = expected_outcome(self.questions.commands + self.play.commands)
        self.sends: list[Json] = []

    def run_tally(self) -> float:
        self.store = self._store("tally")
        return self.store.run(self.play.json, self.batch)

    def run_tasks(self, senders: Path, tasks: int) -> float:
        store = self.shared_store = self._store("tasks")
        settle(store.path)
        time_process([senders, store.path, self.play.cells, str(tasks)], store.output)
        self.sends.append(measured := json.loads(store.output.read_text()))
        if measured["sent"] != self.length:
            raise BenchmarkError(f"the tasks sent {measured['sent']:,} of {self.length:,} commands")
        return float(measured["seconds"])

    def run_sqlite(self) -> float:
        self.sqlite = SQLite(self.venue.room("sqlite"), like=self.venue.sqlite)
        self.sqlite.run(self.questions.cells)
        self.sqlite.preallocate_wal()
        return self.sqlite.run(self.play.cells, self.batch)

    def run_redis(self) -> float:
        with running_redis(self.venue.room("redis"), like=self.venue.redis) as redis:
            redis.run(self.questions.cells)
            seconds = redis.run(self.play.cells, self.batch)
            require_same("Redis", read_redis(redis, self.expected.boards), self.expected)
        return seconds

    def run_limit(self) -> float:
        return time_appending(self.store, self.length, self.batch)

    def check(self) -> None:
        """Compares what the last runs left with the reference. Redis is compared while it still runs."""
        require_same("SQLite", read_sqlite(self.sqlite, self.expected.boards), self.expected)
        for name, store in ("tally", self.store), ("`book.send`", self.shared_store):
            if store:
                require_same(name, read_store(store, self.expected.boards, self.users), self.expected)

    def _store(self, name: str) -> Store:
        store = Store(self.venue.options.tally, self.venue.room(name), like=self.venue.store)
        store.run(self.questions.json)
        return store
