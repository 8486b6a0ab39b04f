"""The bar under the world: who leads, what it came from and why, and its nearest rivals."""

from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from ...chronicle.abundance import Stack, leaders_of, stack_of
from ...chronicle.cards import Card, card_of, sound_specimen
from ...chronicle.phylogeny import Branch
from ...chronicle.record import Chronicle
from ...ecs.creatures import Genome
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .species_parts import CensusWatch, arrow, name_colour, species_tile
from .stack_plot import MOST_BANDS, StackPlot
from .widgets import Buttons, fitted, font, hint

BAR_HEIGHT = 88
_INNER, _SMALL_TILE, _CHART = 72, 33, 150
_MOST_RIVALS = 6
_CLEAR_LEAD = 1.25
"""What it takes to replace the species that is told of, or the words would never hold still."""


class _Seen(NamedTuple):
    stack: Stack
    population: int
    leader: Card | None
    rivals: list[tuple[Branch, Genome | None]]


class SpeciesBar:
    def __init__(self, game: Game, buttons: Buttons) -> None:
        self._game, self._buttons = game, buttons
        self._watch, self._stack = CensusWatch("species bar", self._look), StackPlot()
        self._leader = -1

    def _look(self, sim: Simulation) -> _Seen:
        chronicle = sim.record(Chronicle)
        stack, leaders = stack_of(chronicle, MOST_BANDS), leaders_of(chronicle, _MOST_RIVALS + 1)
        if not leaders:
            return _Seen(stack, 0, None, [])
        leader = max(leaders, key=lambda b: b.members * _CLEAR_LEAD ** (b.id == self._leader))
        self._leader, tree = leader.id, chronicle.lineages
        found = [(b, sound_specimen(sim, b.id)) for b in leaders if b is not leader]
        rivals = [(branch, creature and creature.genome) for branch, creature in found]
        population = sum(tree[lineage].members for lineage in tree.living)
        return _Seen(stack, max(population, 1), card_of(sim, leader.id), rivals)

    def draw(self) -> None:
        if (seen := self._watch(self._game)) is None:
            return
        left, top = imgui.get_cursor_pos()
        right = left + imgui.get_content_region_avail().x
        if right > 700:
            right -= _CHART
            imgui.set_cursor_pos(ImVec2(right, top - 4))
            imgui.begin_group()
            self._stack.draw(self._game, seen.stack, ImVec2(_CHART, _INNER - 23))
            self._buttons(
                "evolution", "Evolution", "evolution" in self._game.open_panels, width=_CHART
            )
            imgui.end_group()
        right -= _MOST_RIVALS // 2 * (_SMALL_TILE + 6) + 6
        for rank, (branch, genome) in enumerate(seen.rivals):
            imgui.set_cursor_pos(ImVec2(right, top) + ImVec2(*divmod(rank, 2)) * (_SMALL_TILE + 6))
            species_tile(self._game, branch, genome, _SMALL_TILE)
        imgui.set_cursor_pos(ImVec2(left, top))
        if seen.leader:
            self._tell_of(seen.leader, seen.population, right - 12)
        else:
            imgui.text_disabled("No species is alive.")

    def _tell_of(self, card: Card, population: int, right: float) -> None:
        game, branch = self._game, card.branch
        for elder, creature in card.forebears[-1:]:
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y())
            species_tile(game, elder, creature.genome, _INNER)
            arrow(_INNER)
        model = card.forebears[-1][1].genome if card.forebears else None
        species_tile(game, branch, card.specimen and card.specimen.genome, _INNER, model)
        imgui.same_line(spacing=12)
        corner, canvas = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        size = ImVec2(max(right - imgui.get_cursor_pos_x(), 1), _INNER)
        if imgui.invisible_button("leader", size):
            game.show_species(branch.id)
        lines = [(f"{card.descent} {card.change}", theme.TEXT)]
        lines.append((card.why_it_rose, "#6fdcb4" if card.strengths else theme.MUTED))
        hint("\n\n".join([*(text for text, _ in lines), "Click for its card."]))
        with font(18):
            name = fitted(branch.name, size.x * 0.7)
            canvas.add_text(corner - ImVec2(0, 3), theme.ink(name_colour(branch)), name)
            after = imgui.calc_text_size(name).x + 8
        share = f"leads, with {branch.members / population:.0%} of all"
        canvas.add_text(
            corner + ImVec2(after, 0), theme.ink(theme.MUTED), fitted(share, size.x - after)
        )
        for number, (text, colour) in enumerate(lines):
            at = corner + ImVec2(0, 22 + 20 * number)
            canvas.add_text(at, theme.ink(colour), fitted(text, size.x))
