"""Throwaway PostgreSQL servers, which listen on a socket in their own folder and nowhere else.

As a program, it runs a command beside one: see Tools/with-postgres.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

USER = "tally"
SOCKET = ".s.PGSQL.5432"
_PATIENCE = 120


def url(*hosts: Path, user: str = USER, options: str = "", port: object = 5432) -> str:
    """A URL that connects to the first of these socket folders whose server accepts writes."""
    return f"postgresql://{user}@/postgres?host={','.join(map(str, hosts))}&port={port}{options}"


class Cluster:
    def __init__(self, folder: Path, settings: dict[str, object]) -> None:
        self.folder, self.data = folder, folder / "data"
        self._settings = {
            "listen_addresses": "",
            "unix_socket_directories": folder,
            "port": 5432,
            "max_connections": 500,
            **settings,
        }
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        return url(self.folder, port=self._settings["port"])

    def start(self) -> None:
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        with (self.folder / "log").open("ab") as log:
            call = [_program("postgres"), "-D", str(self.data), *options]
            self._process = subprocess.Popen(call, stdout=log, stderr=log, **self._as_owner())
        end = time.monotonic() + _PATIENCE
        while self._psql("select").returncode != 0:
            if self._process.poll() is not None or time.monotonic() > end:
                raise RuntimeError(f"PostgreSQL did not start: {(self.folder / 'log').read_text()[-1000:]}")
            time.sleep(0.02)

    def kill(self) -> None:
        """Kills the server's processes at once. The postmaster lives only to free their shared memory."""
        if process := self._process:
            process.send_signal(signal.SIGSTOP)
            _kill_children(process.pid)
            process.send_signal(signal.SIGQUIT)
            process.send_signal(signal.SIGCONT)
            # It may accept a last connection, and would then wait a minute for a client that says nothing.
            while process.poll() is None:
                _kill_children(process.pid)
                time.sleep(0.005)
            self._process = None

    def sql(self, text: str) -> str:
        done = self._psql(text)
        if done.returncode != 0:
            raise RuntimeError(f"{text}: {done.stderr}")
        return done.stdout.strip()

    def call(self, program: str, *words: object) -> None:
        call = [_program(program), *map(str, words)]
        done = subprocess.run(call, capture_output=True, text=True, **self._as_owner())
        if done.returncode != 0:
            raise RuntimeError(f"{program} failed: {done.stderr}")

    def _psql(self, text: str) -> "subprocess.CompletedProcess[str]":
        call = [_program("psql"), "-XAtq", "-c", text, self.url]
        return subprocess.run(call, capture_output=True, text=True, env={}, timeout=_PATIENCE)

    def _as_owner(self) -> dict[str, Any]:
        """PostgreSQL refuses to run as root."""
        owner = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        return {"cwd": self.folder, "env": {}, "stdin": subprocess.DEVNULL, **owner}


def _kill_children(parent: int) -> None:
    with suppress(FileNotFoundError, ProcessLookupError):
        for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)


@contextmanager
def private_folder() -> Iterator[Path]:
    """A folder on disk that only the servers' user can read, with a path short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="tally-postgres-", dir="/var/tmp") as name:
        if os.geteuid() == 0:
            shutil.chown(name, "nobody")
        yield Path(name)


@contextmanager
def cluster(standby_of: Path | None = None, **settings: object) -> Iterator[Cluster]:
    """A new server, or a standby of the one whose socket is in a folder."""
    with private_folder() as folder:
        made = Cluster(folder, settings)
        if standby_of:
            copying = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
            made.call("pg_basebackup", "-D", made.data, "-h", standby_of, "-p", 5432, "-U", USER, *copying)
        else:
            made.call("initdb", made.data, "-U", USER, "--auth=trust", "--encoding=UTF8", "--no-sync")
        try:
            made.start()
            yield made
        finally:
            made.kill()


@cache
def _program(name: str) -> str:
    """Debian keeps the server's programs off the path, in a folder for each version."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    return str(found[-1]) if found else shutil.which(name) or name


def _main(command: list[str]) -> int:
    settings: dict[str, Any] = {}
    while command and command[0].startswith("--"):
        name, _, value = command.pop(0).removeprefix("--").partition("=")
        settings[name] = value
    if not command:
        print("Usage: Tools/with-postgres [--SETTING=VALUE…] COMMAND…", file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with cluster(**settings) as server:
        others = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        own = {"PGHOST": str(server.folder), "PGPORT": settings.get("port", "5432"), "PGUSER": USER}
        environment = {**others, **own, "TALLYBOOK_TEST_DATABASE": server.url}
        try:
            return subprocess.run(command, env=environment).returncode
        except FileNotFoundError:
            print(f"There is no program {command[0]}.", file=sys.stderr)
            return 127
        except KeyboardInterrupt:
            return 130


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
