"""A simulated disk that replays machine.c's journal, and may lose whatever was not flushed.

A change to a file is safe once the file is flushed, and a change to a folder's names once the folder is. Any
other may be lost, whatever came after it, and a write may be torn between sectors. What a failed flush was to
write never becomes safe, as on Linux.
"""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .tally import Tally
from .workload import Step

SECTOR = 512


@dataclass(frozen=True)
class Entry:
    kind: str
    path: Path
    offset: int
    data: bytes


def read_journal(path: Path) -> Iterator[Entry]:
    """Gives the entries, and empties the journal."""
    path.touch()
    with path.open("rb") as journal:
        while line := journal.readline():
            kind, name, offset, size = line.decode().split("\t")
            yield Entry(kind, Path(name), int(offset), journal.read(int(size)))
    path.unlink()


def record_read(journal: Path, position: int) -> None:
    """Adds an entry which says that a query has shown this position."""
    with journal.open("a") as file:
        file.write(f"read\t\t{position}\t0\n")


def trace_step(tally: Tally, step: Step) -> dict[int, Entry]:
    """Runs a step on a copy of the store, and returns its file operations by machine.c's numbers."""
    with tally.in_new_folder(copying=True) as copy:
        copy.on(journal=copy.side_file("journal")).done(*step.words, lines=step.lines)
        entries = [entry for entry in read_journal(copy.side_file("journal")) if entry.kind != "print"]
    return dict(enumerate(entries, 1))


@dataclass(eq=False)
class Node:
    """An inode: a file, a folder or a link."""

    kind: str
    target: str = ""
    # A folder's entries as processes see them, flushed or not.
    names: dict[str, "Node"] = field(default_factory=dict)
    unflushed: list["Change"] = field(default_factory=list)


@dataclass(eq=False)
class Change:
    """A write, a truncation (which has no data), or an atomic change of folder entries."""

    node: Node
    time: int
    offset: int = 0
    data: bytes = b""
    names: tuple[tuple[Node, str, Node | None], ...] = ()
    safe_from: float = math.inf
    has_failed: bool = False


# Whether a change that is not safe, or one more sector of it, has reached the disk.
Survival = Callable[[Change], bool]


def random_survival(rng: Random) -> Survival:
    """Gives each file and folder its own odds: it keeps none, some or all of its unflushed changes."""
    odds: dict[Node, float] = defaultdict(lambda: rng.choice([0, 0, 0.5, 0.9, 1, 1]))
    return lambda change: rng.random() < odds[change.node]


class Disk:
    def __init__(self, root: Path) -> None:
        """Starts from the present contents of `root`, which count as flushed."""
        self.time = 0
        self._root, self._top = root, Node("mkdir")
        self._changes: list[Change] = []
        for path in sorted(root.rglob("*")):
            if path.is_symlink():
                self.note(Entry("symlink", path, 0, bytes(path.readlink())))
            elif path.is_dir():
                self.note(Entry("mkdir", path, 0, b""))
            else:
                self.note(Entry("create", path, 0, b""))
                self.note(Entry("write", path, 0, path.read_bytes()))
        for change in self._changes:
            change.safe_from = 0
            change.node.unflushed = []

    def note(self, entry: Entry) -> None:
        self.time += 1
        if entry.kind in ("print", "read") or entry.path.name.endswith(" (deleted)"):
            return
        # Two processes may both find a file missing, and the second then only opens it.
        if entry.kind == "create" and entry.path.name in self._find(entry.path.parent).names:
            return
        if entry.kind in ("create", "mkdir", "symlink", "remove", "rename"):
            return self._rename(entry)
        node = self._find(entry.path)
        if entry.kind in ("flush", "failed-flush"):
            # A folder's names go through the file system's own journal, which does not forget them.
            if entry.kind == "failed-flush" and node.kind == "mkdir":
                return
            for change in node.unflushed:
                change.has_failed = entry.kind == "failed-flush" and bool(change.data)
                change.safe_from = self.time if entry.kind == "flush" else math.inf
            node.unflushed = [each for each in node.unflushed if each.safe_from > self.time and not each.data]
            return
        change = Change(node, self.time, entry.offset, entry.data, has_failed=entry.kind == "failed-write")
        self._changes.append(change)
        if entry.kind == "flushed-write":
            change.safe_from = self.time
        elif not change.has_failed:
            node.unflushed.append(change)

    def cut(self, time: int, survives: Survival, folder: Path) -> None:
        """Fills an empty folder with what a power cut at that time may leave."""
        contents: dict[Node, bytearray] = defaultdict(bytearray)
        names: dict[Node, dict[str, Node | None]] = defaultdict(dict)
        for change in self._changes:
            is_safe = change.safe_from <= time
            if not is_safe and (change.time > time or not survives(change)):
                continue
            for parent, name, node in change.names:
                names[parent][name] = node
            content, start, end = contents[change.node], change.offset, change.offset + len(change.data)
            content.extend(bytes(max(0, end - len(content))))
            if not change.data:
                del content[end:]
            while start < end:
                stop = end if is_safe else min(end, start + SECTOR - start % SECTOR)
                if is_safe or survives(change):
                    content[start:stop] = change.data[start - change.offset : stop - change.offset]
                start = stop

        def lay_out(parent: Node, place: Path) -> None:
            for name, node in names[parent].items():
                if node and node.kind == "mkdir":
                    (place / name).mkdir()
                    lay_out(node, place / name)
                elif node and node.kind == "symlink":
                    (place / name).symlink_to(node.target)
                elif node:
                    (place / name).write_bytes(contents[node])

        lay_out(self._top, folder)

    def _rename(self, entry: Entry) -> None:
        parent, name = self._find(entry.path.parent), entry.path.name
        names: list[tuple[Node, str, Node | None]]
        if entry.kind == "rename":
            source = Path(os.fsdecode(entry.data))
            names = [(self._find(source.parent), source.name, None), (parent, name, self._find(source))]
        else:
            names = [
                (parent, name, None if entry.kind == "remove" else Node(entry.kind, entry.data.decode()))
            ]
        for folder, each, node in names:
            if node:
                folder.names[each] = node
            else:
                del folder.names[each]
        change = Change(parent, self.time, names=tuple(names))
        self._changes.append(change)
        parent.unflushed.append(change)

    def _find(self, path: Path) -> Node:
        node = self._top
        for name in path.relative_to(self._root).parts:
            node = node.names[name]
        return node
