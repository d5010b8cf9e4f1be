"""Erasing a user with 200,000 posts, and one with five times as many.

`--commands N` sets the smaller number. For every five posts, the user also comments on a friend's post and
likes it, and the friend does the same in return.
"""

import time
from collections.abc import Iterator
from pathlib import Path

from ..disk import scratch_folder, settle
from ..measure import BenchmarkError, Json, peak_heap
from ..options import Options
from ..store import Store, write_json_lines
from ..table import Goal, Table

POSTS = 200_000
TEXT = "About the weather, and about what I had for lunch today."


def history(posts: int) -> Iterator[Json]:
    for user in "ada", "bob":
        yield {"command": "user.register", "user": user, "username": user}
    yield {"command": "friend.connect", "user": "ada", "other": "bob"}
    for number in range(posts):
        for author, friend in [("ada", "bob"), ("bob", "ada")][: 1 if number % 5 else 2]:
            post = {"post": f"{author}{number}"}
            yield {"command": "post.publish", "actor": author, "feed": f"user:{author}", "text": TEXT} | post
            if number % 5 == 0:
                yield {"command": "comment.add", "actor": friend, "text": "Nice"} | post
                yield {"command": "post.react", "actor": friend, "reaction": "like"} | post


def erase(tally: Path, posts: int) -> tuple[float, int]:
    """The seconds and the heap of a whole `tally do user.erase`, with its purge."""
    with scratch_folder() as scratch:
        store = Store(tally, scratch)
        store.run(write_json_lines(scratch / "history.jsonl", history(posts)))
        settle(scratch)
        started = time.perf_counter()
        heap = peak_heap(tally, "do", "user.erase", "--user", "ada", "--store", store.path)
        seconds = time.perf_counter() - started
        left = [
            (post["likes"], post["comments"]) for post in store.items({"query": "feed", "feed": "user:bob"})
        ]
    if left != [(0, 0)] * len(range(0, posts, 5)):
        raise BenchmarkError("the friend's posts are not all there, without likes and comments")
    return seconds, heap


def run(options: Options, _: Path) -> Iterator[Table | Goal]:
    posts = options.commands or POSTS
    figures = {size: erase(options.tally, size) for size in (posts, 5 * posts)}
    table = Table("`tally do user.erase`, with its purge:", ["Posts", "Milliseconds", "MiB of heap"])
    for size, (seconds, heap) in figures.items():
        table.add(size, 1000 * seconds, heap / 2**20)
    yield table
    yield Goal(f"Heap of erasing {5 * posts:,} posts", figures[5 * posts][1] / 2**20, "under", 512, "MiB")
