"""One member overloads writes, queries and streams inside the default limits, while others are timed.

`--seconds` sets how long they keep it up. A `--users` below 20,000 shrinks what they have stored beforehand.
"""

import itertools
import json
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import Event

from ..audience import PATIENCE, Server, serving
from ..costs.community import place, samples, task
from ..measure import BenchmarkError, Json, heap_bytes
from ..options import Options
from ..store import Store, write_json_lines
from ..table import Goal, Table

SECONDS, FULL_SIZE = 20, 20_000
STREAMS, UNREAD, HUNG_UP = 32, 600, 100
# The pause between two requests of one of the others, which keeps them inside the rate limits.
PAUSE = 0.025
LONG_TEXT = "x" * 16_000
SLOWEST_SORT = "tasks?list=inventory&sort=pomodoros"


class Caller:
    """A logged-in user at a loopback address of their own, so that no two share a rate limit."""

    def __init__(self, server: Server, login: Json, number: int) -> None:
        self.port, self.address = server.port, f"127.0.0.{number + 2}"
        self.feed = f"user:{login['user']}"
        self.headers = {"Authorization": f"Bearer {login['token']}"}

    def connect(self) -> "closing[HTTPConnection]":
        return closing(HTTPConnection("127.0.0.1", self.port, PATIENCE, (self.address, 0)))

    def send(self, connection: HTTPConnection, path: str, body: str | None = None) -> None:
        connection.request("POST" if body else "GET", f"/v1/{path}", body, self.headers)

    def call(self, connection: HTTPConnection, path: str, body: str | None = None) -> int:
        self.send(connection, path, body)
        response = connection.getresponse()
        response.read()
        return response.status


