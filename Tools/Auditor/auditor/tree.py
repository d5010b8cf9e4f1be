"""Grows the tree from the events, and compares it with the stored rows and the head."""

from .encoding import number_key
from .faults import Findings
from .log import Log
from .merkle import Subtree, Tree, root_of_peaks

LOWEST_STORED = 4
BYTE_STRING_OF_32 = b"\x58\x20"


class TreeCheck:
    def __init__(self, log: Log, findings: Findings) -> None:
        self.tree = Tree()
        self._log = log
        self._findings = findings
        self._rows = 0
        self._differing: list[Subtree] = []

    def append(self, leaf_hash: bytes) -> None:
        for subtree in self.tree.append(leaf_hash)[LOWEST_STORED:]:
            row = self._log.row("tree", number_key(subtree.last) + number_key(subtree.height))
            if row is None:
                self._findings.add("tree", f"the row for {subtree} is missing")
                continue
            self._rows += 1
            # Report only the smallest subtree that differs, since every subtree above it differs too.
            holds_the_last = self._differing and self._differing[-1].first >= subtree.first
            if row != BYTE_STRING_OF_32 + subtree.root and not holds_the_last:
                self._differing.append(subtree)

    def finish(self) -> None:
        """Uses the head's root to decide whether a tree row is damaged, or the events under it."""
        head, add = self._log.head, self._findings.add
        if self._log.counts["tree"] > self._rows:
            add(
                "tree",
                f"it has {self._log.counts['tree']} rows, of which {head.position} events make {self._rows}",
            )
        if len(head.peaks) != len(self.tree.peaks):
            add("head", f"it has {len(head.peaks)} subtrees, not {len(self.tree.peaks)}")
        elif root_of_peaks(head.peaks) != head.root:
            add("head", "its root is not that of its subtrees")

        events_are_sound = self.tree.root() == head.root
        for peak, kept in zip(self.tree.peaks, head.peaks, strict=False):
            within = [each for each in self._differing if peak.first <= each.last <= peak.last]
            if events_are_sound or peak.root == kept:
                for subtree in within:
                    add("tree", f"the row for {subtree} is not their root")
            else:
                for subtree in within or [peak]:
                    add("tree", f"the root of {subtree} is not the one that was stored")
