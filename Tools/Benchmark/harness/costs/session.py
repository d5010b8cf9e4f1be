"""Times single commands and queries through the pipes of one `tally run`."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..measure import BenchmarkError, Json, output_of
from ..store import Store


class Session:
    """`seconds` has the times of each name, or of each name and variant, as in `tasks, by title`."""

    def __init__(self, store: Store, requests: IO[bytes], results: IO[bytes]) -> None:
        catalog = json.loads(output_of(store.tally, "schema"))
        self.kinds = dict.fromkeys(catalog["commands"], "command") | dict.fromkeys(
            catalog["queries"], "query"
        )
        self.seconds: dict[str, list[float]] = {}
        self._requests, self._results = requests, results

    def prepare(self, what: str, actor: str | None = None, /, **fields: object) -> Json:
        """Sends what only sets the stage."""
        return self._send(what, actor, fields)[0]

    def __call__(self, what: str, actor: str | None = None, /, **fields: object) -> Json:
        result, seconds = self._send(what, actor, fields)
        self.seconds.setdefault(what, []).append(seconds)
        return result

    def require_whole_catalog(self) -> None:
        if missing := set(self.kinds) - {what.partition(",")[0] for what in self.seconds}:
            raise BenchmarkError(f"the tour in costs/tour.py lacks {', '.join(sorted(missing))}")

    def _send(self, what: str, actor: str | None, fields: Json) -> tuple[Json, float]:
        name = what.partition(",")[0]
        line = json.dumps({self.kinds[name]: name, **({"actor": actor} if actor else {}), **fields}).encode()
        started = time.perf_counter()
        self._requests.write(line + b"\n")
        self._requests.flush()
        answer = self._results.readline()
        seconds = time.perf_counter() - started
        if not answer.startswith(b'{"ok":true'):
            raise BenchmarkError(f"{line[:300]!r} was answered {answer!r}")
        return json.loads(answer).get("result", {}), seconds


@contextmanager
def dry_run(store: Store) -> Iterator[Session]:
    """Commands are decided and folded but not flushed, so that the disk's speed hides nothing."""
    call = [str(store.tally), "run", "-", "--dry-run", "--store", str(store.path)]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if process.stdin is None or process.stdout is None:
            raise BenchmarkError(f"{store.tally} has no pipes")
        yield Session(store, process.stdin, process.stdout)
