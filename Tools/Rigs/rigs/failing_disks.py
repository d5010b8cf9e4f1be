"""Fails each write and flush of a store's life in turn: that one alone, as a full disk, or as a dead one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from .disk import Disk, Entry, read_journal, rehearse
from .ledger import Ledger, product_of
from .story import Step, life
from .tally import Line, Run, Tally, during, finish, relocate, require, require_advice

# A round takes one share of the cases, so this many seeds in a row, from a multiple of it, take them all.
SHARES = 96
FAULTS = ("once", "full", "dead")


def run(tally: Tally, seed: int) -> Counter[str]:
    ledger, counts = Ledger(), Counter[str]()
    for place, step in enumerate(life(Random(seed // SHARES))):
        ledger.begin(step)
        cases = list(_cases(rehearse(tally, step)))
        for fault, number in cases[(seed + 5 * place) % SHARES :: SHARES]:
            with tally.elsewhere(copying=True) as copy, during(f"with '{fault}' at write {number} of {step}"):
                counts[f"failures of the kind '{fault}'"] += fail(copy, ledger.copy(), step, fault, number)
        ledger.play(tally, step)
    return counts


def fail(tally: Tally, ledger: Ledger, step: Step, fault: str, number: int) -> bool:
    """Gives whether the step got as far as the fault."""
    disk, flag = Disk(tally.root), tally.beside("flag")
    watched = tally.on(journal=tally.beside("journal"))
    troubled = watched.on(fault=fault, flag=flag)

    def recover() -> bool:
        if not flag.exists():
            return False
        if fault == "full" and (tally.store / "views/current").exists():
            questions = ledger.questions()
            ledger.check_answers(questions, troubled.done("run", "-", lines=questions).replies)
        flag.unlink()
        return True

    with troubled.on(at=number).talking(*step.words) as conversation:
        replies = conversation.ask(step.lines)
        _check_refusals(step, replies, fault)
        ledger.hear(step, replies)
        is_reached = bool(replies) and recover()
        if is_reached:
            replies = conversation.ask(step.lines)
            is_well = len(replies) == len(step.lines) and all(reply["ok"] for reply in replies)
            require(is_well, "A process does not work again once its disk does", replies)
            ledger.hear(step, replies)
        ended = finish(conversation.process)
    _check_ending(ended, is_reached or flag.exists())
    if ended.status == 0:
        ledger.end(step, ended.errors)
    is_reached |= recover()

    if not (made := product_of(step)) or not (tally.root / made).exists():
        ledger.play(watched, step)

    entries = list(read_journal(tally.beside("journal")))
    if any(entry.kind.startswith("failed") for entry in entries):
        for entry in entries:
            disk.note(entry)
        with tally.elsewhere() as image, during("after a restart, without what had failed to reach the disk"):
            disk.cut(disk.time, lambda change: not change.has_failed, image.root)
            relocate(tally.root, image.root)
            ledger.copy().check(image.on(boot="the next boot"))
    ledger.check(tally)
    return is_reached


def _cases(operations: dict[int, Entry]) -> Iterator[tuple[str, int]]:
    """Each operation meets each fault, but those amid a row of writes to one file take turns."""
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
