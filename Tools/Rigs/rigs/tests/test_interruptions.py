"""The moments at which a kill or a failure is most dangerous, which a brief round of a rig may miss."""

import fcntl
import signal
from random import Random

from .. import failing_disks
from ..disk import read_journal, trace_step
from ..oracle import check_copy, live_keys
from ..tally import until
from ..workload import PROBE, Step, Workload, verb
from .fixtures import StoreTest

LOG, VIEWS = "log/data.mdb", "views/*/data.mdb"


class Kills(StoreTest):
    def kill(self, step, after):
        self.oracle.begin(step)
        run = self.tally.on(fault="kill-after", at=after).run(*step.words, lines=step.lines)
        self.assertEqual(run.status, -signal.SIGKILL)

    def test_a_commit_that_was_never_announced_keeps_its_keys(self):
        step = self.workload.commands(0)
        commit = self.numbers(step, "flushed-write", LOG)[-1]
        with self.tally.session("run", "-") as resident:
            resident.ask([PROBE])
            self.kill(step, after=commit)
            self.play(Workload("other", Random(2)).commands(0))
            self.oracle.check(self.tally)

    def test_a_boot_mark_that_was_never_flushed_is_not_relied_on(self):
        step, journal = self.workload.commands(0), self.tally.side_file("journal")
        self.kill(step, after=self.numbers(step, "write", "unflushed")[0])
        self.oracle.play(self.tally.on(journal=journal), step)
        operations = [
            (each.kind, each.path.name) for each in read_journal(journal) if "views" in each.path.parts
        ]
        self.assertIn(("flush", "unflushed"), operations[: operations.index(("write", "data.mdb"))])

    def test_the_next_opening_clears_away_what_maintenance_has_left(self):
        for words, folder in (
            ("rebuild", "views"),
            ("snapshot create", "snapshots"),
            ("audit replay", "scratch"),
        ):
            step = verb(words)
            self.kill(step, after=self.numbers(step, "write", f"{folder}/*/data.mdb")[0])
            self.tally.done("query", "users")
            self.assertEqual(len(list(self.tally.store.glob(f"{folder}/*"))), 2 if folder == "views" else 0)


class Backups(StoreTest):
    def kill_at_each(self, step, is_chosen):
        """Gives a copy of the folder after a kill at each of the chosen writes."""
        numbers = [number for number, entry in trace_step(self.tally, step).items() if is_chosen(entry.path)]
        self.assertGreater(len(numbers), 3)
        for number in numbers:
            with self.tally.in_new_folder(copying=True) as copy:
                run = copy.on(fault="kill-after", at=number).run(*step.words)
                self.assertEqual(run.status, -signal.SIGKILL)
                yield copy

    def test_an_erasure_that_is_killed_on_its_way_to_a_backup(self):
        self.play(verb("backup backup"))
        # The erasure's own process must not find the backup.
        backup, away = self.tally.root / "backup", self.tally.root / "away" / "backup"
        away.parent.mkdir()
        backup.rename(away)
        self.play(self.workload.commands(0, erasing=True))
        away.rename(backup)
        self.assertIn("u0", live_keys(backup))
        for copy in self.kill_at_each(verb("purge"), lambda path: "backup" in path.parts):
            check_copy(copy, "backup", 0)
            self.oracle.check_next_purge(copy)

    def test_a_backup_or_a_restore_that_is_killed_before_an_erasure(self):
        erasure = self.workload.commands(0, erasing=True)
        self.play(verb("backup first"))
        for words in ("backup backup", "restore first --store new"):
            for copy in self.kill_at_each(verb(words), lambda path: path.name in ("keys", "backups.new")):
                oracle = self.oracle.copy()
                oracle.play(copy, erasure)
                oracle.check_next_purge(copy)


class Failures(StoreTest):
    def fail_each(self, step, faults, kind, path, which=slice(None)):
        self.oracle.begin(step)
        for number in self.numbers(step, kind, path)[which]:
            for fault in faults:
                with self.subTest(fault=fault, number=number), self.tally.in_new_folder(copying=True) as copy:
                    self.assertTrue(failing_disks.fail(copy, self.oracle.copy(), step, fault, number))

    def test_the_last_write_of_a_commit(self):
        self.fail_each(self.workload.commands(0), ["once", "dead"], "flushed-write", LOG, slice(1))

    def test_the_flushes_of_the_views(self):
        self.fail_each(self.workload.commands(0), ["once"], "flush", VIEWS)

    def test_the_last_write_of_a_commit_to_the_views(self):
        self.fail_each(self.workload.commands(0), ["once"], "write", VIEWS, slice(-1, None))

    def test_a_failed_header_of_the_views_fails_no_later_command(self):
        step, flag = self.workload.commands(0), self.tally.side_file("flag")
        operations = trace_step(self.tally, step)
        header = next(n for n in self.numbers(step, "write", VIEWS) if operations[n].offset < 8192)
        failing = self.tally.on(fault="once", flag=flag, at=header)
        with failing.session(*step.words) as session:
            session.ask(step.lines)
            until("the fault strikes", flag.exists)
            # The flush holds this lock until it has ended.
            with (self.tally.store / "locks/views").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertEqual([reply["ok"] for reply in session.ask(step.lines)], [True] * len(step.lines))

    def test_views_that_cannot_grow_are_still_read(self):
        step = Step(("run", "-"), self.workload.commands(40).lines)
        self.fail_each(step, ["full"], "write", VIEWS, slice(1))

    def test_queries_among_commands_that_fail_are_answered(self):
        lines = [line for command in self.workload.commands(0).lines for line in (command, PROBE)]
        step = Step(("run", "-", "--batch", "1"), tuple(lines))
        codes = []
        for number in self.numbers(step, "flush", LOG):
            with self.subTest(number=number), self.tally.in_new_folder(copying=True) as copy:
                replies = copy.on(fault="once", at=number).run(*step.words, lines=lines).replies
                codes += [reply["error"]["code"] for reply in replies if not reply["ok"]]
                self.assertEqual([reply["ok"] for reply in replies[1::2]], [True] * (len(lines) // 2))
        # Threads interleave anew in each run, so a number may fall on a call that fails no command.
        self.assertIn("unavailable", codes)

    def test_the_flush_that_puts_a_backup_in_place(self):
        self.fail_each(verb("backup backup"), ["once", "dead"], "flush", "root")
