"""The commands, queries and events in Schemas/, and what each promises."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from . import facts
from .build import ROOT, Json

KINDS = {"commands": "command", "queries": "query", "events": "event"}
BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "x-max-bytes", "minItems", "maxItems", "pattern")
STORED_TRAITS = ("x-personal", "x-secret", "x-owner", "x-enrols")

Direction = Literal["sent", "received", "stored"]


@dataclass(frozen=True)
class Message:
    feature: str
    kind: str
    name: str
    schema: Json
    """With every reference filled in."""

    @property
    def result(self) -> Json | None:
        return dict(self.schema["$defs"]["result"]) if "$defs" in self.schema else None


def merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merged(base.get(key), value) for key, value in over.items()}


def resolved(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [resolved(each, path) for each in value]
    if not isinstance(value, dict):
        return value
    own = {key: resolved(each, path) for key, each in value.items() if key != "$ref"}
    return merged(load(path.parent / value["$ref"]), own) if "$ref" in value else own


def load(path: Path) -> Json:
    return dict(resolved(json.loads(path.read_text("utf-8")), path))


def messages(folder: Path = ROOT / "Schemas") -> list[Message]:
    """An event that has had several versions comes once for each."""
    return [
        Message(path.parts[-3], kind, re.sub(r"\.v\d+$", "", path.stem), load(path))
        for plural, kind in KINDS.items()
        for path in sorted(folder.glob(f"*/{plural}/*.json"), key=lambda path: path.stem)
    ]


def without_null(schema: Json) -> tuple[Json, bool]:
    """The schema without its null alternative, and whether it had one."""
    if "anyOf" in schema:
        return schema["anyOf"][0] | {key: value for key, value in schema.items() if key != "anyOf"}, True
    if isinstance(schema.get("type"), list):
        return schema | {"type": schema["type"][0]}, True
    return schema, False


def parts(schema: Json) -> Iterator[tuple[str, Json]]:
    """The schemas nested in a schema, each with its path component."""
    yield from ((f".{name}", each) for name, each in schema.get("properties", {}).items())
    if "items" in schema:
        yield "[]", schema["items"]
    if "propertyNames" in schema:
        yield from (("[key]", schema["propertyNames"]), ("[value]", schema["additionalProperties"]))


def describe(surface: facts.Surface, subject: str, schema: Json, direction: Direction) -> None:
    """Records a schema's facts. A stored value has the facts of both a sent and a received value."""
    schema, is_nullable = without_null(schema)
    found = surface[subject]
    found.add(" ".join(schema[key] for key in ("type", "format") if key in schema) or "any")
    # An example such as `wall:SHOW` promises a form of name. An example of a cursor promises nothing.
    forms = [example for example in schema.get("examples", ()) if example[0].islower()]
    found |= {f"may be {value}" for value in (*schema.get("enum", ()), *forms)}
    if "default" in schema:
        found.add(f"default {json.dumps(schema['default'])}")
    # Logs hold events, results and digests of commands by their fields' numbers.
    if "x-field" in schema:
        found.add(f"number {schema['x-field']}")
    if direction != "received":
        found |= {f"!needs {name}" for name in schema.get("required", ())}
        found |= {f"!{bound} {schema[bound]}" for bound in BOUNDS if bound in schema}
        found |= {"nullable"} if is_nullable else set()
        found |= {"!one of its choices"} if "enum" in schema else set()
    if direction != "sent":
        found |= {f"has {name}" for name in schema.get("required", ())}
        found |= {"!expect null"} if is_nullable else set()
    if direction == "stored":
        traits = [trait.removeprefix("x-") for trait in STORED_TRAITS if schema.get(trait)]
        found.add(" ".join(traits) or "plain")
    for step, part in parts(schema):
        describe(surface, subject + step, part, direction)


def surface(found: list[Message]) -> facts.Surface:
    surface = facts.empty()
    for message in found:
        subject = f"{message.kind} {message.name} "
        if message.kind == "event":
            describe(surface, f"{subject}v{message.schema['x-version']}", message.schema, "stored")
        else:
            describe(surface, f"{subject}fields", message.schema, "sent")
        if message.result:
            describe(surface, f"{subject}result", message.result, "received")
    return surface
