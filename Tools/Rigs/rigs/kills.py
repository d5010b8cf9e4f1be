"""Kills writers, readers and maintenance jobs at random, beside a long-running process on the same store.

The seed fixes what each process does and where it is killed. How they interleave is up to the system.
"""

import signal
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from random import Random

from .oracle import Oracle, check_copy, check_purged, check_reached, folder_made_by
from .tally import Tally, during, require
from .workload import PROBE, Step, Workload, verb

MAINTENANCE = ["rebuild", "rebuild feeds", "snapshot create", "snapshot prune --keep 1", "purge"]
READS = ["audit replay", "audit verify", "query users --as-of 0", "log"]


def run(tally: Tally, seed: int) -> Counter[str]:
    rng, oracle = Random(seed), Oracle()
    tally.done("init")
    parts = [_writing(Workload(name, rng)) for name in "ab"]
    # The backup `early` has the keys of users who are erased later. `copy` is made during the erasures.
    for part in parts:
        oracle.play(tally, part.pop(0))
    tally.done("backup", "early")
    parts.append([verb(words) for words in rng.sample(MAINTENANCE, len(MAINTENANCE))])
    copying = ["backup copy", "restore copy --store another"]
    parts.append([verb(words) for words in [*rng.sample(READS, len(READS)), *copying]])

    # LMDB starts afresh when the last process leaves, which would hide what a dead one has left behind.
    with tally.session("run", "-") as resident, ThreadPoolExecutor(len(parts)) as threads:
        playing = [threads.submit(_play, tally, oracle, part, Random(rng.random())) for part in parts]
        while True:
            ended, going = wait(playing, timeout=0.02, return_when=FIRST_EXCEPTION)
            counts = sum((each.result() for each in ended), Counter[str]())
            position, replies = oracle.position, resident.ask([PROBE])
            is_current = replies and replies[0]["ok"] and replies[0]["position"] >= position
            require(is_current, "A reader misses an acknowledged command", position, replies)
            if not going:
                break
        oracle.check(tally)
    return counts + Counter({"kills": counts.total()})


def _writing(workload: Workload) -> list[Step]:
    steps = [workload.commands(6), workload.commands(6), workload.commands(6, erasing=True)]
    return [*steps, workload.stream(), workload.commands(6, erasing=True)]


def _play(tally: Tally, oracle: Oracle, steps: list[Step], rng: Random) -> Counter[str]:
    counts = Counter[str]()
    for step in steps:
        oracle.begin(step)
        erased, position, made = oracle.erased, oracle.position, folder_made_by(step)
        attempts = [random_kill(tally, rng) for _ in range(3)]
        for victim, kill_after in [*attempts, (tally, None)]:
            with during(f"in {step}, with {victim.settings}"):
                ended = victim.run(*step.words, lines=step.lines, kill_after=kill_after)
                refusals = [reply for reply in ended.replies if not reply["ok"]] if step.lines else []
                require(ended.status in (0, -signal.SIGKILL) and not refusals, "It failed", refusals or ended)
                oracle.record_replies(step, ended.replies if step.lines else [])
                oracle.check_keys(tally.store)
            counts[f"kills of '{step.words[0]}'"] += ended.status != 0
            if ended.status == 0 or (made and (tally.root / made).exists()):
                break
        if step.words[0] == "purge":
            check_purged(tally.store, erased)
            check_reached(tally.root / "early", erased)
        if made:
            check_copy(tally, made, position if step.words[0] == "backup" else 0)
    return counts


def random_kill(tally: Tally, rng: Random) -> tuple[Tally, float | None]:
    """Plans a kill just before or after a random write, or after a random delay."""
    if rng.random() < 0.2:
        return tally, rng.uniform(0.01, 0.15)
    number = rng.randint(1, rng.choice([12, 25, 50]))
    return tally.on(fault=rng.choice(["kill-before", "kill-after"]), at=number), None
