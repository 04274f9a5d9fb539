"""The application, and its OpenAPI description."""

from typing import Any

from fastapi import Depends, FastAPI
from prometheus_client import CollectorRegistry, ProcessCollector

from maegeri.version import VERSION
from maegeri_api import (
    account,
    cluster,
    dragging,
    examples,
    files,
    history,
    ik,
    jobs,
    monitoring,
    pages,
    postures,
    previews,
    results,
    simulations,
)
from maegeri_api.access import admit
from maegeri_api.context import Service
from maegeri_api.description import complete
from maegeri_api.errors import answer_errors, failures

_ABOUT = """Finds optimal human movements. Post a job, poll its progress, and fetch its result.

Values are in metres, seconds, newtons and degrees.
x is forward, y up and z to the right. Objectives are minimised.

If the server has keys, send one with each request, in the header `Authorization: Bearer KEY`.
"""
_WITH_ROUTES = (
    jobs,
    previews,
    results,
    history,
    files,
    examples,
    simulations,
    ik,
    postures,
    cluster,
    account,
)


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            complete(super().openapi())
        return super().openapi()


def create_app(service: Service) -> FastAPI:
    app = _Api(
        title="Maegeri",
        version=VERSION,
        description=_ABOUT,
        docs_url=None,  # FastAPI's own pages load their scripts from other hosts
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.metrics = registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(monitoring.ClusterCollector(service.database))
    app.add_middleware(monitoring.RequestObserver, registry=registry)
    answer_errors(app)
    for module in _WITH_ROUTES:
        app.include_router(
            module.router, dependencies=[Depends(admit)], responses=failures(401, 403, 408, 422, 503, 507)
        )
    app.include_router(dragging.sockets)
    app.include_router(monitoring.router)
    app.include_router(pages.static)
    return app
