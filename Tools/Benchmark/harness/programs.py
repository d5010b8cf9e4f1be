"""Builds and installs the peers in Peers/, each when it is first needed."""

import functools
import sys
from pathlib import Path

from .disk import BUILD
from .measure import output_of, progress

PEERS = Path(__file__).resolve().parents[1] / "Peers"

# SQLite runs about a tenth faster when it is linked statically.
LIBRARIES = {
    "SQLite": ["-l:libsqlite3.a", "-lm"],
    "Redis": [],
    "Limit": ["-llmdb", "-lsodium"],
}


@functools.cache
def compiled(name: str) -> Path:
    """The C program in the folder `name`."""
    program = BUILD / "bench" / f"{name.lower()}-peer"
    program.parent.mkdir(parents=True, exist_ok=True)
    sources = sorted((PEERS / name).glob("*.c"))
    output_of("cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", program, *sources, *LIBRARIES[name])
    return program


def installed(name: str) -> Path:
    """A program of the virtual environment that has the event stores."""
    home, wanted = BUILD / "bench" / "venv", PEERS / "requirements.txt"
    have = home / wanted.name
    if not have.exists() or have.read_text() != wanted.read_text():
        progress("Installing the event stores")
        output_of(sys.executable, "-m", "venv", home)
        output_of(home / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check", "-r", wanted)
        have.write_text(wanted.read_text())
    return home / "bin" / name
