"""Scratch folders, and what they take on disk."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

BUILD = Path(__file__).resolve().parents[3] / ".build"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder under .build, since /tmp may be in memory, where a flush costs nothing."""
    parent = BUILD / "bench"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=parent) as folder:
        yield Path(folder)


def files_under(path: Path) -> list[Path]:
    return [file for file in (path, *path.rglob("*")) if file.is_file()]


def bytes_on_disk(path: Path) -> int:
    """Counts allocated blocks, so that the holes of a sparse file are left out."""
    path.stat()  # A missing path is an error, not zero bytes.
    return sum(file.stat().st_blocks * 512 for file in files_under(path))


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    """The lines bring their own ends."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)
    settle(path)
    return path


def copy(source: Path, target: Path) -> None:
    """Keeps links and the holes of sparse files."""
    subprocess.run(["cp", "-a", source, target], check=True)


def settle(path: Path) -> None:
    """Flushes a file or folder, so that a timed run does not pay for earlier writes."""
    for file in files_under(path):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())


def flush_milliseconds() -> float:
    """What it takes just now to overwrite a page and flush it. A rationed disk is slower after heavy use."""
    spans = []
    with scratch_folder() as folder, (folder / "page").open("wb") as file:
        for _ in range(101):
            started = time.perf_counter()
            os.pwrite(file.fileno(), bytes(4096), 0)
            os.fsync(file.fileno())
            spans.append(time.perf_counter() - started)
    return 1000 * statistics.median(spans)
