"""A writer who posts on the wall all the time, and how long a rebuild holds them up."""

import itertools
import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..disk import settle
from ..measure import BenchmarkError, Json
from ..store import Store
from ..table import Table
from .workload import SHOW, STARTS, timestamp

POSTS_WHILE_IDLE = 500
POSTS_AFTER_THE_SWITCH = 10
WALL: Json = {"query": "feed", "feed": f"wall:{SHOW}"}
POST: Json = {"command": "post.publish", "at": timestamp(STARTS), "feed": WALL["feed"], "text": "Encore!"}


class Writer:
    """A `tally run -` that is sent one post at a time, each once the one before is durable."""

    def __init__(self, process: subprocess.Popen[bytes], users: list[str]) -> None:
        assert process.stdin and process.stdout
        self.posts = 0
        self._input, self._output = process.stdin, process.stdout
        self._users = itertools.cycle(users)

    def post(self) -> float:
        line = json.dumps(POST | {"actor": next(self._users)}).encode() + b"\n"
        started = time.perf_counter()
        self._input.write(line)
        self._input.flush()
        answer = self._output.readline()
        seconds = time.perf_counter() - started
        if not answer or json.loads(answer)["ok"] is not True:
            raise BenchmarkError(f"the writer was answered {answer!r}")
        self.posts += 1
        return seconds


@contextmanager
def writer_of(store: Store, users: list[str]) -> Iterator[Writer]:
    """Fails unless every post that was accepted is on the wall afterwards."""
    [before] = store.ask([WALL])
    call: list[str | Path] = [store.tally, "run", "-", "--store", store.path]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield (writer := Writer(process, users))
    [after] = store.ask([WALL])
    if (gained := after["total"] - before["total"]) != writer.posts:
        raise BenchmarkError(f"{writer.posts:,} posts were accepted, and the wall gained {gained:,}")


def rebuild_beside(writer: Writer, store: Store) -> tuple[float, list[float]]:
    """The seconds that a rebuild takes, and each of the writer's waits until it uses the new views."""
    waits = []
    started = time.perf_counter()
    with subprocess.Popen([store.tally, "rebuild", "--store", store.path], stderr=subprocess.PIPE) as rebuild:
        while rebuild.poll() is None:
            waits.append(writer.post())
        seconds = time.perf_counter() - started
        if rebuild.returncode != 0:
            raise BenchmarkError(f"the rebuild failed: {rebuild.communicate()[1].decode()}")
    return seconds, waits + [writer.post() for _ in range(POSTS_AFTER_THE_SWITCH)]


def waits_beside_a_rebuild(store: Store, users: list[str]) -> Table:
    table = Table(
        f"Milliseconds that a writer waits for one post at a time, at {store.position():,} events (one run):",
        ["Beside", "Seconds", "Posts", "p50", "p99", "Longest"],
    )

    def add(name: str, seconds: float, waits: list[float]) -> None:
        figures = statistics.median(waits), sorted(waits)[len(waits) * 99 // 100], max(waits)
        table.add(name, f"{seconds:.1f}", len(waits), *(f"{1000 * each:.1f}" for each in figures))

    with writer_of(store, users) as writer:
        writer.post()  # This one waits for the process to start.
        settle(store.path)
        idle = [writer.post() for _ in range(POSTS_WHILE_IDLE)]
        add("Nothing", sum(idle), idle)
        add("A rebuild", *rebuild_beside(writer, store))
    return table
