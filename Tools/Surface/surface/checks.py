"""The checks of a build. Each yields one sentence for each fault."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import command_lines, facts, reference, routes, schemas
from .build import CATALOG, ROOT, Build, toolchain_program
from .swift_api import Module

RECORD = ROOT / "Tools" / "Surface" / "Record"


def modules(build: Build) -> list[Module]:
    return [Module(name, folder) for name, folder in build.symbol_graphs.items()]


def surfaces(build: Build) -> dict[Path, facts.Surface]:
    """The build's surfaces, keyed by the file that records each."""
    products = {f"product {name}": set(targets) for name, targets in build.products.items()}
    symbols = {s: found for each in modules(build) for s, found in each.surface().items()}
    return {
        RECORD / "swift.txt": products | symbols,
        RECORD / "schemas.txt": schemas.surface(schemas.messages()),
        RECORD / "programs.txt": command_lines.surface(command_lines.usages(build)),
        RECORD / "routes.txt": routes.surface(build.openapi),
    }


def breaking_changes(build: Build) -> Iterator[str]:
    for path, found in surfaces(build).items():
        yield from (
            f"A breaking change from {path.name}: {each}" for each in facts.breaks(facts.read(path), found)
        )


def undocumented_symbols(build: Build) -> Iterator[str]:
    for module in modules(build):
        yield from module.undocumented()


def stale_pages(build: Build) -> Iterator[str]:
    for path in reference.stale(reference.pages(build)):
        yield f"{path.relative_to(ROOT)} is stale: run Tools/surface reference"


def manual_warnings(build: Build) -> Iterator[str]:
    return docc_warnings(CATALOG, build.symbol_graphs["Tallybook"])


def docc_warnings(catalog: Path, graphs: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        call: list[str | Path] = [toolchain_program("docc"), "convert", catalog, "--warnings-as-errors"]
        call += ["--additional-symbol-graph-dir", graphs, "--output-path", Path(folder, "manual")]
        ended = subprocess.run(
            [*call, "--no-transform-for-static-hosting"], capture_output=True, text=True, check=False
        )
    if ended.returncode != 0:
        yield f"DocC does not build the manual cleanly:\n{ended.stdout}{ended.stderr}"


ALL = (breaking_changes, undocumented_symbols, stale_pages, manual_warnings)
