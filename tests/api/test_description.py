"""The OpenAPI description has two sources. A type of one may not hide its namesake in the other."""

import dataclasses
from unittest.mock import Mock

from fastapi.openapi.utils import get_openapi

from maegeri.ik.diagnosis import Jump
from maegeri_api.app import create_app


def keys_by_name(description):
    return {
        name: list(schema.get("properties", ()))
        for name, schema in description["components"]["schemas"].items()
    }


def test_the_types_of_the_routes_keep_their_keys_beside_those_of_the_kinds():
    app = create_app(Mock())
    of_routes = keys_by_name(get_openapi(title=app.title, version=app.version, routes=app.routes))
    complete = keys_by_name(app.openapi())
    assert {name: complete[name] for name in of_routes} == of_routes


def test_the_jumps_of_a_fit_are_not_taken_for_the_objective_term():
    description = create_app(Mock()).openapi()
    jumps = description["components"]["schemas"]["IkFindings"]["properties"]["jumps"]
    name = jumps["items"]["$ref"].rpartition("/")[2]
    assert keys_by_name(description)[name] == [field.name for field in dataclasses.fields(Jump)]
