"""Checks the key file against the users in the log."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .encoding import is_text
from .faults import Findings, require
from .merkle import digest
from .records import Event

SLOT_BYTES = 128
HEADER, KEY, TOMBSTONE = b"H", b"K", b"X"


@dataclass
class User:
    name: str
    registered: int
    erased: int | None = None


class SlotOwners:
    """The users of the log, in the order of their slots."""

    def __init__(self) -> None:
        self.users: list[User] = []
        self._by_name: dict[str, User] = {}

    def follow(self, event: Event) -> None:
        if event.type not in ("user.registered", "user.enrolled", "user.erased"):
            return
        name = event.clear.get(1, "")
        require(is_text(name), "names no user in its field 1")
        if event.type != "user.erased":
            self.users.append(User(name, event.position))
            require(name not in self._by_name, f"registers {name!r} a second time")
            self._by_name[name] = self.users[-1]
        else:
            require(name in self._by_name, f"erases {name!r}, who never registered")
            self._by_name[name].erased = event.position


class KeyFile:
    """Open this before the log. Otherwise it could hold the tombstone of an erasure past the head."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tombstones = {number for number, slot in enumerate(self._slots()) if slot[:1] == TOMBSTONE}
        # The list is written before the tombstones, so it is read after them.
        self._listed = _erased_since_backup(path.parent)

    def check(self, store: str, slot_owners: SlotOwners, findings: Findings) -> list[str]:
        """Returns the erased users whose keys are still there."""
        slots = self._slots()
        with findings.about("keys", "slot 0, the header,"):
            _check_slot(next(slots, b""), (HEADER,), store)
        outlived = []
        for number, user in enumerate(slot_owners.users, 1):
            slot = next(slots, b"")
            with findings.about("keys", f"slot {number}, of {user.name!r} (event {user.registered}),"):
                _check_slot(slot, (KEY, TOMBSTONE), user.name)
                if user.erased is None and user.name not in self._listed:
                    require(number not in self._tombstones, "is a tombstone, and no event erases them")
                elif slot[:1] == KEY:
                    outlived.append(user.name)
        return outlived

    def _slots(self) -> Iterator[bytes]:
        if self._path.exists():
            with self._path.open("rb") as file:
                while slot := file.read(SLOT_BYTES):
                    yield slot


def _erased_since_backup(folder: Path) -> set[str]:
    """The ids in a backup's `erasures` file. Only in a backup can that file explain a tombstone."""
    if not ((folder / "backup").is_file() and (folder / "erasures").exists()):
        return set()
    return set((folder / "erasures").read_text(errors="replace").split("\n"))


def _check_slot(slot: bytes, kinds: tuple[bytes, ...], name: str) -> None:
    require(len(slot) == SLOT_BYTES, "is missing")
    require(slot[98:] == digest(slot[:98])[:30], "does not match its checksum")
    kind, wanted = slot[:1], name.encode()
    require(kind in kinds, f"is of the kind {kind.decode('latin-1')!r}")
    found = slot[2:66].rstrip(b"\0").decode(errors="replace")
    require(slot[2:66] == wanted.ljust(64, b"\0"), f"has the name {found!r}, not {name!r}")
    require(slot[1] == len(wanted), "has the wrong length for its name")
    if kind == KEY:
        require(any(slot[66:98]), "has zeros for a key")
    else:
        require(not any(slot[66:98]), "has a key where zeros belong")
