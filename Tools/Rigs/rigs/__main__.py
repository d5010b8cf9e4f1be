"""Runs a rig, a round for each seed."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from . import bit_flips, damage, failing_disks, kills, limits, nodes, power_cuts
from .tally import REPOSITORY, Tally, Violation, temporary_tally

# Each rig's entry point, and its number of rounds with --long.
RIGS: dict[str, tuple[Callable[[Tally, int], Counter[str]], int]] = {
    "kills": (kills.run, 36),
    "power-cuts": (power_cuts.run, 100),
    "failing-disks": (failing_disks.run, failing_disks.SHARES),
    "damage": (damage.run, 67),
    "bit-flips": (bit_flips.run, 10),
    "limits": (limits.run, 3),
    "nodes": (nodes.run, 20),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="Tools/torture", description="Tries to make tally break its promises, on stores of its own."
    )
    parser.add_argument("rig", choices=RIGS)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the first round's seed; 0 by default"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--rounds", type=int, default=1, metavar="N", help="how many rounds, each with the next seed"
    )
    length.add_argument("--long", action="store_true", help="run for minutes, or up to an hour")
    parser.add_argument(
        "--tally", type=Path, default=REPOSITORY / ".build/release/tally", help="by default, a release build"
    )
    options = parser.parse_args()
    if not options.tally.is_file():
        parser.error(f"there is no program at {options.tally}")

    run, long_rounds = RIGS[options.rig]
    total: Counter[str] = Counter()
    for seed in range(options.seed, options.seed + (long_rounds if options.long else options.rounds)):
        try:
            with temporary_tally(options.tally.resolve()) as tally:
                total.update(run(tally, seed))
        except Exception as failure:
            failure.add_note(f"To see it again: Tools/torture {options.rig} --seed {seed}")
            if not isinstance(failure, Violation):
                raise
            print(failure, *failure.__notes__, sep="\n  ", file=sys.stderr)
            return 1
    for what, count in sorted(total.items()):
        print(f"{count:8,}  {what}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
