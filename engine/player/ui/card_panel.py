"""A species' card: what it is, what it came from, why it did well, and how it lives."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui, implot
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.abundance import leaders_of
from ...chronicle.cards import Card, card_of
from ...chronicle.creature import creatures_of
from ...chronicle.fortunes import Reason
from ...chronicle.lives import selected_row
from ...chronicle.phylogeny import Branch
from ...chronicle.record import Chronicle
from ...chronicle.species import LINEAGE
from ...ecs.creatures import Genome
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .charts import plot_band, plot_line, set_up_axes
from .portraits import show_portrait
from .species_parts import CensusWatch, arrow, genomes_of, name_colour, species_link, species_tile
from .widgets import box, button, flow, font, gauge, hint, paragraph, toggle

_PORTRAIT, _MAP = 92, 84
_MOST_CHILDREN, _MOST_SHARES, _MOST_FOES = 8, 4, 3


class _Seen(NamedTuple):
    card: Card
    children: dict[int, Genome]
    highlighted: bool


def _look(sim: Simulation, lineage: int) -> _Seen | None:
    chronicle = sim.record(Chronicle)
    if lineage < 0 and (row := selected_row(sim)) >= 0:
        lineage = int(sim[creatures_of(sim.world).table][LINEAGE][row])
    if lineage < 0:
        lineage = next((branch.id for branch in leaders_of(chronicle, 1)), -1)
    if lineage not in chronicle.lineages:
        return None
    card = card_of(sim, lineage)
    young = genomes_of(sim, *(child.id for child in card.children[:_MOST_CHILDREN]))
    return _Seen(card, young, chronicle.highlighted == lineage)


class CardPanel:
    def __init__(self, game: Game) -> None:
        self._game, self._watch = game, CensusWatch("species", _look)
        self._shown = -1
        self._new_name: str | None = None
        self._began_naming = False

    def draw(self) -> None:
        game = self._game
        if (seen := self._watch(game, game.species)) is None:
            paragraph("Click a species in the bar below, or in the family tree.", theme.MUTED)
            return
        card = seen.card
        game.species = card.branch.id if game.species < 0 else game.species
        if card.branch.id != self._shown:
            self._shown, self._new_name = card.branch.id, None
        self._heading(card)
        self._buttons(card, seen.highlighted)
        if imgui.begin_child(f"card of {card.branch.id}"):
            self._descent(card)
            _fortunes(card)
            _numbers(card, game.now.space.width / game.now.space.height)
            self._way_of_life(card)
            self._children(card, seen.children)
        imgui.end_child()

    def _heading(self, card: Card) -> None:
        genome = card.specimen and card.specimen.genome
        show_portrait(self._game.world, genome, _PORTRAIT, rim=card.colour)
        imgui.same_line(spacing=12)
        imgui.begin_group()
        self._name(card.branch)
        paragraph(card.dates, theme.MUTED)
        paragraph(card.about if card.specimen else "It left no specimen to look at or revive.")
        imgui.end_group()

    def _name(self, branch: Branch) -> None:
        if self._new_name is None:
            if imgui.button(f"{icons.ICON_FA_PEN}###rename"):
                self._new_name, self._began_naming = branch.name, True
            hint("Rename it")
            imgui.same_line()
            with font(19):
                paragraph(branch.name, name_colour(branch))
            return
        if self._began_naming:
            self._began_naming = False
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.auto_select_all
        _, self._new_name = imgui.input_text("##new name", self._new_name, flags)
        if imgui.is_item_deactivated():
            if self._new_name != branch.name:
                self._game.apply("rename_species", lineage=branch.id, name=self._new_name)
            self._new_name = None

    def _buttons(self, card: Card, highlighted: bool) -> None:
        game, branch, creature = self._game, card.branch, card.specimen
        if button("Watch one", "Follow a living member", enabled=branch.alive, first=True):
            game.follow_species(branch.id)
        flow("Highlight")
        if toggle("Highlight", highlighted):
            game.apply("highlight_lineage", lineage=-1 if highlighted else branch.id)
        hint("Ring its members in white, and its descendants in amber")
        if creature is None:
            return
        text = "Take up" if branch.alive else "Revive"
        if button(f"{text}###take up", "Place copies of it in the world, by clicking there"):
            game.take_up(creature, branch.id)
        if button("Keep", "Keep it in the bestiary, for other games"):
            game.keep(creature)
        if button("Contest", "Set it against other species, or creatures of the bestiary"):
            game.collection.enter(creature)
            game.bring_panel("bestiary")

    def _descent(self, card: Card) -> None:
        imgui.separator_text("What it came from")
        if card.forebears:
            count = len(card.forebears) + 1
            size = min((imgui.get_content_region_avail().x + 16) // count - 16, 76)
            for elder, creature in card.forebears:
                species_tile(self._game, elder, creature.genome, size)
                arrow(size)
            genome, model = card.specimen and card.specimen.genome, card.forebears[-1][1].genome
            show_portrait(self._game.world, genome, size, model, card.colour)
            hint("What differs from the one before is marked.")
        paragraph(f"{card.descent} {card.change}")
        if card.long_changes:
            first = card.forebears[0][0].name
            paragraph(f"Since {first}: {'; '.join(card.long_changes)}.", theme.MUTED)

    def _way_of_life(self, card: Card) -> None:
        columns = {"Eats": (card.eats, "#2fc79b"), "Dies of": (card.dies_of, theme.DANGER)}
        columns = {title: column for title, column in columns.items() if column[0]}
        if columns and imgui.begin_table("way of life", len(columns)):
            for title, (shares, colour) in columns.items():
                imgui.table_next_column()
                imgui.separator_text(title)
                _shares(shares, colour)
            imgui.end_table()
        for title, foes in (("Kills", card.prey), ("Killed by", card.hunters)):
            imgui.push_id(title)
            for rank, (foe, count) in enumerate(foes[:_MOST_FOES]):
                if not rank:
                    imgui.text_disabled(title)
                species_link(self._game, foe, f"({count:,})", inline=True)
            imgui.pop_id()

    def _children(self, card: Card, genomes: dict[int, Genome]) -> None:
        imgui.separator_text("Family")
        if card.parent:
            is_next = card.parent.depth + 1 == card.branch.depth
            imgui.text_disabled("Parent" if is_next else "Ancestor")
            species_link(self._game, card.parent, inline=True)
        more = f", of which the greatest {_MOST_CHILDREN}" * (len(card.children) > _MOST_CHILDREN)
        imgui.text_disabled(f"Daughter species: {len(card.children):,}{more}")
        size = (imgui.get_content_region_avail().x + 6) // _MOST_CHILDREN - 6
        for child in card.children[:_MOST_CHILDREN]:
            species_tile(self._game, child, genomes.get(child.id), max(size, 8))
            imgui.same_line()
        imgui.new_line()


def _fortunes(card: Card) -> None:
    imgui.separator_text("Why it did well" if card.strengths else "How it fared")
    if card.strengths:
        imgui.text_disabled("Up to its peak, against the average of its time, it")
    _reasons(card.strengths, card.why_it_rose, "#6fdcb4")
    if card.weaknesses:
        imgui.text_disabled("After its peak it")
    _reasons(card.weaknesses, card.why_it_fell, "#f59a72")
    if card.distinctions:
        paragraph(f"It stood out in {'; '.join(card.distinctions)}.", theme.MUTED)


def _reasons(reasons: list[Reason], otherwise: str, colour: str) -> None:
    for reason in reasons:
        imgui.bullet()
        paragraph(reason.text, colour)
        hint(reason.evidence)
    if otherwise and not reasons:
        paragraph(otherwise)


def _numbers(card: Card, aspect: float) -> None:
    if not card.ticks:
        return
    imgui.separator_text("Numbers and range" if card.habitat else "Numbers")
    size = ImVec2(_MAP * min(aspect, 1.6), _MAP * min(1.6 / aspect, 1)) * 0.9
    width = imgui.get_content_region_avail().x - (size.x + 8) * bool(card.habitat)
    if implot.begin_plot("##numbers", ImVec2(width, _MAP), implot.Flags_.canvas_only):
        ticks, members = np.array([card.ticks, card.members], float)
        set_up_axes(ticks, 0, 1.15 * (peak := members.max()), marks=2.5)
        implot.setup_axis_ticks(implot.ImAxis_.y1, [peak], [f"{peak:,.0f}"], False)
        plot_band("##members", ticks, 0 * members, members, card.colour, 0.3)
        plot_line("##members", ticks, members, card.colour)
        implot.end_plot()
    if card.habitat:
        imgui.same_line()
        _range(card, size)


def _range(card: Card, size: ImVec2) -> None:
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos() + ImVec2(0, 4)
    imgui.dummy(size)
    hint("Where it lived when it was last numerous")
    box(corner, size, "#0b0e14")
    square = size / len(card.range)
    for y, x in np.argwhere(card.range).tolist():
        at, opacity = corner + square * ImVec2(x, y), 0.16 + 0.84 * card.range[y, x]
        canvas.add_rect_filled(at, at + square, theme.faint_ink(card.colour, opacity))
    paragraph(f"{card.habitat}.", theme.MUTED)


def _shares(shares: Mapping[str, float], colour: str) -> None:
    for name, share in list(shares.items())[:_MOST_SHARES]:
        if share >= 0.005:
            gauge(share, f"{name} {share:.0%}", colour)
