"""Importing a 1 GB Apple Health export, beside Python's `iterparse` merely walking it.

`--commands N` sets the number of records in the export.
"""

import json
import os
import pty
import select
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import iterparse

from ..apple_export import Export, write_export
from ..disk import scratch_folder, settle
from ..measure import BenchmarkError, heap_bytes, progress
from ..options import Options
from ..store import Store, write_json_lines
from ..table import Table

RECORDS_IN_A_GIGABYTE = 2_500_000


@dataclass
class Run:
    seconds: float = 0
    heap: int = 0
    progress_shown: int = 0


def walk(path: Path) -> float:
    started = time.perf_counter()
    for _, element in iterparse(path):
        element.clear()
    return time.perf_counter() - started


def watch_import(store: Store, export: Export) -> Run:
    """Imports with a terminal for standard error, and looks at the heap 100 times a second."""
    call: list[str | Path] = [store.tally, "import", "apple-health", export.path, "--user", "ada"]
    screen, terminal = pty.openpty()
    measured, shown = Run(), b""
    started = time.perf_counter()
    with (
        store.output.open("wb") as output,
        subprocess.Popen([*call, "--json", "--store", store.path], stdout=output, stderr=terminal) as process,
    ):
        while process.poll() is None:
            measured.heap = max(measured.heap, heap_bytes(process.pid))
            if select.select([screen], [], [], 0.01)[0]:
                shown += os.read(screen, 65536)
    measured.seconds = time.perf_counter() - started
    measured.progress_shown = shown.count(b"%")
    os.close(screen)
    os.close(terminal)
    if process.returncode != 0:
        raise BenchmarkError(f"the import ended with status {process.returncode}: {shown[-500:]!r}")
    return measured


def require_counts(store: Store, export: Export, kept_as: str) -> None:
    report = json.loads(store.output.read_text())
    wanted = {"read": export.records, kept_as: export.kept, "skipped": export.records - export.kept}
    if not wanted.items() <= report.items():
        raise BenchmarkError(f"the import gave {report}, not {wanted}")


def require_steps(store: Store, export: Export) -> None:
    spans = [export.days[first : first + 3000] for first in range(0, len(export.days), 3000)]
    answers = store.ask(
        {"query": "health-range", "user": "ada", "from": str(span[0]), "to": str(span[-1])} for span in spans
    )
    steps = sum(answer["totals"]["steps"] for answer in answers)
    if steps != export.steps:
        raise BenchmarkError(f"the store holds {steps:,} steps, not {export.steps:,}")


def import_twice(options: Options, export: Export) -> tuple[Run, Run]:
    with scratch_folder() as folder:
        store = Store(options.tally, folder)
        ada = {"command": "user.register", "user": "ada", "username": "ada"}
        store.run(write_json_lines(folder / "ada.jsonl", [ada]))
        first = watch_import(store, export)
        require_counts(store, export, "added")
        second = watch_import(store, export)
        require_counts(store, export, "duplicates")
        require_steps(store, export)
        return first, second


def run(options: Options, scratch: Path) -> Iterator[Table]:
    progress("Writing the export")
    export = write_export(scratch / "export.xml", options.commands or RECORDS_IN_A_GIGABYTE)
    settle(export.path)
    walks, imports = [], []
    for number in range(options.runs):
        progress(f"Run {number + 1} of {options.runs}")
        walks.append(walk(export.path))
        imports.append(import_twice(options, export))

    table = Table(
        f"{export.path.stat().st_size / 1e6:,.0f} MB, {export.records:,} records, of which"
        f" {export.kept:,} are kept; median of {options.runs}",
        ["", "Seconds", "Times the walk", "Peak heap, MiB", "Progress updates"],
    )
    walked = statistics.median(walks)
    table.add("iterparse", f"{walked:.1f}", "1.00", "", "")
    for name, runs in zip(("import", "import again"), zip(*imports, strict=True), strict=True):
        seconds = statistics.median(each.seconds for each in runs)
        heap = max(each.heap for each in runs) / 2**20
        shown = min(each.progress_shown for each in runs)
        table.add(name, f"{seconds:.1f}", f"{seconds / walked:.2f}", heap, shown)
    yield table
