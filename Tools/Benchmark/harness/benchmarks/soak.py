"""The app day for 20 minutes on one server: its heap, threads, descriptors and free pages over time.

`--seconds` sets how long it lasts.
"""

import os
import re
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from ..audience import ONE_ADDRESS, Server, serving
from ..measure import heap_bytes, output_of, progress
from ..options import Options
from ..table import Goal, Table
from .app_day import Tallybook, require_written

SECONDS, STRETCHES = 1200, 20
GAUGES = ["Heap, MiB", "Threads", "Descriptors", "Free pages of the log", "Free pages of the views"]
# How far the last quarter may lie above the second. The first is left to caches that fill.
TOLERANCE = 1.2
# One write of the views frees hundreds of pages, so a count below this says nothing about growth.
FEW_PAGES = 1000


def free_pages(environment: Path) -> int:
    return int(re.findall(r"Free pages: (\d+)", output_of("mdb_stat", "-f", environment))[0])


def read_gauges(server: Server, store: Path) -> list[float]:
    threads, descriptors = (len(os.listdir(f"/proc/{server.pid}/{part}")) for part in ("task", "fd"))
    pages = (free_pages(store / part) for part in ("log", "views/current"))
    return [heap_bytes(server.pid) / 2**20, threads, descriptors, *pages]


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    seconds = options.seconds or SECONDS
    count = max(4, min(STRETCHES, seconds))
    length = max(1, seconds // count)
    day = Tallybook(options, scratch, length)
    before = day.store.position()
    table = Table(
        f"The medians of each {length} s, with {options.users:,} users:",
        ["Until, s", "Requests a second", "p99, ms", *GAUGES],
    )
    stretches: list[list[float]] = []
    program = options.tally.with_name("tally-server")
    with serving(program, day.store.path, *ONE_ADDRESS) as server, ThreadPoolExecutor(1) as pool:
        for number in range(1, count + 1):
            load = pool.submit(day.load, server, length)
            readings: list[list[float]] = []
            while wait([load], timeout=length / 20).not_done or not readings:
                readings.append(read_gauges(server, day.store.path))
            stretches.append([statistics.median(gauge) for gauge in zip(*readings, strict=True)])
            done = load.result()
            table.add(number * length, done["requests"] / done["seconds"], 1000 * done["p99"], *stretches[-1])
            progress(" ".join(table.rows[-1]))
    require_written("the server", sum(each["requests"] for each in day.runs), day.store.position() - before)

    yield table
    quarter = count // 4
    for name, gauge in zip(GAUGES, zip(*stretches, strict=True), strict=True):
        early, late = max(gauge[quarter : 2 * quarter]), max(gauge[-quarter:])
        work = f"{name.removesuffix(', MiB')} in the soak's last quarter"
        yield Goal(
            work,
            late / max(FEW_PAGES if "pages" in name else 1, early),
            "at most",
            TOLERANCE,
            "times the second",
        )
