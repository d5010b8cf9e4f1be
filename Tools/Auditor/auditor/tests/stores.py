"""Real stores, made by the debug `tally`, and the two auditors."""

import io
import json
import shutil
import subprocess
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from ..__main__ import main

ROOT = Path(__file__).resolve().parents[4]
TALLY = ROOT / ".build" / "debug" / "tally"


def command(name, **fields):
    return {"command": name, **fields}


def register(user, **fields):
    return command("user.register", user=user, username=f"fan_{user}", **fields)


def task(number, actor="ada"):
    return command("task.add", actor=actor, task=f"t{number}", title=f"Task {number}")


# 21 events, so that the tree has a stored row, and two subtrees that only the head holds.
HISTORY = [
    register("ada", id="r1"),
    register("bob", id="r2"),
    register("cy"),
    command("friend.request", id="f1", actor="ada", user="bob"),
    command("friend.accept", id="f2", actor="bob", user="ada"),
    command("user.set-role", id="changes-nothing", user="ada", role="member"),
    task(0),
    command("pomodoro.start", id="p1", actor="ada", task="t0", at="2020-03-02T10:00:00Z"),
    # Two events: the first pomodoro is long over.
    command("pomodoro.start", id="p2", actor="ada", task="t0", at="2020-03-02T12:00:00Z"),
    command("workout.log", id="w", actor="cy", kind="run", minutes=30, start="2020-03-02T08:00:00Z"),
    command("user.erase", id="e", user="cy"),
    command("user.set-role", id="changes-nothing-again", user="bob", role="member"),
    *(task(number) for number in range(1, 11)),
]
EVENTS, RECEIPTS, SLOTS = 21, 2, 4


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str


def audit(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    with redirect_stdout(output), redirect_stderr(errors):
        status = main([str(each) for each in arguments])
    return Run(status, output.getvalue(), errors.getvalue())


@dataclass(frozen=True)
class Store:
    path: Path

    def tally(self, *arguments, input=""):
        call = [TALLY, *map(str, arguments), "--store", self.path]
        ended = subprocess.run(call, input=input, capture_output=True, text=True, timeout=60)
        return Run(ended.returncode, ended.stdout, ended.stderr)

    def output(self, *arguments, input=""):
        """The output of a call that must succeed."""
        run = self.tally(*arguments, input=input)
        assert run.status == 0, run
        return run.output

    def send(self, commands):
        """Sends commands, and returns the position after each."""
        results = self.output("run", "-", input="".join(json.dumps(each) + "\n" for each in commands))
        return [json.loads(line)["position"] for line in results.splitlines()]

    def audit(self, *options):
        return audit("store", self.path, *options)


class StoreTest(unittest.TestCase):
    """`self.sound` holds HISTORY, and no test changes it."""

    @classmethod
    def setUpClass(cls):
        assert TALLY.exists(), f"{TALLY} is missing: run `swift build`"
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.sound = cls.new_store()
        positions = cls.sound.send(HISTORY)
        assert positions == [1, 2, 3, 4, 5, 5, 6, 7, 9, 10, 11, 11, *range(12, EVENTS + 1)], positions

    @classmethod
    def new_path(cls):
        return Path(tempfile.mkdtemp(dir=cls.scratch)) / "new"

    @classmethod
    def new_store(cls):
        store = Store(cls.new_path())
        store.output("init")
        return store

    def copy(self, store=None):
        return Store(shutil.copytree((store or self.sound).path, self.new_path(), symlinks=True))

    def file(self, text):
        path = self.new_path()
        path.write_text(text)
        return path

    def checkpoint(self, store):
        return self.file(store.output("audit", "checkpoint"))

    def assert_passes(self, run):
        self.assertEqual((run.status, run.errors), (0, ""))

    def assert_fails(self, run, pattern, status=3):
        self.assertEqual(run.status, status, run)
        self.assertRegex(run.output + run.errors, pattern)

    def assert_both_fail(self, store, ours, theirs, *options):
        self.assert_fails(store.audit(*options), ours)
        self.assert_fails(store.tally("audit", "verify", *options), theirs)
