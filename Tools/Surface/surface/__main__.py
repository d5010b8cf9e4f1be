"""Checks the debug build against the record of the release, or writes that record or the reference."""

import argparse
import sys

from . import checks, facts, reference
from .build import Build, SurfaceError

ACTIONS = {
    "check": "fail on a breaking change, an undocumented symbol, a stale reference or a warning of DocC",
    "reference": "write the reference pages of the manual",
    "record": "write them, and make the present surface the one that is promised",
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="Tools/surface",
        description=__doc__,
        epilog="\n".join(f"  {name:<11}{summary}" for name, summary in ACTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("action", choices=ACTIONS)
    action, build = parser.parse_args().action, Build()
    if action == "check":
        faults = [fault for check in checks.ALL for fault in check(build)]
        print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
        return int(bool(faults))
    reference.write(reference.pages(build))
    if action == "record":
        for path, found in checks.surfaces(build).items():
            for fault in facts.breaks(facts.read(path), found) if path.exists() else ():
                print(f"No longer promised: {fault}", file=sys.stderr)
            facts.write(path, found)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SurfaceError as error:
        sys.exit(f"surface: {error}")
