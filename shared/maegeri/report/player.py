"""The moving figure alone, for a notebook."""

import html
from dataclasses import dataclass

from maegeri.errors import InputError
from maegeri.formats.motion import Motion
from maegeri.report.page import player_page
from maegeri.report.scene import Scene
from maegeri.report.staging import simulated_scene
from maegeri.report.view import Choice, Choices
from maegeri.simulation.disturbances import Disturbances

_HEIGHT = 520  # pixels


@dataclass(frozen=True, repr=False)
class Player:
    """A notebook shows it in a frame of its own, which needs no network and can reach nothing else."""

    choices: Choices

    @staticmethod
    def of(scene: Scene) -> "Player":
        return Player(Choices("", "", [Choice("", scene, {})]))

    def __repr__(self) -> str:
        return "<Player: a notebook shows it>"

    def _repr_html_(self) -> str:
        page = html.escape(player_page(self.choices))
        style = f"width: 100%; max-width: 640px; height: {_HEIGHT}px; border: 0"
        attributes = f'title="The moving body" sandbox="allow-scripts allow-downloads" style="{style}"'
        return f'<iframe {attributes} srcdoc="{page}"></iframe>'


def player_of(motion: Motion) -> Player:
    if motion.model is None or not motion.coordinates:
        raise InputError("This motion has no model to show, or none of its coordinates.")
    return Player.of(simulated_scene(motion.model, Disturbances(), motion, [], float(motion["time"][0])))
