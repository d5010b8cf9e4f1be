import unittest
from random import Random

from ..disk import trace_step
from ..oracle import Oracle
from ..tally import REPOSITORY, temporary_tally
from ..workload import Workload, verb

TALLY = REPOSITORY / ".build/debug/tally"


class RigTest(unittest.TestCase):
    """`self.tally` is the debug build, in an empty folder."""

    def setUp(self):
        assert TALLY.exists(), f"{TALLY} is missing: run `swift build`"
        self.tally = self.enterContext(temporary_tally(TALLY))


class StoreTest(RigTest):
    """The folder has a store of a few users, whose commands are in `self.oracle`."""

    def setUp(self):
        super().setUp()
        self.oracle, self.workload = Oracle(), Workload("u", Random(1))
        self.play(verb("init"), self.workload.commands(4))

    def play(self, *steps):
        for step in steps:
            self.oracle.play(self.tally, step)

    def numbers(self, step, kind, path):
        """The numbers of the step's operations of this kind on matching paths."""
        operations = trace_step(self.tally, step).items()
        found = [number for number, entry in operations if entry.kind == kind and entry.path.match(path)]
        self.assertTrue(found)
        return found

    def assert_fails(self, words, pattern):
        run = self.tally.run(*words.split())
        self.assertEqual(run.status, 3, run)
        self.assertRegex(run.errors, pattern)
