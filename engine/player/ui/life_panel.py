"""The selected creature's life, to its end, and where the camera may go from there."""

import time

from imgui_bundle import imgui

from ...chronicle.biography import Biography, biography_of
from ...chronicle.lives import selected_row
from ...ecs.components import Id
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .species_parts import species_link, species_tile
from .widgets import Buttons, beside, button, flow, paragraph

_PORTRAIT = 60
_LOOK_SECONDS, _MOURNING_SECONDS = 0.15, 2.0
_HEIRS = ("stays", "passes to its child", "passes to its killer")


class LifePanel:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._buttons = game, buttons
        self._told: Biography | None = None
        self._selected: tuple[int, int] | None = None
        self._due = self._pass_at = 0.0
        self._heir = 0

    def _look(self, sim: Simulation) -> Biography | None:
        """The dead are known by what was last seen of them: a part may have been selected."""
        if (selected := (id(sim), sim.selected)) != self._selected:
            self._selected, self._told, self._due = selected, None, 0
        if sim.world.creatures and time.monotonic() >= self._due:
            creature = self._told.life.id if self._told else sim.selected
            if (row := selected_row(sim)) >= 0:
                creature = int(sim[sim.world.creatures.table][Id][row])
            self._told = biography_of(sim, creature, self._told)
            self._due = time.monotonic() + _LOOK_SECONDS
        return self._told

    def draw(self) -> None:
        game = self._game
        told: Biography | None = game.watch("life", self._look)
        if told is None:
            paragraph("Click a creature with the Select tool.", theme.MUTED)
            return
        if told.species:
            species_tile(game, told.species, told.genome, _PORTRAIT)
            imgui.same_line(spacing=10)
        imgui.begin_group()
        if told.species:
            species_link(game, told.species)
        paragraph(told.heading, theme.MUTED)
        states = (f"{k} {v}".replace(" ", "\N{NO-BREAK SPACE}") for k, v in told.condition.items())
        paragraph("  ·  ".join(states), theme.MUTED)
        imgui.end_group()
        paragraph(told.story)
        if told.end:
            paragraph(told.end, theme.DANGER)
        self._camera(told)

    def _camera(self, told: Biography) -> None:
        game = self._game
        self._buttons("follow", "Follow", game.following)
        for title, entity in told.kin.items():
            if button(title.capitalize(), f"Pass to its {title}"):
                game.follow(entity)
        if not told.end:
            flow("Keep")
            self._buttons("keep", "Keep")
        flow("Numbers")
        self._buttons("inspector", "Numbers", "inspector" in game.open_panels)
        beside("At death the camera")
        self._heir = imgui.combo("##heir", self._heir, list(_HEIRS))[1]
        wanted = ((), ("child", "killer"), ("killer", "child"))[self._heir]
        heir = next((told.kin[title] for title in wanted if title in told.kin), None)
        if not told.end or heir is None:
            self._pass_at = time.monotonic() + _MOURNING_SECONDS
        elif time.monotonic() > self._pass_at:
            self._pass_at = time.monotonic() + _MOURNING_SECONDS
            game.follow(heir)
