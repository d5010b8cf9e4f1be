"""A scratch store, driven through the `tally` program."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from .disk import bytes_on_disk, copy, settle, write_lines
from .measure import Json, require_accepted, time_process


def write_json_lines(path: Path, lines: Iterable[Json]) -> Path:
    return write_lines(
        path, (json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in lines)
    )


class Store:
    """A new store in `folder`, or a copy of `like`. What the last call printed is in the file `output`."""

    def __init__(self, tally: Path, folder: Path, like: "Store | None" = None) -> None:
        self.tally = tally
        self.path = folder / "tally.store"
        self.output = folder / "tally.output"
        self._queries = folder / "queries.jsonl"
        if like:
            copy(like.path, self.path)
        else:
            self._call("init")

    def time(self, *arguments: str | Path) -> float:
        """The seconds that `tally ARGUMENTS` takes, once earlier writes are on the disk."""
        settle(self.path.parent)
        return self._call(*arguments)

    def run(self, commands: Path, batch: int = 1000) -> float:
        """The seconds that a file of JSON lines takes. Every line must be accepted."""
        seconds = self.time("run", commands, "--batch", str(batch))
        require_accepted(commands, self.output)
        return seconds

    def ask(self, queries: Iterable[Json]) -> list[Json]:
        """The result of each query."""
        self._call("run", write_json_lines(self._queries, queries))
        require_accepted(self._queries, self.output)
        with self.output.open("rb") as lines:
            return [json.loads(line)["result"] for line in lines]

    def items(self, query: Json) -> Iterator[Json]:
        """The items on all pages of a list."""
        cursor: Json = {}
        while True:
            [page] = self.ask([query | {"limit": 1000} | cursor])
            yield from page["items"]
            if page["next"] is None:
                return
            cursor = {"after": page["next"]}

    def position(self) -> int:
        self._call("audit", "checkpoint")
        return int(json.loads(self.output.read_text())["position"])

    def sizes(self) -> dict[str, int]:
        return {f"{part}/": bytes_on_disk(self.path / part) for part in ("log", "views")}

    def _call(self, *arguments: str | Path) -> float:
        return time_process([self.tally, *arguments, "--store", self.path], self.output)
