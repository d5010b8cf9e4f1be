"""Runs `tally` in a folder of its own, with the fault injector machine.c preloaded."""

import atexit
import json
import re
import select
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any

REPOSITORY = Path(__file__).resolve().parents[3]
# Even small stores fill this cache often, so the views are written while commands go on.
SMALL_CACHE = {"TALLYBOOK_CACHE_KIB": "64"}
# Seconds after which a process counts as hung. None needs a hundredth of them on an idle machine.
TIMEOUT = 120

Line = dict[str, Any]

_ADVICE = re.compile(r"(?i)try again|restore a backup|'tally \w+|delete |use a (newer )?build")


class Violation(Exception):
    """A guarantee of the store was violated."""


def require(holds: object, promise: str, *evidence: object) -> None:
    if not holds:
        raise Violation(": ".join([promise, *(str(each)[:1500] for each in evidence)]))


@contextmanager
def during(what: str) -> Iterator[None]:
    """Adds what the rig was doing to any violation that the block raises."""
    try:
        yield
    except Violation as failure:
        failure.add_note(what)
        raise


def until(what: str, has_happened: Callable[[], object]) -> None:
    end = time.monotonic() + TIMEOUT
    while not has_happened():
        require(time.monotonic() < end, f"It never came to pass that {what}")
        time.sleep(0.005)


def require_advice(message: str) -> None:
    require(_ADVICE.search(message), "A message does not say what to do next", message)


def encode(lines: Iterable[Line]) -> bytes:
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


@dataclass(frozen=True)
class Run:
    status: int
    errors: str
    output: str

    @property
    def replies(self) -> list[Line]:
        """The reply lines, without a last line that a kill has cut short."""
        return [json.loads(line) for line in self.output.split("\n")[:-1]]


@dataclass(frozen=True)
class Tally:
    """Starts processes in `root`, where the store is `tally.store` unless a call names another."""

    command: tuple[str, ...]
    root: Path
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def store(self) -> Path:
        return self.root / "tally.store"

    def on(self, **settings: object) -> "Tally":
        """A copy with further settings for machine.c."""
        more = {f"RIG_{name.upper()}": str(value) for name, value in settings.items()}
        return replace(self, settings={**self.settings, **more})

    def side_file(self, name: str) -> Path:
        """A place for the rig's own files, which no fault touches."""
        return self.root.with_name(f"{self.root.name}.{name}")

    @contextmanager
    def in_new_folder(self, copying: bool = False) -> Iterator["Tally"]:
        """A copy that works in a new folder, which is empty or a copy of `root`."""
        with tempfile.TemporaryDirectory(dir=self.root.parent) as folder:
            root = Path(folder) / "root"
            if copying:
                shutil.copytree(self.root, root, symlinks=True)
                relocate(self.root, root)
            else:
                root.mkdir()
            yield replace(self, root=root)

    @contextmanager
    def started(self, *words: object, stdin: int | IO[bytes]) -> Iterator["subprocess.Popen[bytes]"]:
        environment = {
            "LD_PRELOAD": str(_library()),
            "RIG_ROOT": str(self.root),
            **SMALL_CACHE,
            **self.settings,
        }
        call = [*self.command, *map(str, words)]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            call, bufsize=0, cwd=self.root, env=environment, stdin=stdin, stdout=pipe, stderr=pipe
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *words: object, lines: Sequence[Line] = (), kill_after: float | None = None) -> Run:
        with tempfile.TemporaryFile() as input:
            input.write(encode(lines))
            input.seek(0)
            with self.started(*words, stdin=input) as process:
                return finish(process, kill_after)

    def done(self, *words: object, lines: Sequence[Line] = ()) -> Run:
        """A call that must succeed."""
        run = self.run(*words, lines=lines)
        require(run.status == 0, f"'tally {' '.join(map(str, words))}' failed", _refusals(run) or run)
        return run

    @contextmanager
    def session(self, *words: object) -> Iterator["Session"]:
        with self.started(*words, stdin=subprocess.PIPE) as process:
            yield Session(process)


@dataclass(frozen=True)
class Session:
    """A running `tally run -`, with pipes for requests and replies."""

    process: "subprocess.Popen[bytes]"

    def ask(self, lines: Sequence[Line]) -> list[Line]:
        """The replies, of which there are fewer if the process ends."""
        assert self.process.stdin and self.process.stdout
        unsent, received = encode(lines), b""
        while received.count(b"\n") < len(lines):
            writers = [self.process.stdin] if unsent else []
            readable, writable, _ = select.select([self.process.stdout], writers, [], TIMEOUT)
            require(readable or writable, "A process hangs", self.process.args)
            if readable:
                if not (more := self.process.stdout.read(1 << 16)):
                    break
                received += more
            else:
                try:
                    unsent = unsent[self.process.stdin.write(unsent[: select.PIPE_BUF]) :]
                except BrokenPipeError:
                    unsent = b""
        return Run(0, "", received.decode()).replies


def relocate(original: Path, copy: Path) -> None:
    """Rewrites the paths in a copied folder, so that its stores and backups refer to each other."""
    for path in [*copy.glob("*/backup"), *copy.glob("*/backups")]:
        text = path.read_text().replace(str(original), str(copy))
        path.write_text(text.replace(f'"{original.stat().st_ino}"', f'"{copy.stat().st_ino}"'))


def finish(process: "subprocess.Popen[bytes]", kill_after: float | None = None) -> Run:
    try:
        output, errors = process.communicate(timeout=kill_after or TIMEOUT)
    except subprocess.TimeoutExpired:
        require(kill_after, "A process hangs", process.args)
        process.kill()
        output, errors = process.communicate()
    return Run(process.returncode, errors.decode(errors="replace"), output.decode(errors="replace"))


@contextmanager
def temporary_tally(program: Path) -> Iterator[Tally]:
    with tempfile.TemporaryDirectory(prefix="tally-rig-") as folder:
        root = Path(folder).resolve() / "root"
        root.mkdir()
        yield Tally((str(program),), root)


def _refusals(run: Run) -> list[str]:
    return [line for line in run.output.splitlines() if line.startswith('{"ok":false')]


@cache
def _library() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="tally-rig-"))
    atexit.register(shutil.rmtree, folder)
    library, source = folder / "machine.so", REPOSITORY / "Tools/Rigs/machine.c"
    flags = ["-O1", "-U_FORTIFY_SOURCE", "-Wall", "-Wextra", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", str(library), str(source)], check=True)
    return library
