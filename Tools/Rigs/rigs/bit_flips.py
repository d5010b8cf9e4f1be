"""Flips one bit in the used part of the views, and runs queries without an audit first."""

import struct
from collections import Counter
from random import Random

from . import corruptions
from .damage import VIEWS
from .oracle import Oracle
from .tally import Tally, require
from .workload import Workload

FLIPS = 100
# LMDB's own pages have no checksums, so a few flips in them can go unseen.
MOST_SILENT = 2
SILENT = "changed an answer silently"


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
    silent = []
    for offset in rng.sample(used_bytes((tally.store / VIEWS).read_bytes()), FLIPS):
        with tally.in_new_folder(copying=True) as copy:
            what = corruptions.flip(copy.store / VIEWS, offset, rng.randrange(8))
            asked = copy.run("run", "-", lines=queries)
        if asked.output == answers:
            counts["repaired automatically" if "folded again" in asked.errors else "changed no answer"] += 1
        elif asked.status in (0, 1):
            silent.append(what)
        else:
            counts["ended the run with an error"] += 1
    require(len(silent) <= MOST_SILENT, f"Of {FLIPS} flips, {len(silent)} {SILENT}", *silent)
    return counts + Counter({SILENT: len(silent)})
