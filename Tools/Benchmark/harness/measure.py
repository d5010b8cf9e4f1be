"""Timing whole processes, and checking what they answered."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class BenchmarkError(Exception):
    """A system failed or answered wrongly, so its time means nothing."""


def time_process(arguments: Sequence[str | Path], output: Path) -> float:
    """Seconds from a program's start to its exit, with its standard output sent to a file."""
    with output.open("wb") as file:
        started = time.perf_counter()
        ended = subprocess.run(
            arguments, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, check=False
        )
        seconds = time.perf_counter() - started
    if ended.returncode != 0:
        cause = ended.stderr.decode(errors="replace").strip() or first_refusal(output)
        call = " ".join(map(str, arguments))
        raise BenchmarkError(f"`{call}` ended with status {ended.returncode}: {cause}")
    return seconds


def first_refusal(results: Path) -> str:
    with results.open(encoding="utf-8", errors="replace") as lines:
        refusals = (f"line {n}: {s.strip()}" for n, s in enumerate(lines, 1) if '"ok":false' in s)
        return next(refusals, "none")


def count_in_lines(path: Path, *needles: bytes) -> list[int]:
    """How often each occurs. It takes a second for ten million lines, which parsing them would not."""
    counts = [0] * len(needles)
    with path.open("rb") as file:
        while chunk := file.read(1 << 20) + file.readline():
            counts = [count + chunk.count(needle) for count, needle in zip(counts, needles, strict=True)]
    return counts


def require_accepted(commands: Path, results: Path) -> None:
    """Fails unless each line of `commands` has a result, and none is a refusal or a duplicate."""
    [sent] = count_in_lines(commands, b"\n")
    accepted, duplicates = count_in_lines(results, b'{"ok":true', b'"duplicate":true')
    if accepted != sent or duplicates:
        raise BenchmarkError(
            f"of {sent:,} lines in {commands.name}, {accepted:,} were accepted, {duplicates:,} of them "
            f"as duplicates; the first refusal: {first_refusal(results)}"
        )


def in_turns(runs: int, title: str, tasks: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    """Runs each task once, then each again, and gives the median of each one's seconds."""
    rounds = []
    for number in range(1, runs + 1):
        rounds.append({name: task() for name, task in tasks.items()})
        progress(f"{title}, run {number}: " + ", ".join(f"{n} {s:.3g} s" for n, s in rounds[-1].items()))
    return {name: statistics.median(each[name] for each in rounds) for name in tasks}


def heap_bytes(process: int) -> int:
    """Memory that no file backs. LMDB's maps are the system's page cache, not heap."""
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * sum(map(int, re.findall(r"(?:RssAnon|VmSwap):\s*(\d+) kB", status)))


def peak_heap(*call: str | Path) -> int:
    """The most heap that a program takes, sampled while it runs."""
    peak = 0
    with subprocess.Popen(call, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, heap_bytes(process.pid))
            time.sleep(0.005)
    if process.returncode != 0:
        raise BenchmarkError(f"`{' '.join(map(str, call))}` ended with status {process.returncode}")
    return peak


def median_rate(count: int, seconds: Iterable[float]) -> float:
    """The median of `count` things a second, over several runs."""
    return statistics.median(count / each for each in seconds)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def output_of(*call: str | Path) -> str:
    ended = subprocess.run(call, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise BenchmarkError(f"`{' '.join(map(str, call))}` failed: {ended.stderr[-1000:]}")
    return ended.stdout
