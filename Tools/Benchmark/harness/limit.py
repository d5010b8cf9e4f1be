"""What libsodium and LMDB alone take for a store's records, through the C program in Peers/Limit."""

from pathlib import Path

from .disk import scratch_folder
from .measure import BenchmarkError, time_process
from .programs import compiled
from .store import Store


def time_hashing(store: Store) -> float:
    return _time(store, store.position(), "hash")


def time_appending(store: Store, last: int, batch: int) -> float:
    """The seconds to seal, hash and durably append the `last` records to a new log."""
    with scratch_folder() as folder:
        return _time(store, last, "append", folder, str(store.position() - last), str(batch))


def _time(store: Store, records: int, *arguments: str | Path) -> float:
    seconds = time_process([compiled("Limit"), store.path / "log", *arguments], store.output)
    if (found := int(store.output.read_text())) != records:
        raise BenchmarkError(f"the limit went through {found:,} records, not {records:,}")
    return seconds
