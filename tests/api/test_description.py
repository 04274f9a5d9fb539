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


def test_every_schema_and_property_is_described():
    """A class needs a docstring, and a field needs one on the line after it."""
    lacking = []
    for name, schema in create_app(Mock()).openapi()["components"]["schemas"].items():
        if not schema.get("description"):
            lacking.append(name)
        for key, field in schema.get("properties", {}).items():
            if not field.get("description"):
                lacking.append(f"{name}.{key}")
    assert not lacking, f"These have no description: {', '.join(lacking)}."


def test_every_parameter_is_described():
    lacking = []
    for path, operations in create_app(Mock()).openapi()["paths"].items():
        for method, operation in operations.items():
            for parameter in operation.get("parameters", ()):
                if not parameter.get("description"):
                    lacking.append(f"{parameter['name']} of {method.upper()} {path}")
    assert not lacking, f"These have no description: {', '.join(lacking)}."


def test_a_field_has_the_nearest_docstring_among_its_classes():
    schemas = create_app(Mock()).openapi()["components"]["schemas"]
    point = schemas["PointConstraint"]["properties"]
    weld = schemas["WeldConstraint"]["properties"]
    assert weld["name"]["description"] == point["name"]["description"]
    assert "frame" in weld["first"]["description"]
    assert "frame" not in point["first"]["description"]


def test_namesakes_keep_their_own_descriptions():
    schemas = create_app(Mock()).openapi()["components"]["schemas"]
    of_a_segment = schemas["maegeri__model__figure__Capsule"]["properties"]["ends"]
    of_an_obstacle = schemas["maegeri__posture__request__Capsule"]["properties"]["ends"]
    assert "body's frame" in of_a_segment["description"]
    assert "body's frame" not in of_an_obstacle["description"]
