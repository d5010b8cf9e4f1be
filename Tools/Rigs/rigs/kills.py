"""Kills writers, readers and upkeep at random, while they share a store with a process that stays.

The seed fixes what each does and where it is killed. How they interleave is up to the system.
"""

import signal
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from random import Random

from .ledger import Ledger, check_copy, check_purged, check_reached, product_of
from .story import GLANCE, Author, Step, verb
from .tally import Tally, during, require

UPKEEP = ["rebuild", "rebuild feeds", "snapshot create", "snapshot prune --keep 1", "purge"]
READS = ["audit replay", "audit verify", "query users --as-of 0", "log"]


def run(tally: Tally, seed: int) -> Counter[str]:
    chance, ledger = Random(seed), Ledger()
    tally.done("init")
    parts = [_writing(Author(name, chance)) for name in "ab"]
    # This backup has the keys of users who are erased later. The other is made while they are.
    for part in parts:
        ledger.play(tally, part.pop(0))
    tally.done("backup", "early")
    parts.append([verb(words) for words in chance.sample(UPKEEP, len(UPKEEP))])
    copying = ["backup copy", "restore copy --store another"]
    parts.append([verb(words) for words in [*chance.sample(READS, len(READS)), *copying]])

    # LMDB starts afresh when the last process leaves, which would hide what a dead one has left behind.
    with tally.talking("run", "-") as resident, ThreadPoolExecutor(len(parts)) as threads:
        playing = [threads.submit(_play, tally, ledger, part, Random(chance.random())) for part in parts]
        while True:
            ended, going = wait(playing, timeout=0.02, return_when=FIRST_EXCEPTION)
            counts = sum((each.result() for each in ended), Counter[str]())
            position, replies = ledger.position, resident.ask([GLANCE])
            is_current = replies and replies[0]["ok"] and replies[0]["position"] >= position
            require(is_current, "A reader misses an acknowledged command", position, replies)
            if not going:
                break
        ledger.check(tally)
    return counts + Counter({"kills": counts.total()})


def _writing(author: Author) -> list[Step]:
    steps = [author.commands(6), author.commands(6), author.commands(6, erasing=True)]
    return [*steps, author.stream(), author.commands(6, erasing=True)]


def _play(tally: Tally, ledger: Ledger, steps: list[Step], chance: Random) -> Counter[str]:
    counts = Counter[str]()
    for step in steps:
        ledger.begin(step)
        erased, position, made = ledger.erased, ledger.position, product_of(step)
        attempts = [hazard(tally, chance) for _ in range(3)]
        for victim, kill_after in [*attempts, (tally, None)]:
            with during(f"in {step}, with {victim.settings}"):
                ended = victim.run(*step.words, lines=step.lines, kill_after=kill_after)
                refusals = [reply for reply in ended.replies if not reply["ok"]] if step.lines else []
                require(ended.status in (0, -signal.SIGKILL) and not refusals, "It failed", refusals or ended)
                ledger.hear(step, ended.replies if step.lines else [])
                ledger.check_keys(tally.store)
            counts[f"kills of '{step.words[0]}'"] += ended.status != 0
            if ended.status == 0 or (made and (tally.root / made).exists()):
                break
        if step.words[0] == "purge":
            check_purged(tally.store, erased)
            check_reached(tally.root / "early", erased)
        if made:
            check_copy(tally, made, position if step.words[0] == "backup" else 0)
    return counts


def hazard(tally: Tally, chance: Random) -> tuple[Tally, float | None]:
    """Death just before or after some write, or after some seconds."""
    if chance.random() < 0.2:
        return tally, chance.uniform(0.01, 0.15)
    number = chance.randint(1, chance.choice([12, 25, 50]))
    return tally.on(fault=chance.choice(["kill-before", "kill-after"]), at=number), None
