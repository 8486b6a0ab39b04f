"""What the panels about species share."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from imgui_bundle import ImVec2, imgui

from ...chronicle.abundance import colour_of
from ...chronicle.cards import dates_of, sound_specimen
from ...chronicle.phylogeny import Branch
from ...chronicle.record import Chronicle
from ...ecs.creatures import Genome
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .portraits import paint_portrait
from .widgets import flow, hint, styled, verbatim

T = TypeVar("T")
_LEAST_SECONDS, _FLAT_OUT_SECONDS = 0.5, 2


class CensusWatch(Generic[T]):
    """Watches for what is too costly for every frame, and changes only with a census.

    It looks again after a census, though at most twice a second, and at once after a command or
    when asked about something else. Flat out it looks less often, since each look brings portraits
    to paint. In a world without creatures it sees None.
    """

    def __init__(self, name: str, look: Callable[..., T]) -> None:
        self._name, self._look = name, look
        self._seen: T | None = None
        self._question = self._census = object()
        self._due = 0.0

    def __call__(self, game: Game, *about: Hashable) -> T | None:
        seen: T | None = game.watch(self._name, lambda sim: self._update(sim, about, game))
        return seen

    def _update(self, sim: Simulation, about: tuple[Hashable, ...], game: Game) -> T | None:
        if not sim.world.creatures:
            return None
        chronicle, is_flat_out = sim.record(Chronicle), game.session.is_flat_out
        question = id(sim), id(sim.world), None if is_flat_out else len(sim.log), about
        census = chronicle.species.recent[-1:], chronicle.told
        if question != self._question or (census != self._census and time.monotonic() > self._due):
            self._question, self._census = question, census
            self._seen = self._look(sim, *about)
            self._due = time.monotonic() + (_FLAT_OUT_SECONDS if is_flat_out else _LEAST_SECONDS)
        return self._seen


def genomes_of(sim: Simulation, *lineages: int) -> dict[int, Genome]:
    """Of those that have a specimen."""
    return {key: found.genome for key in lineages if (found := sound_specimen(sim, key))}


def species_link(game: Game, branch: Branch, note: str = "", *, inline: bool = False) -> None:
    """Its name in its colour, which opens its card. `inline` keeps it on the line, if it fits."""
    text = verbatim(f"{branch.name} {note}".strip())
    if inline:
        flow(text)
    with styled(text_link=name_colour(branch)):
        if imgui.text_link(f"{text}###link.{branch.id}"):
            game.show_species(branch.id)
    hint(dates_of(branch))


def name_colour(branch: Branch) -> str:
    """Its colour, pale enough to read."""
    return "#" + bytes(96 + c * 5 // 8 for c in bytes.fromhex(colour_of(branch)[1:])).hex()


def species_tile(
    game: Game, branch: Branch, genome: Genome | None, size: float, parent: Genome | None = None
) -> None:
    """Its portrait, which opens its card."""
    corner = imgui.get_cursor_screen_pos()
    if imgui.invisible_button(f"###tile.{branch.id}", ImVec2(size, size)):
        game.show_species(branch.id)
    if pointed := imgui.is_item_hovered():
        imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
    rim = theme.TEXT if pointed else colour_of(branch)
    paint_portrait(game.world, genome, corner, size, parent, rim)
    hint(f"{branch.name}\n{dates_of(branch)}")


def arrow(height: float) -> None:
    """Between two portraits in a row."""
    imgui.same_line(spacing=0)
    middle, ink = imgui.get_cursor_screen_pos() + ImVec2(8, height / 2), theme.ink(theme.MUTED)
    top, tip, bottom = (middle + ImVec2(x, y) for x, y in ((-3, -5), (4, 0), (-3, 5)))
    imgui.get_window_draw_list().add_triangle_filled(top, tip, bottom, ink)
    imgui.dummy(ImVec2(16, height))
    imgui.same_line(spacing=0)
