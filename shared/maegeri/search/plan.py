"""How a job is searched."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationInfo, field_validator

from maegeri.documents import Count, Document, reject
from maegeri.search.cma import MAX_CMA_GENES, Cma
from maegeri.search.differential import Differential
from maegeri.search.genetic import Genetic
from maegeri.search.migration import Migration
from maegeri.search.portfolio import patience, portfolio
from maegeri.search.region import Space, Strategy
from maegeri.search.stopping import Stop

MAX_REGIONS = 128
MAX_RUNS = 256
RegionCount = Annotated[Count, Field(ge=1, le=MAX_REGIONS)]
AnyStrategy = Annotated[Genetic | Cma | Differential, Field(discriminator="strategy")]


class Restart(Document):
    """All regions start afresh when `after` migrations in a row have not beaten their best. 0 is never."""

    after: Annotated[Count, Field(ge=0, le=10**9)] = 10  # a job's default depends on its genome


class Plan(Document):
    regions: list[AnyStrategy] = Field(default=4, validate_default=True, min_length=1, max_length=MAX_REGIONS)
    migration: Migration = Field(default_factory=Migration)
    restart: Restart = Field(default={}, validate_default=True)
    stop: Stop = Field(default_factory=Stop)
    runs: Annotated[Count, Field(ge=1, le=MAX_RUNS)] = 1
    seed: Annotated[Count, Field(ge=0, lt=2**63)] = 1

    @field_validator("regions", mode="before", json_schema_input_type=RegionCount | list[AnyStrategy])
    @classmethod
    def _count_as_portfolio(cls, regions: Any, info: ValidationInfo) -> Any:
        if isinstance(regions, Mapping):
            raise ValueError("Give a number of regions, or a list such as [{size: 64}, {strategy: cma}].")
        if not isinstance(regions, list | tuple):
            regions = portfolio(TypeAdapter(RegionCount).validate_python(regions), cls._space_of(info.data))
        return [
            {"strategy": "genetic", **region} if isinstance(region, Mapping) else region for region in regions
        ]

    @field_validator("restart", mode="before")
    @classmethod
    def _patience_for_genome(cls, restart: Any, info: ValidationInfo) -> Any:
        if not isinstance(restart, Mapping):
            return restart
        return {"after": patience(cls._space_of(info.data)), **restart}

    @classmethod
    def _space_of(cls, fields: Mapping[str, Any]) -> Space:
        """The genomes to pick a portfolio for, which only a whole job can tell from its other fields."""
        return Space(1, 2)

    def check_strategies(self, space: Space) -> None:
        """Rejects a region that cannot search such genomes."""
        for place, region in enumerate(self.regions):
            key = "recombination" if isinstance(region, Genetic) else "strategy"
            if space.levels and (not isinstance(region, Genetic) or region.recombination.needs_real_genes):
                reject(
                    ("regions", place, key),
                    "This needs real genes: `levels: real`, or a linear or spline encoding.",
                )
            if isinstance(region, Cma) and space.size > MAX_CMA_GENES:
                reject(
                    ("regions", place, key), f"CMA-ES takes at most {MAX_CMA_GENES} genes, not {space.size}."
                )

    @property
    def strategies(self) -> Sequence[Strategy]:
        """What evolves each region."""
        return self.regions

    @property
    def population(self) -> int:
        """Evaluations in one generation of one run."""
        return sum(region.size for region in self.regions)
