"""Durable commands, a rebuild, ranks and an audit, beside SQLite, Redis and the bare libraries."""

import json
import random
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..disk import write_lines
from ..limit import time_hashing
from ..measure import BenchmarkError, in_turns, progress
from ..night.contest import Contest, Venue
from ..night.outcome import Board
from ..night.workload import SHOW
from ..options import Options
from ..store import write_json_lines
from ..table import Goal, Table

# By the commands that share a commit.
TIMES_SQLITE = {64: 2.5, 1000: 2.5}
BATCHES = [1, *TIMES_SQLITE]
TASKS = {64: 64, 1000: 1024}

OUR_RANKS, THEIR_RANKS = 100_000, 2000


def default_commands(batch: int) -> int:
    """Fewer for small batches, so that each run takes a few seconds."""
    return min(200_000, max(5_000, 800 * batch))


class Writing:
    """The tables and goals of durable commands, which gain rows with each batch size."""

    def __init__(self, options: Options) -> None:
        self.runs = options.runs
        self.senders = options.tally.with_name("senders")
        self.speed = Table(
            f"Commands a second, from {options.users:,} users (median of {options.runs}):",
            ["A commit", "Commands", "`tally run`", "SQLite", "Redis", "The limit", "Share of the limit"],
        )
        self.sends = Table(
            "Tasks that each await `book.send`, beside one that queries without pause:",
            ["Tasks", "Commands a second", "p50, ms", "p99, ms", "Queries a second"],
        )
        if not self.senders.exists():
            progress(f"`book.send` is not measured, since {self.senders} is missing")

    def measure(self, contest: Contest) -> Iterator[Goal]:
        batch, tasks = contest.batch, TASKS.get(contest.batch) if self.senders.exists() else None
        systems = {
            "tally": contest.run_tally,
            "SQLite": contest.run_sqlite,
            "Redis": contest.run_redis,
            "limit": contest.run_limit,
        }
        shared = {"tasks": partial(contest.run_tasks, self.senders, tasks)} if tasks else {}
        seconds = in_turns(self.runs, f"{batch:,} a commit", systems | shared)
        rates = {name: contest.length / each for name, each in seconds.items()}
        share = f"{rates['tally'] / rates['limit']:.0%}"
        self.speed.add(batch, contest.length, *(rates[name] for name in systems), share)

        work = f"`tally run`, {batch:,} a commit"
        if batch in TIMES_SQLITE:
            yield Goal(
                work, rates["tally"] / rates["SQLite"], "at least", TIMES_SQLITE[batch], "times SQLite"
            )
        if batch == 1:
            yield Goal(work, rates["tally"] / rates["limit"], "at least", 0.8, "times the limit")
        if batch == 64:
            yield Goal(work, rates["tally"] / rates["Redis"], "over", 1, "times Redis")
        if batch == 1000:
            yield Goal(work, rates["tally"] / rates["Redis"], "at least", 2, "times Redis")
        if tasks:
            waits = (statistics.median(run[name] for run in contest.sends) for name in ("p50", "p99"))
            asked = statistics.median(run["asked"] / run["seconds"] for run in contest.sends)
            self.sends.add(tasks, rates["tasks"], *(f"{1000 * wait:.1f}" for wait in waits), asked)
            work = f"{tasks:,} tasks that await `book.send`, beside a reader"
            yield Goal(work, rates["tasks"] / rates["tally"], "at least", 0.8, "times `tally run`")


def space(contest: Contest) -> Iterator[Table | Goal]:
    venue = contest.venue
    before, after = venue.store.sizes() | venue.sqlite.sizes(), contest.store.sizes() | contest.sqlite.sizes()
    added = {part: (after[part] - before[part]) / contest.length for part in after}
    table = Table(
        f"Bytes that an event adds on disk, free pages included, at {contest.batch:,} a commit:",
        ["The log", "The views", "SQLite, in all"],
    )
    table.add(*added.values())
    yield table
    yield Goal("An event in the log", added["log/"], "at most", 250, "bytes")
    yield Goal("An event in the views", added["views/"], "at most", 500, "bytes")


def time_ranks(contest: Contest, runs: int) -> dict[str, float]:
    """The seconds of one rank on the show's board."""
    store, sqlite, folder = contest.store, contest.sqlite, contest.venue.folder
    board = Board(f"show:{SHOW}")
    users = random.Random(1).choices(contest.users, k=min(OUR_RANKS, 5 * len(contest.users)))
    few = users[:THEIR_RANKS]
    ours = write_json_lines(
        folder / "ranks.jsonl", ({"query": "rank", "board": board.name, "user": u} for u in users)
    )
    theirs = write_lines(folder / "ranks.txt", (f"{user}\n" for user in few))
    tasks = {"tally": lambda: store.run(ours), "peer": lambda: sqlite.time("rank", theirs, SHOW)}
    seconds = in_turns(runs, "rank", tasks)

    standings = {each.user: (each.rank, each.points) for each in contest.expected.boards[board]}
    for system, output, asked in ("tally", store.output, users), ("SQLite", sqlite.output, few):
        for user, line in zip(asked, map(json.loads, output.read_bytes().splitlines()), strict=True):
            result = line.get("result", line)
            if (result["rank"], result["points"]) != standings.get(user, (None, 0)):
                raise BenchmarkError(f"{system} is wrong about the rank of {user}: {result}")
    return {"tally": seconds["tally"] / len(users), "peer": seconds["peer"] / len(few)}


def reading(contest: Contest, runs: int) -> Iterator[Table | Goal]:
    store, sqlite = contest.store, contest.sqlite
    events = store.position()

    def refold() -> float:
        sqlite.preallocate_wal()
        return sqlite.time("refold")

    audit = in_turns(
        runs, "audit", {"tally": lambda: store.time("audit", "verify"), "peer": lambda: time_hashing(store)}
    )
    rebuild = in_turns(runs, "rebuild", {"tally": lambda: store.time("rebuild"), "peer": refold})
    table = Table(
        f"On the {events:,} events that the last night leaves (median of {runs}):",
        ["Work", "A second", "`tally`", "Peer", "The peer is"],
    )
    for work, things, count, seconds, peer, target in (
        ("A full rebuild", "Events", events, rebuild, "SQLite", 1),
        (f"`rank` among {len(contest.users):,} users", "Ranks", 1, time_ranks(contest, runs), "SQLite", 50),
        ("`audit verify`", "Events", events, audit, "hashing alone", 1 / 3),
    ):
        table.add(work, things, count / seconds["tally"], count / seconds["peer"], peer)
        yield Goal(work, seconds["peer"] / seconds["tally"], "at least", target, f"times {peer}")
    yield table


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    venue, writing = Venue(options, scratch), Writing(options)
    for batch in options.batches or BATCHES:
        contest = Contest(venue, options.commands or default_commands(batch), batch)
        yield from writing.measure(contest)
        contest.check()
    yield from (table for table in (writing.speed, writing.sends) if table.rows)
    yield from space(contest)
    yield from reading(contest, options.runs)
    contest.shared_store = None
    contest.check()  # The views are now the rebuilt ones.
