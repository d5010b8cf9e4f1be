"""Ways to damage a file. Each function returns a description of the damage."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from random import Random

PAGE = 4096

Harm = Callable[[Path, Random], str]


def digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=32).digest()


def flip(path: Path, offset: int, bit: int) -> str:
    content = bytearray(path.read_bytes())
    content[offset] ^= 1 << bit
    path.write_bytes(content)
    return f"bit {bit} of byte {offset} flipped"


def flip_anywhere(path: Path, rng: Random) -> str:
    return flip(path, rng.randrange(path.stat().st_size), rng.randrange(8))


def flip_in_page_header(path: Path, rng: Random) -> str:
    """Flips a bit in a page's header, or in the node offsets that follow the header."""
    page = rng.randrange(2, path.stat().st_size // PAGE)
    return flip(path, page * PAGE + rng.randrange(24), rng.randrange(8))


def flip_in_node_header(path: Path, rng: Random) -> str:
    """Flips a bit in a node's header, or at the start of its key and value."""
    content = path.read_bytes()
    pages = [start for start in range(2 * PAGE, len(content), PAGE) if content[start + 10] in (1, 2)]
    page = rng.choice(pages)
    node = int.from_bytes(content[page + 16 : page + 18], "little") % PAGE
    return flip(path, min(page + node + rng.randrange(32), len(content) - 1), rng.randrange(8))


def flip_in_meta_page(path: Path, rng: Random) -> str:
    """Mostly hits the low bytes of a root page, the last page number or the transaction id."""
    offset = rng.choice([80, 128, 136, 144, rng.randrange(152), rng.randrange(152)])
    return flip(path, rng.randrange(2) * PAGE + offset, rng.randrange(8))


def blank_page(path: Path, rng: Random) -> str:
    content = bytearray(path.read_bytes())
    page = rng.randrange(len(content) // PAGE)
    content[page * PAGE : (page + 1) * PAGE] = bytes(PAGE)
    path.write_bytes(content)
    return f"page {page} filled with zeros"


def truncate(path: Path, rng: Random) -> str:
    content = path.read_bytes()
    size = rng.choice([0, rng.randrange(len(content)), max(0, len(content) - rng.choice([128, PAGE]))])
    path.write_bytes(content[:size])
    return f"cut to {size} of {len(content)} bytes"


def remove(path: Path, _: Random) -> str:
    path.unlink()
    return "removed"


def raise_format(path: Path, _: Random) -> str:
    def row(version: int) -> bytes:
        return b"format\0" + digest(bytes([0, version]))[:8] + bytes([version])

    content = path.read_bytes()
    assert row(1) in content
    path.write_bytes(content.replace(row(1), row(2)))
    return "given a newer format"


FOR_ANY_FILE: list[Harm] = [*[flip_anywhere] * 6, truncate, truncate, remove]
FOR_LMDB: list[Harm] = [
    *FOR_ANY_FILE,
    *[flip_in_page_header, flip_in_node_header, flip_in_meta_page] * 4,
    blank_page,
]
