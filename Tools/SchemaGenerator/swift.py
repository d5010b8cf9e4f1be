"""Renders the model as Swift. Layout is left to swift-format."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import get_args

from model import Choice, Declaration, Feature, Field, Identifier, Record, Role, Spelled
from reader import literal

KEYWORDS = {
    "break",
    "internal",
    "in",
    "default",
    "public",
    "private",
    "operator",
    "repeat",
    "self",
    "where",
    "as",
    "is",
}
PROTOCOLS = {
    "commands": ("BookCommand", "Decidable"),
    "queries": ("BookQuery", "Answerable"),
    "events": ("BookEvent", "Foldable"),
}


def name(word: str) -> str:
    camel = re.sub(r"[-_.](\w)", lambda match: match[1].upper(), word)
    return f"`{camel}`" if camel in KEYWORDS else camel


def doc(text: str) -> list[str]:
    return [f"/// {line}" for line in textwrap.wrap(text, 102)]


def module(feature: str) -> str:
    return "TallybookEngine" if feature == "core" else f"Tallybook{feature.title()}"


def property_type(field: Field) -> str:
    if field.always_present:
        return field.value.swift
    clears = "nullable" in field.traits and "required" not in field.traits
    return f"Clearable<{field.value.swift}>?" if clears else f"{field.value.swift}?"


def default(field: Field) -> str:
    is_choice = any(isinstance(used, Choice) for used in field.value.uses)
    if is_choice or field.value.swift == "Zone":
        return "." + name(str(field.default) if is_choice else str(field.default).lower())
    return literal(field.default)


def descriptor(field: Field) -> str:
    parts = [str(field.number), literal(field.name), field.value.shape]
    if field.traits:
        parts.append("traits: [" + ", ".join(f".{trait}" for trait in field.traits) + "]")
    if field.default is not None:
        parts.append(f"default: {literal(json.dumps(field.default))}")
    return f"Field({', '.join([*parts, literal(field.summary)])}),"


def record(it: Record, is_shared: bool) -> Iterator[str]:
    protocols = [PROTOCOLS[it.role][0]] if it.role in PROTOCOLS else ["Sendable"]
    protocols += ["Equatable"] + ["Codable"] * is_shared
    yield f"public struct {it.title}: {', '.join(protocols)} {{"
    if it.role in ("commands", "queries"):
        yield from [
            "/// What comes back.",
            f"public typealias Result = {it.result.swift if it.result else 'Void'}",
            "",
        ]
    for field in it.fields:
        yield from doc(field.summary + ("" if field.default is None else f" By default {field.default}."))
        access = "public" if it.is_input else "public package(set)"
        yield f"{access} var {name(field.name)}: {property_type(field)}"
    yield ""
    if it.is_input:
        yield "/// Creates it from its fields."
    parameters = ", ".join(
        f"{'_ ' * field.unlabeled}{name(field.name).strip('`')}: {property_type(field)}"
        + ("" if field.always_present else " = nil")
        for field in it.fields
    )
    yield f"{'public' if it.is_input else 'package'} init({parameters}) {{"
    yield from (f"self.{field.name} = {name(field.name)}" for field in it.fields)
    yield from ["}", "}", ""]
    yield from coding(it)


def coding(it: Record) -> Iterator[str]:
    protocols = [PROTOCOLS[it.role][1] if it.role in PROTOCOLS else "SchemaValue"]
    if it.role == "queries" and {"limit", "after"} <= {field.name for field in it.fields}:
        protocols.append("PagedQuery")
    yield f"extension {it.title}: {', '.join(protocols)} {{"
    if it.role == "events":
        yield f"package static let version = {it.version}"
    yield f"package static let schema = Schema({literal(it.name)}, {literal(it.summary)}, ["
    yield from map(descriptor, it.fields)
    yield from ["])", ""]
    for field in it.fields:
        if field.default is not None:
            value = f"{name(field.name)}{'?.value' * ('nullable' in field.traits)} ?? {default(field)}"
            yield from [f"package var {field.name}OrDefault: {field.value.swift} {{ {value} }}", ""]
    yield "@usableFromInline"
    yield "package init(cbor reader: inout ByteReader) throws {"
    yield f"{'let fields' if it.fields else '_'} = try Fields(&reader)"
    for field in it.fields:
        reading = "required" if field.always_present else "optional"
        yield f"self.{field.name} = try fields.{reading}({field.number})"
    yield from ["}", "", "@usableFromInline", "package func write(cbor writer: inout ByteWriter) {"]
    yield f"{'var' if it.fields else 'let'} fields = FieldWriter(&writer)"
    yield from (f"fields.put({field.number}, self.{field.name}, in: &writer)" for field in it.fields)
    yield from ["fields.finish(in: &writer)", "}", "}"]


def declaration(it: Declaration, folder: Role) -> Iterator[str]:
    if isinstance(it, Record):
        yield from doc(it.summary)
        yield from record(it, is_shared=folder == "types")
        return
    if isinstance(it, Identifier):
        yield from doc(it.summary)
        yield from [
            f"public struct {it.title}: BookID {{",
            "/// The spelling.",
            "public let rawValue: String",
            "",
        ]
        yield from [
            "/// The id with this spelling.",
            "public init(_ rawValue: String) { self.rawValue = rawValue }",
        ]
        yield from ["}", ""]
    elif isinstance(it, Choice):
        yield from doc(it.summary)
        yield from ["@nonexhaustive", f"public enum {it.title}: String, CaseIterable, Codable, Sendable {{"]
        for case in it.cases:
            yield from doc(f"Spelled `{case}` in JSON and on the command line.")
            yield f"case {name(case)}" + ("" if name(case).strip("`") == case else f" = {literal(case)}")
        yield from ["}", ""]
    yield f"extension {it.title}: TextCoded, TableKey, TableValue {{}}"
    if isinstance(it, Spelled):
        yield from ["", f"extension {it.title}: Spelled {{"]
        yield from [f"package static let examples = {literal(it.examples)}", "}"]


def source(feature: Feature, imports: set[str], lines: list[str]) -> str:
    header = f"// Generated by Tools/generate from Schemas/{feature.name}. Edit the schemas, not this file."
    modules = {module(other) for other in imports | {"core"}} - {module(feature.name)}
    return "\n".join([header, "", *(f"import {it}" for it in sorted(modules)), "", *lines]) + "\n"


def files(feature: Feature) -> dict[str, str]:
    """The text of each generated file of a feature, by its name."""
    result = {}
    lists = []
    for role in get_args(Role):
        declarations = sorted(feature.declarations.get(role, []), key=lambda it: it.title)
        records = [it for it in declarations if isinstance(it, Record)]
        values = [field.value for it in records for field in it.fields] + [
            it.result for it in records if it.result
        ]
        if declarations:
            lines = [line for it in declarations for line in [*declaration(it, role), ""]]
            imports = {used.feature for value in values for used in value.uses}
            result[f"{feature.name.title()}{role.title()}.swift"] = source(feature, imports, lines)
        if role != "types":
            lists.append(f"{role}: [{', '.join(f'{it.title}.self' for it in records if it.role == role)}]")
    vocabulary = [
        "extension Vocabulary {",
        f"static let {feature.name} = Vocabulary({literal(feature.name)}, {', '.join(lists)})",
        "}",
    ]
    result[f"{feature.name.title()}Vocabulary.swift"] = source(feature, set(), vocabulary)
    return result
