"""Plain appends and reads in UmaDB and `eventsourcing`, beside `tally`, which has only whole commands."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from ..daemon import daemon, free_port, is_listening
from ..disk import scratch_folder, write_lines
from ..measure import BenchmarkError, count_in_lines, in_turns, time_process
from ..night.workload import Night
from ..options import Options
from ..programs import PEERS, installed
from ..store import Store
from ..table import Table

MOST_USERS = 1000
UMADB_SETTINGS = ("--page-cache-max-mb", "256", "--read-method", "mmap")


class Appends:
    """Each method gives the seconds to append a night's play, and adds those to read it back to `reads`."""

    def __init__(self, options: Options, scratch: Path, batch: int) -> None:
        commands = options.commands or min(50_000, max(1000, 300 * batch))
        night = Night(min(MOST_USERS, options.users), commands)
        self.tally, self.batch, self.length = options.tally, batch, night.length
        self.set_up = write_lines(
            scratch / "set-up.jsonl", itertools.chain(night.audience(), night.questions())
        )
        self.play = write_lines(scratch / "play.jsonl", night.play())
        self.reads: defaultdict[str, list[float]] = defaultdict(list)

    def to_tally(self) -> float:
        with scratch_folder() as folder:
            store = Store(self.tally, folder)
            store.run(self.set_up)
            first = store.position() + 1
            seconds = store.run(self.play, self.batch)
            self.reads["tally"].append(store.time("log", "--json", "--from", str(first)))
            if (listed := count_in_lines(store.output, b"\n")[0]) != self.length:
                raise BenchmarkError(f"tally listed {listed:,} of {self.length:,} events")
            return seconds

    def to_umadb(self) -> float:
        with scratch_folder() as folder:
            port = free_port()
            call: list[str | Path] = [installed("umadb"), "--listen", f"127.0.0.1:{port}", *UMADB_SETTINGS]
            with daemon([*call, "--db-path", folder / "uma.db"], folder / "log", lambda: is_listening(port)):
                return self._drive("umadb", f"http://127.0.0.1:{port}", folder)

    def to_eventsourcing(self) -> float:
        with scratch_folder() as folder:
            return self._drive("eventsourcing", folder / "events.sqlite", folder)

    def _drive(self, name: str, place: str | Path, folder: Path) -> float:
        output = folder / "output"
        time_process(
            [installed("python"), PEERS / "event_stores.py", name, place, self.play, str(self.batch)], output
        )
        seconds = json.loads(output.read_text())
        self.reads[name].append(seconds["read"])
        return float(seconds["append"])


def run(options: Options, scratch: Path) -> Iterator[Table]:
    table = Table(
        f"Events a second (median of {options.runs}):",
        ["Work", "Events", "`tally`", "UmaDB", "`eventsourcing`"],
    )
    for batch in options.batches or (1, 64, 1000):
        night = Appends(options, scratch, batch)
        systems: dict[str, Callable[[], float]] = {
            "tally": night.to_tally,
            "umadb": night.to_umadb,
            "eventsourcing": night.to_eventsourcing,
        }
        seconds = in_turns(options.runs, f"{batch:,} a commit", systems)
        table.add(
            f"Appending, {batch:,} a commit",
            night.length,
            *(night.length / each for each in seconds.values()),
        )
    table.add(
        "Reading them in order", night.length, *(night.length / median(night.reads[name]) for name in systems)
    )
    yield table
