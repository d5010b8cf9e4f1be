"""Flips one bit among the bytes that the views use, and asks its questions without an audit first."""

import struct
from collections import Counter
from random import Random

from . import harms
from .damage import VIEWS
from .ledger import Ledger
from .story import Author
from .tally import Tally, require

FLIPS = 100
# LMDB's own pages have no checksums, so a few flips in them can go unseen.
MOST_SILENT = 2
SILENT = "changed an answer silently"


def used_bytes(content: bytes) -> list[int]:
    """Those of each branch and leaf, but for the gap between its nodes' offsets and its nodes."""
    used: list[int] = []
    for page in range(2 * harms.PAGE, len(content), harms.PAGE):
        flags, lower, upper = struct.unpack_from("<3H", content, page + 10)
        if flags in (1, 2):
            used += [*range(page, page + lower), *range(page + upper, page + harms.PAGE)]
    return used


def run(tally: Tally, seed: int) -> Counter[str]:
    chance, ledger, counts = Random(seed), Ledger(), Counter({"flips": FLIPS})
    author = Author("u", chance)
    tally.done("init")
    for _ in range(5):
        ledger.play(tally, author.commands(60))
    # This leaves no page that is free.
    tally.done("purge")
    questions = ledger.questions()
    answers = tally.done("run", "-", lines=questions).output
    silent = []
    for offset in chance.sample(used_bytes((tally.store / VIEWS).read_bytes()), FLIPS):
        with tally.elsewhere(copying=True) as copy:
            what = harms.flip(copy.store / VIEWS, offset, chance.randrange(8))
            asked = copy.run("run", "-", lines=questions)
        if asked.output == answers:
            counts["mended unasked" if "folded again" in asked.errors else "changed no answer"] += 1
        elif asked.status in (0, 1):
            silent.append(what)
        else:
            counts["ended the run with an error"] += 1
    require(len(silent) <= MOST_SILENT, f"Of {FLIPS} flips, {len(silent)} {SILENT}", *silent)
    return counts + Counter({SILENT: len(silent)})
