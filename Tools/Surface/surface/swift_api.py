"""The public Swift API, from symbol graphs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from . import facts
from .build import Json

# The compiler adds these by itself.
IMPLIED = {"Copyable", "Escapable", "SendableMetatype", "BitwiseCopyable"}

# These are public only because public protocols mention them. The manual does not show them, so no
# declaration that uses them is promised.
PLUMBING = re.compile(r"\b(ByteReader|ByteWriter|MessageCodec|CodedAsDescription)\b")


class Module:
    """A module's symbols, with those that it adds to other modules' types."""

    def __init__(self, name: str, folder: Path) -> None:
        graphs = [json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.symbols.json"))]
        self.name = name
        self.symbols: dict[str, Json] = {s["identifier"]["precise"]: s for g in graphs for s in g["symbols"]}
        self.relationships: list[Json] = [each for graph in graphs for each in graph["relationships"]]

    def subject(self, symbol: Json) -> str:
        """A symbol's name in the record. Overloads share a name, so that a function may gain parameters."""
        return f"{self.name} {'.'.join(symbol['pathComponents']).partition('(')[0]}"

    def surface(self) -> facts.Surface:
        surface = facts.empty()
        for symbol in self.symbols.values():
            surface[self.subject(symbol)].add(declaration(symbol))
        defaulted = {
            each["target"] for each in self.relationships if each["kind"] == "defaultImplementationOf"
        }
        for each in self.relationships:
            source, target = self.symbols.get(each["source"]), self.symbols.get(each["target"])
            if source and each["kind"] == "conformsTo":
                protocol = target["pathComponents"][-1] if target else each["targetFallback"].split(".")[-1]
                if protocol not in IMPLIED:
                    surface[self.subject(source)].add(f"is {protocol}")
            elif source and target:
                # Users must write each requirement, and switch over each case.
                is_required = each["kind"] == "requirementOf" and each["source"] not in defaulted
                if is_required or (
                    source["kind"]["identifier"] == "swift.enum.case" and is_exhaustive(target)
                ):
                    surface[self.subject(target)].add(f"!{declaration(source)}")
        promised = {s: {fact for fact in found if not is_plumbing(fact)} for s, found in surface.items()}
        return {s: found for s, found in promised.items() if found and not PLUMBING.search(s)}

    def undocumented(self) -> Iterator[str]:
        for symbol in self.symbols.values():
            if not any(line["text"].strip() for line in symbol.get("docComment", {}).get("lines", [])):
                yield f"{self.name} {'.'.join(symbol['pathComponents'])} has no doc comment"


def is_plumbing(fact: str) -> bool:
    """A protocol that refines plumbing is still promised, and so is a new demand on its conformers."""
    return not fact.startswith(("protocol ", "!")) and bool(PLUMBING.search(fact))


def is_exhaustive(enumeration: Json) -> bool:
    return "@nonexhaustive" not in declaration(enumeration)


def declaration(symbol: Json) -> str:
    """The declaration without internal parameter names, and with its extension's constraints."""
    text = "".join(
        part["spelling"] for part in symbol["declarationFragments"] if part["kind"] != "internalParam"
    )
    constraints = symbol.get("swiftExtension", {}).get("constraints", [])
    conditions = sorted(f" if {each['lhs']}: {each['rhs']}" for each in constraints)
    return " ".join(text.split()).replace(" : ", ": ") + "".join(conditions)
