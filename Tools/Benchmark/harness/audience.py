"""A crowd of HTTP clients in one thread, and the server that they talk to."""

import json
import os
import re
import resource
import select
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .measure import BenchmarkError, Json

PATIENCE = 60
# Every request comes from one address, so that limit is counted but out of reach.
ONE_ADDRESS = ("--limit", "address=100000000/60")


@dataclass
class Server:
    pid: int
    port: int

    @property
    def peak_mebibytes(self) -> float:
        """The most that has been resident, with the pages of the store that it has read."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024

    @property
    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(program: Path, store: Path, *flags: str) -> Iterator[Server]:
    """Runs a server, by default with its own limits."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    arguments = [str(program), "--store", str(store), "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout.readline().rpartition(":")[2] if process.stdout else ""
            if not port:
                raise BenchmarkError(f"{program} did not start")
            yield Server(process.pid, int(port))
        finally:
            process.terminate()


class Client:
    """One connection. It notes when what it waits for has come, and parses nothing meanwhile."""

    def __init__(self, server: Server, token: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", server.port))
        self.token = token
        self.received = b""
        self.awaited: bytes | None = None
        self.sent = self.arrived = 0.0

    def expect(self, awaited: bytes) -> None:
        self.received, self.awaited = b"", awaited

    def request(self, method: str, path: str, body: Json | None = None, key: str = "") -> None:
        text = json.dumps(body) if body else ""
        headers = [f"{method} {path} HTTP/1.1", "Host: bench", f"Authorization: Bearer {self.token}"]
        headers += [f"Content-Length: {len(text)}", *([f"Idempotency-Key: {key}"] if key else [])]
        self.expect(b"}\n")
        self.sent = time.perf_counter()
        self.socket.sendall("\r\n".join([*headers, "", text]).encode())

    def require_accepted(self) -> None:
        if not self.received.startswith(b"HTTP/1.1 200") or b'"duplicate"' in self.received:
            raise BenchmarkError(f"a request was answered {self.received!r}")


class Crowd:
    def __init__(self) -> None:
        self.poller = select.epoll()
        self.clients: dict[int, Client] = {}

    def join(self, client: Client) -> Client:
        self.poller.register(client.socket, select.EPOLLIN)
        self.clients[client.socket.fileno()] = client
        return client

    def close(self) -> None:
        for client in self.clients.values():
            client.socket.close()
        self.poller.close()

    def listen(self, seconds: float) -> None:
        for descriptor, _ in self.poller.poll(seconds):
            client = self.clients[descriptor]
            if not (data := client.socket.recv(1 << 16)):
                raise BenchmarkError(f"the server hung up after {client.received[-300:]!r}")
            client.received += data
            if client.awaited and client.awaited in client.received:
                client.awaited, client.arrived = None, time.perf_counter()

    def act(self, actions: list[Callable[[], None]], over: float) -> None:
        """Does each at its time, evenly over so many seconds, however the server keeps up."""
        start = time.perf_counter()
        for number, action in enumerate(actions):
            while (left := start + over * number / len(actions) - time.perf_counter()) > 0:
                self.listen(left)
            action()
            if number % 64 == 0:
                self.listen(0)

    def settle(self, clients: Iterable[Client] | None = None) -> None:
        """Returns once each of these clients, or else every client, has what it waits for."""
        end = time.perf_counter() + PATIENCE
        for client in clients or self.clients.values():
            while client.awaited:
                self.listen(1)
                if time.perf_counter() > end:
                    raise BenchmarkError(f"{client.awaited!r} never came, but {client.received[-300:]!r}")
