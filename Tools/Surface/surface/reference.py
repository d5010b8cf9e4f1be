"""The manual's reference pages: one for each feature, one for the programs and one for the routes."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import command_lines, routes, schemas
from .build import CATALOG, Build, Json
from .schemas import Message, parts, without_null

FOLDER = CATALOG / "Reference"
NOTICE = "<!-- Written by `Tools/surface reference`. Edit the schemas and the help texts, not this page. -->"
FORMATS = {"date-time": "time", "date": "date", "zone": "zone", "id": "id", "amount": "amount"}
PAGING = ("limit", "after")
EVERYWHERE = ("zone", "Idempotency-Key", "minPosition")
NOTATION = """\
A field marked `?` may be absent, and `a[].b` is the field `b` of each element of `a`. A personal field of an
event is encrypted with its owners' keys. A secret field is never shown. "For users" says who may send a
request at all; the guides have the finer rules, such as who may read which feed.
[The command line](../CommandLine.md) explains ids, times, lists and the fields that every request takes."""
ROUTE_NOTES = """\
Every command also takes `zone` and the header `Idempotency-Key`. Every query takes `zone` and `minPosition`.
"And live" means that `/v1/live/NAME` streams the same query. See also [Running the server](../Server.md)."""


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """A Markdown table, or nothing if there are no rows."""
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return ["\n".join([f"| {' | '.join(columns)} |", "|---" * len(columns) + "|", *lines])] if lines else []


def page(title: str, abstract: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", abstract, NOTICE, *blocks]) + "\n"


def code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def prose(help_text: str) -> str:
    """Protects options in a text, since Markdown would render their two hyphens as a dash."""
    return re.sub(r"(?<![\w`'])--[a-z-]+", r"`\g<0>`", re.sub(r"(?<!\w)'([^']+)'(?!\w)", r"`\1`", help_text))


def span(schema: Json, least: str, most: str) -> str:
    if most not in schema:
        return f"from {schema[least]:,}" if schema.get(least) else ""
    return f"{schema[least]:,} to {schema[most]:,}" if least in schema else f"up to {schema[most]:,}"


def type_of(schema: Json) -> str:
    schema, is_nullable = without_null(schema)
    if "items" in schema:
        text = " ".join(
            filter(None, ["list of", span(schema, "minItems", "maxItems"), f"({type_of(schema['items'])})"])
        )
    elif "propertyNames" in schema:
        text = (
            f"object from ({type_of(schema['propertyNames'])}) to {type_of(schema['additionalProperties'])}"
        )
    elif "enum" in schema:
        text = code(schema["enum"])
    elif "examples" in schema:
        text = f"string, such as {code(schema['examples'])}"
    else:
        characters = span(schema, "minLength", "maxLength")
        notes = (
            FORMATS.get(schema.get("format", "")) or schema["type"],
            span(schema, "minimum", "maximum"),
            f"{characters} characters" if "maxLength" in schema else "",
            f"up to {schema['x-max-bytes']:,} bytes" if "x-max-bytes" in schema else "",
        )
        text = ", ".join(filter(None, notes))
    return text + ", or null" * is_nullable


def field_rows(schema: Json, path: str = "") -> Iterator[tuple[str, str, str]]:
    """A row for each field at any depth. One that may be absent has a question mark."""
    schema, _ = without_null(schema)
    for step, part in parts(schema):
        inner = (path + step.replace("[value]", ".*")).lstrip(".")
        if step.startswith("."):
            notes = [part.get("description", "")]
            notes += [f"By default `{json.dumps(part['default'])}`."] if "default" in part else []
            notes += ["Secret."] if part.get("x-secret") else ["Personal."] if part.get("x-personal") else []
            mark = "" if step[1:] in schema.get("required", ()) else "?"
            yield f"`{inner}{mark}`", type_of(part), " ".join(notes)
        yield from field_rows(part, inner)


def entry(message: Message, openapi: Json) -> Iterator[str]:
    schema = message.schema
    yield f"### {message.name}"
    if message.kind == "event":
        yield f"{schema['description']} Version {schema['x-version']}. In Swift, `{schema['title']}`."
    else:
        # Commands and queries that only the operator may use have no route.
        plural, method = ("commands", "post") if message.kind == "command" else ("queries", "get")
        route = openapi["paths"].get(f"/v1/{plural}/{message.name}")
        access = route[method]["description"] if route else "For the operator."
        yield f"{schema['description']} {access} In Swift, `{schema['title']}`."
    rows, result = list(field_rows(schema)), list(field_rows(message.result or {}))
    if message.result and message.result.get("title") == "Page":
        yield f"It is a list, with {code(PAGING)}, `items`, `total` and `next`."
        rows = [row for row in rows if row[0].strip("`?") not in PAGING]
        result = [row for row in result if row[0].startswith("`items[]")] or result[:1]
    yield from table(["Field", "Type", "Meaning"], rows)
    yield from table(["Result", "Type", "Meaning"], result)


def feature_page(feature: str, messages: list[Message], openapi: Json) -> str:
    blocks: list[str] = []
    for plural, kind in schemas.KINDS.items():
        if own := [each for each in messages if (each.feature, each.kind) == (feature, kind)]:
            blocks += [f"## {plural.title()}", *(block for each in own for block in entry(each, openapi))]
    abstract = f"What `Schemas/{feature}` defines. The [index](ReferenceIndex.md) explains the notation."
    return page(f"{feature.title()} reference", abstract, blocks)


def programs_page(usages: list[command_lines.Usage]) -> str:
    blocks = []
    for usage in usages:
        rows = [(f"`{f'{o.name} {o.value}'.strip()}`", prose(o.summary)) for o in usage.options]
        blocks += [f"## {usage.name}", f"`{f'{usage.name} {usage.operands}'.strip()}`", prose(usage.summary)]
        blocks += table(["Option", "Meaning"], rows)
    return page("Programs reference", "Every verb and option of `tally` and `tally-server`.", blocks)


def route_rows(openapi: Json) -> Iterator[tuple[str, str, str, str]]:
    for method, path, operation in sorted(routes.operations(openapi), key=lambda each: each[1]):
        if path.startswith("/v1/live/"):
            continue
        is_live = path.startswith("/v1/queries/") and path.replace("queries", "live", 1) in openapi["paths"]
        own = {
            name: is_needed
            for name, is_needed in routes.inputs(operation, openapi).items()
            if name not in EVERYWHERE
        }
        yield (
            f"`{method} {path}`" + " and live" * is_live,
            "none" if routes.is_open(operation) else "needed",
            code(name if is_needed else f"{name}?" for name, is_needed in own.items()),
            operation["summary"],
        )


def routes_page(openapi: Json) -> str:
    blocks = [ROUTE_NOTES, *table(["Route", "Token", "Takes", "Does"], route_rows(openapi))]
    return page("Routes reference", "Every route of `tally-server`.", blocks)


def pages(build: Build) -> dict[Path, str]:
    messages = schemas.messages()
    features = sorted({each.feature for each in messages})
    named = {f"{each.title()}Reference": feature_page(each, messages, build.openapi) for each in features}
    named["ProgramsReference"] = programs_page(command_lines.usages(build))
    named["RoutesReference"] = routes_page(build.openapi)
    links = "\n".join(f"- [{name.removesuffix('Reference')}]({name}.md)" for name in named)
    named["ReferenceIndex"] = page(
        "Reference index", "Every command, query, event, verb and route.", [links, NOTATION]
    )
    return {FOLDER / f"{name}.md": text for name, text in named.items()}


def stale(wanted: dict[Path, str], folder: Path = FOLDER) -> list[Path]:
    found = {path: path.read_text("utf-8") for path in folder.glob("*.md")}
    return sorted(path for path in wanted.keys() | found.keys() if wanted.get(path) != found.get(path))


def write(wanted: dict[Path, str], folder: Path = FOLDER) -> None:
    folder.mkdir(exist_ok=True)
    for path in stale(wanted, folder):
        if path in wanted:
            path.write_text(wanted[path], "utf-8")
        else:
            path.unlink()
