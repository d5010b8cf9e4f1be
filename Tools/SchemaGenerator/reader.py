"""Reads Schemas/ into the model. It knows the subset of JSON Schema in use, and refuses the rest."""

import json
from pathlib import Path
from typing import Any, cast, get_args

from model import Choice, Declaration, Feature, Field, FormattedText, Identifier, Record, Role, Value

Node = dict[str, Any]

FIELD_LIMIT = 31
TRAITS = ["personal", "secret", "owner", "enrols"]
FIELD_KEYS = {"x-field", "x-unlabeled", "default", *(f"x-{trait}" for trait in TRAITS)}
KEYS = {
    "boolean": set(),
    "integer": {"minimum", "maximum"},
    "number": {"minimum", "maximum", "format"},
    "string": {"format", "pattern", "enum", "examples", "minLength", "maxLength", "x-max-bytes"},
    "array": {"items", "minItems", "maxItems"},
    "object": {"properties", "required", "additionalProperties", "propertyNames", "$defs", "x-version"},
}
FORMATS = {
    "date-time": Value("Timestamp", ".time"),
    "date": Value("LocalDate", ".date"),
    "zone": Value("Zone", ".zone"),
}


class SchemaError(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SchemaError(complaint)


def literal(value: object) -> str:
    """The Swift literal for a string, a number, a boolean or a list of them."""
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) >= 100_000:
        return f"{value:_}"
    return json.dumps(value, ensure_ascii=False)


def bounds(node: Node, low: str, high: str) -> str:
    require((low in node) == (high in node), f"give both {low} and {high}, or neither")
    return f"{literal(node[low])}...{literal(node[high])}" if low in node else "nil"


