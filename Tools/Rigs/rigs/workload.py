"""The steps that the rigs run.

A step begins once the one before is done. Within a step, commands may be applied in any order. A command
that comes too early is refused and can be resent. So an interrupted workload always ends in the same state.
"""

from dataclasses import dataclass
from itertools import count
from random import Random

from .tally import Line

BACKUP, RESTORED = "backup", "restored"
PROBE: Line = {"query": "users", "limit": 1}


@dataclass(frozen=True)
class Step:
    words: tuple[str, ...]
    lines: tuple[Line, ...] = ()

    def __str__(self) -> str:
        return f"'tally {' '.join(self.words)}'" + (f" of {len(self.lines)} lines" if self.lines else "")


def secret(user: str) -> str:
    """The text in all of a user's personal fields, which the checks search for after an erasure."""
    return f"secret_{user}_"


def events_of(line: Line) -> int:
    if line["command"] == "user.set-role":
        return 0
    # The second pomodoro's start also completes the first, so that some commands could be torn in two.
    return 2 if line.get("pomodoro", "").endswith("second") else 1


class Workload:
    """Generates steps for its own users, whose ids begin with the workload's name."""

    def __init__(self, name: str, rng: Random) -> None:
        self._name, self._rng = name, rng
        self._numbers = count()
        self._users: list[str] = []
        self._plans: dict[str, list[Line]] = {}

    def commands(self, posts: int, erasing: bool = False) -> Step:
        """Registrations and posts, the next thing that each user has planned, and perhaps an erasure."""
        lines = []
        if erasing:
            lines.append({"command": "user.erase", "user": self._users.pop(0)})
        lines += [self._plans[user].pop(0) for user in self._users if self._plans[user]]
        lines += [self._post() for _ in range(posts // 2 if self._users else 0)]
        self._rng.shuffle(lines)
        lines += [self._register(), self._register(), *(self._post() for _ in range(posts - posts // 2))]
        return Step(("run", "-", "--batch", str(self._rng.choice([2, 5, 1000]))), self._with_ids(lines))

    def stream(self) -> Step:
        """Enough for `run` to fill its cache several times, with queries among the commands."""
        first, rest = (self._with_ids([self._post() for _ in range(size)]) for size in (16, 128))
        return Step(("run", "-", "--batch", "16"), (*first, *[PROBE] * 128, *rest))

    def _register(self) -> Line:
        user = f"{self._name}{next(self._numbers)}"
        start = {"command": "pomodoro.start", "actor": user, "task": f"{user}-task"}
        self._users.append(user)
        self._plans[user] = [
            {"command": "task.add", "actor": user, "task": f"{user}-task", "title": secret(user)},
            {**start, "pomodoro": f"{user}-first", "at": "2020-03-02T10:00:00Z"},
            {**start, "pomodoro": f"{user}-second", "at": "2020-03-02T12:00:00Z"},
            {"command": "user.set-role", "user": user, "role": "member"},
        ]
        return {"command": "user.register", "user": user, "username": secret(user)}

    def _post(self) -> Line:
        """A post without an id, so that only the command's id can prevent a duplicate."""
        user = self._rng.choice(self._users)
        padding = "x" * (5000 if self._rng.random() < 0.05 else self._rng.randrange(60))
        text = f"{secret(user)}{next(self._numbers)}{padding}"
        return {"command": "post.publish", "actor": user, "feed": f"user:{user}", "text": text}

    def _with_ids(self, lines: list[Line]) -> tuple[Line, ...]:
        return tuple({**line, "id": f"{self._name}-{next(self._numbers)}"} for line in lines)


def verb(words: str) -> Step:
    return Step(tuple(words.split()))


def lifecycle(rng: Random) -> list[Step]:
    """Every kind of step that writes to a store, from `init` on. Each erasure also causes a purge."""
    workload = Workload("u", rng)
    return [
        verb("init"),
        workload.commands(4),
        workload.commands(4),
        verb("snapshot create"),
        workload.commands(4, erasing=True),
        verb("rebuild"),
        verb("purge"),
        workload.stream(),
        verb("rebuild feeds"),
        workload.commands(4, erasing=True),
        verb(f"backup {BACKUP}"),
        verb(f"restore {BACKUP} --store {RESTORED}"),
        workload.commands(2, erasing=True),
        verb("purge"),
    ]
