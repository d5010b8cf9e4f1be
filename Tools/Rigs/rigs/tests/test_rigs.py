"""Each rig passes on the real program, and fails on a planted defect."""

import signal
import sys
from dataclasses import replace
from random import Random

from .. import bit_flips, damage, failing_disks, kills, limits, power_cuts
from ..disk import read_journal
from ..reader import concurrent_reader
from ..tally import Violation
from ..workload import Step
from .fixtures import RigTest, StoreTest


class Rounds(RigTest):
    def test_kills(self):
        self.assertGreater(kills.run(self.tally, 0)["kills"], 10)

    def test_power_cuts(self):
        self.assertEqual(power_cuts.run(self.tally, 0)["images"], power_cuts.IMAGES)

    def test_power_cuts_beside_a_reader(self):
        self.assertEqual(power_cuts.run(self.tally, 1)["images"], power_cuts.IMAGES)

    def test_failing_disks(self):
        counts = failing_disks.run(self.tally, 0)
        self.assertGreater(counts.total(), 10)
        self.assertGreater(counts["failures beside a reader"], 0)

    def test_damage(self):
        self.assertGreater(damage.run(self.tally, 0)["found, and a backup is needed"], 0)

    def test_bit_flips(self):
        counts = bit_flips.run(self.tally, 0)
        self.assertGreater(counts["repaired automatically"], 0)
        self.assertGreater(counts["writers repaired the views"], 0)

    def test_limits(self):
        self.assertEqual(limits.run(self.tally, 0).total(), 6)


class Journal(RigTest):
    EXITS_WHILE_WRITING = """
import ctypes, os, sys, threading, time
libc, file, written = ctypes.CDLL(None), os.open("file", os.O_WRONLY | os.O_CREAT), threading.Event()
def write(data=bytes(1 << 22)):
    while libc.pwrite(file, data, len(data), 0):
        written.set()
threading.Thread(target=write).start()
written.wait()
time.sleep(float(sys.argv[1]))
libc.exit(0)
"""

    def test_a_process_that_exits_during_a_write_leaves_whole_entries(self):
        journal = self.tally.side_file("journal")
        program = replace(self.tally, command=(sys.executable, "-c", self.EXITS_WHILE_WRITING))
        for delay in range(10):
            program.on(journal=journal).done(delay / 2000)
            self.assertEqual({len(e.data) for e in read_journal(journal) if e.kind == "write"}, {1 << 22})


class PlantedDefects(RigTest):
    def behind(self, script):
        """A `tally` that runs a shell script first."""
        return replace(
            self.tally, command=("/bin/sh", "-c", script + '\nexec "$0" "$@"', *self.tally.command)
        )

    def test_kills_find_a_key_that_is_not_destroyed(self):
        with self.assertRaisesRegex(Violation, "erased user's key is back"):
            kills.run(self.tally.on(plant="no-tombstones"), 0)

    def test_power_cuts_find_missing_flushes(self):
        with self.assertRaises(Violation) as caught:
            power_cuts.run(self.tally.on(plant="no-flushes"), 0)
        self.assertIn("after a power cut", caught.exception.__notes__[0])

    def test_damage_finds_audits_that_pass_anything(self):
        with self.assertRaises(Violation) as caught:
            damage.run(self.behind('case "$1 $2" in "audit verify" | "audit replay") exit;; esac'), 0)
        self.assertRegex(caught.exception.__notes__[-1], "^with (tally.store|backup)/")

    def test_limits_find_input_that_is_held_in_memory(self):
        self.tally.done("init")
        with self.assertRaisesRegex(Violation, "long line"):
            limits.endless_line(self.behind("input=$(cat)"), Random(0))

    def test_limits_find_a_reader_whose_pages_are_never_freed(self):
        self.tally.done("init")
        with self.assertRaisesRegex(Violation, "grows with every commit: views"):
            limits.dead_readers(self.tally, Random(0), stop_signal=signal.SIGSTOP)


class PlantedLosses(StoreTest):
    def test_failing_disks_find_an_error_that_is_ignored(self):
        step = self.workload.commands(0)
        number = self.numbers(step, "write", "keys")[0]
        self.oracle.begin(step)
        with self.assertRaisesRegex(Violation, "Slot 3 .* damaged"):
            failing_disks.fail(self.tally.on(plant="hidden-errors"), self.oracle, step, "once", number)

    def test_the_oracle_finds_a_lost_command(self):
        with self.tally.in_new_folder(copying=True) as older:
            self.play(Step(("run", "-"), self.workload.stream().lines[:1]))
            with self.assertRaisesRegex(Violation, "misses a command"):
                self.oracle.check(older)

    def test_the_oracle_finds_a_lost_command_that_was_only_read(self):
        recording = power_cuts.Recording(self.tally, has_reader=True)
        with self.tally.in_new_folder(copying=True) as older:
            unnamed = {"command": "user.register", "username": "Ada"}
            recording.play(self.tally, Step(("run", "-"), (unnamed,)))
            self.assertEqual(recording.oracle.acknowledged, {})
            with self.assertRaisesRegex(Violation, "misses a command"):
                recording.oracle.check(older)

    def test_the_reader_finds_a_query_that_fails(self):
        journal = self.tally.side_file("journal")
        with (
            self.assertRaisesRegex(Violation, "A query fails"),
            concurrent_reader(self.tally, self.oracle, journal),
        ):
            self.tally.done("do", "user.erase", "--user", "u0")

    def test_the_oracle_finds_a_doubled_command(self):
        post = next(line for line in self.oracle.sent.values() if line["command"] == "post.publish")
        self.tally.done("run", "-", lines=[{**post, "id": "another"}])
        with self.assertRaisesRegex(Violation, "doubled"):
            self.oracle.check(self.tally)

    def test_the_oracle_finds_what_a_purge_should_have_removed(self):
        with self.tally.in_new_folder(copying=True) as older:
            self.play(self.workload.commands(0, erasing=True))
            (older.store / "views/current/data.mdb").rename(self.tally.store / "forgotten")
        with self.assertRaisesRegex(Violation, "purge has left"):
            self.oracle.check(self.tally)
