"""All that the installed Maegeri promises to programs, as a set of lines that can be compared."""

import dataclasses
import inspect
import re

import typer

import maegeri
from maegeri_cli.app import app

_DEEPEST = 12  # keys, where a schema refers to itself


def surface(http):
    """`http` is a client of a running server."""
    models = {f"model {item['id']}" for item in http.get("/v1/models").json()["items"]}
    return {
        *_library(),
        *_commands("maegeri", typer.main.get_command(app)),
        *_routes(http.get("/openapi.json").json()),
        *(line for line in models if "file-" not in line),
    }


def _library():
    for name in maegeri.__all__:
        yield f"python {name}"
        value = getattr(maegeri, name)
        if inspect.isfunction(value):
            yield from _arguments(name, value)
        elif dataclasses.is_dataclass(value):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(value))
        elif inspect.isclass(value):
            for method, function in vars(value).items():
                if inspect.isfunction(function) and not re.match("_(?!_init__)", method):
                    yield from _arguments(f"{name}.{method}".removesuffix(".__init__"), function)


def _arguments(name, function):
    yield f"python {name}"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        yield f"python {name} {parameter.name}"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"python {name} {parameter.name} in place {place}"
        if parameter.default is not parameter.empty:
            yield f"python {name} {parameter.name} by default {parameter.default!r}"


def _commands(name, command):
    yield f"command {name}"
    for parameter in command.params:
        yield from (f"command {name} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", below)


def _routes(description):
    schemas = description["components"]["schemas"]
    yield from _keys("key model", schemas["Model"], schemas)
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {re.sub('{.*?}', '{id}', path)}"
            yield f"route {route}"
            yield from (
                f"route {route} {p['name']}" for p in operation.get("parameters", []) if p["in"] != "path"
            )
            [success] = [answer for status, answer in operation["responses"].items() if status < "300"]
            for role, body in (("key", operation.get("requestBody", {})), ("answer", success)):
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from _keys(f"{role} {route}", schema, schemas)


def _keys(at, schema, schemas, depth=0):
    """The path of each key below a JSON schema, and each word that one may take."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        schema = {} if name == "Model" else schemas[name]  # a model's keys are listed once
    yield from (
        f"{at} = {word}" for word in schema.get("enum", [schema["const"]] if "const" in schema else [])
    )
    same_place = [*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("prefixItems", [])]
    for part in [*same_place, schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(part, dict):
            yield from _keys(at, part, schemas, depth)
    for key, part in schema.get("properties", {}).items() if depth < _DEEPEST else ():
        yield (below := f"{at}{'.' if depth else ' '}{key}")
        yield from _keys(below, part, schemas, depth + 1)
