"""Reads the debug build's help texts, OpenAPI description and symbol graphs."""

import json
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import cache, cached_property
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[3]
DEBUG = ROOT / ".build" / "debug"
CATALOG = ROOT / "Sources" / "Tallybook" / "Tallybook.docc"


class SurfaceError(Exception):
    """The build could not be examined."""


def output(*call: str | Path) -> str:
    try:
        ended = subprocess.run(call, capture_output=True, text=True, check=False)
    except OSError as error:
        raise SurfaceError(f"cannot run {call[0]}: {error.strerror}") from error
    if ended.returncode != 0:
        raise SurfaceError(f"`{' '.join(map(str, call[:3]))}` failed: {ended.stderr}")
    return ended.stdout


@cache
def target_info() -> Json:
    return dict(json.loads(output("swiftc", "-print-target-info")))


def toolchain_program(name: str) -> Path:
    """Not every program of a toolchain is on the path."""
    return Path(target_info()["paths"]["runtimeResourcePath"]).parents[1] / "bin" / name


def extract_symbols(module: str, modules: Path, into: Path, *flags: str) -> Path:
    """Writes the graphs of the public symbols of a module that is built in `modules`."""
    target = target_info()["target"]["triple"]
    shutil.rmtree(into, ignore_errors=True)
    into.mkdir(parents=True)
    call = ["-module-name", module, "-target", target, "-skip-synthesized-members", *flags]
    output(toolchain_program("swift-symbolgraph-extract"), *call, "-I", modules, "-output-dir", into)
    return into


class Build:
    def tally(self, *arguments: str | Path) -> str:
        return output(DEBUG / "tally", *arguments)

    def server_help(self) -> str:
        return output(DEBUG / "tally-server", "--help")

    @cached_property
    def openapi(self) -> Json:
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "store")
            self.tally("init", "--store", store)
            call: list[str | Path] = [DEBUG / "tally-server", "--store", store, "--listen", "127.0.0.1:0"]
            with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
                try:
                    assert server.stdout
                    if not (port := server.stdout.readline().rpartition(":")[2]):
                        raise SurfaceError(f"tally-server did not start: {server.communicate()[1]}")
                    with closing(HTTPConnection("127.0.0.1", int(port))) as connection:
                        connection.request("GET", "/openapi.json")
                        return dict(json.load(connection.getresponse()))
                finally:
                    server.kill()

    @cached_property
    def products(self) -> dict[str, list[str]]:
        """The modules of each library product."""
        with tempfile.TemporaryDirectory() as scratch:
            call: list[str | Path] = ["swift", "package", "--package-path", ROOT, "--scratch-path", scratch]
            manifest = json.loads(output(*call, "dump-package"))
        return {each["name"]: each["targets"] for each in manifest["products"] if "library" in each["type"]}

    @cached_property
    def symbol_graphs(self) -> dict[str, Path]:
        """A folder for each library product, except those that are a part of `Tallybook`."""
        products = [name for name, modules in self.products.items() if "TallybookCore" not in modules]
        modules = ",".join(path.stem for path in (DEBUG / "Modules").glob("Tallybook*.swiftmodule"))
        flags = ["-module-cache-path", str(DEBUG.resolve() / "ModuleCache")]
        for path in ROOT.glob("Sources/System/*/module.modulemap"):
            flags += ["-Xcc", f"-fmodule-map-file={path}"]
        for flag in output("pkg-config", "--cflags", "libpq").split():
            flags += ["-Xcc", flag]
        exports = {
            "Tallybook": [f"-experimental-allowed-reexported-modules={modules}"],
            "TallybookTesting": ["-experimental-allowed-reexported-modules=TallybookCoreTesting"],
        }
        folder = ROOT / ".build" / "symbols"
        return {
            name: extract_symbols(name, DEBUG / "Modules", folder / name, *flags, *exports.get(name, []))
            for name in products
        }
