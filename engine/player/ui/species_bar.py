"""The bar under the world: who leads or makes news, what it came from and why, and its rivals."""

from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from ...chronicle.abundance import Stack, leaders_of, stack_of
from ...chronicle.cards import Card, card_of
from ...chronicle.highlights import latest_finding
from ...chronicle.phylogeny import Branch
from ...chronicle.record import Chronicle
from ...ecs.creatures import Genome
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .species_parts import CensusWatch, arrow, genomes_of, name_colour, species_tile
from .stack_plot import MOST_BANDS, StackPlot
from .widgets import Buttons, fitted, font, hint, write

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
    news: str = ""
    """The kind of finding for which the `leader` is told of, if it is not the largest."""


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
        finding, news = latest_finding(chronicle), ""
        if finding and finding.lineage != leader.id:
            leader, news = tree[finding.lineage], finding.kind
        others = [branch for branch in leaders if branch.id != leader.id][:_MOST_RIVALS]
        genomes = genomes_of(sim, *(branch.id for branch in others))
        rivals = [(branch, genomes.get(branch.id)) for branch in others]
        population = sum(tree[lineage].members for lineage in tree.living)
        return _Seen(stack, max(population, 1), card_of(sim, leader.id), rivals, news)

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
            is_open = "evolution" in self._game.open_panels
            self._buttons("evolution", "Evolution", is_open, width=_CHART)
            imgui.end_group()
        right -= _MOST_RIVALS // 2 * (_SMALL_TILE + 6) + 6
        for rank, (branch, genome) in enumerate(seen.rivals):
            imgui.set_cursor_pos(ImVec2(right, top) + ImVec2(*divmod(rank, 2)) * (_SMALL_TILE + 6))
            species_tile(self._game, branch, genome, _SMALL_TILE)
        imgui.set_cursor_pos(ImVec2(left, top))
        if seen.leader:
            self._tell_of(seen.leader, seen, right - 12)
        else:
            imgui.text_disabled("The last census found no species.")

    def _tell_of(self, card: Card, seen: _Seen, right: float) -> None:
        game, branch = self._game, card.branch
        for elder, creature in card.forebears[-1:]:
            species_tile(game, elder, creature.genome, _INNER)
            arrow(_INNER)
        model = card.forebears[-1][1].genome if card.forebears else None
        species_tile(game, branch, card.specimen and card.specimen.genome, _INNER, model)
        imgui.same_line(spacing=12)
        corner = imgui.get_cursor_screen_pos()
        size = ImVec2(max(right - imgui.get_cursor_pos_x(), 1), _INNER)
        if imgui.invisible_button("leader", size):
            game.show_species(branch.id)
        descent, why = f"{card.descent} {card.change}", card.why_it_rose
        hint(f"{descent}\n\n{why}\n\nClick for its card.")
        with font(18):
            name = fitted(branch.name, size.x * 0.7)
            write(name, corner - ImVec2(0, 4), name_colour(branch))
            after = imgui.calc_text_size(name).x + 8
        part = branch.members / seen.population
        share = f"{part:.0%} of all" if part >= 0.01 else "under 1% of all"
        share = f"in the news: {seen.news}, {share}" if seen.news else f"leads, with {share}"
        write(fitted(share, size.x - after), corner + ImVec2(after, -1), theme.MUTED)
        first, ink = fitted(why, size.x), "#6fdcb4" if card.strengths else theme.MUTED
        cut = len(why) if first == why else why.rfind(" ", 0, len(first)) + 1
        lines = (descent, theme.TEXT), (why[:cut], ink), (why[cut:], ink)
        for row, (text, colour) in enumerate(lines):
            write(fitted(text.rstrip(), size.x), corner + ImVec2(0, 19 + 18 * row), colour)
