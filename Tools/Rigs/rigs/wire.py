"""A stand-in for the network in front of a database, which can be cut or made to stall."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from .cluster import SOCKET, private_folder


@dataclass
class Trap:
    """For the first request that holds `marker`, after which its connection carries nothing more.

    The database gets `nothing` of it, the `part` before the marker, or `all`. After `all`, the connection is
    cut as the answer comes.
    """

    marker: bytes
    delivers: Literal["nothing", "part", "all"]
    sprung: Event = field(default_factory=Event)


class Wire:
    """Clients connect to the socket in `folder`."""

    def __init__(self, folder: Path, database: Path) -> None:
        self.folder = folder
        self.trap: Trap | None = None
        # While it is clear, nothing gets through.
        self.flowing = Event()
        self.flowing.set()
        self._database = database
        self._links: list[_Link] = []

    def cut(self, index: int | None = None) -> int:
        """Ends one connection, or all. Gives how many that were."""
        links = [link for link in self._links.copy() if not link.is_cut]
        chosen = links if index is None or not links else [links[index % len(links)]]
        for link in chosen:
            link.cut()
        return len(chosen)

    def unplug(self) -> None:
        """Refuses connections from now on. libpq tries no other host after one accepts and hangs up."""
        (self.folder / SOCKET).unlink()

    def serve(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                self._links.append(link := _Link(self, listener.accept()[0]))
                Thread(target=link.run, args=[self._database], daemon=True).start()


class _Link:
    def __init__(self, wire: Wire, client: socket.socket) -> None:
        self.is_cut = False
        self._wire, self._client, self._server = wire, client, socket.socket(socket.AF_UNIX)
        self._trap: Trap | None = None

    def run(self, database: Path) -> None:
        with self._client, self._server, suppress(OSError):
            self._server.connect(str(database / SOCKET))
            answers = Thread(target=self._carry_answers, daemon=True)
            answers.start()
            self._carry_requests()
            answers.join()
        self.is_cut = True

    def cut(self) -> None:
        self.is_cut = True
        for end in self._client, self._server:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _carry_requests(self) -> None:
        for data in self._arrivals(self._client):
            if self._trap:
                continue
            if (trap := self._wire.trap) and trap.marker in data:
                self._trap, self._wire.trap = trap, None
                data = data[: {"nothing": 0, "part": data.index(trap.marker), "all": None}[trap.delivers]]
            with suppress(OSError):
                self._server.sendall(data)
            if self._trap:
                self._trap.sprung.set()

    def _carry_answers(self) -> None:
        for data in self._arrivals(self._server):
            if self._trap and self._trap.delivers == "all":
                self.cut()
            with suppress(OSError):
                self._client.sendall(data)

    def _arrivals(self, end: socket.socket) -> Iterator[bytes]:
        with suppress(OSError):
            while data := end.recv(1 << 16):
                self._wire.flowing.wait()
                yield data
        self.cut()


@contextmanager
def wire(database: Path) -> Iterator[Wire]:
    with private_folder() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / SOCKET))
        (folder / SOCKET).chmod(0o666)
        listener.listen(64)
        made = Wire(folder, database)
        Thread(target=made.serve, args=[listener], daemon=True).start()
        try:
            yield made
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            made.cut()
            made.flowing.set()
