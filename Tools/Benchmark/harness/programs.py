"""Builds and installs the peers in Peers/, each when it is first needed."""

import functools
import subprocess
import sys
from pathlib import Path

from .disk import BUILD
from .measure import BenchmarkError, progress

PEERS = Path(__file__).resolve().parents[1] / "Peers"

# SQLite runs about a tenth faster when it is linked statically.
LIBRARIES = {"SQLite": ["-l:libsqlite3.a", "-lm"], "Redis": [], "Limit": ["-llmdb", "-lsodium"]}


def build(*call: str | Path) -> None:
    ended = subprocess.run(call, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise BenchmarkError(f"`{' '.join(map(str, call))}` failed: {ended.stderr}")


@functools.cache
def compiled(name: str) -> Path:
    """The C program in the folder `name`."""
    program = BUILD / "bench" / f"{name.lower()}-peer"
    program.parent.mkdir(parents=True, exist_ok=True)
    sources = sorted((PEERS / name).glob("*.c"))
    build("cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", program, *sources, *LIBRARIES[name])
    return program


def installed(name: str) -> Path:
    """A program of the virtual environment that has the event stores."""
    home, wanted = BUILD / "bench" / "venv", PEERS / "requirements.txt"
    have = home / wanted.name
    if not have.exists() or have.read_text() != wanted.read_text():
        progress("Installing the event stores")
        build(sys.executable, "-m", "venv", home)
        build(home / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check", "-r", wanted)
        have.write_text(wanted.read_text())
    return home / "bin" / name
