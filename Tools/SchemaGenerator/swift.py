"""Renders the model as Swift. Layout is left to swift-format."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import cast, get_args

from model import Choice, Declaration, Feature, Field, FormattedText, Identifier, Record, Role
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
# Features that are compiled without access to the package, and the protocols that their messages take.
PUBLIC_FEATURES = {"places"}
PUBLIC_PROTOCOLS = {"commands": "DecidableCommand", "queries": "AnswerableQuery", "events": "FoldableEvent"}


def name(word: str) -> str:
    camel = re.sub(r"[-_.](\w)", lambda match: match[1].upper(), word)
    return f"`{camel}`" if camel in KEYWORDS else camel


def doc(text: str) -> list[str]:
    return [f"/// {line}" for line in textwrap.wrap(text, 102)]


def messages_module(feature: str) -> str:
    return f"Tallybook{feature.title()}Messages"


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
    protocols += ["Equatable"] + ["Codable"] * (it.role != "events")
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
    has_public_init = it.is_input or it.feature in PUBLIC_FEATURES
    if has_public_init:
        yield "/// Creates it from its fields."
    parameters = ", ".join(
        f"{'_ ' * field.unlabeled}{name(field.name).strip('`')}: {property_type(field)}"
        + ("" if field.always_present else " = nil")
        for field in it.fields
    )
    yield f"{'public' if has_public_init else 'package'} init({parameters}) {{"
    yield from (f"self.{field.name} = {name(field.name)}" for field in it.fields)
    yield from ["}", "", *decoder(it, is_shared), "", *encoder(it), "}", ""]
    yield from coding(it)


def is_withheld(field: Field, record: Record) -> bool:
    """An event's secrets, such as the hash of a password, are never shown."""
    return record.role == "events" and "secret" in field.traits


def decoder(it: Record, is_shared: bool) -> Iterator[str]:
    is_closed = it.is_input and not is_shared and it.role != "events"
    yield from [
        "/// Decodes it from the JSON of the wire.",
        "public init(from decoder: any Decoder) throws {",
    ]
    closing = ", closedTo: Self.schema" if is_closed else ""
    yield f"{'let fields' if it.fields else '_'} = try FieldDecoder(decoder{closing})"
    for field in it.fields:
        reading = "required" if field.always_present else "optional"
        if "Clearable" in property_type(field):
            reading = "clearable"
        value = f"fields.{reading}({literal(field.name)})"
        if field.always_present and is_withheld(field, it):
            value = f'fields.optional({literal(field.name)}) ?? ""'
        yield f"self.{field.name} = try {value}"
    yield "}"


def encoder(it: Record) -> Iterator[str]:
    fields = [field for field in it.fields if not is_withheld(field, it)]
    yield f"/// Encodes it as the JSON of the wire{', without its secrets' * (fields != it.fields)}."
    yield "public func encode(to encoder: any Encoder) throws {"
    yield f"{'var fields' if fields else '_'} = FieldEncoder(encoder)"
    for field in fields:
        label = "" if field.always_present else "orNull: " if "required" in field.traits else "ifPresent: "
        yield f"try fields.put({literal(field.name)}, {label}self.{field.name})"
    yield "}"


def coding(it: Record) -> Iterator[str]:
    protocols = "SchemaValue, JSONWritable" if it.role == "types" else "GeneratedMessage"
    yield f"extension {it.title}: {protocols}, FieldCoded {{"
    yield f"package static let schema = Schema({literal(it.name)}, {literal(it.summary)}, ["
    yield from map(descriptor, it.fields)
    yield from ["])", ""]
    for field in it.fields:
        if field.default is not None:
            value = f"{name(field.name)}{'?.value' * ('nullable' in field.traits)} ?? {default(field)}"
            # Paging is inlined into each query.
            yield from ["@usableFromInline"] if field.name == "limit" else []
            yield from [f"package var {field.name}OrDefault: {field.value.swift} {{ {value} }}", ""]
    yield "@usableFromInline"
    yield "package init(fields: inout FieldReader) throws {"
    for field in it.fields:
        reading = "required" if field.always_present else "optional"
        yield f"self.{field.name} = try fields.{reading}({field.number})"
    yield from ["}", "", "@usableFromInline", "package func write(cbor writer: inout ByteWriter) {"]
    yield from [*map_writer(it.fields, "fields", "writer"), "}", *json_writer(it), "}"]


def map_writer(fields: list[Field], variable: str, output: str) -> Iterator[str]:
    yield f"{'var' if fields else 'let'} {variable} = FieldWriter(&{output})"
    yield from (f"{variable}.put({field.number}, self.{field.name}, in: &{output})" for field in fields)
    yield f"{variable}.finish(in: &{output})"


def event_writer(it: Record) -> Iterator[str]:
    """Writes an event's clear and personal parts, and names its owners and the user whom it enrols."""
    owners = [field for field in it.fields if "owner" in field.traits]
    enrolled = [field for field in it.fields if "enrols" in field.traits]
    if not owners and not enrolled:
        return
    yield from ["", "package func write(to encoded: inout EncodedEvent) {"]
    yield from (f"encoded.enrolled = self.{field.name}" for field in enrolled[:1])
    yield from (f"encoded.add(owner: self.{field.name})" for field in owners)
    if not owners:
        yield from ["write(cbor: &encoded.clear)", "}"]
        return
    if not any(field.always_present for field in owners):
        yield "guard encoded.hasOwner else { return write(cbor: &encoded.clear) }"
    yield from map_writer([field for field in it.fields if not field.is_personal], "clear", "encoded.clear")
    yield from map_writer([field for field in it.fields if field.is_personal], "personal", "encoded.personal")
    yield "}"


