"""Flips one bit in the used part of the views, and uses the store without an audit first.

One copy of the damaged store is queried. Another takes more commands, for every other flip beside a reader.
"""

import struct
from collections import Counter
from contextlib import nullcontext
from random import Random

from . import corruptions
from .damage import VIEWS
from .oracle import Oracle
from .reader import concurrent_reader
from .tally import Tally, Violation, during, require
from .workload import Step, Workload

FLIPS = 100
# LMDB's own pages have no checksums, so a few flips in them can go unseen.
MOST_SILENT = 2
SILENT = "changed an answer silently"
# For the same reason, a few can crash LMDB while it searches a page.
MOST_CRASHES = 2
CRASHED = "writers or their readers crashed"
MEMORY_FAULT = "ended in a memory fault"


def used_bytes(content: bytes) -> list[int]:
    """The offsets of the bytes in LMDB's branch and leaf pages, without each page's free space."""
    used: list[int] = []
    for page in range(2 * corruptions.PAGE, len(content), corruptions.PAGE):
        flags, lower, upper = struct.unpack_from("<3H", content, page + 10)
        if flags in (1, 2):
            used += [*range(page, page + lower), *range(page + upper, page + corruptions.PAGE)]
    return used


def run(tally: Tally, seed: int) -> Counter[str]:
    rng, oracle, counts = Random(seed), Oracle(), Counter({"flips": FLIPS})
    workload = Workload("u", rng)
    tally.done("init")
    for _ in range(5):
        oracle.play(tally, workload.commands(60))
    # A purge compacts the views, so that no free pages remain.
    tally.done("purge")
    queries = oracle.queries()
    answers = tally.done("run", "-", lines=queries).output
    next_step, silent = workload.commands(60), []
    for number, offset in enumerate(rng.sample(used_bytes((tally.store / VIEWS).read_bytes()), FLIPS)):
        bit = rng.randrange(8)
        with tally.in_new_folder(copying=True) as copy:
            what = corruptions.flip(copy.store / VIEWS, offset, bit)
            asked = copy.run("run", "-", lines=queries)
        if asked.output == answers:
            counts["repaired automatically" if "folded again" in asked.errors else "changed no answer"] += 1
            with tally.in_new_folder(copying=True) as copy, during(f"writing after {what}"):
                corruptions.flip(copy.store / VIEWS, offset, bit)
                counts[_write(copy, oracle.copy(), next_step, has_reader=number % 2 == 1)] += 1
        elif asked.status in (0, 1):
            silent.append(what)
        else:
            counts["ended the run with an error"] += 1
    require(len(silent) <= MOST_SILENT, f"Of {FLIPS} flips, {len(silent)} {SILENT}", *silent)
    require(counts[CRASHED] <= MOST_CRASHES, f"After {FLIPS} flips, {counts[CRASHED]} {CRASHED}")
    return counts + Counter({SILENT: len(silent)})


def _write(tally: Tally, oracle: Oracle, step: Step, has_reader: bool) -> str:
    """Sends commands that a sound store accepts, and checks the answers after them."""
    oracle.begin(step)
    try:
        with concurrent_reader(tally, oracle) if has_reader else nullcontext():
            written = tally.run("run", "-", "--batch", 8, lines=step.lines)
    except Violation as violation:
        if MEMORY_FAULT not in str(violation):
            raise
        return CRASHED
    if MEMORY_FAULT in written.errors:
        return CRASHED
    require(written.status == 0, "Damage has changed a decision, or is not repaired", written)
    oracle.record_replies(step, written.replies)
    queries = oracle.queries()
    oracle.check_answers(queries, tally.done("run", "-", lines=queries).replies)
    return "writers repaired the views" if "folded again" in written.errors else "writers met no damage"
