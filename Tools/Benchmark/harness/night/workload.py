"""A seeded night of commands, all of them valid."""

import functools
import itertools
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ..measure import Json

SHOW = "monday-live"
STARTS = datetime(2026, 3, 2, 19, tzinfo=UTC)
MINUTES = 240

PHRASES = (
    "What a start to the night!",
    "Hello from row twelve 👋",
    "That last question was not fair.",
    "Can anyone at the back hear the band?",
    "¡Qué noche, no me lo esperaba!",
    "We came all the way from the coast for this.",
    "I had it right and changed my mind at the last second.",
    'Did she really say "encore"?',
    "Happy birthday to my sister, who is watching at home 🎂",
    "Best guest of the season so far.",
    "See you at the bar in the interval.",
    "More music, please!",
)
NOTES = ("phone call", "checked the scores", "someone at the door", "remembered the laundry")

# For each kind of workout, the most meters and kilocalories in a minute.
PACES = {
    "walk": (100, 5),
    "run": (220, 13),
    "hike": (80, 8),
    "cycle": (500, 11),
    "swim": (45, 10),
    "strength": (0, 7),
    "yoga": (0, 4),
    "meditation": (0, 0),
}

POST, ANSWER, WORKOUT, INTERRUPTION = range(4)
SHARES = (35, 25, 25, 15)
MOST_ANSWERS = 5000
"""To one question, so that a stretch of a long night costs what any other does."""


@dataclass(frozen=True)
class Workload:
    users: list[str]
    set_up: list[Json]
    timed: list[Json]


def show_night(users: int, commands: int, seed: int = 1) -> Workload:
    """A `Night` that is small enough to hold in memory."""
    night = Night(users, commands, seed)
    set_up = itertools.chain(night.audience(), night.questions())
    return Workload(night.users, list(map(json.loads, set_up)), list(map(json.loads, night.play())))


def timestamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def members(**fields: object) -> str:
    """The inside of a JSON object."""
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))[1:-1]


# Ten million lines must be written in seconds, so their parts are spelled out beforehand.
SECONDS = [timestamp(STARTS + timedelta(seconds=second))[:-5] for second in range(60 * MINUTES)]
POSTS = [
    [members(feed=f"wall:{SHOW}", text=" ".join(some)) for some in itertools.permutations(PHRASES, count)]
    for count in (1, 2, 3)
]
INTERRUPTIONS = [
    members(kind=kind, **note)
    for kind in ("internal", "external")
    for text in NOTES
    for note in ({}, {"note": text})
]
WORKOUTS = list(PACES.items())
HOURS_A_DAY = 13


@functools.cache
def workout_start(slot: int) -> str:
    days, hours = divmod(slot, HOURS_A_DAY)
    return timestamp(STARTS - timedelta(days=days, hours=hours + 1))


def line(name: str, milliseconds: int, fields: str, chance: random.Random) -> str:
    """A command with a random UUID, so long after the show starts."""
    x = chance.randbytes(16).hex()
    return (
        f'{{"command":"{name}","id":"{x[:8]}-{x[8:12]}-4{x[13:16]}-a{x[17:20]}-{x[20:]}",'
        f'"at":"{SECONDS[milliseconds // 1000]}.{milliseconds % 1000:03}Z",{fields}}}\n'
    )


