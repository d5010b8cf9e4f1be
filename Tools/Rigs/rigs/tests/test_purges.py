"""The purge that follows an erasure unasked, cut short along its whole way."""

import signal
import time
from random import Random

from .. import failing_disks, power_cuts
from ..disk import chancy, rehearse
from ..ledger import check_purged
from ..story import GLANCE, Author, Step, verb
from ..tally import PATIENCE, Broken, during
from .bench import RigTest, StoreTest

# How many moments of a purge each test tries.
MOMENTS = 12


def spread(moments):
    """Evenly, from the first to the last."""
    return sorted({moments[place * (len(moments) - 1) // (MOMENTS - 1)] for place in range(MOMENTS)})


class Interrupted(StoreTest):
    def setUp(self):
        super().setUp()
        self.play(verb("snapshot create"))
        self.erasure = Step(("run", "-"), ({"command": "user.erase", "user": "u0", "id": "erasure"},))
        self.ledger.begin(self.erasure)

    def moments(self):
        """The numbers of operations that come after the erasure's key has been destroyed."""
        destroyed = self.numbers(self.erasure, "flush", "keys")[-1]
        return spread([number for number in rehearse(self.tally, self.erasure) if number > destroyed])

    def test_the_next_opening_finishes_it_after_a_kill(self):
        unfinished = 0
        for number in self.moments():
            with self.subTest(number=number), self.tally.elsewhere(copying=True) as copy:
                run = copy.on(fault="kill-before", at=number).run("run", "-", lines=self.erasure.lines)
                self.assertIn(run.status, (0, -signal.SIGKILL))
                try:
                    check_purged(copy.store, ["u0"])
                except Broken:
                    unfinished += 1
                copy.done("query", "users")
                check_purged(copy.store, ["u0"])
                self.assertNotIn("purge", copy.done("status", "--json").replies[0])
                copy.done("audit", "replay")
        self.assertGreater(unfinished, MOMENTS // 3)

    def test_a_failing_disk_leaves_it_pending(self):
        for place, number in enumerate(self.moments()):
            fault = failing_disks.FAULTS[place % len(failing_disks.FAULTS)]
            with self.subTest(fault=fault, number=number), self.tally.elsewhere(copying=True) as copy:
                failing_disks.fail(copy, self.ledger.copy(), self.erasure, fault, number)

    def test_a_process_that_stays_finishes_it_for_one_that_was_killed(self):
        number = self.moments()[0]
        with self.tally.talking("run", "-") as resident:
            resident.ask([GLANCE])
            self.tally.on(fault="kill-before", at=number).run("run", "-", lines=self.erasure.lines)
            end = time.monotonic() + PATIENCE
            while not (self.tally.store / "purged").exists():
                self.assertLess(time.monotonic(), end)
                time.sleep(0.02)
            check_purged(self.tally.store, ["u0"])


class PowerCuts(RigTest):
    def test_the_next_opening_finishes_it(self):
        chance, recording = Random(1), power_cuts.Recording(self.tally)
        author = Author("u", chance)
        for step in (
            verb("init"),
            author.commands(4),
            verb("snapshot create"),
            author.commands(0, erasing=True),
        ):
            self.assertEqual(recording.play(self.tally, step).status, 0)
        for moment in spread([moment for moment, (ledger, _) in recording.moments.items() if ledger.erased]):
            with self.tally.elsewhere() as image, during(f"after a power cut at time {moment}"):
                recording.disk.cut(moment, chancy(chance), image.root)
                recording.moments[moment][0].copy().check(image.on(boot="the next boot"))
