"""What a server meets: posts, day totals, feeds and boards from logged-in users, beside PostgreSQL.

It measures the `tally-server` beside `tally`. A `--commands` below 10 shortens each run to so many seconds.
"""

import json
import re
import statistics
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ..audience import ONE_ADDRESS, Server, serving
from ..daemon import free_port
from ..disk import settle, write_lines
from ..measure import BenchmarkError, Json, in_turns, output_of
from ..options import Options
from ..postgres import database
from ..programs import PEERS
from ..store import Store, write_json_lines
from ..table import Goal, Table

CONNECTIONS, SECONDS = 64, 10
SCRIPTS = PEERS / "AppDay"


def require_written(system: str, requests: int, events: int) -> None:
    """Half of the requests are commands, and nearly each of those has an event."""
    if events < 0.4 * requests:
        raise BenchmarkError(f"{system} answered {requests:,} requests, and recorded {events:,} events")


class Tallybook:
    def __init__(self, options: Options, folder: Path, seconds: int) -> None:
        self.store, self.seconds = Store(options.tally, folder), seconds
        self.runs: list[Json] = []
        today = datetime.now(UTC).date()
        self.days = [str(today - timedelta(days=ago)) for ago in range(9)]
        login = {"command": "login.open", "provider": "bench"}
        logins = self.store.ask(
            login | {"subject": f"{n}", "username": f"fan{n}"} for n in range(options.users)
        )
        steps = (
            {"command": "activity.set", "actor": each["user"], "date": self.days[0], "steps": 1000 + n % 9000}
            for n, each in enumerate(logins)
        )
        self.store.run(write_json_lines(folder / "steps.jsonl", steps))
        self.tokens = write_lines(folder / "tokens", (f"{each['user']} {each['token']}\n" for each in logins))

    def load(self, server: Server, seconds: int) -> Json:
        """Sends requests for so long, none of which may fail, and gives wrk's figures."""
        before = server.cpu_seconds
        load = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s"]
        script: list[str | Path] = ["-s", SCRIPTS / "requests.lua", f"http://127.0.0.1:{server.port}"]
        report = output_of(*load, *script, "--", self.tokens, str(len(self.runs)), *self.days)
        run: Json = json.loads(report.splitlines()[-1])
        if run["failed"]:
            raise BenchmarkError(f"{run['failed']:,} of {run['requests']:,} requests failed")
        self.runs.append(run | {"cpu": (server.cpu_seconds - before) / run["requests"]})
        return run

    def run(self) -> float:
        """The seconds for each request."""
        before = self.store.position()
        settle(self.store.path)
        with serving(self.store.tally.with_name("tally-server"), self.store.path, *ONE_ADDRESS) as server:
            run = self.load(server, self.seconds)
        require_written("the server", run["requests"], self.store.position() - before)
        return float(run["seconds"] / run["requests"])


class PostgreSQL:
    def __init__(self, url: str, users: int, seconds: int) -> None:
        self.url, self.users, self.seconds = url, f"users={users}", seconds
        output_of("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-v", self.users, "-f", SCRIPTS / "schema.sql", url)

    def run(self) -> float:
        before = self._events()
        load = ["pgbench", "-n", "-M", "prepared", f"-c{CONNECTIONS}", f"-T{self.seconds}", "-D", self.users]
        report = output_of(*load, "-f", SCRIPTS / "requests.sql", self.url)
        require_written(
            "PostgreSQL", int(re.findall(r"processed: (\d+)", report)[0]), self._events() - before
        )
        # So that it does none of its work in the other system's time.
        output_of("psql", "-Xq", "-c", "vacuum analyze", "-c", "checkpoint", self.url)
        return 1 / float(re.findall(r"tps = ([\d.]+)", report)[0])

    def _events(self) -> int:
        return int(output_of("psql", "-XAtc", "select count(*) from events", self.url))


def run(options: Options, scratch: Path) -> Iterator[Table | Goal]:
    duration, port = min(options.commands or SECONDS, SECONDS), free_port()
    ours = Tallybook(options, scratch, duration)
    with database(listen_addresses="127.0.0.1", port=port, shared_buffers="512MB") as url:
        theirs = PostgreSQL(re.sub(r"host=[^&]*", "host=127.0.0.1", url), options.users, duration)
        seconds = in_turns(options.runs, "a request", {"Tallybook": ours.run, "PostgreSQL": theirs.run})
    ours.store.time("audit", "replay")

    table = Table(
        f"Requests a second, from {options.users:,} users (median of {options.runs}):",
        ["`tally-server`", "Its CPU for each, µs", "Its p99, ms", "PostgreSQL"],
    )
    cpu, wait = (statistics.median(each[name] for each in ours.runs) for name in ("cpu", "p99"))
    table.add(1 / seconds["Tallybook"], 1e6 * cpu, 1000 * wait, 1 / seconds["PostgreSQL"])
    yield table
    yield Goal("The app day", seconds["PostgreSQL"] / seconds["Tallybook"], "at least", 3, "times PostgreSQL")
