"""What can be wrong, and a bounded list of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

SHOWN_FOR_EACH_PART = 5


class Fault(Exception):
    """The store or the proof is not as the format says."""


class UsageError(Exception):
    """A file that the command line names cannot be used."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


class Findings:
    """The first few faults in each part of a store. The limit is per part, so that none is hidden."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._shown: list[str] = []

    def add(self, part: str, fault: str) -> None:
        self._counts[part] += 1
        if self._counts[part] <= SHOWN_FOR_EACH_PART:
            self._shown.append(f"{part}: {fault}")

    @contextmanager
    def about(self, part: str, place: str) -> Iterator[None]:
        """Notes a fault that the block raises, and goes on after the block."""
        try:
            yield
        except Fault as fault:
            self.add(part, f"{place} {fault}")

    def lines(self) -> list[str]:
        return self._shown + [
            f"{part}: and {count - SHOWN_FOR_EACH_PART} more"
            for part, count in self._counts.items()
            if count > SHOWN_FOR_EACH_PART
        ]
