"""The benchmarks that have targets, at tiny sizes on the debug build. No time is judged."""

import contextlib
import io
import json
import subprocess
import unittest
from dataclasses import replace
from unittest.mock import patch

from ..benchmarks import (
    app_day,
    backup,
    costs,
    erasure,
    hostile,
    live,
    scale,
    show_night,
    soak,
    sql,
    twins,
    work,
)
from ..costs.session import dry_run
from ..disk import BUILD, scratch_folder, write_lines
from ..measure import BenchmarkError, require_accepted, time_process
from ..night.contest import Contest, Venue
from ..options import Options
from ..store import Store
from ..table import Goal, Table, summary

TINY = Options(BUILD / "debug" / "tally", runs=1, users=20, commands=200, batches=[64], events=2000)


class BenchmarkTests(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = self.enterContext(scratch_folder())
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def test_the_show_night_measures_each_goal(self) -> None:
        goals = [each for each in show_night.run(TINY, self.scratch) if isinstance(each, Goal)]
        peers = ["SQLite", "Redis", "`tally run`", "bytes", "bytes", "SQLite", "SQLite", "hashing alone"]
        self.assertEqual([goal.unit.removeprefix("times ") for goal in goals], peers)

    def test_the_app_day_runs_on_both_systems(self) -> None:
        _, goal = app_day.run(replace(TINY, commands=1), self.scratch)
        self.assertEqual(goal.unit, "times PostgreSQL")

    def test_an_updated_backup_is_timed_beside_a_full_one(self) -> None:
        table, goal = backup.run(replace(TINY, runs=2, backup_events=2000), self.scratch)
        self.assertEqual((len(table.rows), goal.unit), (2, "times a full one"))

    def test_erasures_of_two_sizes_are_measured(self) -> None:
        table, goal = erasure.run(replace(TINY, commands=12), self.scratch)
        self.assertEqual(([row[0] for row in table.rows], goal.reached), (["12", "60"], True))

    def test_costs_times_the_whole_catalog(self) -> None:
        _, table, _ = costs.run(TINY, self.scratch)
        assert isinstance(table, Table)
        self.assertEqual(sum(bool(row[-1]) for row in table.rows), len(costs.GROWS_WITH))

    def test_costs_names_what_its_tour_lacks(self) -> None:
        with dry_run(Store(TINY.tally, self.scratch)) as session:
            session("tick")
        with self.assertRaisesRegex(BenchmarkError, "tasks.clear-archive, timeline"):
            session.require_whole_catalog()

    def test_hostile_measures_each_wait_and_the_heap(self) -> None:
        found = hostile.run(replace(TINY, seconds=1), self.scratch)
        self.assertEqual([each.bound for each in found if isinstance(each, Goal)], [250, 250, 250, 512])

    def test_the_soak_follows_each_gauge(self) -> None:
        table, *goals = soak.run(replace(TINY, users=200, seconds=4), self.scratch)
        assert isinstance(table, Table)
        self.assertEqual((len(table.rows), len(goals)), (4, 5))

    def test_an_audience_shares_connections_where_there_are_too_few(self) -> None:
        with patch.multiple(live, CONNECTIONS=38, SPARE=0, SPREADS={"at once": 0.0}):
            latency, _ = live.run(replace(TINY, commands=30), self.scratch)
        self.assertEqual(len(latency.rows), 4)

    def test_only_calls_into_another_library_are_counted(self) -> None:
        profile = "ob=tally\nfn=a\ncob=libc\ncfn=malloc\ncalls=3 0\n0 9\ncfn=b\ncalls=4 0\n0 9\ntotals: 70\n"
        counted = work.read_profile(write_lines(self.scratch / "profile", [profile]))
        self.assertEqual((counted[0], +counted[1]), (70, {"malloc": 3}))

    def test_both_twins_accept_the_commands(self) -> None:
        lines = write_lines(self.scratch / "lines.jsonl", twins.lines(20))
        for twin in "generated", "codable":
            time_process(
                [TINY.tally.with_name("twins"), self.scratch / twin, lines, twin], self.scratch / "output"
            )
            checkpoint = subprocess.check_output(
                [TINY.tally, "audit", "checkpoint", "--store", self.scratch / twin]
            )
            self.assertEqual(json.loads(checkpoint)["position"], twins.USERS + 20)

    def test_scale_measures_each_cost_and_heap(self) -> None:
        goals = [each for each in scale.run(TINY, self.scratch) if isinstance(each, Goal)]
        self.assertEqual([goal.bound for goal in goals], [2] * 4 + [0.5] + [512] * 4)

    def test_sql_and_jq_count_alike(self) -> None:
        _, *goals = sql.run(TINY, self.scratch)
        self.assertEqual([goal.unit for goal in goals if isinstance(goal, Goal)], ["times jq", "MiB"])

    def test_a_system_that_ends_elsewhere_fails_the_contest(self) -> None:
        contest = Contest(Venue(TINY, self.scratch), commands=200, batch=64)
        contest.run_tally()
        contest.run_sqlite()
        contest.check()
        contest.store.time("do", "workout.log", "--actor", "user-0", "--kind", "run", "--minutes", "30")
        with self.assertRaisesRegex(BenchmarkError, "tally is wrong about health"):
            contest.check()
        contest.expected = replace(contest.expected, wall_posts=0)
        with self.assertRaisesRegex(BenchmarkError, "Redis is wrong"):
            contest.run_redis()

    def test_refusals_duplicates_and_missing_results_are_found(self) -> None:
        commands = write_lines(self.scratch / "commands", ["a\n", "b\n"])
        good = '{"ok":true,"position":1}\n'
        require_accepted(commands, write_lines(self.scratch / "results", [good, good]))
        for second in "", '{"ok":false}\n', '{"ok":true,"position":1,"duplicate":true}\n':
            with self.subTest(second), self.assertRaises(BenchmarkError):
                require_accepted(commands, write_lines(self.scratch / "results", [good, second]))

    def test_a_goal_is_reached_only_on_the_right_side_of_its_bound(self) -> None:
        expected = {
            "at least": "no yes yes",
            "over": "no no yes",
            "at most": "yes yes no",
            "under": "yes no no",
        }
        for relation, verdicts in expected.items():
            table = summary(Goal("Work", figure, relation, 2, "times") for figure in (1.999, 2, 2.001))
            self.assertEqual([row[-1] for row in table.rows], verdicts.split())
