"""A proxy in front of a database, whose connections can be cut or stalled."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from .cluster import SOCKET, private_folder


@dataclass
class Interception:
    """Intercepts the first request that contains `marker`, and blocks that connection from then on.

    The database gets `nothing` of it, the `part` before the marker, or `all`. After `all`, the connection is
    cut as the answer comes.
    """

    marker: bytes
    delivers: Literal["nothing", "part", "all"]
    reached: Event = field(default_factory=Event)


class Proxy:
    """Clients connect to the socket in `folder`."""

    def __init__(self, folder: Path, database: Path) -> None:
        self.folder = folder
        self.interception: Interception | None = None
        # No data passes while this event is cleared.
        self.flowing = Event()
        self.flowing.set()
        self._database = database
        self._links: list[_Link] = []

    def cut(self, index: int | None = None) -> int:
        """Ends one connection, or all. Returns how many were ended."""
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
    def __init__(self, proxy: Proxy, client: socket.socket) -> None:
        self.is_cut = False
        self._proxy, self._client, self._server = proxy, client, socket.socket(socket.AF_UNIX)
        self._interception: Interception | None = None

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
            if self._interception:
                continue
            if (interception := self._proxy.interception) and interception.marker in data:
                self._interception, self._proxy.interception = interception, None
                data = data[
                    : {"nothing": 0, "part": data.index(interception.marker), "all": None}[
                        interception.delivers
                    ]
                ]
            with suppress(OSError):
                self._server.sendall(data)
            if self._interception:
                self._interception.reached.set()

    def _carry_answers(self) -> None:
        for data in self._arrivals(self._server):
            if self._interception and self._interception.delivers == "all":
                self.cut()
            with suppress(OSError):
                self._client.sendall(data)

    def _arrivals(self, end: socket.socket) -> Iterator[bytes]:
        with suppress(OSError):
            while data := end.recv(1 << 16):
                self._proxy.flowing.wait()
                yield data
        self.cut()


@contextmanager
def proxy(database: Path) -> Iterator[Proxy]:
    with private_folder() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / SOCKET))
        (folder / SOCKET).chmod(0o666)
        listener.listen(64)
        made = Proxy(folder, database)
        Thread(target=made.serve, args=[listener], daemon=True).start()
        try:
            yield made
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            made.cut()
            made.flowing.set()
