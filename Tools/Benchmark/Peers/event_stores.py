"""Appends the lines of a file to an event store and reads them back. Prints the seconds of each, as JSON.

    event_stores.py umadb URL FILE BATCH
    event_stores.py eventsourcing DATABASE FILE BATCH

The events are made before the clock starts. This runs in an environment with requirements.txt.
"""

import json
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import umadb  # type: ignore[import-not-found]
from eventsourcing import persistence, sqlite  # type: ignore[import-not-found]

PAGE = 5000


class UmaDB:
    """Its server flushes before it acknowledges."""

    def __init__(self, url: str) -> None:
        self.client = umadb.Client(url, batch_size=PAGE)

    def event(self, kind: str, number: int, data: bytes) -> Any:
        return umadb.Event(kind, data)

    def append(self, events: list[Any]) -> None:
        self.client.append(events)

    def read(self) -> list[bytes]:
        return [each.event.data for each in self.client.read()]


class EventSourcing:
    """The library's recorder on SQLite, below its aggregates. All events are of one stream."""

    def __init__(self, path: str) -> None:
        self.stream = uuid.uuid4()
        datastore = sqlite.SQLiteDatastore(path)
        self.recorder = sqlite.SQLiteApplicationRecorder(datastore)
        self.recorder.create_table()
        with datastore.transaction(commit=False) as cursor:
            cursor.execute("PRAGMA synchronous")
            if cursor.fetchone()[0] < 2:
                sys.exit("This Python's SQLite does not flush each commit.")

    def event(self, kind: str, number: int, data: bytes) -> Any:
        return persistence.StoredEvent(self.stream, number, kind, data)

    def append(self, events: list[Any]) -> None:
        self.recorder.insert_events(events)

    def read(self) -> list[bytes]:
        found: list[bytes] = []
        while page := self.recorder.select_notifications(len(found) + 1, PAGE):
            found += [each.state for each in page]
        return found


def main(name: str, place: str, file: str, batch: str) -> None:
    store = UmaDB(place) if name == "umadb" else EventSourcing(place)
    lines = Path(file).read_bytes().splitlines()
    events = [store.event(json.loads(line)["command"], number, line) for number, line in enumerate(lines)]
    size = int(batch)
    started = time.perf_counter()
    for first in range(0, len(events), size):
        store.append(events[first : first + size])
    appended = time.perf_counter()
    found = store.read()
    read = time.perf_counter()
    if found != lines:
        sys.exit(f"{name} gave back other events than it was given.")
    print(json.dumps({"append": appended - started, "read": read - appended}))


if __name__ == "__main__":
    main(*sys.argv[1:])
