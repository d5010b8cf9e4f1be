"""Records what a store was sent and what it acknowledged, and checks the store against that."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from .tally import TIMEOUT, Line, Tally, require
from .workload import BACKUP, PROBE, RESTORED, Step, events_of, secret


@dataclass
class Oracle:
    sent: dict[str, Line] = field(default_factory=dict)
    # The position that each acknowledged command was given.
    acknowledged: dict[str, int] = field(default_factory=dict)
    # Users who were erased before a purge that has ended.
    purged: set[str] = field(default_factory=set)
    # The folders that `init`, `backup` and `restore` have reported as made.
    made: set[str] = field(default_factory=set)
    # The log's length when the backup began.
    backed_up: int = 0
    # The highest position that a reader beside the writer has shown.
    last_read: int = 0

    def copy(self) -> "Oracle":
        return Oracle(*(copy(value) for value in vars(self).values()))

    @property
    def position(self) -> int:
        return max([self.last_read, *self.acknowledged.copy().values()])

    @property
    def erased(self) -> set[str]:
        return {line["user"] for line in self._commands("user.erase", self.acknowledged)}

    def begin(self, step: Step) -> None:
        self.sent.update({line["id"]: line for line in step.lines if "id" in line})
        if step.words[0] == "backup" and BACKUP not in self.made:
            self.backed_up = self.position

    def record_replies(self, step: Step, replies: Sequence[Line]) -> None:
        for line, reply in zip(step.lines, replies, strict=False):
            if reply["ok"] and "id" in line:
                if line["id"] in self.acknowledged:
                    is_same = reply.get("duplicate") and reply["position"] == self.acknowledged[line["id"]]
                    require(is_same, "An acknowledged command was lost", line["id"], reply)
                self.acknowledged[line["id"]] = reply["position"]

    def end(self, step: Step, warnings: str = "") -> None:
        """Records that a step succeeded. A step with commands has also purged, unless it gave a warning."""
        if (step.words[0] == "purge" and "may still hold" not in warnings) or (step.lines and not warnings):
            self.purged = self.erased
        if folder := folder_made_by(step):
            self.made.add(folder)

    def play(self, tally: Tally, step: Step) -> None:
        """Runs a step that must succeed."""
        self.begin(step)
        run = tally.done(*step.words, lines=step.lines)
        self.record_replies(step, run.replies if step.lines else [])
        self.end(step, run.errors)

    def check(self, tally: Tally) -> None:
        """Checks the store and its copies, and resends every command."""
        for name in self.made:
            require((tally.root / name).exists(), "A folder that was reported as made is gone", name)
        for name in (BACKUP, RESTORED):
            if (tally.root / name).exists():
                check_copy(tally, name, self.backed_up)
        if not tally.store.exists():
            return
        self.check_keys(tally.store)
        check_purged(tally.store, self.purged)
        check_reached(tally.root / BACKUP, self.purged)
        tally.done("audit", "verify")
        check_purge_finishes(tally, self.erased)

        # One process runs the queries, resends every command, and runs the queries again.
        before = self.queries()
        everything = Oracle(self.sent, dict.fromkeys(self.sent, 0))
        repeats, after = Step(("run", "-"), tuple(self.sent.values())), everything.queries()
        replies = tally.done("run", "-", lines=[*before, *repeats.lines, *after]).replies
        self.check_answers(before, replies[: len(before)])
        self.record_replies(repeats, replies[len(before) :])
        self.check_answers(after, replies[-len(after) :])
        expected = sum(map(events_of, self.sent.values()))
        require(replies[-1]["position"] == expected, "A command is doubled or torn", expected, replies[-1])

        check_purge_finishes(tally, self.erased)
        tally.done("audit", "replay")
        leftovers = [*tally.store.glob("scratch/*"), *tally.store.glob("snapshots/[a-z]*")]
        require(len(os.listdir(tally.store / "views")) == 2 and not leftovers, "Leftovers stay", leftovers)
        if (tally.store / "backups").exists():
            self.check_next_purge(tally)

    def check_next_purge(self, tally: Tally) -> None:
        """Whatever was cut short, one purge leaves no draft, and no erased user's key in a backup."""
        tally.done("purge")
        drafts = [path.parent for path in tally.root.glob(".*/keys") if path.stat().st_size > 128]
        require(not drafts, "A purge has left a draft with keys", drafts)
        for label in tally.root.glob("[!.]*/backup"):
            check_reached(label.parent, self.erased)
            check_copy(tally, label.parent.name, 0)

    def check_keys(self, store: Path) -> None:
        require((store / "keys").exists(), "The keys are gone")
        live = live_keys(store)
        require(not live & self.erased, "An erased user's key is back", live & self.erased)

    def queries(self) -> list[Line]:
        """Queries for all users, and for the feed of each user who is known to exist."""
        leaving = {line["user"] for line in self._commands("user.erase", self.sent)}
        users = [line["user"] for line in self._commands("user.register", self.acknowledged)]
        feeds = [{"query": "feed", "feed": f"user:{user}"} for user in users if user not in leaving]
        return [{**query, "limit": 1000} for query in (PROBE, *feeds)]

    def check_answers(self, queries: Sequence[Line], replies: Sequence[Line]) -> None:
        for question, reply in zip(queries, replies, strict=True):
            require(reply["ok"], "A query fails", question, reply)
            require(reply["position"] >= self.position, "A query misses a command", self.position, reply)
            items = reply["result"]["items"]
            if question["query"] == "users":
                back = {item["user"] for item in items} & self.erased
                require(not back, "An erased user is back", back)
                continue
            texts = [item["text"] for item in items]
            posts = self._commands("post.publish", self.acknowledged)
            missing = {post["text"] for post in posts if post["feed"] == question["feed"]} - set(texts)
            require(not missing, "An acknowledged post is missing", missing)
            require(len(set(texts)) == len(texts), "A post is doubled", question)

    def _commands(self, name: str, ids: dict[str, int] | dict[str, Line]) -> list[Line]:
        # Iterate over a copy, because other threads may be adding ids.
        return [self.sent[id] for id in ids.copy() if self.sent[id]["command"] == name]


