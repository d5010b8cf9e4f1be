"""A round of each rig finds nothing, and finds a defect that is planted."""

import signal
from dataclasses import replace
from random import Random

from .. import bit_flips, damage, failing_disks, kills, limits, power_cuts
from ..story import Step
from ..tally import Broken
from .bench import RigTest, StoreTest


class Rounds(RigTest):
    def test_kills(self):
        self.assertGreater(kills.run(self.tally, 0)["kills"], 10)

    def test_power_cuts(self):
        self.assertEqual(power_cuts.run(self.tally, 0)["images"], power_cuts.IMAGES)

    def test_failing_disks(self):
        self.assertGreater(failing_disks.run(self.tally, 0).total(), 10)

    def test_damage(self):
        self.assertGreater(damage.run(self.tally, 0)["found, and a backup is needed"], 0)

    def test_bit_flips(self):
        self.assertGreater(bit_flips.run(self.tally, 0)["mended unasked"], 0)

    def test_limits(self):
        self.assertEqual(limits.run(self.tally, 0).total(), 6)


class PlantedDefects(RigTest):
    def behind(self, script):
        """A `tally` that runs a shell script first."""
        return replace(
            self.tally, command=("/bin/sh", "-c", script + '\nexec "$0" "$@"', *self.tally.command)
        )

    def test_kills_find_a_key_that_is_not_destroyed(self):
        with self.assertRaisesRegex(Broken, "erased user's key is back"):
            kills.run(self.tally.on(plant="no-tombstones"), 0)

    def test_power_cuts_find_missing_flushes(self):
        with self.assertRaises(Broken) as caught:
            power_cuts.run(self.tally.on(plant="no-flushes"), 0)
        self.assertIn("after a power cut", caught.exception.__notes__[0])

    def test_damage_finds_audits_that_pass_anything(self):
        with self.assertRaises(Broken) as caught:
            damage.run(self.behind('case "$1 $2" in "audit verify" | "audit replay") exit;; esac'), 0)
        self.assertRegex(caught.exception.__notes__[-1], "^with (tally.store|backup)/")

    def test_limits_find_input_that_is_held_in_memory(self):
        self.tally.done("init")
        with self.assertRaisesRegex(Broken, "long line"):
            limits.endless_line(self.behind("input=$(cat)"), Random(0))

    def test_limits_find_a_reader_whose_pages_are_never_freed(self):
        self.tally.done("init")
        with self.assertRaisesRegex(Broken, "grows with every commit: views"):
            limits.dead_readers(self.tally, Random(0), fate=signal.SIGSTOP)


class PlantedLosses(StoreTest):
    def test_failing_disks_find_an_error_that_is_ignored(self):
        step = self.author.commands(0)
        number = self.numbers(step, "write", "keys")[0]
        self.ledger.begin(step)
        with self.assertRaisesRegex(Broken, "Slot 3 .* damaged"):
            failing_disks.fail(self.tally.on(plant="hidden-errors"), self.ledger, step, "once", number)

    def test_the_ledger_finds_a_lost_command(self):
        with self.tally.elsewhere(copying=True) as older:
            self.play(Step(("run", "-"), self.author.stream().lines[:1]))
            with self.assertRaisesRegex(Broken, "misses a command"):
                self.ledger.check(older)

    def test_the_ledger_finds_a_doubled_command(self):
        post = next(line for line in self.ledger.sent.values() if line["command"] == "post.publish")
        self.tally.done("run", "-", lines=[{**post, "id": "another"}])
        with self.assertRaisesRegex(Broken, "doubled"):
            self.ledger.check(self.tally)

    def test_the_ledger_finds_what_a_purge_should_have_removed(self):
        with self.tally.elsewhere(copying=True) as older:
            self.play(self.author.commands(0, erasing=True))
            (older.store / "views/current/data.mdb").rename(self.tally.store / "forgotten")
        with self.assertRaisesRegex(Broken, "purge has left"):
            self.ledger.check(self.tally)
