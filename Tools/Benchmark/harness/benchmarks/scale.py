"""Costs in a store with ten times the users and events, and the heap of what goes through its whole log.

`--events N` sets the size of the large store. Each store has a user for every ten events.
"""

import itertools
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..disk import write_lines
from ..measure import BenchmarkError, Json, count_in_lines, heap_bytes, in_turns, progress, time_process
from ..night.workload import SHOW, Night
from ..night.writer import WALL, waits_beside_a_rebuild
from ..options import Options
from ..store import Store, write_json_lines
from ..table import Goal, Table

BOARD = f"show:{SHOW}"
COMMANDS, RANKS, PAGES, STARTS = 40_000, 50_000, 5000, 21
FILLING_BATCH = 20_000
WHOLE_LOG = ("rebuild", "audit verify", "audit replay", "export --user user-0")


class Community:
    """A store with a night of about `events` events, whose last stretches are left to be timed."""

    def __init__(self, options: Options, folder: Path, events: int, background: Executor) -> None:
        folder.mkdir()
        self.folder, self.events = folder, events
        self.store = Store(options.tally, folder)
        self.stretch = options.commands or min(COMMANDS, options.events // 100)
        left = options.runs * self.stretch
        # Each user's arrival takes four events.
        night = Night(events // 10, events * 6 // 10 + left)
        self.users = night.users
        self.posts = 0
        play = night.play()
        parts = [
            itertools.chain(night.audience(), night.questions()),
            itertools.islice(play, night.length - left),
        ]
        parts += [itertools.islice(play, self.stretch) for _ in range(options.runs)]
        self._files = [
            background.submit(write_lines, folder / f"{n}.jsonl", part) for n, part in enumerate(parts)
        ]

    def fill(self) -> None:
        seconds = self._run_next(FILLING_BATCH) + self._run_next(FILLING_BATCH)
        progress(f"{self.events:,} events went in, in {seconds:.0f} s")

    def command(self) -> float:
        return self._run_next(1000) / self.stretch

    def rank(self) -> float:
        return self._each({"query": "rank", "board": BOARD}, "user", RANKS)

    def page(self) -> float:
        return self._each(WALL, "actor", PAGES)

    def start(self) -> float:
        call: list[str | Path] = [self.store.tally, "query", "rank", "--board", BOARD, "--user", "user-0"]
        call += ["--store", self.store.path]
        return statistics.median(time_process(call, self.store.output) for _ in range(STARTS))

    def answers(self) -> list[Json]:
        """The wall, which must have every post, and the top of two boards."""
        boards: list[Json] = [{"query": "leaderboard", "board": b, "limit": 1000} for b in (BOARD, "health")]
        answers = self.store.ask([WALL, *boards])
        if answers[0]["total"] != self.posts:
            raise BenchmarkError(f"the wall has {answers[0]['total']:,} of {self.posts:,} posts")
        return answers

    def _run_next(self, batch: int) -> float:
        file = self._files.pop(0).result()
        seconds = self.store.run(file, batch)
        self.posts += count_in_lines(file, b'"post.publish"')[0]
        file.unlink()
        self.store.output.unlink()
        return seconds

    def _each(self, query: Json, field: str, count: int) -> float:
        """The seconds of a query, among so many for random users."""
        users = random.Random(1).choices(self.users, k=min(count, 5 * self.stretch))
        queries = write_json_lines(self.folder / "asked.jsonl", (query | {field: user} for user in users))
        return self.store.run(queries) / len(users)


def costs(small: Community, large: Community, runs: int) -> Iterator[Table | Goal]:
    table = Table(
        f"Microseconds, by the size of the store (median of {runs}):",
        ["Work", *(f"{len(each.users):,} users, {each.events:,} events" for each in (small, large))],
    )
    works: dict[str, Callable[[Community], float]] = {
        "A command": Community.command,
        "A rank": Community.rank,
        "A feed page": Community.page,
        "A start of the CLI": Community.start,
    }
    for work, measure in works.items():
        seconds = in_turns(runs, work, {"small": partial(measure, small), "large": partial(measure, large)})
        table.add(work, *(f"{1e6 * each:,.1f}" for each in seconds.values()))
        yield Goal(
            f"{work} at {large.events:,} events",
            seconds["large"] / seconds["small"],
            "at most",
            2,
            "times that at a tenth",
        )
    yield table


def rebuilds(small: Community, large: Community) -> Iterator[Table | Goal]:
    table = Table("A full rebuild (one run):", ["Events", "Events a second"])
    rates = [each.store.position() / each.store.time("rebuild") for each in (small, large)]
    for community, rate in zip((small, large), rates, strict=True):
        table.add(community.store.position(), rate)
    yield table
    yield Goal(
        f"A rebuild at {large.events:,} events",
        rates[1] / rates[0],
        "at least",
        0.5,
        "times the rate at a tenth",
    )


def peak_heaps(store: Store) -> dict[str, int]:
    """Runs all of `WHOLE_LOG` at once, since only memory is measured, and looks 100 times a second."""
    peaks = dict.fromkeys(WHOLE_LOG, 0)
    started = time.perf_counter()
    with ExitStack() as stack:
        running = {}
        for work in WHOLE_LOG:
            output = stack.enter_context((store.path.parent / work).open("wb"))
            call: list[str | Path] = [store.tally, *work.split(), "--store", store.path]
            running[work] = stack.enter_context(subprocess.Popen(call, stdout=output, stderr=output))
            stack.callback(running[work].kill)
        while running:
            for work, process in list(running.items()):
                peaks[work] = max(peaks[work], heap_bytes(process.pid))
                if process.poll():
                    said = (store.path.parent / work).read_text()[-500:]
                    raise BenchmarkError(f"`tally {work}` ended with status {process.returncode}: {said}")
                if process.returncode == 0:
                    progress(f"{work} ended after {time.perf_counter() - started:.0f} s")
                    del running[work]
            time.sleep(0.01)
    return peaks


def heaps(large: Community) -> Iterator[Goal]:
    before = large.answers()
    for work, peak in peak_heaps(large.store).items():
        name = work.partition(" --")[0]
        yield Goal(f"Heap of `{name}` at {large.events:,} events", peak / 2**20, "under", 512, "MiB")
    if large.answers() != before:
        raise BenchmarkError("the answers changed with the rebuild")


def recovery(small: Community) -> Table:
    store, before = small.store, small.answers()
    store.time("snapshot", "create")
    shutil.rmtree(store.path / "views")
    table = Table(
        "The first query after the views are lost, from a fresh snapshot (one run):", ["Events", "Seconds"]
    )
    table.add(store.position(), f"{store.time('query', 'feed', '--feed', WALL['feed']):.2f}")
    if small.answers() != before:
        raise BenchmarkError("the answers changed with the recovery")
    return table


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    # One thread writes the files in order, while the earlier ones go in.
    with ThreadPoolExecutor(1) as background:
        small = Community(options, scratch / "small", options.events // 10, background)
        large = Community(options, scratch / "large", options.events, background)
        small.fill()
        large.fill()
    yield from costs(small, large, options.runs)
    yield from rebuilds(small, large)
    yield recovery(small)
    yield waits_beside_a_rebuild(small.store, small.users)
    shutil.rmtree(small.folder)
    yield from heaps(large)
