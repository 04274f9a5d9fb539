"""Postures that are answered at once: of one person, or of many."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from maegeri.names.uploads import UploadedSources
from maegeri.posture.answer import Posture
from maegeri.posture.population import Population, PopulationRequest, parse_population, pose_people
from maegeri.posture.predicting import PostureRequest, parse_request
from maegeri.posture.staging import posture_scene
from maegeri.report.scene import Scene
from maegeri.store.database import Database
from maegeri_api.access import Called
from maegeri_api.bodies import Body, Sent, described
from maegeri_api.desks import Sort
from maegeri_api.errors import failures
from maegeri_api.results import json_response

router = APIRouter(prefix="/v1", tags=["Postures"])
_EXAMPLE = {"model": "human", "effectors": [{"marker": "palm_r", "target": [0.45, 1.2, 0.2]}]}


@dataclass(frozen=True)
class DrawnPopulation(Population):
    """One task's posture for each of many people, and the share of adults who can reach it."""

    scenes: list[Scene] = field(default_factory=list)
    """Each person's posture to draw, in the order of `people`, if that was asked for."""


@router.post(
    "/postures", responses=failures(413, 415, 429), openapi_extra=described(PostureRequest, _EXAMPLE)
)
async def predict_posture(caller: Called, body: Sent) -> Posture:
    """Predicts a posture. For dragging, open a WebSocket at the same address."""
    return await caller.compute(Sort.POSTURES, partial(_predict, body, caller.database))


@router.post(
    "/postures/people",
    response_model=DrawnPopulation,
    responses=failures(413, 415, 429),
    openapi_extra=described(PopulationRequest, _EXAMPLE),
)
async def predict_population(
    caller: Called,
    body: Sent,
    scenes: Annotated[bool, Query(description="Also answer with each person's scene, to draw.")] = False,
) -> Response:
    """Predicts one task's posture for each of many people, and the share of adults who can reach it."""
    return await caller.compute(Sort.POSTURES, partial(_predict_many, body, caller.database, scenes))


def _predict_many(body: Body, database: Database, with_scenes: bool) -> Response:
    asked = parse_population(body.document(), UploadedSources(database))
    population, posers = pose_people(asked)
    if not with_scenes:
        return json_response(population)
    posed = zip(population.people, posers, strict=True)
    scenes = [posture_scene(asked, person.posture, poser) for person, poser in posed]
    return json_response(DrawnPopulation(**vars(population), scenes=scenes))


def _predict(body: Body, database: Database) -> Posture:
    asked = parse_request(body.document(), UploadedSources(database))
    return asked.poser().find(asked)