class Hog:
    """The member who does the worst. Each of `loads` goes on until `stop` is set."""

    def __init__(self, caller: Caller, size: int, stop: Event) -> None:
        self.caller, self.stop = caller, stop
        self.statuses: dict[str, Counter[int]] = {}
        start = datetime.now(UTC) - timedelta(days=30)
        uploads = [
            json.dumps({"source": f"watch {n}", "samples": samples(start, size // 4, minutes=8, seed=n)})
            for n in range(4)
        ]
        move = {"command": "task.move", "list": "inventory", "before": "t1"}
        moves = "\n".join(json.dumps(move | {"task": f"t{2 + n % 7}"}) for n in range(min(1000, size)))
        post = json.dumps({"command": "post.publish", "feed": caller.feed, "text": LONG_TEXT})
        near = "queries/places-near?lat=40&lon=-3&meters=900000&limit=1000&search=a+e+1"
        self.loads: list[Callable[[], None]] = [
            *(partial(self.repeat, "Uploads of samples", "commands/samples.record", u) for u in uploads),
            *[partial(self.repeat, "Batches of moves", "batch", moves)] * 2,
            partial(self.repeat, "Batches of long posts", "batch", "\n".join([post] * 60)),
            *(partial(self.repeat, "Sorts", f"queries/{SLOWEST_SORT}&limit={1000 - n}") for n in range(8)),
            *[partial(self.repeat, "Searches of places", near)] * 4,
            self.hold,
            self.hang_up,
        ]

    def repeat(self, what: str, path: str, body: str | None = None) -> None:
        statuses = self.statuses.setdefault(what, Counter())
        with self.caller.connect() as connection:
            while not self.stop.is_set():
                try:
                    status = self.caller.call(connection, path, body)
                except (ConnectionError, HTTPException):
                    # The server may refuse a large body before it has all come, and close.
                    connection.close()
                    status = 0
                statuses[status] += 1
                if status != 200:
                    self.stop.wait(0.1)

    def hold(self) -> None:
        """Opens every stream that is allowed, and asks for the largest pages. It reads none of them."""
        streams = (f"live/{SLOWEST_SORT}&limit={1000 - n}" for n in range(STREAMS))
        pages = (f"queries/feed?feed={self.caller.feed}&limit={1000 - n}" for n in range(UNREAD))
        with ExitStack() as held:
            for path in itertools.chain(streams, pages):
                self.caller.send(held.enter_context(self.caller.connect()), path)
            self.stop.wait()

    def hang_up(self) -> None:
        while not self.stop.wait(2):
            for number in range(HUNG_UP):
                with self.caller.connect() as connection:
                    self.caller.send(connection, f"queries/{SLOWEST_SORT}&limit={number + 1}")


def timed(action: Callable[[], int], stop: Event) -> list[float]:
    """The seconds of each try, which must succeed."""
    seconds: list[float] = []
    while not stop.wait(PAUSE) or len(seconds) < 2:
        started = time.perf_counter()
        if (status := action()) != 200:
            raise BenchmarkError(f"another member's request was answered {status}")
        seconds.append(time.perf_counter() - started)
    return seconds


def write(caller: Caller, stop: Event) -> list[float]:
    post = json.dumps({"feed": caller.feed, "text": "Good morning"})
    with caller.connect() as connection:
        return timed(partial(caller.call, connection, "commands/post.publish", post), stop)


def query(caller: Caller, stop: Event) -> list[float]:
    with caller.connect() as connection:
        return timed(partial(caller.call, connection, "queries/dashboard"), stop)


def watch(caller: Caller, stop: Event) -> list[float]:
    """The seconds from sending a post until one's own stream shows it."""
    marks = (f"Post {number}." for number in itertools.count())
    with caller.connect() as connection, caller.connect() as live:
        caller.send(live, f"live/feed?feed={caller.feed}&limit=1")
        stream = live.getresponse()

        def post() -> int:
            mark = next(marks)
            body = json.dumps({"feed": caller.feed, "text": mark})
            status = caller.call(connection, "commands/post.publish", body)
            if status == 200 and not any(mark.encode() in line for line in stream):
                raise BenchmarkError("another member's stream ended")
            return status

        return timed(post, stop)


PROBES = {"write": write, "query": query, "live update": watch}


def fill(store: Store, size: int) -> list[Json]:
    """Gives the logins of the hog, who has `size` tasks, and then of the others."""
    login = {"command": "login.open", "provider": "bench"}
    logins = store.ask(login | {"subject": f"{n}", "username": f"fan{n}"} for n in range(len(PROBES) + 1))
    hog = {"actor": logins[0]["user"]}
    post = hog | {"command": "post.publish", "feed": f"user:{hog['actor']}", "text": LONG_TEXT}
    lines = [*(task(n) | hog for n in range(size)), *[post] * (size // 20), *map(place, range(size))]
    store.run(write_json_lines(store.path.with_name("lines.jsonl"), lines))
    return logins


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    size, seconds = min(options.users, FULL_SIZE), options.seconds or SECONDS
    store = Store(options.tally, scratch)
    logins = fill(store, size)
    stop, heap = Event(), 0
    with serving(options.tally.with_name("tally-server"), store.path) as server:
        first, *others = (Caller(server, login, number) for number, login in enumerate(logins))
        hog = Hog(first, size, stop)
        with ThreadPoolExecutor(len(hog.loads) + len(PROBES)) as pool:
            probes = [pool.submit(p, other, stop) for p, other in zip(PROBES.values(), others, strict=True)]
            running = [pool.submit(load) for load in hog.loads]
            end = time.monotonic() + seconds
            try:
                while time.monotonic() < end and not wait(probes, timeout=0.05).done:
                    heap = max(heap, heap_bytes(server.pid))
            finally:
                stop.set()
        for load in running:
            load.result()
        delays = [probe.result() for probe in probes]

    table = Table(
        "What the member sent, besides streams, unread pages and hang-ups:", ["Load", "Run", "Refused"]
    )
    for what, statuses in sorted(hog.statuses.items()):
        if wrong := set(statuses) - {0, 200, 413, 429, 503}:
            raise BenchmarkError(f"{what} were answered {wrong}, and so did no work")
        table.add(what, statuses[200], statuses.total() - statuses[200])
    yield table
    table = Table(
        f"The others' milliseconds, over {seconds} s:", ["Until a", "Tries", "p50", "p99", "Slowest"]
    )
    for what, times in zip(PROBES, delays, strict=True):
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        table.add(what, len(times), 1000 * cuts[49], 1000 * cuts[98], 1000 * max(times))
        yield Goal(f"Others' p99 for a {what}, beside a hostile member", 1000 * cuts[98], "under", 250, "ms")
    yield table
    yield Goal("The server's heap, with a hostile member", heap / 2**20, "under", 512, "MiB")
