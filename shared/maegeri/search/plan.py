"""How a job is searched."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, field_validator

from maegeri.documents import Count, Document
from maegeri.search.genetic import Genetic
from maegeri.search.migration import Migration
from maegeri.search.portfolio import portfolio
from maegeri.search.stopping import Stop

MAX_REGIONS = 128
MAX_RUNS = 256
RegionCount = Annotated[Count, Field(ge=1, le=MAX_REGIONS)]


class Restart(Document):
    """All regions start afresh when `after` migrations in a row have not beaten their best. 0 is never."""

    after: Annotated[Count, Field(ge=0, le=10**9)] = 10


class Plan(Document):
    regions: list[Genetic] = Field(default=4, validate_default=True, min_length=1, max_length=MAX_REGIONS)
    migration: Migration = Field(default_factory=Migration)
    restart: Restart = Field(default_factory=Restart)
    stop: Stop = Field(default_factory=Stop)
    runs: Annotated[Count, Field(ge=1, le=MAX_RUNS)] = 1
    seed: Annotated[Count, Field(ge=0, lt=2**63)] = 1

    @field_validator("regions", mode="before", json_schema_input_type=RegionCount | list[Genetic])
    @classmethod
    def _count_as_portfolio(cls, regions: Any) -> Any:
        if isinstance(regions, dict):
            raise ValueError("Give a number of regions, or a list such as [{size: 64}, {size: 32}].")
        return (
            regions
            if isinstance(regions, list | tuple)
            else portfolio(TypeAdapter(RegionCount).validate_python(regions))
        )

    @property
    def population(self) -> int:
        """Evaluations in one generation of one run."""
        return sum(region.size for region in self.regions)
