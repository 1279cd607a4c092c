"""Checks requests against GitHub's own OpenAPI description and GraphQL schema.

`python -m tests.standin.description` fetches both with npm and keeps a small index in the user's cache. Until it has
run, nothing is checked.
"""

from __future__ import annotations

import json
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

OPENAPI, GRAPHQL = "@octokit/openapi@24.0.0", "@octokit/graphql-schema@16.0.0"
FOLDER = user_cache_path("dejacrash-tests") / re.sub(r"[@/]+", "-", f"github{OPENAPI}{GRAPHQL}")
ROUTES, SCHEMA = FOLDER / "routes.json", FOLDER / "schema.json"
_FROM_LINKS = {"page", "after"}  # A client copies these from a Link header, whatever the route.
_NAMED_SCHEMAS = ("properties", "patternProperties")
_PROSE = ("description", "example", "examples", "title")


def faults(method: str, path: str, query: dict[str, str], body: bytes) -> list[str]:
    """How a request departs from the description."""
    if not ROUTES.exists():
        return []
    data = json.loads(body or "null")
    if (method, path.removeprefix("/api")) == ("POST", "/graphql"):
        found = list(_graphql_faults(data["query"], data.get("variables") or {}))
    elif route := _route(method, path.removeprefix("/api/v3")):
        found = [*_query_faults(route, query), *_body_faults(route, data)]
    else:
        found = ["there is no such route"]
    return [f"{method} {path}: {fault}" for fault in found]


def _route(method: str, path: str) -> dict[str, Any] | None:
    fitting = (it for it in _routes().get(method, ()) if path.startswith(it["start"]) and it["literal"] in path)
    return next((route for route in fitting if re.fullmatch(route["pattern"], path)), None)


def _query_faults(route: dict[str, Any], query: dict[str, str]) -> Iterator[str]:
    yield from (f"it lacks the parameter {name}" for name in route["required"] if name not in query)
    for name, text in query.items():
        if schema := route["query"].get(name):
            is_text = schema.get("type") not in ("integer", "boolean") or not re.fullmatch(r"\d+|true|false", text)
            yield from _schema_faults(name, schema, text if is_text else json.loads(text))
        elif name not in _FROM_LINKS:
            yield f"it has no parameter {name}"


def _body_faults(route: dict[str, Any], data: object) -> Iterator[str]:
    if data is not None or route["needs_body"]:
        yield from _schema_faults("the body", route["body"], data)
    # GitHub ignores a field that it does not know, so the description seldom forbids one.
    if isinstance(data, dict):
        yield from (f"its body has no field {name}" for name in data.keys() - _fields(route["body"]))


def _fields(schema: dict[str, Any]) -> set[str]:
    parts = (part for choice in ("oneOf", "anyOf", "allOf") for part in schema.get(choice, ()))
    return set(schema.get("properties", ())).union(*map(_fields, parts))


def _schema_faults(name: str, schema: dict[str, Any], value: object) -> Iterator[str]:
    from jsonschema import Draft4Validator  # The demo runs the stand-in without the development packages.

    return (f"{name}: {error.message[:200]}" for error in Draft4Validator(schema).iter_errors(value))


def _graphql_faults(query: str, variables: dict[str, Any]) -> Iterator[str]:
    import graphql

    try:
        document = graphql.parse(query)
    except graphql.GraphQLError as error:
        yield error.message
        return
    if not (errors := graphql.validate(_schema(), document)):
        definitions = graphql.get_operation_ast(document).variable_definitions or ()
        values = graphql.get_variable_values(_schema(), definitions, variables)
        errors = [it for it in values if isinstance(it, graphql.GraphQLError)]
    yield from (error.message for error in errors)


@cache
def _routes() -> dict[str, list[dict[str, Any]]]:
    return json.loads(ROUTES.read_bytes())


@cache
def _schema() -> Any:
    import graphql

    return graphql.build_client_schema(json.loads(SCHEMA.read_bytes()), assume_valid=True)


# Building the index


def build() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    introspection = _fetch(GRAPHQL, "schema.json")
    SCHEMA.write_text(json.dumps(introspection.get("data", introspection)))
    description, routes = _fetch(OPENAPI, "generated/api.github.com.json"), {}
    # Of two routes that fit a path, the one with fewer placeholders is meant.
    for path in sorted(description["paths"], key=lambda path: (path.count("{"), -len(path))):
        for method, operation in description["paths"][path].items():
            routes.setdefault(method.upper(), []).append(_summary(path, operation, description))
    draft = ROUTES.with_suffix(".draft")
    draft.write_text(json.dumps(routes))
    draft.replace(ROUTES)


def _fetch(package: str, file: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--loglevel=error", package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return json.load(archive.extractfile(next(it for it in archive if it.name == f"package/{file}")))


def _summary(path: str, operation: dict[str, Any], description: dict[str, Any]) -> dict[str, Any]:
    parameters = _plain(operation.get("parameters", []), description)
    body = _plain(operation.get("requestBody", {}), description)
    with_slashes = {it["name"] for it in parameters if it.get("x-multi-segment")}
    pieces = re.split(r"\{([\w-]+)\}", path)
    patterns = [(".*" if it in with_slashes else "[^/]+") if at % 2 else re.escape(it) for at, it in enumerate(pieces)]
    return {
        "pattern": "".join(patterns),
        "start": pieces[0],
        "literal": max(pieces[2::2], key=len, default=""),  # With `start`, it spares compiling most patterns.
        "query": {it["name"]: it["schema"] for it in parameters if it["in"] == "query"},
        "required": [it["name"] for it in parameters if it["in"] == "query" and it.get("required")],
        "body": body.get("content", {}).get("application/json", {}).get("schema", {}),
        "needs_body": bool(body.get("required")),
    }


def _plain(node: Any, description: dict[str, Any], *, names: bool = False) -> Any:
    """As JSON Schema, with no references and no prose. With `names`, the keys are fields rather than keywords."""
    if isinstance(node, list):
        return [_plain(item, description) for item in node]
    if not isinstance(node, dict):
        return node
    if names:
        return {name: _plain(schema, description) for name, schema in node.items()}
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return _plain(description["components"][kind][name], description)
    plain = {key: _plain(it, description, names=key in _NAMED_SCHEMAS) for key, it in node.items() if key not in _PROSE}
    return plain | {"type": [plain["type"], "null"]} if plain.get("nullable") and "type" in plain else plain


if __name__ == "__main__" and not ROUTES.exists():
    build()
