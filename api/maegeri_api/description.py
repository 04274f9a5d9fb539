"""The parts of the OpenAPI description that FastAPI cannot see.

Routes check their documents by themselves, and what a job and its result hold depends on its kind.
"""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from maegeri.queue.registry import kind_named, kind_names
from maegeri.settings.kinds import DEFAULT_KIND
from maegeri_api.bodies import DOCUMENTS
from maegeri_api.field_docs import describe_fields

Schema = dict[str, Any]
_JSON = "application/json"


def complete(description: Schema) -> None:
    kinds = [kind_named(name) for name in kind_names()]
    documents = [kind.document for kind in kinds]
    findings = [kind.findings_type for kind in kinds]
    bundles = [kind.bundle_type for kind in kinds]
    schemas = description["components"]["schemas"]
    schema_of = _add_schemas(schemas, [*DOCUMENTS, *documents, *findings, *bundles])

    def any_of(types: list[Any]) -> Schema:
        return {"anyOf": [schema_of[each] for each in types]}

    paths = description["paths"]
    posted = {"schema": any_of(documents), "example": kind_named(DEFAULT_KIND).example}
    for route in ("/v1/jobs", "/v1/previews"):
        paths[route]["post"]["requestBody"] = {"required": True, "content": {_JSON: posted}}
    for route, types in (("result", findings), ("bundle", bundles)):
        answer = paths[f"/v1/jobs/{{job_id}}/{route}"]["get"]["responses"]["200"]
        answer["content"] = {_JSON: {"schema": any_of(types)}}
    for name in ("Summary", "JobDetails", "Progress"):
        schemas[name]["properties"]["kind"]["enum"] = kind_names()
    describe_fields(schemas)


def _add_schemas(schemas: Schema, types: list[Any]) -> dict[Any, Schema]:
    """Adds those that the types are made of, and returns what refers to each type."""
    mode: JsonSchemaMode = "validation"
    adapters = [(each, mode, TypeAdapter(each)) for each in dict.fromkeys(types)]
    references, made_of = TypeAdapter.json_schemas(adapters, ref_template="#/components/schemas/{model}")
    schemas |= made_of["$defs"]
    return {each: reference for (each, _), reference in references.items()}
