"""The hashes, and the tree of RFC 9162, section 2.1."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=32).digest()


def leaf(content: bytes) -> bytes:
    return digest(b"\0" + content)


def node(left: bytes, right: bytes) -> bytes:
    return digest(b"\1" + left + right)


EMPTY = digest(b"")


@dataclass(frozen=True, slots=True)
class Subtree:
    """The 2^height events that end at the position `last`."""

    last: int
    height: int
    root: bytes

    @property
    def first(self) -> int:
        return self.last - (1 << self.height) + 1

    def __str__(self) -> str:
        return f"events {self.first} to {self.last}" if self.height else f"event {self.last}"


class Tree:
    """A growing tree, of which only the largest perfect subtrees are kept."""

    def __init__(self) -> None:
        self.size = 0
        self.peaks: list[Subtree] = []

    def append(self, leaf_hash: bytes) -> list[Subtree]:
        """Returns the subtrees that this leaf completes, the lowest first."""
        self.size += 1
        completed = [Subtree(self.size, 0, leaf_hash)]
        while self.peaks and self.peaks[-1].height == completed[-1].height:
            left = self.peaks.pop()
            completed.append(Subtree(self.size, left.height + 1, node(left.root, completed[-1].root)))
        self.peaks.append(completed[-1])
        return completed

    def root(self) -> bytes:
        return root_of_peaks([peak.root for peak in self.peaks])


def root_of_peaks(peaks: Sequence[bytes]) -> bytes:
    if not peaks:
        return EMPTY
    return node(peaks[0], root_of_peaks(peaks[1:])) if len(peaks) > 1 else peaks[0]


def sides_of_path(index: int, size: int) -> list[bool]:
    """For each hash in a leaf's inclusion path, from the leaf up: whether it is the left sibling."""
    sides = []
    while size > 1:
        split = 1 << ((size - 1).bit_length() - 1)
        sides.append(index >= split)
        index, size = (index - split, size - split) if index >= split else (index, split)
    return sides[::-1]
