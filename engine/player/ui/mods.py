"""The mods panel."""

from ..game import Game
from .widgets import paragraph


class ModsPanel:
    def __init__(self, game: Game) -> None:
        self._game = game

    def draw(self) -> None:
        paragraph(", ".join(self._game.world.mods) or "No mods are loaded. Pass one with --mod.")
