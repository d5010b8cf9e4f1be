"""Interrupts the automatic purge after an erasure, at points from its start to its end."""

import signal
from dataclasses import replace
from itertools import count
from random import Random

from .. import failing_disks, power_cuts
from ..disk import Disk, random_survival, read_journal, trace_step
from ..oracle import check_purged, live_keys
from ..tally import Violation, during, finish, until
from ..workload import BACKUP, PROBE, Step, Workload, verb
from .fixtures import RigTest, StoreTest

# How many moments of a purge each test tries.
MOMENTS = 12


def spread(moments):
    """An evenly spaced sample, from the first to the last."""
    return sorted({moments[place * (len(moments) - 1) // (MOMENTS - 1)] for place in range(MOMENTS)})


class Interrupted(StoreTest):
    def setUp(self):
        super().setUp()
        self.play(verb("snapshot create"))
        self.erasure = Step(("run", "-"), ({"command": "user.erase", "user": "u0", "id": "erasure"},))
        self.oracle.begin(self.erasure)

    def moments(self):
        """The numbers of operations that come after the erasure's key has been destroyed."""
        destroyed = self.numbers(self.erasure, "flush", "keys")[-1]
        return spread([number for number in trace_step(self.tally, self.erasure) if number > destroyed])

    def test_the_next_opening_finishes_it_after_a_kill(self):
        unfinished = 0
        for number in self.moments():
            with self.subTest(number=number), self.tally.in_new_folder(copying=True) as copy:
                run = copy.on(fault="kill-before", at=number).run("run", "-", lines=self.erasure.lines)
                self.assertIn(run.status, (0, -signal.SIGKILL))
                try:
                    check_purged(copy.store, ["u0"])
                except Violation:
                    unfinished += 1
                copy.done("query", "users")
                check_purged(copy.store, ["u0"])
                self.assertNotIn("purge", copy.done("status", "--json").replies[0])
                copy.done("audit", "replay")
        self.assertGreater(unfinished, MOMENTS // 3)

    def test_a_failing_disk_leaves_it_pending(self):
        for place, number in enumerate(self.moments()):
            fault = failing_disks.FAULTS[place % len(failing_disks.FAULTS)]
            with self.subTest(fault=fault, number=number), self.tally.in_new_folder(copying=True) as copy:
                failing_disks.fail(copy, self.oracle.copy(), self.erasure, fault, number)

    def test_a_process_that_stays_finishes_it_for_one_that_was_killed(self):
        number = self.moments()[0]
        with self.tally.session("run", "-") as resident:
            resident.ask([PROBE])
            self.tally.on(fault="kill-before", at=number).run("run", "-", lines=self.erasure.lines)
            until("the store is purged", (self.tally.store / "purged").exists)
            check_purged(self.tally.store, ["u0"])


class FailingViews(StoreTest):
    def test_a_failed_flush_does_not_hide_an_erasure(self):
        erasure = Step(("run", "-"), ({"command": "user.erase", "user": "u0"},))
        # These reach past the meta pages. If one cannot be written, LMDB gives up the environment.
        for number in range(1, 21):
            with self.subTest(number=number), self.tally.in_new_folder(copying=True) as copy:
                flag = copy.side_file("flag")
                failing = copy.on(root=copy.store / "views", fault="once", at=number, flag=flag)
                # With a cache this small, the erasure starts a flush of the views.
                failing = replace(failing, settings={**failing.settings, "TALLYBOOK_CACHE_KIB": "1"})
                with failing.session(*erasure.words) as session:
                    session.ask(erasure.lines)
                    until("the fault strikes", flag.exists)
                    run = finish(session.process)
                if not run.errors:
                    check_purged(copy.store, ["u0"])


class FailingBackup(StoreTest):
    def test_the_next_command_destroys_the_key_whichever_write_or_flush_failed(self):
        self.play(verb(f"backup {BACKUP}"))
        erasure = [{"command": "user.erase", "user": "u0"}]
        for number in count(1):
            with self.tally.in_new_folder(copying=True) as copy, self.tally.in_new_folder() as image:
                backup, flag, journal = copy.root / BACKUP, copy.side_file("flag"), copy.side_file("journal")
                # Only the backup's operations are counted, since the store's vary from run to run.
                disk, watched = Disk(backup), copy.on(root=backup, journal=journal)
                run = watched.on(fault="once", at=number, flag=flag).done("run", "-", lines=erasure)
                if not flag.exists():
                    break
                with self.subTest(number=number):
                    self.assertEqual(watched.done("query", "users").errors, "")
                    for entry in read_journal(journal):
                        disk.note(entry)
                    disk.cut(disk.time, lambda _: False, image.root)
                    self.assertEqual([live_keys(backup), live_keys(image.root)], [{"u1"}, {"u1"}])
                    self.assertEqual(
                        copy.done("status", "--json").replies[0]["backups"][0]["state"], "current"
                    )
                    self.assertRegex(run.errors, "still pending.*may still hold")
        self.assertGreater(number, 5)


class PowerCuts(RigTest):
    def test_the_next_opening_finishes_it(self):
        rng, recording = Random(1), power_cuts.Recording(self.tally)
        workload = Workload("u", rng)
        for step in (
            verb("init"),
            workload.commands(4),
            verb("snapshot create"),
            workload.commands(0, erasing=True),
        ):
            self.assertEqual(recording.play(self.tally, step).status, 0)
        for moment in spread([moment for moment, (oracle, _) in recording.moments.items() if oracle.erased]):
            with self.tally.in_new_folder() as image, during(f"after a power cut at time {moment}"):
                recording.disk.cut(moment, random_survival(rng), image.root)
                recording.moments[moment][0].copy().check(image.on(boot="the next boot"))
