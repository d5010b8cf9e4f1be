"""A book around one heavy user."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta

from ..measure import Json

HERO = "hero"
NOW = datetime.now(UTC).replace(microsecond=0)
WORDS = ["Parque", "Café", "Museo", "Gimnasio", "Piscina", "Mercado", "Teatro"]


@dataclass(frozen=True)
class Sizes:
    """By default, what a heavy but honest user has."""

    friends: int = 500
    blocks: int = 100
    groups: int = 50
    posts: int = 1000
    tasks: int = 2000
    pomodoros: int = 1000
    samples: int = 50_000
    sources: int = 5
    workouts: int = 1000
    challenges: int = 10
    places: int = 10_000

    def times(self, factor: float) -> "Sizes":
        return Sizes(*(max(2, round(getattr(self, each.name) * factor)) for each in fields(self)))


def ago(**span: float) -> str:
    return (NOW - timedelta(**span)).isoformat()


def day(days_ago: int) -> str:
    return ago(days=days_ago)[:10]


def task(number: int) -> Json:
    title = f"Tâche numéro {number * 7919 % 100_003}"
    labels = {"project": f"project{number % 10}", "kind": f"kind{number % 3}"}
    return {"command": "task.add", "task": f"t{number}", "title": title, "estimate": 1 + number % 8} | labels


def place(number: int) -> Json:
    """Places spread evenly over a square degree."""
    where = {"lat": 40 + number * 0.7548776662 % 1, "lon": -3 + number * 0.5698402910 % 1}
    words = {"name": f"{WORDS[number % 7]} {number}", "address": f"Calle Mayor {number % 200}"}
    return {"command": "place.add", "place": f"p{number}", "category": f"kind {number % 5}"} | where | words


def samples(start: datetime, count: int, minutes: int, seed: int = 0) -> list[Json]:
    """Steps in intervals that follow each other."""
    times = [(start + timedelta(minutes=minutes * n)).isoformat(timespec="seconds") for n in range(count + 1)]
    return [
        {"metric": "steps", "start": times[n], "end": times[n + 1], "value": 1 + (n + seed) % 50}
        for n in range(count)
    ]


def challenge(name: str) -> Json:
    terms = {"metric": "steps", "dailyTarget": 1000, "from": day(0), "to": day(-30), "audience": "everyone"}
    return {"challenge": name, "title": "Walk"} | terms


def _line(command: str, actor: str | None = None, **given: object) -> Json:
    return {"command": command, **({"actor": actor} if actor else {}), **given}


def _people(sizes: Sizes) -> Iterator[Json]:
    friends, pests = [f"friend{n}" for n in range(sizes.friends)], [f"pest{n}" for n in range(sizes.blocks)]
    for user in [HERO, *friends, *pests]:
        yield _line("user.register", user=user, username=user)
    yield _line("show.schedule", show="live", title="Live", starts=ago(hours=1), ends=ago(hours=-3))
    yield _line("show.admit", show="live", user=HERO)
    yield _line("post.publish", HERO, post="popular", feed="wall:live", text="Hello")
    for number, friend in enumerate(friends):
        yield _line("friend.connect", user=HERO, other=friend)
        if number:
            yield _line("friend.connect", user=friend, other=friends[number // 2])
        yield _line("show.admit", show="live", user=friend)
        yield _line("post.publish", friend, feed=f"user:{friend}", text="Good morning")
        yield _line("post.publish", friend, feed="wall:live", text="Good evening")
        yield _line("comment.add", friend, post="popular", text="Well said")
        yield _line("message.send", friend, user=HERO, text="Hello")
        yield _line("activity.set", friend, date=day(0), steps=1000 + number)
    for pest in pests:
        yield _line("user.block", HERO, user=pest)
    for number in range(sizes.groups):
        yield _line("group.create", friends[number % len(friends)], group=f"g{number}", name="Walkers")
        yield _line("group.join", HERO, group=f"g{number}")
        yield _line("post.publish", HERO, feed=f"group:g{number}", text="Hello")
    for _ in range(sizes.posts):
        yield _line("post.publish", HERO, feed=f"user:{HERO}", text="Good morning")


def _habits(sizes: Sizes) -> Iterator[Json]:
    for number in range(sizes.tasks):
        yield task(number) | {"actor": HERO, "list": "todo" if number % 4 == 3 else "inventory"}
    for number in range(sizes.pomodoros):
        yield _line("pomodoro.record", HERO, start=ago(hours=48 + 3 * number), minutes=25)
    for number in range(sizes.workouts):
        yield _line("workout.log", HERO, kind="run", start=ago(hours=24 + 12 * number), minutes=30)
    for number in range(sizes.challenges):
        yield _line("challenge.create", f"friend{number % sizes.friends}", **challenge(f"c{number}"))
        yield _line("challenge.join", HERO, challenge=f"c{number}")
    # Each source has a stretch of the past, as a user's devices follow each other.
    share = max(1, sizes.samples // sizes.sources)
    for source in range(sizes.sources):
        for first in range(0, share, 2000):
            start = NOW - timedelta(minutes=10 * ((source + 1) * share - first))
            upload = samples(start, min(2000, share - first), minutes=10)
            yield _line("samples.record", HERO, source=f"watch {source}", samples=upload)


def lines(sizes: Sizes) -> Iterator[Json]:
    yield from _people(sizes)
    yield from _habits(sizes)
    yield from map(place, range(sizes.places))
