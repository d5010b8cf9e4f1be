"""Durable commands through 1 and 3 nodes of a book in PostgreSQL, and how far a follower lags."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from ..disk import settle, write_lines
from ..measure import BenchmarkError, in_turns, require_accepted, time_process
from ..night.outcome import require_same
from ..night.readers import read_store
from ..night.reference import expected_outcome
from ..night.workload import Night
from ..options import Options
from ..postgres import database
from ..store import Store
from ..table import Goal, Table
from .show_night import default_commands

EMBEDDED, ONE, THREE = "Embedded", "1 node", "3 nodes"
# Commands a commit, and commits a second, at which the lag is measured.
PACES = [(1, 100), (100, 50)]


class Books:
    """Copies of one store whose audience is in, each with the night's questions."""

    def __init__(self, options: Options, folder: Path, url: str) -> None:
        self._folder, self._url, self._numbers = folder, url, count()
        self._audience = Store(options.tally, folder)
        self._audience.run(write_lines(folder / "audience.jsonl", Night(options.users, 0).audience()))

    def embedded(self, night: Night) -> Store:
        """In the place of the stores before it."""
        shutil.rmtree(self._folder / "runs", ignore_errors=True)
        store = self._copy(self._audience)
        store.run(write_lines(self._folder / "questions.jsonl", night.questions()))
        return store

    def nodes(self, night: Night, number: int) -> list[Store]:
        first = self.embedded(night)
        first.time("move", "--log", self._url, "--book", f"night-{next(self._numbers)}")
        return [first, *(self._copy(first) for _ in range(number - 1))]

    def _copy(self, store: Store) -> Store:
        room = self._folder / "runs" / str(next(self._numbers))
        room.mkdir(parents=True)
        return Store(store.tally, room, like=store)


def shares(lines: Sequence[str], number: int) -> list[list[str]]:
    """Equal parts that may run side by side. The quiz must keep its order, so all of it is in the first."""
    is_quiz = [line.startswith(('{"command":"quiz.', '{"command":"question.')) for line in lines]
    parts: list[list[str]] = [[] for _ in range(number)]
    for line, stays in zip(lines, is_quiz, strict=True):
        (parts[0] if stays else min(parts, key=len)).append(line)
    return parts


def write(stores: Sequence[Store], lines: Sequence[str], batch: int) -> float:
    """The seconds until the last of the stores has ended its share of the lines."""
    files = [
        write_lines(store.path.with_name("play.jsonl"), share)
        for store, share in zip(stores, shares(lines, len(stores)), strict=True)
    ]

    def run(store: Store, file: Path) -> float:
        return time_process(
            [store.tally, "run", file, "--batch", str(batch), "--store", store.path], store.output
        )

    settle(stores[0].path.parents[1])
    started = time.perf_counter()
    with ThreadPoolExecutor(len(stores)) as threads:
        list(threads.map(run, stores, files))
    seconds = time.perf_counter() - started
    for store, file in zip(stores, files, strict=True):
        require_accepted(file, store.output)
    return seconds


def rates(books: Books, options: Options, batch: int) -> tuple[int, dict[str, float]]:
    night = Night(options.users, options.commands or default_commands(batch))
    lines = list(night.play())
    expected = expected_outcome([json.loads(line) for line in [*night.questions(), *lines]])

    def contest(name: str, number: int) -> float:
        stores = books.nodes(night, number) if number else [books.embedded(night)]
        seconds = write(stores, lines, batch)
        require_same(name, read_store(stores[-1], expected.boards, night.users), expected)
        for store in stores:
            store.position()
        if len({store.output.read_text() for store in stores}) > 1:
            raise BenchmarkError("the nodes end with different roots")
        return seconds

    tasks = {name: partial(contest, name, number) for name, number in [(EMBEDDED, 0), (ONE, 1), (THREE, 3)]}
    seconds = in_turns(options.runs, f"{batch:,} a commit", tasks)
    return len(lines), {name: len(lines) / each for name, each in seconds.items()}


def lags(books: Books, options: Options, size: int, per_second: int) -> list[float]:
    """For each commit, the seconds from its acknowledgement until a query on another node has seen it."""
    night = Night(options.users, options.commands or 10 * size * per_second)
    lines, found = list(night.play()), []
    with ExitStack() as stack:
        writer, follower = (stack.enter_context(conversation(store)) for store in books.nodes(night, 2))
        glance = ['{"query":"users","limit":1}\n']
        follower.position_after(glance)
        started = time.perf_counter()
        for number, first in enumerate(range(0, len(lines), size)):
            time.sleep(max(0, started + number / per_second - time.perf_counter()))
            position = writer.position_after(lines[first : first + size])
            acknowledged = time.perf_counter()
            while follower.position_after(glance) < position:
                if time.perf_counter() > acknowledged + 60:
                    raise BenchmarkError(f"the follower has not reached position {position}")
                time.sleep(0.0002)
            found.append(time.perf_counter() - acknowledged)
    return found


class Conversation:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout

    def position_after(self, lines: Sequence[str]) -> int:
        self._input.write("".join(lines))
        self._input.flush()
        answers = [self._output.readline() for _ in lines]
        if wrong := [answer for answer in answers if not answer.startswith('{"ok":true')]:
            raise BenchmarkError(f"a node has answered {wrong[0]!r}")
        return int(json.loads(answers[-1])["position"])


@contextmanager
def conversation(store: Store) -> Iterator[Conversation]:
    call = [str(store.tally), "run", "-", "--store", str(store.path)]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield Conversation(process)


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    with database() as url:
        books = Books(options, scratch, url)
        table = Table(
            f"Commands a second, with {options.users:,} users, on one machine (median of {options.runs}):",
            ["A commit", "Commands", EMBEDDED, ONE, THREE],
        )
        for batch in options.batches or [1, 64, 1000]:
            commands, rate = rates(books, options, batch)
            table.add(batch, commands, *rate.values())
            if batch == 1000:
                yield Goal(
                    "One node, 1,000 a commit", rate[ONE] / rate[EMBEDDED], "at least", 0.5, "times embedded"
                )
        yield table

        table = Table(
            "Milliseconds from a commit's acknowledgement until a query on another node has seen it:",
            ["Commands at once", "Times a second", "Median", "99th percentile", "Longest"],
        )
        for size, per_second in PACES:
            found = sorted(lags(books, options, size, per_second))
            spans = statistics.median(found), found[len(found) * 99 // 100], found[-1]
            table.add(size, per_second, *(f"{1000 * span:.1f}" for span in spans))
        yield table
