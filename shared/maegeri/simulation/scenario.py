"""All that is given of one movement, and the times at which it is computed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.closing import gaps_at
from maegeri.mechanics.muscles.metabolism import Metabolism
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.redundancy import is_nearly_redundant
from maegeri.mechanics.system import Mechanics
from maegeri.model.model import Model
from maegeri.model.parts import Accuracy
from maegeri.simulation.accuracy import longest_step
from maegeri.simulation.channels import channel_table, derived_channels
from maegeri.simulation.disturbances import Disturbances
from maegeri.simulation.grid import Grid
from maegeri.simulation.noise import NoiseKey
from maegeri.simulation.on_floor import height_coordinate, set_on_floor
from maegeri.simulation.schedules import check_formulas
from maegeri.simulation.starting import Outset, assembled_start, searched_start, stated_start
from maegeri.simulation.waveforms import Waveform

_UNCOUNTED = ("com/", "push/")  # so that pushing a body never takes a motion over its limit


@dataclass(frozen=True)
class Scenario:
    """The movement starts from `initial`, or else from a `saved` copy of another movement's state.

    `initial` has coordinates and their speeds in the user's units. A coordinate that it names starts at rest
    unless it also names the speed, and the others start at their defaults.
    """

    model: Model
    waveform: Waveform
    duration: float
    accuracy: Accuracy
    initial: Mapping[str, float] = field(default_factory=dict)
    saved: Mapping[str, float] | None = None
    disturbances: Disturbances = field(default_factory=Disturbances)
    on_floor: bool = False  # it starts at the height at which the floor bears its weight
    metabolism: Metabolism = field(default_factory=Metabolism)
    # Added to the start, once that is on the floor. Their keys and units are those of `initial`.
    nudges: Mapping[str, Scalar] = field(default_factory=dict)
    noise_keys: Mapping[str, NoiseKey] = field(default_factory=dict)  # by muscle, if lanes differ in noise
    instants: Sequence[float] = ()  # at each of which there must be a pass
    has_feedback: bool = False  # controllers will update the movement's `feedback`
    fall: float = 0  # the share of its first height below which the centre of mass has fallen
    at_means: "Scenario | None" = None  # the same with plain numbers, if this one has searched ones

    @cached_property
    def mechanics(self) -> Mechanics:
        """Of the model, with its floor at the slope."""
        return Mechanics(self.disturbances.with_floor(self.model))

    @cached_property
    def start(self) -> Outset:
        if self.saved:
            return stated_start(self.mechanics, self.saved)
        if self.at_means is None:
            start = assembled_start(self.mechanics, self.initial)
        else:
            start = searched_start(self.mechanics, self.initial, self.at_means.start)
        if not self.on_floor:
            return start
        height = height_coordinate((self.at_means or self).mechanics.tree)
        return start._replace(q=set_on_floor(self.mechanics.tree, start.q, height))

    @cached_property
    def is_nearly_redundant(self) -> bool:
        """Whether its loops are, at the start."""
        plain = self.at_means or self
        return is_nearly_redundant(gaps_at(Pose(plain.mechanics.tree, plain.start.q)))

    @cached_property
    def counted_channels(self) -> int:
        """Those of its motion file that count towards the limit of size."""
        channels = channel_table(self.mechanics, self.disturbances.pushed_bodies).values()
        counted = {c.name for c in channels if c.in_files and not c.name.startswith(_UNCOUNTED)}
        # The released limits did not count these, and a motion that fitted then must still fit.
        return len(counted - {channel.name for channel in derived_channels(self.mechanics)})

    def grid(self) -> Grid:
        """Raises `InputError` if the model cannot be simulated. Its numbers must be plain, not traced."""
        tree = self.mechanics.tree
        default_pose = Pose.default(tree)
        for force in self.mechanics.forces:
            force.check(default_pose)
        jumps = [curve.jumps for curve in self.model.time_curves]
        edges = np.concatenate(
            [self.waveform.edges, self.instants, *self.disturbances.edges(self.duration), *jumps]
        )
        longest = longest_step(self.mechanics, Pose(tree, self.start.q), self.accuracy)
        grid = Grid(self.duration, edges, longest)
        check_formulas(self.model, grid.times)
        return grid
