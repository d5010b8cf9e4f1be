"""A peer's server, which lasts as long as a `with` block."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .measure import BenchmarkError

PATIENCE = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def daemon(call: Sequence[str | Path], log: Path, is_ready: Callable[[], bool]) -> Iterator[None]:
    """It is killed at the end, so that only what it had made durable is left."""
    with log.open("wb") as file, subprocess.Popen(call, stdout=file, stderr=file) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError(f"{call[0]} did not start: {log.read_text()[-500:]}")
                time.sleep(0.01)
            yield
        finally:
            process.kill()
