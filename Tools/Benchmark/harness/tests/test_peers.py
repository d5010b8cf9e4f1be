"""The peers, compiled afresh, against the reference and the rules."""

import json
import unittest
import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from ..disk import scratch_folder, write_lines
from ..measure import BenchmarkError, Json
from ..night.cells import write_tab_separated
from ..night.outcome import Board, Outcome, require_same
from ..night.readers import SQLITE_BOARD_QUERY, read_redis, read_sqlite
from ..night.reference import expected_outcome
from ..night.workload import SHOW, show_night
from ..redis import Redis, running_redis
from ..sqlite import SQLite


def command(name: str, actor: str = "", at: str = "2026-03-02T20:00:00Z", **fields: object) -> Json:
    return {"command": name, "id": str(uuid.uuid4()), "actor": actor, "at": at, **fields}


class PeerRules:
    """What both peers must do. A subclass has `start(folder)`, which gives a peer, and `read(boards)`."""

    def setUp(self) -> None:
        self.folder = self.enterContext(scratch_folder())
        self.peer = self.start(self.folder)

    def play(self, users: int, commands: int, batch: int) -> Outcome:
        night = show_night(users, commands, seed=users)
        self.send(night.set_up)
        self.send(night.timed, batch)
        return expected_outcome(night.set_up + night.timed)

    def send(self, commands: list[Json], batch: int = 1000) -> None:
        self.peer.run(write_tab_separated(self.folder / "commands.tsv", commands), batch)

    def assert_outcomes(self, *steps: tuple[Json, str]) -> None:
        """After a night's set-up, each command is `ok`, a `duplicate` or refused with a code."""
        self.send(show_night(users=2, commands=0).set_up)
        with self.assertRaises(BenchmarkError):
            self.send([sent for sent, _ in steps])
        results = map(json.loads, self.peer.output.read_text().splitlines())
        outcomes = [
            "duplicate" if "duplicate" in result else "ok" if result["ok"] else result["error"]["code"]
            for result in results
        ]
        self.assertEqual(outcomes, [outcome for _, outcome in steps])

    def test_agrees_with_the_reference(self) -> None:
        for users, commands, batch in (1, 200, 1), (20, 3000, 64), (1000, 5000, 1000):
            with self.subTest(users=users):
                self.setUp()
                expected = self.play(users, commands, batch)
                require_same("the peer", self.read(expected.boards), expected)

    def test_posts_are_checked_and_land_once(self) -> None:
        post = command("post.publish", "ada", feed=f"wall:{SHOW}", text="Hello")
        self.assert_outcomes(
            (post, "not_found"),
            (command("user.register", user="ada", username="Ada"), "ok"),
            (post, "forbidden"),
            (command("show.admit", "ada", show=SHOW, user="ada"), "forbidden"),
            (command("show.admit", show=SHOW, user="ada"), "ok"),
            (post | {"at": "2026-03-03T00:00:00Z"}, "forbidden"),
            (post, "ok"),
            (post, "duplicate"),
            (post | {"text": "Other"}, "id_reused"),
        )
        self.assertEqual(self.read([]).wall_posts, 1)

    def test_only_a_first_answer_to_an_open_question_counts(self) -> None:
        def answer(actor: str, at: str = "2026-03-02T20:00:30Z", choice: int = 0) -> Json:
            return command("quiz.answer", actor, at, question="q", choice=choice)

        add = command("question.add", question="q", show=SHOW, choices=["a", "b"], correct=[0], seconds=30)
        self.assert_outcomes(
            (add, "ok"),
            (answer("user-0"), "conflict"),
            (command("question.open", question="q"), "ok"),
            (answer("user-0", choice=2), "invalid"),
            (answer("user-0", at="2026-03-02T20:00:30.001Z"), "conflict"),
            (answer("user-0"), "ok"),
            (answer("user-0"), "conflict"),
            (command("question.close", question="q"), "ok"),
            (answer("user-1"), "conflict"),
        )

    def test_workouts_of_a_kind_share_at_most_half_their_time(self) -> None:
        def workout(kind: str, start: str, minutes: int) -> Json:
            start = f"2026-03-02T{start}:00Z"
            return command("workout.log", "user-0", kind=kind, start=start, minutes=minutes)

        self.assert_outcomes(
            (workout("run", "07:00", 60), "ok"),
            (workout("run", "07:49", 20), "conflict"),
            (workout("run", "07:50", 20), "ok"),
            (workout("walk", "07:00", 60), "ok"),
            (workout("run", "12:00", -5), "invalid"),
        )

    def test_a_pomodoro_covers_its_start_and_not_its_end(self) -> None:
        def interruption(time: str) -> Json:
            return command("pomodoro.interrupt", "user-0", f"2026-03-02T{time}Z", kind="internal")

        self.assert_outcomes(
            (interruption("18:59:59.999"), "conflict"),
            (interruption("19:00:00"), "ok"),
            (interruption("22:59:59.999"), "ok"),
            (interruption("23:00:00"), "conflict"),
        )


class SQLiteTests(PeerRules, unittest.TestCase):
    def start(self, folder: Path) -> SQLite:
        return SQLite(folder)

    def read(self, boards: Iterable[Board]) -> Outcome:
        return read_sqlite(self.peer, boards)

    def test_a_board_is_an_index_walk_also_after_a_refold(self) -> None:
        for _ in range(2):
            self.peer.time("refold")
            with self.peer.connect() as database:
                plan = str(database.execute(f"EXPLAIN QUERY PLAN {SQLITE_BOARD_QUERY}", (0, 1)).fetchall())
            self.assertIn("COVERING INDEX ranking", plan)
            self.assertNotIn("TEMP B-TREE", plan)

    def test_a_refold_mends_the_views(self) -> None:
        expected = self.play(users=20, commands=1000, batch=64)
        with self.peer.connect() as database:
            database.executescript("UPDATE scores SET points = 1; DELETE FROM interruptions")
        self.peer.time("refold")
        require_same("SQLite", self.read(expected.boards), expected)

    def test_ranks_are_those_of_the_reference(self) -> None:
        board = self.play(users=50, commands=100, batch=64).boards[Board(f"show:{SHOW}")]
        users = write_lines(self.folder / "users", [*(f"{each.user}\n" for each in board), "nobody\n"])
        self.peer.time("rank", users, SHOW)
        self.assertEqual(
            list(map(json.loads, self.peer.output.read_text().splitlines())),
            [*({"rank": each.rank, "points": each.points} for each in board), {"rank": None, "points": 0}],
        )


class RedisTests(PeerRules, unittest.TestCase):
    def start(self, folder: Path) -> Redis:
        self.server = self.enterContext(ExitStack())
        return self.server.enter_context(running_redis(folder))

    def read(self, boards: Iterable[Board]) -> Outcome:
        return read_redis(self.peer, boards)

    def test_what_was_acknowledged_outlasts_a_kill(self) -> None:
        expected = self.play(users=20, commands=500, batch=64)
        self.assertEqual(self.peer.call("CONFIG", "GET", "appendfsync").split(), ["appendfsync", "always"])
        self.server.close()
        self.peer = self.start(self.folder)
        require_same("Redis", self.read(expected.boards), expected)
