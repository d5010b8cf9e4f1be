"""A scratch Redis server, driven through the C client and the Lua functions in Peers/Redis."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .daemon import daemon
from .disk import copy, settle
from .measure import BenchmarkError, require_accepted, time_process
from .programs import PEERS, compiled

SETTINGS = {
    "port": "0",
    "appendonly": "yes",
    "appendfsync": "always",
    # No fork in the background takes the second core or the disk.
    "auto-aof-rewrite-percentage": "0",
    "save": "",
    "latency-tracking": "no",
    "slowlog-log-slower-than": "-1",
}


class Redis:
    """What the last run printed is in the file `output`."""

    def __init__(self, folder: Path, socket: Path) -> None:
        self.path = folder / "redis"
        self.output = folder / "peer.output"
        self.socket = socket

    def run(self, commands: Path, batch: int = 1000) -> float:
        """The seconds that a file of tab-separated lines takes. Every line must be accepted."""
        settle(self.path.parent)
        seconds = time_process([compiled("Redis"), self.socket, commands, str(batch)], self.output)
        require_accepted(commands, self.output)
        return seconds

    def call(self, *command: str) -> str:
        call: list[str | Path] = ["redis-cli", "-e", "-s", self.socket, *command]
        ended = subprocess.run(call, capture_output=True, text=True, check=False)
        if ended.returncode != 0:
            raise BenchmarkError(f"Redis refused {command[0]}: {ended.stderr or ended.stdout}")
        return ended.stdout

    def is_ready(self) -> bool:
        try:
            return self.call("PING") == "PONG\n"
        except BenchmarkError:
            return False


@contextmanager
def running_redis(folder: Path, like: Redis | None = None) -> Iterator[Redis]:
    """A server on a socket of its own, with the files that are in `folder`, or a copy of `like`'s."""
    # A socket's path holds about 100 bytes, which `folder` may exceed.
    with tempfile.TemporaryDirectory() as short:
        redis = Redis(folder, Path(short) / "redis.socket")
        if like:
            copy(like.path, redis.path)
        redis.path.mkdir(exist_ok=True)
        settings = SETTINGS | {"dir": str(redis.path), "unixsocket": str(redis.socket)}
        flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
        with daemon(["redis-server", *flags], folder / "redis.log", redis.is_ready):
            redis.call("FUNCTION", "LOAD", "REPLACE", (PEERS / "Redis" / "rules.lua").read_text())
            yield redis
