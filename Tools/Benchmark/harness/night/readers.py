"""Reads the outcome of a night out of each system."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from ..redis import Redis
from ..sqlite import SQLite
from ..store import Store
from .outcome import Board, Outcome, Standing, ranked
from .workload import SHOW, STARTS

KINDS = ("internal", "external")

# The `Board` enumeration of Peers/SQLite/rules.h.
SQLITE_SHOW_BOARD = 0
SQLITE_HEALTH_BOARDS = {"day": 1, "week": 2, "all": 3}
SQLITE_BOARD_QUERY = """
    SELECT name, points FROM scores JOIN users USING(user)
    WHERE board = ? AND period = ? ORDER BY points DESC, changed
"""


def day_number(board: Board) -> int:
    return (board.first_day - date(1970, 1, 1)).days if board.first_day else 0


def read_store(store: Store, boards: Iterable[Board], users: list[str]) -> Outcome:
    def standings(board: Board) -> list[Standing]:
        query = {"query": "leaderboard", "board": board.name, "period": board.period}
        if board.first_day:
            query["date"] = board.first_day.isoformat()
        return [Standing(each["rank"], each["user"], each["points"]) for each in store.items(query)]

    day = STARTS.date().isoformat()
    [wall] = store.ask([{"query": "feed", "feed": f"wall:{SHOW}", "limit": 1}])
    focus = store.ask({"query": "focus-stats", "actor": u, "from": day, "to": day} for u in users)
    return Outcome(
        boards={board: standings(board) for board in boards},
        wall_posts=wall["total"],
        interruptions={
            (user, kind): statistics[kind]
            for user, statistics in zip(users, focus, strict=True)
            for kind in KINDS
            if statistics[kind]
        },
    )


def read_sqlite(peer: SQLite, boards: Iterable[Board]) -> Outcome:
    with peer.connect() as database:
        [(show, posts)] = database.execute("SELECT show, posts FROM shows WHERE name = ?", [SHOW])

        def standings(board: Board) -> list[Standing]:
            if board.name != "health":
                return ranked(database.execute(SQLITE_BOARD_QUERY, (SQLITE_SHOW_BOARD, show)))
            key = (SQLITE_HEALTH_BOARDS[board.period], day_number(board))
            return ranked(database.execute(SQLITE_BOARD_QUERY, key))

        focus = database.execute(
            "SELECT name, sum(internal), sum(external) FROM interruptions JOIN users USING(user)"
            " GROUP BY user"
        )
        return Outcome(
            boards={board: standings(board) for board in boards},
            wall_posts=posts,
            interruptions={
                (user, kind): count
                for user, *counts in focus
                for kind, count in zip(KINDS, counts, strict=True)
                if count
            },
        )


def read_redis(peer: Redis, boards: Iterable[Board]) -> Outcome:
    def pairs(*command: str) -> list[tuple[str, int]]:
        words = peer.call(*command).split()
        return list(zip(words[::2], map(int, words[1::2]), strict=True))

    def standings(board: Board) -> list[Standing]:
        key = f"board:{board.name}:{board.period}:{day_number(board)}"
        return ranked(pairs("ZREVRANGE", key, "0", "-1", "WITHSCORES"))

    interruptions: Counter[tuple[str, str]] = Counter()
    for key in peer.call("KEYS", "interruptions:*").split():
        for user, count in pairs("HGETALL", key):
            interruptions[user, key.split(":")[1]] += count
    return Outcome(
        boards={board: standings(board) for board in boards},
        wall_posts=int(peer.call("LLEN", f"wall:{SHOW}")),
        interruptions=interruptions,
    )
