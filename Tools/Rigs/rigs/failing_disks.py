"""Fails each write and flush of a store's lifecycle in turn: once, as a full disk, or as a dead disk.

A round repeats one case of each step beside a process that queries.
How the two interleave is up to the system.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from random import Random

from .disk import Disk, Entry, read_journal, trace_step
from .oracle import Oracle, check_purged, folder_made_by
from .reader import concurrent_reader
from .tally import Line, Run, Tally, during, finish, relocate, require, require_advice
from .workload import Step, lifecycle

# The cases are split into this many shares, and a round runs one share. Seeds 0 to 95 cover all cases.
SHARES = 96
FAULTS = ("once", "full", "dead")


def run(tally: Tally, seed: int) -> Counter[str]:
    oracle, counts = Oracle(), Counter[str]()
    for place, step in enumerate(lifecycle(Random(seed // SHARES))):
        oracle.begin(step)
        share = list(_cases(trace_step(tally, step)))[(seed + 5 * place) % SHARES :: SHARES]
        cases = [(*case, False) for case in share]
        if share and tally.store.exists():
            cases.append((*Random(seed).choice(share), True))
        for fault, number, has_reader in cases:
            with (
                tally.in_new_folder(copying=True) as copy,
                during(f"with '{fault}' at write {number} of {step}"),
            ):
                kind = "failures beside a reader" if has_reader else f"failures of the kind '{fault}'"
                counts[kind] += fail(copy, oracle.copy(), step, fault, number, has_reader)
        oracle.play(tally, step)
    return counts


def fail(tally: Tally, oracle: Oracle, step: Step, fault: str, number: int, has_reader: bool = False) -> bool:
    """Runs a step with a fault at operation `number`. Returns whether the step reached the fault."""
    disk, flag, journal = Disk(tally.root), tally.side_file("flag"), tally.side_file("journal")
    watched = tally.on(journal=journal)
    failing = watched.on(fault=fault, flag=flag)

    def recover() -> bool:
        if not flag.exists():
            return False
        if fault == "full" and (tally.store / "views/current").exists():
            queries = oracle.queries()
            oracle.check_answers(queries, failing.done("run", "-", lines=queries).replies)
        flag.unlink()
        return True

    with (
        concurrent_reader(tally, oracle, journal) if has_reader else nullcontext(),
        failing.on(at=number).session(*step.words) as session,
    ):
        replies = session.ask(step.lines)
        _check_refusals(step, replies, fault)
        oracle.record_replies(step, replies)
        is_reached = bool(replies) and recover()
        if is_reached:
            replies = session.ask(step.lines)
            is_well = len(replies) == len(step.lines) and all(reply["ok"] for reply in replies)
            require(is_well, "A process does not work again once its disk does", replies)
            oracle.record_replies(step, replies)
        ended = finish(session.process)
    _check_ending(ended, is_reached or flag.exists())
    if ended.status == 0:
        oracle.end(step, ended.errors)
        # The next process would finish a purge that this one has skipped in silence.
        check_purged(tally.store, oracle.purged)
    is_reached |= recover()

    if not (made := folder_made_by(step)) or not (tally.root / made).exists():
        oracle.play(watched, step)

    entries = list(read_journal(journal))
    if any(entry.kind.startswith("failed") for entry in entries):
        for entry in entries:
            disk.note(entry)
        with (
            tally.in_new_folder() as image,
            during("after a restart, without what had failed to reach the disk"),
        ):
            disk.cut(disk.time, lambda change: not change.has_failed, image.root)
            relocate(tally.root, image.root)
            oracle.copy().check(image.on(boot="the next boot"))
    oracle.check(tally)
    return is_reached


def _cases(operations: dict[int, Entry]) -> Iterator[tuple[str, int]]:
    """Pairs each operation with each fault. Within a run of writes to one file, each gets one fault."""
    for number, entry in operations.items():
        neighbours = (operations.get(number + offset) for offset in (-1, 0, 1))
        if all(each and (each.kind, each.path) == ("write", entry.path) for each in neighbours):
            yield FAULTS[number % len(FAULTS)], number
        else:
            needs_room = entry.kind in ("create", "mkdir", "symlink", "write")
            yield from ((fault, number) for fault in FAULTS if fault != "full" or needs_room)


def _check_refusals(step: Step, replies: Sequence[Line], fault: str) -> None:
    has_failed = False
    for line, reply in zip(step.lines, replies, strict=False):
        if reply["ok"]:
            continue
        require("command" in line or fault != "full", "A query fails on a full disk", reply)
        # A command may need a user whose registration has failed.
        if not (has_failed and reply["error"]["code"] == "not_found"):
            require(reply["error"]["code"] == "unavailable", "A failure has another code", reply)
            require_advice(reply["error"]["message"])
            has_failed = True


def _check_ending(ended: Run, has_failed: bool) -> None:
    require(ended.status in ((0, 3) if has_failed else (0,)), "A process ends with the wrong status", ended)
    require("damaged" not in ended.errors or ended.status == 0, "A failing disk is taken for damage", ended)
    if ended.status and ended.errors:
        require_advice(ended.errors)
