"""The command line."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from .documents import Checkpoint, read_checkpoint, read_proof
from .faults import Fault, UsageError
from .proof import check_proof
from .store import audit_store

SOUND, WRONG_CALL, FAILED = 0, 2, 3


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="Tools/audit",
        description="Checks a store or an inclusion proof without Tallybook.",
        epilog="Exit status: 0 sound; 2 a wrong call; 3 the store is missing, or the audit fails.",
    )
    verbs = parser.add_subparsers(required=True)
    for name, operand, run, summary, compared in (
        ("store", "DIR", store, "check a store's or a backup's log and keys", "the log extends"),
        ("proof", "FILE", proof, "check what 'tally audit prove' printed", "the proof leads to"),
    ):
        verb = verbs.add_parser(name, help=summary, allow_abbrev=False)
        verb.add_argument("path", type=Path, metavar=operand)
        verb.add_argument("--checkpoint", type=Path, metavar="FILE", help=f"check that {compared} it")
        verb.set_defaults(run=run)
    return parser.parse_args(arguments)


def store(folder: Path, checkpoint: Checkpoint | None) -> int:
    # LMDB trusts its own pages, so a damaged file can end the process that reads it.
    try:
        with ProcessPoolExecutor(1) as reader:
            report = reader.submit(audit_store, folder, checkpoint).result()
    except BrokenProcessPool as error:
        raise Fault("log: reading data.mdb ended the reader: the file is cut short or damaged") from error
    for fault in report.faults:
        print_error(fault)
    if report.faults:
        return FAILED
    for user in report.outlived_keys:
        print_error(f"the key of {user!r} has outlived their erasure, until tally next opens this store")
    print(f"The log is sound up to position {report.position}.\nroot: {report.root.hex()}")
    if checkpoint:
        print(f"It extends the checkpoint at position {checkpoint.position}.")
    return SOUND


def proof(file: Path, checkpoint: Checkpoint | None) -> int:
    given = read_proof(file)
    event = check_proof(given, checkpoint)
    print(f"Event {event.position}, {event.type!r}, is in a tree of {given.tree.position} events.")
    print(f"root: {given.tree.root.hex()}")
    print("That is the checkpoint's tree." if checkpoint else "Compare it with a checkpoint that you trust.")
    return SOUND


def print_error(message: str) -> None:
    print(f"audit: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    given = parse(arguments)
    try:
        return int(given.run(given.path, given.checkpoint and read_checkpoint(given.checkpoint)))
    except (UsageError, Fault) as error:
        print_error(str(error))
        return FAILED if isinstance(error, Fault) else WRONG_CALL
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
