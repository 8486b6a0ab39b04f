"""The body editor: design a creature, save it, and set it loose."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui

from animalcule import Clipboard, Creature, PanelHost, Simulation, WorldPanel, counted
from animalcule.files import read_json
from animalcule.ui import button, ink, slider_float, slider_int

from .creatures import Organisms
from .drawing import GROUND, REACTION_NAMES, draw_body, draw_cell
from .importer import conversion_report
from .leftovers import left_of_organism
from .mod_cells import mod_cells
from .organism import Organism, StateMachine, ancestor_body, random_body
from .organism_files import read_organism, write_organism
from .organism_panel import selected_creature
from .rules.bodies import KIND
from .rules.cell import Cell
from .rules.cells import CELLS
from .rules.classic_brain import NEXT_STATE, REACTION, Reaction
from .rules.grid import Square

_LEAST_REACH = 7


class Materials(NamedTuple):
    selected: Organism | None
    added: list[type[Cell]]
    """The kinds of cell from mods."""


class EditorPanel(WorldPanel):
    def __init__(self) -> None:
        self.creature = Organism(ancestor_body())
        self._brush = Square.EYE.value
        self._rng = np.random.default_rng()
        self._in_hand = False
        self._eye = self._state = 0

    def look(self, sim: Simulation) -> Materials:
        return Materials(selected_creature(sim), mod_cells(sim.world))

    def before_stroke(self, sim: Simulation, tool: str) -> tuple[str, dict[str, Any]] | None:
        """Drop holds the design as it now is, until it takes up another organism."""
        if tool != "drop":
            return None
        clipboard = sim.record(Clipboard)
        self._in_hand &= sim["organisms"].row_of(sim.selected) < 0 and not clipboard.label
        if not self._in_hand:
            return None
        design = write_organism(self.creature)
        held = clipboard.genome == Organisms().check(design)
        return None if held else ("carry", {"organism": design})

    def draw(self, seen: Materials, game: PanelHost) -> None:
        self._draw_sources(seen, game)
        names = {**self.creature.mod_names, **{cell.kind: cell.name for cell in seen.added}}
        self.creature = replace(self.creature, mod_names=names)
        kinds = {cell.kind: cell for cell in (*CELLS, *seen.added)}
        self._draw_palette(kinds, 28)
        colours = {kind: cell.colour for kind, cell in kinds.items()}
        self._draw_canvas(min(imgui.get_content_region_avail().x, 270), colours)
        if button("Drop", "Then click in the world.", first=True):
            game.apply("carry", organism=write_organism(self.creature))
            game.choose_tool("drop")
            self._in_hand = True
        if button("Found a world", "Sweep away all life, and begin again from this body."):
            game.apply("found_world", organism=write_organism(self.creature))
        if button("Save###save_design"):
            game.save_creature(Creature("hive", write_organism(self.creature), self.creature.name))
        for caution in self.creature.cautions():
            imgui.text_wrapped(caution)
        for kind in sorted(set(self.creature.cells[:, KIND].tolist()) - colours.keys()):
            imgui.text_wrapped(f"Its {self.creature.mod_names[kind]} cells need their mod to act.")
        self._draw_traits(game)

    def _draw_sources(self, seen: Materials, game: PanelHost) -> None:
        if button("Copy selected", enabled=bool(seen.selected), first=True) and seen.selected:
            self.creature = seen.selected
        if button("Random"):
            neural, kinds = self.creature.neural, [cell.kind for cell in seen.added]
            self.creature = Organism(random_body(self._rng, neural, 0.6, kinds), neural)
        if button("Clear"):
            self.creature = Organism(ancestor_body()[:1], self.creature.neural)
        if button("Open###open_design"):
            game.ask_for_file("Open an organism", ".json", lambda path: self._open(path, game))

    def _open(self, path: Path, game: PanelHost) -> None:
        data = read_json(path)
        creature = read_organism(data, f"{path}: organism")
        self.creature = replace(creature, name=creature.name or path.stem)
        for warning in left_of_organism(data, creature):
            game.say(f"{path.name}: {warning}")

    def _draw_palette(self, kinds: dict[int, type[Cell]], side: float) -> None:
        self._brush = self._brush if self._brush in kinds else Square.EYE
        canvas = imgui.get_window_draw_list()
        for kind, cell in kinds.items():
            corner, box = imgui.get_cursor_screen_pos(), ImVec2(side, side)
            if imgui.invisible_button(cell.name, box):
                self._brush = kind
            imgui.set_item_tooltip(f"{cell.name.capitalize()}. {cell.help}")
            draw_cell(corner + box * 0.5, 0.8 * side, kind, 0, cell.colour)
            if kind == self._brush:
                canvas.add_rect(corner, corner + box, ink("#ffffff"), side / 4)
            imgui.same_line()
            if imgui.get_content_region_avail().x < 2 * side:
                imgui.new_line()
        imgui.new_line()
        imgui.text_wrapped(f"{kinds[self._brush].name.capitalize()}. {kinds[self._brush].help}")

    def _draw_canvas(self, size: float, colours: dict[int, str]) -> None:
        reach = max(_LEAST_REACH, self.creature.radius + 1)
        canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
        box, side = ImVec2(max(size, 1), max(size, 1)), max(size, 1) / (2 * reach + 1)
        centre, half = corner + box * 0.5, ImVec2(side, side) * 0.5
        imgui.invisible_button("body", box)
        canvas.add_rect_filled(corner, corner + box, ink(GROUND), 6)
        for line in range(1, 2 * reach + 1 if side > 5 else 0):
            for start, way in ((ImVec2(line, 0), ImVec2(0, 1)), (ImVec2(0, line), ImVec2(1, 0))):
                end = corner + start * side + way * size
                canvas.add_line(corner + start * side, end, ink("#ffffff12"))
        draw_body(centre, side, self.creature, 0, colours)
        canvas.add_rect(centre - half, centre + half, ink("#ffffff90"), side / 4)
        if imgui.is_item_hovered():
            pointer = imgui.get_mouse_pos() - centre
            x, y = round(pointer.x / side), round(pointer.y / side)
            place = centre + ImVec2(x, y) * side
            canvas.add_rect_filled(place - half, place + half, ink("#ffffff30"), side / 4)
            if imgui.is_mouse_clicked(imgui.MouseButton_.left):
                neural = self.creature.neural and self._brush != Square.MOVER
                self.creature = replace(self.creature, neural=neural).painted(x, y, self._brush)
            elif imgui.is_mouse_down(imgui.MouseButton_.right):
                self.creature = self.creature.without(x, y)
            self._in_hand |= imgui.is_any_mouse_down()  # the Drop tool may already be chosen
        imgui.text_disabled(
            f"{counted(len(self.creature.cells), 'cell')}. The right button removes one."
        )

    def _draw_traits(self, game: PanelHost) -> None:
        creature = self.creature
        imgui.push_item_width(-90)
        _, name = imgui.input_text_with_hint("name", "leave blank for Latin", creature.name)
        _, mutability = slider_float("mutability", creature.mutability, 0, 100, "%.0f%%")
        creature = replace(creature, name=name, mutability=mutability)
        if imgui.radio_button("neural", creature.neural) and not creature.neural:
            game.say(next(conversion_report([creature])).capitalize())
            creature = creature.converted()
        imgui.same_line()
        if imgui.radio_button("classic", not creature.neural):
            creature = replace(creature, neural=False)
        if not creature.neural:
            creature = self._edit_classic_mind(creature)
        elif creature.network is None:
            imgui.text_disabled("Each copy gets a random brain.")
        elif imgui.button("Forget its brain"):
            creature = replace(creature, network=None, gain=1.0)
        imgui.pop_item_width()
        self.creature = creature

    def _edit_classic_mind(self, creature: Organism) -> Organism:
        _, move_range = slider_int("move range", creature.move_range, 1, 30)
        creature = replace(creature, move_range=move_range)
        if not creature.count(Square.EYE):
            return creature
        if creature.machine:
            return self._edit_machine(creature, creature.machine)
        reactions, names = list(creature.reactions), REACTION_NAMES[: Reaction.CHASE + 1]
        for kind in list(Square)[1:]:
            _, reactions[kind] = imgui.combo(f"on {kind.name.lower()}", reactions[kind], names)
        return replace(creature, reactions=tuple(reactions))

    def _edit_machine(self, creature: Organism, machine: StateMachine) -> Organism:
        """One table at a time: what to do about each thing, and the state that follows."""
        tables = creature.tables
        self._eye = _choose("eye", self._eye, len(tables) if machine.independent_eyes else 1, 1)
        self._state = _choose("state", self._state, machine.states, 0)
        table, width = tables[self._eye, self._state], imgui.calc_item_width()
        states = [f"to {state}" for state in range(machine.states)]
        for kind in Square:
            reaction, following = table[kind].tolist()
            imgui.set_next_item_width(0.6 * width)
            _, table[kind, REACTION] = imgui.combo(f"##{kind.name}", reaction, REACTION_NAMES)
            imgui.same_line(0, 0.02 * width)
            imgui.set_next_item_width(0.38 * width)
            _, table[kind, NEXT_STATE] = imgui.combo(f"on {kind.name.lower()}", following, states)
        return creature.with_machine(machine._replace(tables=tables))


def _choose(noun: str, chosen: int, count: int, first: int) -> int:
    if count == 1:
        return 0
    names = [f"{noun} {first + k}" for k in range(count)]
    return imgui.combo(f"##{noun}", min(chosen, count - 1), names)[1]
