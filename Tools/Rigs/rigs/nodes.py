"""Three nodes write one book, while they are killed, their connections are cut, and the database fails over.

The seed fixes what each sends, where it is killed, and when the primary dies. How they interleave is up to
the system.
"""

import signal
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from random import Random
from threading import Event

from .cluster import Cluster, cluster, url
from .kills import random_kill
from .oracle import Oracle
from .proxy import Proxy, proxy
from .tally import TIMEOUT, Line, Tally, during, require, until
from .workload import PROBE, Step, Workload, verb

STEPS, POSTS = 6, 100


@dataclass(frozen=True)
class Pair:
    """A primary, its standby, and the proxy through which the standby replicates."""

    primary: Cluster
    standby: Cluster
    replication: Proxy

    def has_commit_waiting(self) -> bool:
        return bool(self.primary.sql("select pid from pg_stat_activity where wait_event = 'SyncRep'"))

    def fail_over(self) -> None:
        self.primary.kill()
        self.replication.cut()
        self.standby.sql("select pg_promote()")


@contextmanager
def pair(is_synchronous: bool = True) -> Iterator[Pair]:
    with (
        cluster(synchronous_standby_names="*" if is_synchronous else "") as primary,
        proxy(primary.folder) as replication,
        cluster(standby_of=replication.folder, wal_retrieve_retry_interval="100ms") as standby,
    ):
        streaming = "select pid from pg_stat_replication where state = 'streaming'"
        until("the standby follows", lambda: primary.sql(streaming))
        yield Pair(primary, standby, replication)


def run(tally: Tally, seed: int, is_synchronous: bool = True) -> Counter[str]:
    rng, oracle, counts, is_over = Random(seed), Oracle(), Counter[str](), Event()
    with ExitStack() as stack:
        servers = stack.enter_context(pair(is_synchronous))
        proxies = [stack.enter_context(proxy(each.folder)) for each in (servers.primary, servers.standby)]
        nodes = [stack.enter_context(tally.in_new_folder()) for _ in "abc"]
        for node in nodes:
            node.done("init", "--log", url(*(each.folder for each in proxies)))
        residents = [stack.enter_context(node.session("run", "-")) for node in nodes]
        threads = stack.enter_context(ThreadPoolExecutor(len(nodes)))
        stack.callback(is_over.set)
        writers = [
            _Writer(name, node, oracle, Random(rng.random()), is_over)
            for name, node in zip("abc", nodes, strict=True)
        ]
        playing = [threads.submit(writer.play) for writer in writers]

        fatal_position = rng.randrange(POSTS, POSTS * STEPS * 3 // 2)
        while going := wait(playing, timeout=rng.uniform(0.02, 0.2), return_when=FIRST_EXCEPTION).not_done:
            for each in set(playing) - going:
                each.result()
            counts["connections cut"] += sum(each.cut(rng.randrange(100)) for each in proxies)
            replies = rng.choice(residents).ask([PROBE])
            require(replies and replies[0]["ok"], "A node does not answer queries", replies)
            if oracle.position >= fatal_position and not counts["failovers"]:
                _fail_over(servers, oracle)
                proxies[0].unplug()
                counts["failovers"] += 1
        counts += sum((each.result() for each in playing), Counter[str]())
        require(counts["failovers"], "The writers had ended before the primary was killed")

        names = sorted(line["username"] for writer in writers for line in writer.won)
        require(names == [f"prize{step}" for step in range(STEPS)], "A name has two owners or none", names)
        until(
            "the nodes follow by themselves",
            lambda: all(each.ask([PROBE])[0]["position"] >= oracle.position for each in residents),
        )
        _compare(nodes, oracle)
    return counts + Counter({"commands acknowledged": len(oracle.acknowledged)})


def _fail_over(servers: Pair, oracle: Oracle) -> None:
    """Fails over at the worst time, when the primary has a commit that its standby lacks."""
    servers.replication.flowing.clear()
    reached = int(servers.primary.sql("select max(position) from tallybook.commits"))
    until("a node commits", lambda: servers.has_commit_waiting() or oracle.position > reached)
    servers.fail_over()


def _compare(nodes: list[Tally], oracle: Oracle) -> None:
    oracle.check(nodes[0])
    for node in nodes:
        node.done("audit", "replay")
        oracle.check_keys(node.store)
    for words, lines in (["audit", "verify", "--json"], []), (["run", "-"], oracle.queries()):
        outputs = {node.done(*words, lines=lines).output for node in nodes}
        require(len(outputs) == 1, f"The nodes differ in 'tally {' '.join(words)}'", *outputs)


class _Writer:
    """Sends each step again, with the same ids, until all of it has been answered."""

    def __init__(self, name: str, node: Tally, oracle: Oracle, rng: Random, is_over: Event) -> None:
        self.won: list[Line] = []
        self._name, self._node, self._oracle, self._rng, self._is_over = (
            name,
            node,
            oracle,
            rng,
            is_over,
        )
        self._counts = Counter[str]()

    def play(self) -> Counter[str]:
        workload = Workload(self._name, self._rng)
        for number in range(STEPS):
            step = workload.commands(POSTS, erasing=number % 3 == 2)
            step = Step(("run", "-", "--batch", str(self._rng.choice([5, 40, 1000]))), step.lines)
            self._oracle.begin(step)
            replies = self._send_until_answered(step)
            require(all(reply["ok"] for reply in replies), "A command is refused", replies)
            self._compete(f"prize{number}")
        return self._counts

    def _compete(self, username: str) -> None:
        """Tries to register a username that the other nodes try to register too."""
        user = f"{self._name}-{username}"
        line = {"command": "user.register", "id": user, "user": user, "username": username}
        step = Step(verb("run -").words, (line,))
        if self._send_until_answered(step, is_known=False)[0]["ok"]:
            self._oracle.begin(step)
            self.won.append(line)

    def _send_until_answered(self, step: Step, is_known: bool = True) -> list[Line]:
        end = time.monotonic() + TIMEOUT
        planned_kills = [random_kill(self._node, self._rng) for _ in range(self._rng.randrange(3))]
        while True:
            require(not self._is_over.is_set() and time.monotonic() < end, "A node never writes again")
            victim, kill_after = planned_kills.pop() if planned_kills else (self._node, None)
            with during(f"on node {self._name}, in {step}, with {victim.settings}"):
                ended = victim.run(*step.words, lines=step.lines, kill_after=kill_after)
                if is_known:
                    self._oracle.record_replies(step, ended.replies)
                reasons = [reply["error"]["reason"] for reply in ended.replies if not reply["ok"]]
                is_killed = ended.status == -signal.SIGKILL
                is_sound = (
                    is_killed or len(ended.replies) == len(step.lines)
                ) and "store_damaged" not in reasons
                require(is_sound, "A node has stopped", ended.errors, set(reasons))
            self._counts["nodes killed"] += is_killed
            self._counts["commands refused as unavailable"] += reasons.count("store_unavailable")
            if not is_killed and "store_unavailable" not in reasons:
                return ended.replies
