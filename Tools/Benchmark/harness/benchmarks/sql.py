"""Counting events by type and day in `tally sql`, beside `tally log --json` piped to jq.

`--commands N` sets the size of the store, which is about 1,000,000 events by default.
"""

import itertools
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..disk import write_lines
from ..measure import BenchmarkError, in_turns, peak_heap, time_process
from ..night.workload import Night
from ..options import Options
from ..store import Store
from ..table import Goal, Table

EVENTS = 1_000_000
COUNT = "SELECT type, date(at) AS day, count(*) AS events FROM events GROUP BY type, day"
COUNT_IN_JQ = 'reduce inputs as $event ({}; .[$event.type + " " + $event.at[:10]] += 1)'
LOOK_UPS = {
    "One rare type": ("sql", "SELECT count(*) FROM events WHERE type = 'question.closed'"),
    "One minute of 240": (
        "sql",
        "SELECT count(*) FROM events WHERE at BETWEEN '2026-03-02 20:00' AND '2026-03-02 20:01'",
    ),
    "The last ten events": ("sql", "SELECT * FROM events ORDER BY position DESC LIMIT 10"),
    "One user's export": ("export", "--user", "user-0"),
    "A search of all posts": (
        "sql",
        "SELECT count(*) FROM events WHERE type = 'post.published' AND data ->> 'text' LIKE '%encore%'",
    ),
}


def filled_store(options: Options, scratch: Path) -> Store:
    size = options.commands or EVENTS
    users = max(1, min(options.users, size // 20))
    # Each user's arrival takes four events.
    night = Night(users, max(1, size - 4 * users))
    lines = write_lines(
        scratch / "night.jsonl", itertools.chain(night.audience(), night.questions(), night.play())
    )
    store = Store(options.tally, scratch)
    store.run(lines, batch=20_000)
    lines.unlink()
    return store


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    store = filled_store(options, scratch)
    events, from_jq = store.position(), scratch / "jq.output"
    pipe = 'set -o pipefail; "$0" log --json --store "$1" | jq -n "$2"'
    seconds = in_turns(
        options.runs,
        "Counting",
        {
            "`tally sql`": partial(store.time, "sql", COUNT, "--json"),
            "`tally log --json` and jq": partial(
                time_process, ["bash", "-c", pipe, store.tally, store.path, COUNT_IN_JQ], from_jq
            ),
        },
    )
    rows = map(json.loads, store.output.read_text().splitlines())
    counts = {f"{row['type']} {row['day']}": row["events"] for row in rows}
    if counts != json.loads(from_jq.read_text()) or sum(counts.values()) != events:
        raise BenchmarkError(f"SQL and jq do not agree on {events:,} events: SQL has {counts}")
    in_sql, in_jq = seconds.values()

    table = Table(f"Among {events:,} events (median of {options.runs}):", ["Work", "Milliseconds"])
    for way, each in seconds.items():
        table.add(f"Counting by type and day, with {way}", 1000 * each)
    look_ups = {work: partial(store.time, *call) for work, call in LOOK_UPS.items()}
    for work, each in in_turns(options.runs, "Looking up", look_ups).items():
        table.add(work, 1000 * each)
    yield table
    yield Goal(f"Counting {events:,} events in SQL", in_jq / in_sql, "at least", 3, "times jq")
    # The heap is sampled in a run of its own, since sampling takes time from it.
    heap = peak_heap(store.tally, "sql", COUNT, "--store", store.path)
    yield Goal(f"Heap of `sql` at {events:,} events", heap / 2**20, "under", 64, "MiB")