class Reader:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.features: dict[str, Feature] = {}
        self.files: dict[Path, Value] = {}

    def read_all(self) -> list[Feature]:
        for path in sorted(self.root.glob("*/*/*.json")):
            if path.name != "Page.json":
                self.file(path)
        return list(self.features.values())

    def file(self, path: Path) -> Value:
        if path not in self.files:
            try:
                require(path.parent.name in get_args(Role), f"the folder must be one of {get_args(Role)}")
                node = json.loads(path.read_text("utf-8"))
                require(
                    node.pop("$schema", "").endswith("/2020-12/schema"), "$schema must name draft 2020-12"
                )
                self.files[path] = self.value(node, path)
                if path.parent.name != "types":
                    self.message(node, path)
            except (SchemaError, OSError, ValueError, KeyError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise SchemaError(f"{path.relative_to(self.root.parent)}: {cause}") from error
        return self.files[path]

    def message(self, node: Node, path: Path) -> None:
        """Completes the record of a command, query or event."""
        record = self.files[path].uses[0]
        assert isinstance(record, Record)
        record.role = cast(Role, path.parent.name)
        record.version = node.get("x-version", 1)
        record.name = path.stem.removesuffix(f".v{record.version}")
        if "$defs" in node:
            record.result = self.value(node["$defs"]["result"], path)
        require(record.result or record.role != "queries", "a query needs $defs/result")
        traits = [trait for field in record.fields for trait in field.traits]
        if record.role == "events":
            require(traits.count("owner") <= 2, "an event has at most two owners")
            require(
                ("owner" in traits) == bool({"personal", "secret"} & set(traits)),
                "x-owner goes with x-personal",
            )
        else:
            taken = {"command", "query", "id", "actor", "at"} & {field.name for field in record.fields}
            require(not taken, f"{taken} belongs to the line, and cannot be a field")
            self.mark_input(record)

    def mark_input(self, record: Record) -> None:
        record.is_input = True
        for field in record.fields:
            for used in field.value.uses:
                if isinstance(used, Record):
                    self.mark_input(used)

    def value(self, node: Node, path: Path) -> Value:
        if "$ref" in node:
            return self.reference(node, path)
        require(node["type"] in list(KEYS), f"type {node['type']} is not supported")
        unknown = set(node) - KEYS[node["type"]] - {"type", "title", "description"}
        require(not unknown, f"{sorted(unknown)} is not supported for {node['type']}")
        match node["type"]:
            case "boolean":
                return Value("Bool", ".boolean")
            case "integer":
                return Value("Int", f".integer({bounds(node, 'minimum', 'maximum')})")
            case "number" if node.get("format") == "amount":
                return Value("Amount", f".amount({bounds(node, 'minimum', 'maximum')})")
            case "number":
                require("format" not in node, "the only format of a number is amount")
                return Value("Double", f".number({bounds(node, 'minimum', 'maximum')})")
            case "string":
                return self.string(node, path)
            case "array":
                item = self.value(node["items"], path)
                shape = f".list({item.shape}, count: {bounds(node, 'minItems', 'maxItems')})"
                return Value(f"[{item.swift}]", shape, item.uses)
            case _ if "propertyNames" in node:
                key, item = (
                    self.value(node[part], path) for part in ("propertyNames", "additionalProperties")
                )
                shape = f".map(keys: {key.shape}, values: {item.shape})"
                return Value(f"[{key.swift}: {item.swift}]", shape, key.uses + item.uses)
            case _:
                return self.record(node, path)

    def reference(self, node: Node, path: Path) -> Value:
        target = (path.parent / node["$ref"]).resolve()
        if target.name == "Page.json":
            item = self.value(node["properties"]["items"]["items"], path)
            return Value(f"ResultPage<{item.swift}>", f".record(ResultPage<{item.swift}>.schema)", item.uses)
        require(set(node) <= {"$ref", "description"}, "a $ref cannot be refined")
        return self.file(target)

    def string(self, node: Node, path: Path) -> Value:
        kind = node.get("format")
        require("pattern" not in node or kind == "id", "only an id has a pattern")
        if "enum" in node:
            choice = Choice(*self.heading(node, path), node["enum"])
            return self.declare(choice, f".choice({literal(node['enum'])})", path)
        if kind == "id":
            identifier = Identifier(*self.heading(node, path))
            return self.declare(identifier, f'.id(of: "{identifier.title.removesuffix("ID").lower()}")', path)
        if kind == "spelled":
            text = FormattedText(*self.heading(node, path), examples=node["examples"])
            return self.declare(text, f".formatted({text.title}.self)", path)
        if kind:
            require(kind in FORMATS, f"format {kind} is not supported")
            return FORMATS[kind]
        limit = node.get("x-max-bytes")
        if "minLength" in node and limit:
            node = {"maxLength": limit, **node}
        return Value(
            "String", f".text(length: {bounds(node, 'minLength', 'maxLength')}, bytes: {limit or 'nil'})"
        )

    def record(self, node: Node, path: Path) -> Value:
        require(node["additionalProperties"] is False, "additionalProperties must be false")
        required = node.get("required", [])
        require(set(required) <= set(node["properties"]), "required names an unknown property")
        fields = [
            self.field(name, inner, name in required, path) for name, inner in node["properties"].items()
        ]
        numbers = {field.number for field in fields if 1 <= field.number <= FIELD_LIMIT}
        require(len(numbers) == len(fields), f"x-field must be unique, from 1 to {FIELD_LIMIT}")
        record = Record(*self.heading(node, path), node["title"], fields)
        return self.declare(record, f".record({record.title}.schema)", path)

    def field(self, name: str, node: Node, required: bool, path: Path) -> Field:
        inner = {key: value for key, value in node.items() if key not in FIELD_KEYS}
        traits = ["required"] * required
        if "anyOf" in inner:
            require(inner["anyOf"][1:] == [{"type": "null"}], f"{name}: anyOf takes one schema, then null")
            inner = inner["anyOf"][0]
            traits.append("nullable")
        traits += [trait for trait in TRAITS if node.get(f"x-{trait}")]
        value = self.value(inner, path)
        require(value.swift == "UserID" or not {"owner", "enrols"} & set(traits), f"{name} must be a UserID")
        require(not (required and "default" in node), f"{name} is required, so it needs no default")
        default, unlabeled = node.get("default"), node.get("x-unlabeled", False)
        return Field(node["x-field"], name, node["description"], value, traits, default, unlabeled)

    def heading(self, node: Node, path: Path) -> tuple[str, str, str]:
        return node["title"], node["description"], path.parent.parent.name

    def declare(self, declaration: Declaration, shape: str, path: Path) -> Value:
        feature = self.features.setdefault(declaration.feature, Feature(declaration.feature))
        feature.declarations.setdefault(cast(Role, path.parent.name), []).append(declaration)
        return Value(declaration.title, shape, (declaration,))
