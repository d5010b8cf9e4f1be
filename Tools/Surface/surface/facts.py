"""A surface as facts about subjects, and which differences between two surfaces break a user.

A line of a record is a subject and its facts, between bars. A fact is a promise, which must stay, or,
after an exclamation mark, a demand on the user, which a recorded subject must not gain.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .signatures import still_takes

Surface = dict[str, set[str]]

BAR = " | "


def empty() -> Surface:
    return defaultdict(set)


def read(path: Path) -> Surface:
    rows = (line.split(BAR) for line in path.read_text("utf-8").splitlines())
    return {subject: set(facts) for subject, *facts in rows}


def write(path: Path, surface: Surface) -> None:
    path.write_text("".join(BAR.join([s, *sorted(surface[s])]) + "\n" for s in sorted(surface)), "utf-8")


def is_looser(demand: str, recorded: set[str]) -> bool:
    """Whether a bound, such as `!maximum 9`, lets through all that the recorded one did."""
    name, _, bound = demand.partition(" ")
    if not re.fullmatch(r"!(x-)?(min|max).*", name):
        return False
    before = [float(each.partition(" ")[2]) for each in recorded if each.startswith(f"{name} ")]
    return any(float(bound) >= old if "max" in name else float(bound) <= old for old in before)


def breaks(recorded: Surface, found: Surface) -> Iterator[str]:
    for subject, before in recorded.items():
        if subject not in found:
            yield f"{subject} is gone"
            continue
        now = found[subject]
        for fact in sorted(before - now):
            if not fact.startswith("!") and not any(still_takes(fact, each) for each in now):
                yield f"{subject} has lost: {fact}"
        for fact in sorted(now - before):
            if fact.startswith("!") and not is_looser(fact, before):
                yield f"{subject} now demands: {fact[1:]}"
