"""Records a store's writes, and reopens it from the disk images that a power cut could leave.

With an odd seed, another process queries beside each step, and a power cut must not lose what it has read.
How the two interleave is up to the system.
"""

import os
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from random import Random

from .disk import Disk, random_survival, read_journal
from .oracle import Oracle, folder_made_by
from .reader import concurrent_reader
from .tally import Run, Tally, during, relocate, require
from .workload import Step, lifecycle

IMAGES = 20


class Recording:
    def __init__(self, tally: Tally, has_reader: bool = False) -> None:
        self.disk = Disk(tally.root)
        self.oracle = Oracle()
        # For each time: what had been acknowledged, and the step that was under way.
        self.moments: dict[int, tuple[Oracle, Step]] = {}
        self._journal = tally.side_file("journal")
        self._reader = tally if has_reader else None

    def play(self, tally: Tally, step: Step) -> Run:
        self.oracle.begin(step)
        reader = self._reader if tally.store.exists() else None
        with concurrent_reader(reader, self.oracle, self._journal) if reader else nullcontext():
            run = tally.on(journal=self._journal).run(*step.words, lines=step.lines)
        printed, known = b"", self.oracle.copy()
        for entry in read_journal(self._journal):
            self.disk.note(entry)
            if entry.kind == "read":
                self.oracle.last_read = entry.offset
                known = replace(known, last_read=entry.offset)
            if entry.kind == "print" and step.lines:
                printed += entry.data
                known = self.oracle.copy()
                known.record_replies(step, Run(0, "", printed.decode()).replies)
            self.moments[self.disk.time] = (known, step)
        self.oracle = known.copy()
        if run.status == 0:
            self.oracle.end(step, run.errors)
            self.moments[self.disk.time] = (self.oracle.copy(), step)
        return run


def run(tally: Tally, seed: int) -> Counter[str]:
    rng = Random(seed)
    recording = Recording(tally, has_reader=seed % 2 == 1)
    for step in lifecycle(rng):
        # A process that died or met an error leaves more in doubt than one that ended well.
        fault = rng.choice([None, "kill-after", "once"])
        if fault:
            recording.play(tally.on(fault=fault, at=rng.randint(1, 30)), step)
        if not (made := folder_made_by(step)) or not (tally.root / made).exists():
            ended = recording.play(tally, step)
            require(ended.status == 0, f"{step} failed", ended)

    with tally.in_new_folder() as whole:
        recording.disk.cut(recording.disk.time, lambda _: True, whole.root)
        require(_files(whole.root) == _files(tally.root), "Files were changed in a way that machine.c misses")

    for time in sorted(rng.sample(sorted(recording.moments), IMAGES)):
        oracle, step = recording.moments[time]
        with tally.in_new_folder() as image, during(f"after a power cut at time {time}, in {step}"):
            recording.disk.cut(time, random_survival(rng), image.root)
            relocate(tally.root, image.root)
            oracle.copy().check(image.on(boot="the next boot"))
    return Counter({"images": IMAGES})


def _files(root: Path) -> dict[Path, bytes]:
    """All files but LMDB's lock file, which is written through a map and is reset on first opening."""
    paths = [Path(folder, name) for folder, _, names in os.walk(root) for name in names if name != "lock.mdb"]
    return {path.relative_to(root): path.read_bytes() for path in paths}
