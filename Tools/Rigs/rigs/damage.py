"""Damages one file of a store. Either the audits say what to do, or the store must be unharmed.

With an odd seed, another process queries beside the commands that are sent after the damage.
"""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cbor2

from . import corruptions
from .oracle import Oracle
from .reader import concurrent_reader
from .tally import Line, Run, Tally, during, require, require_advice
from .workload import BACKUP, RESTORED, Step, Workload

STORES = 30
LOG, VIEWS = "log/data.mdb", "views/current/data.mdb"
# The files to damage, each with the weight of its being chosen.
FILES = {
    f"tally.store/{LOG}": 10,
    f"tally.store/{VIEWS}": 7,
    f"{BACKUP}/{LOG}": 3,
    "tally.store/keys": 3,
    f"{BACKUP}/keys": 1,
    "tally.store/cursors": 1,
    "tally.store/log/length": 1,
    "tally.store/snapshots/*/data.mdb": 1,
    "tally.store/snapshots/*/manifest.json": 1,
}


@dataclass(frozen=True)
class Baseline:
    """The undamaged store's answers, and the commands to send after the damage."""

    oracle: Oracle
    queries: Sequence[Line]
    answers: str
    listing: str
    next_step: Step
    has_reader: bool


def run(tally: Tally, seed: int) -> Counter[str]:
    rng, counts = Random(seed), Counter({"damaged stores": STORES})
    oracle, workload = Oracle(), Workload("u", rng)
    tally.done("init")
    _populate(tally, oracle, [workload.commands(30), workload.commands(30)])
    with tally.in_new_folder(copying=True) as older, tally.in_new_folder() as other_store:
        _populate(
            tally, oracle, [workload.commands(10, erasing=True), workload.commands(4), workload.commands(4)]
        )
        other_store.done("init")
        _populate(other_store, Oracle(), [Workload("u", rng).commands(4)])
        queries = oracle.queries()
        answers = tally.done("run", "-", lines=queries).output
        listing = tally.done("log", "--json").output
        baseline = Baseline(oracle, queries, answers, listing, workload.commands(30), seed % 2 == 1)

        for _ in range(STORES):
            with tally.in_new_folder(copying=True) as copy:
                [name] = rng.choices(list(FILES), list(FILES.values()))
                what = _corrupt(
                    copy.root, name, rng, {"an older copy": older, "another store's": other_store}
                )
                # Without views to compare with, the log's own folder has to reveal the loss.
                if name.startswith("tally.store/log") and rng.random() < 0.5:
                    shutil.rmtree(copy.store / "views")
                    what += ", and no views"
                with during(f"with {name}: {what}"):
                    counts[
                        _check_backup(copy, baseline)
                        if BACKUP in name
                        else _check_store(copy, name, baseline)
                    ] += 1
    return counts


def _populate(tally: Tally, oracle: Oracle, steps: list[Step]) -> None:
    """Runs the steps, and makes sure that the store has every kind of file."""
    for step in steps:
        oracle.play(tally, step)
        if step is steps[0]:
            shutil.rmtree(tally.store / "snapshots", ignore_errors=True)
            tally.done("snapshot", "create")
    # Only a program can subscribe, so the cursor is written here.
    head = tally.done("audit", "checkpoint").replies[0]
    cursors = cbor2.dumps(
        {1: head["store"], 2: {"mail": {1: head["position"], 2: bytes.fromhex(head["root"])}}}
    )
    (tally.store / "cursors").write_bytes(cursors + corruptions.digest(cursors))
    shutil.rmtree(tally.root / BACKUP, ignore_errors=True)
    tally.done("backup", BACKUP)


def _corrupt(root: Path, name: str, rng: Random, sources: dict[str, Tally]) -> str:
    [path] = root.glob(name)
    if rng.random() < 0.08:
        whose = rng.choice(list(sources))
        shutil.copyfile(next(sources[whose].root.glob(name)), path)
        return f"replaced by {whose}"
    choices = corruptions.FOR_LMDB if path.suffix == ".mdb" else corruptions.FOR_ANY_FILE
    return rng.choice([*choices, corruptions.raise_format] if name.endswith(LOG) else choices)(path, rng)


def _check_store(tally: Tally, name: str, baseline: Baseline) -> str:
    verifies, replays = (_passes(tally.run("audit", audit)) for audit in ("verify", "replay"))
    is_record = name.endswith(("keys", LOG))
    if is_record:
        # Listing reads the log and the keys alone, which is what `verify` vouches for.
        listing = tally.run("log", "--json")
        require(listing.status in ((0,) if verifies else (0, 3)), "The log cannot be listed", listing)
        require(listing.status or listing.output == baseline.listing, "The log is listed wrongly")
    if verifies and replays:
        _check_good(tally, baseline, "verify" if is_record else "replay")
        return "harmless, or repaired automatically"

    asked = tally.run("run", "-", lines=baseline.queries)
    require(asked.status in (0, 1, 3), "Queries crash", asked)
    if is_record:
        return "found, and a backup is needed"
    if name.endswith("cursors"):
        (tally.store / "cursors").unlink()
    elif (rebuilt := tally.run("rebuild")).status:
        require(f"delete {tally.store / 'views'}" in rebuilt.errors, "A rebuild does not help", rebuilt)
        shutil.rmtree(tally.store / "views")
    _check_good(tally, baseline, "replay")
    return "found, and repaired as the message says"


def _check_backup(tally: Tally, baseline: Baseline) -> str:
    if not _passes(tally.run("restore", BACKUP, "--store", RESTORED)):
        require(not (tally.root / RESTORED).exists(), "A restore that failed has left a store")
        return "found by the restore of a backup"
    shutil.rmtree(tally.store)
    (tally.root / RESTORED).rename(tally.store)
    _check_good(tally, baseline, "verify")
    return "harmless, or repaired automatically"


def _passes(audit: Run) -> bool:
    require(audit.status in (0, 3) and "memory fault" not in audit.errors, "An audit crashes", audit)
    if audit.status:
        require_advice(audit.errors)
    return audit.status == 0


def _check_good(tally: Tally, baseline: Baseline, audit: str) -> None:
    """Checks the answers, writes more and audits again, since some damage shows only after a write."""
    with concurrent_reader(tally, baseline.oracle) if baseline.has_reader else nullcontext():
        run = tally.done("run", "-", "--batch", 8, lines=[*baseline.queries, *baseline.next_step.lines])
    require(run.output.startswith(baseline.answers), "A store that passes its audits answers wrongly", run)
    with during("after more was written"):
        tally.done("audit", audit)