def folder_made_by(step: Step) -> str | None:
    """The folder that a step creates. It appears atomically, so the step is done once it exists."""
    return {"init": "tally.store", "backup": step.words[-1], "restore": step.words[-1]}.get(step.words[0])


def check_copy(tally: Tally, name: str, position: int) -> None:
    sound = tally.done("audit", "verify", "--json", "--store", name).replies[0]
    require(sound["position"] >= position, "A copy lacks what was acknowledged before it", position, sound)


def live_keys(folder: Path) -> set[str]:
    keys = (folder / "keys").read_bytes()
    slots = (keys[start : start + 128] for start in range(0, len(keys), 128))
    return {slot[2 : 2 + slot[1]].decode() for slot in slots if slot.startswith(b"K")}


def check_reached(backup: Path, users: set[str]) -> None:
    left = live_keys(backup) & users if backup.exists() else set()
    require(not left, "A purge has left an erased user's key in a backup", left)


def check_purge_finishes(tally: Tally, users: set[str]) -> None:
    """The next opening finishes a pending purge, unless a running process is already purging."""
    end = time.monotonic() + TIMEOUT
    while "purge" in (status := tally.done("status", "--json")).replies[0]:
        require("purge" not in status.errors and time.monotonic() < end, "A purge stays pending", status)
    check_purged(tally.store, users)


def check_purged(store: Path, users: Iterable[str]) -> None:
    for folder, _, names in os.walk(store):
        for path in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):
                content = path.read_bytes()
                left = [user for user in users if secret(user).encode() in content]
                require(not left, "A purge has left an erased user's data", left, path)
