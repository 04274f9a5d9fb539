"""How a job is searched."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationInfo, field_validator

from maegeri.documents import Count, Document, Location, reject, require_known
from maegeri.search.cma import MAX_CMA_GENES, Cma
from maegeri.search.differential import Differential
from maegeri.search.genetic import Genetic
from maegeri.search.migration import Migration
from maegeri.search.pareto import Pareto
from maegeri.search.portfolio import MIGRANTS_OF_A_FRONT, patience, portfolio
from maegeri.search.region import Space, Strategy
from maegeri.search.stopping import Stop

MAX_REGIONS = 128
MAX_RUNS = 256
RegionCount = Annotated[Count, Field(ge=1, le=MAX_REGIONS)]
AnyStrategy = Annotated[Genetic | Cma | Differential | Pareto, Field(discriminator="strategy")]


class Restart(Document):
    """When all regions of a run start again from random solutions. The run keeps its best one aside."""

    after: Annotated[Count, Field(ge=0, le=10**9)] = 10
    """The number of epochs in a row that must fail to beat the best since the last restart; 0 never restarts.
    The default is 10, or 3 for more than 100 whole genes, or 0 with searched numbers and in a trade-off.
    """


class Plan(Document):
    regions: list[AnyStrategy] = Field(default=4, validate_default=True, min_length=1, max_length=MAX_REGIONS)
    """The populations that evolve side by side and exchange migrants. A number gives that many with
    strategies that suit the encoding, and a list sets each one's strategy.
    """

    migration: Migration = Field(default={}, validate_default=True)
    """How often, where to and how many of their best solutions the regions send. By default each sends one to
    a random other every 5 generations.
    """

    restart: Restart = Field(default={}, validate_default=True)
    """When a search that makes no more progress starts again from random solutions."""

    stop: Stop = Field(default_factory=Stop)
    """The rules that end each run. Without any, a run stops after 200,000 evaluations."""

    runs: Annotated[Count, Field(ge=1, le=MAX_RUNS)] = 1
    """The number of independent searches. The result is chosen among the best solutions of them all."""

    seed: Annotated[Count, Field(ge=0, lt=2**63)] = 1
    """The seed of the search's random numbers. The same job and seed give the same result, unless it stops by
    `seconds`.
    """

    @field_validator("regions", mode="before", json_schema_input_type=RegionCount | list[AnyStrategy])
    @classmethod
    def _count_as_portfolio(cls, regions: Any, info: ValidationInfo) -> Any:
        if isinstance(regions, Mapping):
            raise ValueError("Give a number of regions, or a list such as [{size: 64}, {strategy: cma}].")
        space = cls._space_of(info.data)
        if not isinstance(regions, list | tuple):
            regions = portfolio(TypeAdapter(RegionCount).validate_python(regions), space)
        return [_with_its_strategy(region, space) for region in regions]

    @field_validator("migration", mode="before")
    @classmethod
    def _migrants_for_a_front(cls, migration: Any, info: ValidationInfo) -> Any:
        if isinstance(migration, Mapping) and cls._space_of(info.data).objectives:
            return {"migrants": MIGRANTS_OF_A_FRONT, **migration}
        return migration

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
        if space.objectives and not any(isinstance(region, Pareto) for region in self.regions):
            reject(("regions",), "A trade-off needs a region with `strategy: pareto`. `regions: 4` has two.")
        for place, region in enumerate(self.regions):
            _check_aim(region, space, ("regions", place))
            if isinstance(region, Pareto):
                continue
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


def _with_its_strategy(region: Any, space: Space) -> Any:
    if not isinstance(region, Mapping):
        return region
    return {"strategy": "pareto" if space.objectives and not region.get("aim") else "genetic", **region}


def _check_aim(region: Genetic | Cma | Differential | Pareto, space: Space, location: Location) -> None:
    if not space.objectives:
        if isinstance(region, Pareto) or region.aim:
            reject((*location, "aim" if region.aim else "strategy"), "This is for a job with `objectives`.")
    elif region.aim:
        require_known((*location, "aim"), "objective", region.aim, space.objectives)
    elif not isinstance(region, Pareto):
        reject(
            (*location, "aim"), f"In a trade-off, a `{region.strategy}` region needs one objective to aim at."
        )
