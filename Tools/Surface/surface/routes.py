"""The server's routes, as its OpenAPI description gives them."""

from collections.abc import Iterator
from typing import Any

from . import facts
from .build import Json
from .schemas import describe

OF_MESSAGES = ("/v1/commands/", "/v1/queries/", "/v1/live/")
JSON = "application/json"


def resolved(schema: Any, openapi: Json) -> Any:
    """A schema with its references inlined, and without the hints for code generators."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return resolved(openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]], openapi)
    if "anyOf" in schema:
        # The last alternative is the most general, and accepts every value of the others.
        return resolved(schema["anyOf"][-1], openapi)
    # A constant implies its type, which is stated only for code generators.
    implied = ("type",) if "const" in schema else ()
    return {key: resolved(each, openapi) for key, each in schema.items() if key not in implied}


def operations(openapi: Json) -> Iterator[tuple[str, str, Json]]:
    """Each method and path, and also `/openapi.json`, which the description leaves out."""
    for path, methods in openapi["paths"].items():
        yield from ((method.upper(), path, operation) for method, operation in methods.items())
    itself = {
        "summary": "These routes in OpenAPI 3.1.",
        "security": [{}],
        "responses": {"200": {"content": {JSON: {}}}},
    }
    yield "GET", "/openapi.json", itself


def is_open(operation: Json) -> bool:
    return {} in operation.get("security", ())


def inputs(operation: Json, openapi: Json) -> dict[str, bool]:
    """Its parameters and the fields of its body, and whether each is required."""
    body = operation.get("requestBody", {}).get("content", {}).get(JSON, {}).get("schema", {})
    body = resolved(body, openapi)
    fields = {name: name in body.get("required", ()) for name in body.get("properties", ())}
    return fields | {each["name"]: each.get("required", False) for each in operation.get("parameters", ())}


def surface(openapi: Json) -> facts.Surface:
    """The shapes of commands, queries and their results are left to the record of the schemas."""
    surface = facts.empty()
    describe(surface, "refusal", resolved(openapi["components"]["schemas"]["Refusal"], openapi), "received")
    for method, path, operation in operations(openapi):
        found = surface[f"{method} {path}"]
        found |= {f"takes {name}" for name in inputs(operation, openapi)}
        found |= {f"!needs {name}" for name, is_required in inputs(operation, openapi).items() if is_required}
        found |= set() if is_open(operation) else {"!a token"}
        for status, response in operation["responses"].items():
            if "$ref" in response:
                surface["status"].add(f"{status} for {response['$ref'].rpartition('/')[2]}")
        for media, content in operation["responses"]["200"]["content"].items():
            found.add(f"gives {media}")
            if "schema" in content and not path.startswith(OF_MESSAGES):
                describe(surface, f"{method} {path} answer", resolved(content["schema"], openapi), "received")
    return surface
