"""Records a store's life, and starts the machine again from what power cuts during it could leave."""

import os
from collections import Counter
from pathlib import Path
from random import Random

from .disk import Disk, chancy, read_journal
from .ledger import Ledger, product_of
from .story import Step, life
from .tally import Run, Tally, during, relocate, require

IMAGES = 20


class Recording:
    def __init__(self, tally: Tally) -> None:
        self.disk = Disk(tally.root)
        self.ledger = Ledger()
        # What had been promised by each time, and the step that was under way.
        self.moments: dict[int, tuple[Ledger, Step]] = {}
        self._journal = tally.beside("journal")

    def play(self, tally: Tally, step: Step) -> Run:
        self.ledger.begin(step)
        run = tally.on(journal=self._journal).run(*step.words, lines=step.lines)
        printed, known = b"", self.ledger.copy()
        for entry in read_journal(self._journal):
            self.disk.note(entry)
            if entry.kind == "print" and step.lines:
                printed += entry.data
                known = self.ledger.copy()
                known.hear(step, Run(0, "", printed.decode()).replies)
            self.moments[self.disk.time] = (known, step)
        self.ledger = known.copy()
        if run.status == 0:
            self.ledger.end(step, run.errors)
            self.moments[self.disk.time] = (self.ledger.copy(), step)
        return run


def run(tally: Tally, seed: int) -> Counter[str]:
    chance = Random(seed)
    recording = Recording(tally)
    for step in life(chance):
        # A process that died or met an error leaves more in doubt than one that ended well.
        fault = chance.choice([None, "kill-after", "once"])
        if fault:
            recording.play(tally.on(fault=fault, at=chance.randint(1, 30)), step)
        if not (made := product_of(step)) or not (tally.root / made).exists():
            ended = recording.play(tally, step)
            require(ended.status == 0, f"{step} failed", ended)

    with tally.elsewhere() as whole:
        recording.disk.cut(recording.disk.time, lambda _: True, whole.root)
        require(_files(whole.root) == _files(tally.root), "Files were changed in a way that machine.c misses")

    for time in sorted(chance.sample(sorted(recording.moments), IMAGES)):
        ledger, step = recording.moments[time]
        with tally.elsewhere() as image, during(f"after a power cut at time {time}, in {step}"):
            recording.disk.cut(time, chancy(chance), image.root)
            relocate(tally.root, image.root)
            ledger.copy().check(image.on(boot="the next boot"))
    return Counter({"images": IMAGES})


def _files(root: Path) -> dict[Path, bytes]:
    """LMDB writes its lock file through a map, and fills it anew when it is the first to open it."""
    paths = [Path(folder, name) for folder, _, names in os.walk(root) for name in names if name != "lock.mdb"]
    return {path.relative_to(root): path.read_bytes() for path in paths}
