"""One pass over a store, which checks all that the format states."""

from dataclasses import dataclass, field
from pathlib import Path

from .documents import Checkpoint
from .encoding import CHECKSUM_BYTES, checked_content, number_key
from .faults import Fault, Findings, require
from .keys import KeyFile, SlotOwners
from .log import Log, open_log
from .merkle import EMPTY, leaf, node
from .records import Event, Record, read_event, read_lone_receipt
from .tree import TreeCheck


@dataclass
class Report:
    faults: list[str]
    position: int = 0
    root: bytes = EMPTY
    outlived_keys: list[str] = field(default_factory=list)


def audit_store(folder: Path, checkpoint: Checkpoint | None) -> Report:
    findings = Findings()
    try:
        require((folder / "log" / "data.mdb").is_file(), f"{folder} is not a store: it has no log/data.mdb")
        keys = KeyFile(folder / "keys")
        with open_log(folder / "log") as log:
            audit = LogAudit(log, checkpoint, findings)
            audit.run()
        outlived = keys.check(log.store, audit.slot_owners, findings) if audit.read_every_event else []
        return Report(findings.lines(), log.head.position, log.head.root, outlived)
    except (Fault, OSError) as fault:
        return Report([*findings.lines(), str(fault)])


class LogAudit:
    def __init__(self, log: Log, checkpoint: Checkpoint | None, findings: Findings) -> None:
        self.slot_owners = SlotOwners()
        self.read_every_event = True
        self._log = log
        self._checkpoint = checkpoint
        self._findings = findings
        self._tree = TreeCheck(log, findings)
        self._types: dict[str, int] = {}
        self._previous: Event | None = None
        self._command_ended = 0
        self._latest = 0
        self._first_setback: int | None = None

    def run(self) -> None:
        self._check_bounds()
        self._check_events()
        self._check_receipts()
        # Any other fault would make the summaries differ too, so they would add nothing.
        if not self._findings.lines():
            self._check_summaries()

    def _check_bounds(self) -> None:
        log, checkpoint, add = self._log, self._checkpoint, self._findings.add
        for part, count in (("events", log.head.position), ("receipts", log.head.receipts)):
            if log.counts[part] > count:
                add(part, f"it has {log.counts[part]} rows, and the head counts {count}")
        if checkpoint and checkpoint.store != log.store:
            add("checkpoint", f"it is of the store {checkpoint.store!r}, not {log.store!r}")
        elif checkpoint and checkpoint.position > log.head.position:
            add("checkpoint", f"it is at {checkpoint.position}, and the log ends at {log.head.position}")

    def _check_events(self) -> None:
        self._compare_checkpoint()
        for position, row in self._log.numbered_rows("events", self._log.head.position):
            self._tree.append(leaf(row[CHECKSUM_BYTES:]))
            self._compare_checkpoint()
            with self._findings.about("events", f"event {position}"):
                event = self._read(row)
                if self.read_every_event:
                    self._follow(position, event)
        self._tree.finish()

    def _read(self, row: bytes) -> Event:
        """Reads an event. After an unreadable event, the checks of commands and slots are skipped."""
        try:
            return read_event(checked_content(row))
        except Fault:
            self.read_every_event = False
            raise

    def _compare_checkpoint(self) -> None:
        tree, wanted = self._tree.tree, self._checkpoint
        if wanted and wanted.position == tree.size and wanted.root != tree.root():
            self._findings.add("checkpoint", f"the log has another root at position {tree.size}")

    def _follow(self, position: int, event: Event) -> None:
        previous, self._previous = self._previous, event
        self._latest = max(self._latest, event.recorded)
        self._types[event.type] = max(event.version, self._types.get(event.type, 0))
        events = position - self._command_ended
        if event.command_events is not None:
            self._command_ended = position

        self.slot_owners.follow(event)
        require(event.position == position, f"says that its position is {event.position}")
        if previous and event.recorded < previous.recorded and self._first_setback is None:
            self._first_setback = position
            require(
                self._log.head.first_setback == position,
                f"was recorded before event {previous.position}, and the head does not say so",
            )
        if event.command_events is None:
            require(position < self._log.head.position, "is the last, and does not end a command")
        elif event.command_events != events:
            raise Fault(f"gives {event.command_events} as the number of its command's events, not {events}")
        self._check_slots(event)

    def _check_receipts(self) -> None:
        head, chain, position = self._log.head, EMPTY, 0
        for number, row in self._log.numbered_rows("receipts", head.receipts):
            chain = node(chain, leaf(row[CHECKSUM_BYTES:]))
            with self._findings.about("receipts", f"row {number}"):
                record = read_lone_receipt(checked_content(row))
                self._latest = max(self._latest, record.recorded)
                follows = f"follows event {record.position}"
                require(record.position <= head.position, f"{follows}, which is past the head")
                require(record.position >= position, f"{follows}, and the row before it event {position}")
                position = record.position
                require(self._ends_a_command(position), f"{follows}, which does not end a command")
                self._check_slots(record)
        if chain != head.chain:
            self._findings.add("receipts", f"the chain over rows 1 to {head.receipts} is not the head's")

    def _ends_a_command(self, position: int) -> bool:
        row = self._log.row("events", number_key(position))
        try:
            return row is None or read_event(checked_content(row)).command_events is not None
        except Fault:
            return True  # The event's own fault has been noted.

    def _check_slots(self, record: Record) -> None:
        if self.read_every_event and record.slots and max(record.slots) > len(self.slot_owners.users):
            raise Fault(f"uses slot {max(record.slots)}, which no user has yet")

    def _check_summaries(self) -> None:
        log, add = self._log, self._findings.add
        if log.head.recorded != self._latest:
            add("head", f"its time is {log.head.recorded}, and the last record's is {self._latest}")
        if log.head.first_setback != self._first_setback:
            add("head", f"it says that the time goes back at event {log.head.first_setback}, and it does not")
        for name in sorted(self._types.keys() | log.types.keys()):
            listed, found = log.types.get(name, "no version"), self._types.get(name, "none")
            if listed != found:
                add("meta", f"the row 'types' has {listed} for {name!r}, and the events have {found}")
