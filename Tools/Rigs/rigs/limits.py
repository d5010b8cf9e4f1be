"""Input past each limit, a clock that jumps back, and readers that die."""

import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from random import Random

from .oracle import Oracle
from .tally import Line, Tally, encode, finish, require
from .workload import PROBE, Step, Workload

MIB = 1 << 20
# The memory cap counts writable memory, including thread stacks, but not LMDB's maps.
MEMORY, PROCESSOR_SECONDS = 192 * MIB, 10
DYING_READER = """
import lmdb, os, sys
held = lmdb.open(sys.argv[1], readonly=True).begin()
os.kill(os.getpid(), 9)
"""


def run(tally: Tally, seed: int) -> Counter[str]:
    counts = Counter[str]()
    for check in (fields, endless_line, large_import, friends, clock, dead_readers):
        with tally.in_new_folder() as fresh:
            fresh.done("init")
            check(fresh, Random(seed))
        counts[f"checks of {check.__name__.replace('_', ' ')}"] += 1
    return counts


def fields(tally: Tally, rng: Random) -> None:
    """Each field is accepted at its limit, and refused just past the limit and far past it."""

    def text(command: str, name: str, **others: object) -> Callable[[int], Line]:
        return lambda size: {"command": command, name: "é" * (size // 2) + "e" * (size % 2), **others}

    def samples(size: int) -> Line:
        sample = {
            "metric": "steps",
            "start": "2020-03-02T10:00:00Z",
            "end": "2020-03-02T10:01:00Z",
            "value": 1,
        }
        return {"command": "samples.record", "source": "watch", "samples": [{**sample, "sample": "s"}] * size}

    def days(size: int) -> Line:
        first = date(2000, 1, 1)
        return {"query": "focus-stats", "from": str(first), "to": str(first + timedelta(size - 1))}

    # Each entry: the limit, a far larger size that still fits on a line, and a builder of such lines.
    limits: list[tuple[int, int, Callable[[int], Line]]] = [
        (16384, 300_000, text("post.publish", "text", feed="user:ada")),
        (16384, 300_000, text("comment.add", "text", post="p")),
        (16384, 300_000, text("message.send", "text", user="bob")),
        (16384, 300_000, text("note.set", "text", user="bob")),
        (512, 300_000, text("task.add", "title")),
        (512, 300_000, text("group.create", "name")),
        (5000, 8000, samples),
        (3660, 2_000_000, days),
    ]
    post = {"command": "post.publish", "actor": "ada", "post": "p", "feed": "user:ada", "text": "Hello"}
    friendship = {"command": "friend.connect", "user": "ada", "other": "bob"}
    tally.done("run", "-", lines=[_register("ada"), _register("bob"), friendship, post])
    tally.done("run", "-", lines=[{**make(limit), "actor": "ada"} for limit, _, make in limits])
    lines = [
        {**make(size), "actor": "ada"}
        for limit, far, make in limits
        for size in (limit + 1, rng.randint(limit + 2, far))
    ]
    # No valid request is nested up to the limit, so such a line is refused for another reason.
    nested = [b'{"query":' + b"[" * depth + b"]" * depth + b"}\n" for depth in (31, 32, 400_000)]
    tally.side_file("input").write_bytes(encode(lines) + b"".join(nested))
    ended = _capped(tally).run("run", tally.side_file("input"))
    codes = [reply.get("error", {}).get("code") for reply in ended.replies]
    expected = ["too_large"] * len(lines) + ["invalid", "too_large", "too_large"]
    require(codes == expected, "Input past a limit is not refused as too large", codes, ended.errors)


def endless_line(tally: Tally, rng: Random) -> None:
    query = encode([PROBE]).strip()
    with _capped(tally).started("run", "-", stdin=subprocess.PIPE) as process, suppress(BrokenPipeError):
        assert process.stdin
        try:
            process.stdin.write(query.ljust(MIB) + b"\n" + query.ljust(MIB + 1) + b"\n")
            for _ in range(rng.randint(2, 3) * MEMORY // MIB):
                process.stdin.write(b"x" * MIB)
            process.stdin.write(b"\n" + query + b"\n")
        finally:
            ended = finish(process)
            codes = [reply.get("error", {}).get("code") for reply in ended.replies]
            require(codes == [None, "too_large", "too_large", None], "A long line is not passed over", ended)


def large_import(tally: Tally, rng: Random) -> None:
    path = tally.side_file("large.json")
    with path.open("wb") as file:
        file.write(b'{"features":[' + b" " * MIB)
        file.truncate(256 * MIB + rng.choice([1, 4096 * MIB]))
    ended = _capped(tally).run("import", "geojson", path)
    require(ended.status == 1 and "256 MiB" in ended.errors, "A large file is not refused", ended)


def friends(tally: Tally, _: Random) -> None:
    users = [f"user{number}" for number in range(10_002)]
    links = [{"command": "friend.connect", "user": users[0], "other": other} for other in users[1:]]
    tally.done("run", "-", lines=[*map(_register, users), *links[:-1]])
    ended = _capped(tally).run("run", "-", lines=links[-1:])
    require('"too_large"' in ended.output, "A friend too many is not refused", ended)


def clock(tally: Tally, rng: Random) -> None:
    """The clock jumps back under a running process, and stays wrong for later processes."""
    oracle, workload, offset = Oracle(), Workload("u", rng), tally.side_file("clock")
    shaken = tally.on(clock=offset)
    timed = {**_register("timely"), "id": "timed", "at": datetime.now(UTC).isoformat(timespec="seconds")}
    steps = [Step(("run", "-"), (timed,)), *(workload.commands(6, erasing=place == 2) for place in range(4))]
    with shaken.session("run", "-") as session:
        for place, step in enumerate(steps):
            offset.write_text(str(-rng.randint(3600, 400 * 86400) if place else 0))
            oracle.begin(step)
            oracle.record_replies(step, session.ask(step.lines))
    require(oracle.acknowledged.keys() == oracle.sent.keys(), "A command is refused after the jump")
    oracle.check(shaken)
    events = shaken.done("log", "--json").replies
    require(events[-1]["at"] < events[0]["at"], "machine.c has not moved the clock")
    require(events[-1]["recordedAt"] < events[0]["at"], "The recorded time is stuck ahead of the clock")


def dead_readers(tally: Tally, _: Random, stop_signal: signal.Signals = signal.SIGKILL) -> None:
    """Kills a reader of the views and a reader of the log, beside a long-running writer."""
    # With so small a cache, the writer writes the views after every commit.
    uncached = replace(tally, settings={"TALLYBOOK_CACHE_KIB": "1"})
    with uncached.session("run", "-") as writer, tally.session("run", "-", "--dry-run") as reader:
        writer.ask([_register("ada")])
        reader.ask([PROBE])
        # No verb stays in a read of the log for long enough, so a script stands in for one.
        killed = subprocess.run([sys.executable, "-c", DYING_READER, tally.store / "log"], check=False)
        require(killed.returncode == -signal.SIGKILL, "The reader was not killed", killed)
        reader.process.send_signal(stop_signal)
        for number in range(200):
            writer.ask([{"command": "user.rename", "actor": "ada", "username": f"ada{number}"}])
        # A commit that cannot reuse freed pages would grow the file by four pages or more.
        for name in ("log", "views/current"):
            size = (tally.store / name / "data.mdb").stat().st_size
            require(size < MIB, "A file grows with every commit", name, size)
    require(tally.done("audit", "checkpoint").replies[0]["position"] == 201, "The writer did not write")


def _register(user: str) -> Line:
    return {"command": "user.register", "user": user, "username": user}


def _capped(tally: Tally) -> Tally:
    return replace(
        tally, command=("prlimit", f"--data={MEMORY}", f"--cpu={PROCESSOR_SECONDS}", *tally.command)
    )
