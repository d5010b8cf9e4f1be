"""Interrupts the update of a backup at every point."""

from random import Random

from .. import power_cuts
from ..disk import random_survival
from ..tally import during, relocate
from ..workload import BACKUP, Workload, verb
from .fixtures import RigTest


class PowerCuts(RigTest):
    def test_the_backup_is_sound_after_each_write_and_the_next_update_finishes_it(self):
        rng, recording = Random(1), power_cuts.Recording(self.tally)
        workload, backup = Workload("u", rng), verb(f"backup {BACKUP}")

        def play(*steps):
            for step in steps:
                self.assertEqual(recording.play(self.tally, step).status, 0)
            return recording.disk.time, self.tally.done("audit", "checkpoint").replies[0]

        _, old = play(verb("init"), workload.commands(4), backup)
        # A forgotten backup misses the purge, so the update has to apply the erasure too.
        start, new = play(verb(f"backup --forget {BACKUP}"), workload.commands(4, erasing=True))
        end, _ = play(backup)
        ends = []
        for moment in range(start, end + 1):
            with self.tally.in_new_folder() as image, during(f"after a power cut at time {moment}"):
                recording.disk.cut(moment, random_survival(rng), image.root)
                relocate(self.tally.root, image.root)
                tally = image.on(boot="the next boot")
                verify = "audit", "verify", "--json", "--store", BACKUP
                ends += tally.done(*verify).replies
                tally.done(*backup.words)
                self.assertEqual(tally.done(*verify).replies, [new])
        self.assertEqual([each for each in ends if each not in (old, new)], [])
        self.assertEqual((ends[0], ends[-1]), (old, new))
