"""A studio audience over HTTP: each holds a live stream, and all answer one question.

It measures the `tally-server` beside `tally`. `--commands` sets the size of the audience.
"""

import json
import re
import resource
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from ..audience import ONE_ADDRESS, Client, Crowd, Server, serving
from ..measure import BenchmarkError, Json
from ..options import Options
from ..store import Store, write_json_lines
from ..table import Table

# The seconds over which the answers are sent.
SPREADS = {"at once": 0.0, "over 4 s": 4.0}
# The server's default for `--max-connections`, and the descriptors that are left for its other work.
CONNECTIONS, SPARE = 20_000, 1500


def fill(store: Store, size: int) -> list[str]:
    """Makes a show with a full wall. Gives the login tokens of its host, and then of its attendees."""
    now = datetime.now(UTC)
    times = {"starts": now.isoformat(), "ends": (now + timedelta(hours=2)).isoformat()}
    login = {"command": "login.open", "provider": "bench"}
    logins = store.ask(login | {"subject": f"{n}", "username": f"fan{n}"} for n in range(size + 1))
    users = [opened["user"] for opened in logins]
    lines: list[Json] = [
        {"command": "user.set-role", "user": users[0], "role": "organizer"},
        {"command": "show.schedule", "show": "live", "title": "Live"} | times,
        *({"command": "show.admit", "show": "live", "user": user} for user in users[1:]),
        *({"command": "post.publish", "actor": u, "feed": "wall:live", "text": "Hello!"} for u in users[:20]),
    ]
    store.run(write_json_lines(store.path.with_name("lines.jsonl"), lines))
    return [opened["token"] for opened in logins]


class Studio:
    """Each attendee holds a stream. Connections for commands are shared where there are too few."""

    def __init__(self, server: Server, tokens: list[str], query: str) -> None:
        room = min(CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0]) - SPARE - len(tokens)
        if room < 1:
            raise BenchmarkError(
                f"the limits on connections and open files leave no room for {len(tokens):,}"
            )
        self.crowd = Crowd()
        self.host, *self.hands = (self.crowd.join(Client(server, token)) for token in tokens[: room + 1])
        self.screens = [self.crowd.join(Client(server, token)) for token in tokens[1:]]
        for screen in self.screens:
            screen.request("GET", f"/v1/live/{query}")
        self.crowd.settle()
        for screen in self.screens:
            screen.require_accepted()

    def close(self) -> None:
        self.crowd.close()

    def command(self, name: str, fields: Json, shows: bytes | None = None) -> list[float]:
        """The host sends a command. Gives the seconds from then until each screen shows it."""
        for screen in self.screens if shows else []:
            screen.expect(shows or b"")
        self.host.request("POST", f"/v1/commands/{name}", fields)
        self.crowd.settle()
        self.host.require_accepted()
        return [screen.arrived - self.host.sent for screen in self.screens]

    def answer(self, question: str, over: float) -> tuple[float, list[float], list[float]]:
        """The seconds until all are acknowledged, and for each until it is, and until their stream has it."""
        sent: list[float] = []
        acknowledged: list[float] = []

        def collect(number: int) -> None:
            hand = self.hands[number % len(self.hands)]
            self.crowd.settle([hand])
            hand.require_accepted()
            acknowledged.append(hand.arrived)

        def send(number: int) -> None:
            sent.append(time.perf_counter())
            if number >= len(self.hands):
                collect(number - len(self.hands))
            hand, screen = self.hands[number % len(self.hands)], self.screens[number]
            screen.expect(b'"answer":{"choice":%d}' % (number % 4))
            hand.token = screen.token
            fields = {"question": question, "choice": number % 4}
            hand.request("POST", "/v1/commands/quiz.answer", fields, key=question)

        self.crowd.act([partial(send, number) for number in range(len(self.screens))], over)
        for number in range(len(acknowledged), len(sent)):
            collect(number)
        self.crowd.settle()
        return (
            max(acknowledged) - sent[0],
            [end - start for start, end in zip(sent, acknowledged, strict=True)],
            [screen.arrived - start for start, screen in zip(sent, self.screens, strict=True)],
        )

    def sharing(self) -> list[int]:
        """How often the server has checked a stream, and how many queries it has run for that."""
        self.host.request("GET", "/metrics")
        self.host.expect(b"\ntallybook_live_queries_total ")
        self.crowd.settle()
        return [int(count) for count in re.findall(rb"\ntallybook_live_\w+_total (\d+)", self.host.received)]


def require_each_answer_once(store: Store, questions: list[str], size: int) -> None:
    store.time("log", "--type", "question.answered", "--json")
    logged = [json.loads(line)["data"] for line in store.output.read_text().splitlines()]
    distinct = {(answer["question"], answer["user"]) for answer in logged}
    results = store.ask({"query": "question-results", "question": question} for question in questions)
    counts = [len(range(choice, size, 4)) for choice in range(4)]
    if not len(logged) == len(distinct) == size * len(questions) or any(
        r["counts"] != counts for r in results
    ):
        raise BenchmarkError(f"the log has {len(logged):,} answers, {len(distinct):,} distinct: {results}")


def run(options: Options, scratch: Path) -> Iterator[Table]:
    size = options.commands or 5000
    store = Store(options.tally, scratch)
    tokens = fill(store, size)
    delays: dict[str, list[float]] = {}
    totals: dict[str, list[float]] = {}
    questions: list[str] = []

    def note(what: str, seconds: list[float]) -> None:
        delays.setdefault(what, []).extend(seconds)

    with serving(options.tally.with_name("tally-server"), store.path, *ONE_ADDRESS) as server:
        with closing(Studio(server, tokens, "questions?show=live&open=true")) as studio:
            for how, over in [*SPREADS.items()] * options.runs:
                questions.append(f"q{len(questions)}")
                question: Json = {"question": questions[-1]}
                wording = {"text": "Which?", "choices": ["A", "B", "C", "D"], "correct": [0], "seconds": 120}
                studio.command("question.add", {"show": "live"} | question | wording)
                note("Live update: a question opens", studio.command("question.open", question, b'"open"'))
                total, acknowledged, shown = studio.answer(questions[-1], over)
                totals.setdefault(how, []).append(total)
                note(f"Acknowledgement, answers {how}", acknowledged)
                note(f"Live update: one's own answer, {how}", shown)
                studio.command("question.close", question, b'"items":[]')
        with closing(Studio(server, tokens, "feed?feed=wall:live")) as studio:
            for number in range(2 * options.runs):
                post = {"feed": "wall:live", "text": f"Post {number}"}
                note("Live update: a post on the wall", studio.command("post.publish", post, b"}\n\n"))
            checks, queries = studio.sharing()
        peak = server.peak_mebibytes
    require_each_answer_once(store, questions, size)

    latency = Table(f"Milliseconds from sending a command, for {size:,} clients:", ["Until", "p50", "p99"])
    for what, seconds in sorted(delays.items()):
        percentiles = statistics.quantiles(seconds, n=100)
        latency.add(what, 1000 * percentiles[49], 1000 * percentiles[98])
    yield latency
    whole = Table(f"No answer was lost or doubled ({options.runs} runs):", ["Figure", "Value"])
    for how, seconds in totals.items():
        whole.add(f"Slowest run, first answer to last acknowledgement, {how} (ms)", 1000 * max(seconds))
    whole.add("The server's peak resident memory (MiB)", peak)
    whole.add("Times a stream was authorized and checked", checks)
    whole.add("Queries run for them", queries)
    yield whole
