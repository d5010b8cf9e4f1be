"""Writes each feature's Generated folders. With --check, fails if one is stale."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import rows
import swift
from model import Feature
from reader import Reader, SchemaError

ROOT = Path(__file__).resolve().parents[2]


def files(feature: Feature) -> Iterator[tuple[Path, str]]:
    title = feature.name.title()
    for name, text in swift.message_files(feature).items():
        yield ROOT / "Sources/Messages" / title / "Generated" / name, text
    rules = ROOT / "Sources" / ("Core/FeatureKit" if feature.name == "core" else f"Features/{title}")
    yield rules / "Generated" / f"{title}Vocabulary.swift", swift.vocabulary(feature)
    if codecs := rows.source(rules):
        yield rules / "Generated" / f"{title}Rows.swift", codecs


def formatted(sources: dict[Path, str]) -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as folder:
        for path, text in sources.items():
            Path(folder, path.name).write_text(text, "utf-8")
        options = ["--in-place", "--recursive", "--parallel", "--configuration", str(ROOT / ".swift-format")]
        subprocess.run(["swift", "format", *options, folder], check=True)
        return {path: Path(folder, path.name).read_text("utf-8") for path in sources}


def main() -> int:
    parser = argparse.ArgumentParser(prog="Tools/generate", description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing")
    check = parser.parse_args().check
    try:
        features = Reader(ROOT / "Schemas").read_all()
    except SchemaError as error:
        print(error, file=sys.stderr)
        return 1

    wanted = formatted({path: text for feature in features for path, text in files(feature)})
    folders = [
        path for part in ("Core", "Features", "Messages") for path in ROOT.glob(f"Sources/{part}/*/Generated")
    ]
    found = {path: path.read_text("utf-8") for folder in folders for path in folder.glob("*.swift")}
    stale = sorted(path for path in wanted.keys() | found.keys() if wanted.get(path) != found.get(path))
    for path in stale:
        if check:
            print(f"{path.relative_to(ROOT)} is stale: run Tools/generate", file=sys.stderr)
        elif path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[path], "utf-8")
        else:
            path.unlink()
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