def json_writer(it: Record) -> Iterator[str]:
    """The JSON encoder of a result, or of a type nested in a result."""
    if it.role != "types":
        return
    yield from ["", "@usableFromInline", "package func write(json output: inout ByteWriter) throws {"]
    types = "".join(map(property_type, it.fields))
    # Only the schema knows the order of a dictionary's keys.
    if not it.fields or ":" in types or "Clearable" in types:
        yield from ["try writeBySchema(json: &output)", "}"]
        return
    yield "var object = ObjectWriter(&output)"
    for field in it.fields:
        label = "" if "required" in field.traits else "ifPresent: "
        yield f"try object.put({literal(field.name)}, {label}self.{field.name}, in: &output)"
    yield from ["object.finish(in: &output)", "}"]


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
        yield "@nonexhaustive"
        yield f"public enum {it.title}: String, CaseIterable, Codable, CodingKeyRepresentable, Sendable {{"
        for case in it.cases:
            yield from doc(f"Spelled `{case}` in JSON and on the command line.")
            yield f"case {name(case)}" + ("" if name(case).strip("`") == case else f" = {literal(case)}")
        yield from ["}", ""]
    if isinstance(it, Choice):
        yield from [
            f"extension {it.title}: TextCoded {{",
            "@usableFromInline package init?(spelling: Bytes) {",
        ]
        yield "switch spelling {"
        yield from [f"case {literal(case)}: self = .{name(case)}" for case in it.cases]
        yield from ["default: return nil", "}", "}", "}"]
    elif not isinstance(it, FormattedText):
        yield f"extension {it.title}: TextCoded {{}}"
    elif it.feature != "core":
        yield f"extension {it.title}: FormattedText {{"
        yield from [f"package static let examples = {literal(it.examples)}", "}"]


def conformance(it: Declaration) -> Iterator[str]:
    """The extension that conforms a message to the engine's protocols."""
    if not isinstance(it, Record):
        yield f"extension {it.title}: TableKey, TableValue {{}}"
    elif it.role == "events":
        version = f"package static var version: Int {{ {it.version} }}"
        if writer := list(event_writer(it)):
            yield from ["", f"extension {it.title}: Foldable {{", version, *writer, "}", ""]
        else:
            yield f"extension {it.title}: Foldable {{ {version} }}"
    elif it.role in PROTOCOLS:
        is_paged = it.role == "queries" and {"limit", "after"} <= {field.name for field in it.fields}
        yield f"extension {it.title}: {PROTOCOLS[it.role][1]}{', PagedQuery' * is_paged} {{}}"


def public_conformance(it: Declaration) -> Iterator[str]:
    """Like `conformance`, for a feature that may use only the public API."""
    if not isinstance(it, Record):
        yield f"extension {it.title}: @retroactive TableKey, @retroactive TableValue {{}}"
    elif it.role == "events":
        yield from ["", f"extension {it.title}: @retroactive FoldableEvent {{"]
        yield "/// The version of its type in the log."
        yield from [f"public static var version: Int {{ {it.version} }}", "}", ""]
    elif it.role in PUBLIC_PROTOCOLS:
        yield f"extension {it.title}: @retroactive {PUBLIC_PROTOCOLS[it.role]} {{}}"


def source(feature: Feature, imports: list[str], lines: list[str]) -> str:
    header = f"// Generated by Tools/generate from Schemas/{feature.name}. Edit the schemas, not this file."
    return "\n".join([header, "", *imports, "", *lines]) + "\n"


def by_title(feature: Feature, role: Role) -> list[Declaration]:
    return sorted(feature.declarations.get(role, []), key=lambda it: it.title)


def message_files(feature: Feature) -> dict[str, str]:
    """The text of each generated file of a feature's messages, by its name."""
    result = {}
    for role in get_args(Role):
        if not (declarations := by_title(feature, role)):
            continue
        records = [it for it in declarations if isinstance(it, Record)]
        values = [field.value for it in records for field in it.fields] + [
            it.result for it in records if it.result
        ]
        others = ({used.feature for value in values for used in value.uses} | {"core"}) - {feature.name}
        imports = [f"import {messages_module(it)}" for it in sorted(others)] or [
            "@_exported import TallybookCoding"
        ]
        lines = [line for it in declarations for line in [*declaration(it, role), ""]]
        result[f"{feature.name.title()}{role.title()}.swift"] = source(feature, imports, lines)
    return result


def vocabulary(feature: Feature) -> str:
    """The text of the file that makes a feature's messages known to the engine."""
    is_public = feature.name in PUBLIC_FEATURES
    conform = public_conformance if is_public else conformance
    lines = [line for role in get_args(Role) for it in by_title(feature, role) for line in conform(it)]
    lists = []
    for role in PROTOCOLS:
        records = [
            it for it in by_title(feature, cast(Role, role)) if isinstance(it, Record) and it.role == role
        ]
        lists.append(f"{role}: [{', '.join(f'{it.title}.self' for it in records)}]")
    if not is_public:
        lines += [
            "",
            "extension Vocabulary {",
            f"static let {feature.name} = Vocabulary({literal(feature.name)}, {', '.join(lists)})",
            "}",
        ]
    imports = ["import TallybookFeatureKit", f"@_exported import {messages_module(feature.name)}"]
    return source(feature, [] if feature.name == "core" else imports, lines)