class Night:
    """JSON lines: the `audience`, then the `questions`, then the `play`.

    The play has 35% wall posts, 25% quiz answers, 25% workouts and 15% interruptions. Besides these
    `commands`, it opens and closes the questions.
    """

    def __init__(self, users: int, commands: int, seed: int = 1) -> None:
        self.users = [f"user-{number}" for number in range(users)]
        self._seed = seed
        self._kinds = bytes(random.Random(seed).choices(range(len(SHARES)), SHARES, k=commands))
        answers = [number for number, kind in enumerate(self._kinds) if kind == ANSWER]
        each = max(1, min(users, commands // 40, MOST_ANSWERS))
        self._rounds = [answers[first : first + each] for first in range(0, len(answers), each)]
        self.length = commands + 2 * len(self._rounds)
        """The lines of the play."""

    def audience(self) -> Iterator[str]:
        """The show, and four commands for each user. They are the same whatever the play's length."""
        chance = random.Random(f"audience {self._seed}")
        times = {"starts": timestamp(STARTS), "ends": timestamp(STARTS + timedelta(minutes=MINUTES))}
        yield line("show.schedule", 0, members(show=SHOW, title="Monday Live", **times), chance)
        for number, user in enumerate(self.users):
            task = f'"actor":"{user}","task":"task-{user}"'
            yield line("user.register", 0, f'"user":"{user}","username":"Fan{number}"', chance)
            yield line("show.admit", 0, f'"show":"{SHOW}","user":"{user}"', chance)
            yield line("task.add", 0, f'{task},"title":"Finish the report"', chance)
            yield line("pomodoro.start", 0, f'{task},"minutes":{MINUTES}', chance)

    def questions(self) -> Iterator[str]:
        chance = random.Random(f"questions {self._seed}")
        for index, answers in enumerate(self._rounds):
            question = members(
                show=SHOW,
                question=f"question-{index}",
                text="Which door hides the prize?",
                choices=["Red", "Green", "Blue", "Yellow"],
                correct=[index % 4],
                seconds=(self._time(answers[-1]) - self._time(answers[0])) // 1000 + 2,
            )
            yield line("question.add", 0, question, chance)

    def play(self) -> Iterator[str]:
        chance = random.Random(f"play {self._seed}")
        quiz = self._quiz(chance)
        busy_hours = [0] * len(self.users)
        for number, kind in enumerate(self._kinds):
            if kind == ANSWER:
                yield from next(quiz)
                continue
            user = int(chance.random() * len(self.users))
            if kind == POST:
                name, fields = "post.publish", chance.choice(chance.choice(POSTS))
            elif kind == WORKOUT:
                name, fields = "workout.log", workout(user, busy_hours, chance)
            else:
                name, fields = "pomodoro.interrupt", chance.choice(INTERRUPTIONS)
            yield line(name, self._time(number), f'"actor":"user-{user}",{fields}', chance)

    def _time(self, number: int) -> int:
        return number * MINUTES * 60_000 // len(self._kinds)

    def _quiz(self, chance: random.Random) -> Iterator[list[str]]:
        """Each answer, with the opening of its question if it is the first, and the close if the last."""
        for index, answers in enumerate(self._rounds):
            question = f'"question":"question-{index}"'
            for number, user in zip(answers, chance.sample(self.users, len(answers)), strict=True):
                now = self._time(number)
                choice = index % 4 if chance.random() < 0.4 else chance.getrandbits(2)
                lines = [line("quiz.answer", now, f'"actor":"{user}",{question},"choice":{choice}', chance)]
                if number == answers[0]:
                    lines.insert(0, line("question.open", now, question, chance))
                if number == answers[-1]:
                    lines.append(line("question.close", now, question, chance))
                yield lines


def workout(user: int, busy_hours: list[int], chance: random.Random) -> str:
    """In a free hour before the show. One in five is of the day before, and so of another week."""
    slot = int(chance.random() * HOURS_A_DAY) + HOURS_A_DAY * (chance.random() < 0.2)
    while busy_hours[user] >> slot & 1:
        slot += HOURS_A_DAY
    busy_hours[user] |= 1 << slot
    kind, (meters, kcal) = chance.choice(WORKOUTS)
    minutes = 10 + int(chance.random() * 51)
    fields = f'"kind":"{kind}","start":"{workout_start(slot)}","minutes":{minutes}'
    if meters:
        fields += f',"meters":{round(minutes * meters * chance.uniform(0.6, 1))}'
    if kcal:
        fields += f',"kcal":{round(minutes * kcal * chance.uniform(0.6, 1))}'
    return fields
