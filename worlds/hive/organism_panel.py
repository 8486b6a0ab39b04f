"""The selected organism: its body, its senses, both halves of its state, and what it chose."""

from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui

from animalcule import Array, Chronicle, Creature, PanelHost, Simulation, WorldPanel, ramp
from animalcule.species import capture
from animalcule.ui import button, gauge, ink

from .creatures import gauges
from .culture_view import culture_of
from .drawing import GROUND, REACTION_NAMES, draw_body, draw_levels
from .look import cell_colours
from .mod_cells import mod_names
from .organism import Organism
from .painting import COLOURS, UNLISTED
from .rules.bodies import Habit
from .rules.classic_brain import REACTION, Reaction
from .rules.grid import Direction, Square
from .rules.recurrent_brain import LOOKS, OWN_BODY, REPORTING_EYES, Move, Network, Sense

_MOST_EYES_SHOWN = 8
_GAUGE_COLOURS = {"Age": Square.ARMOR, "Food": Square.FOOD, "Health": Square.KILLER}
_SIGHTS = [(kind.name.lower(), colour) for kind, colour in COLOURS.items()]
_SIGHTS = [("nothing", GROUND), *_SIGHTS, ("a mod's cell", UNLISTED)]


class Portrait(NamedTuple):
    creature: Organism
    labelled: Creature
    columns: dict[str, Any]
    gauges: dict[str, tuple[float, str]]
    colours: dict[int, str]
    cultures: list[tuple[str, str]]
    """The name and colour of the one that it hears, and of the one that it speaks for."""


def selected_creature(sim: Simulation) -> Organism | None:
    table = sim["organisms"]
    if (row := table.row_of(sim.selected)) < 0:
        return None
    name = sim.record(Chronicle).name_of(int(table["lineage"][row]))
    return Organism.of(table, row, name=name, mod_names=mod_names(sim))


class OrganismPanel(WorldPanel):
    def look(self, sim: Simulation) -> Portrait | None:
        if (creature := selected_creature(sim)) is None:
            return None
        table = sim["organisms"]
        row = table.row_of(sim.selected)
        heard = table["heard"][row]
        states = heard, table["thought"][row, : len(heard)]
        return Portrait(
            creature,
            capture(sim, row),
            {name: table[name][row].tolist() for name in table},
            gauges(sim, row),
            cell_colours(sim),
            [culture_of(sim, state) for state in states],
        )

    def draw(self, seen: Portrait | None, game: PanelHost) -> None:
        if seen is None:
            imgui.text_wrapped("Click an organism with the Select tool.")
            return
        creature, columns = seen.creature, seen.columns
        imgui.text_unformatted(creature.name)
        habit = Habit(columns["lifestyle"])
        imgui.text_disabled(f"{habit.name.lower()}, generation {columns['generation']:,}")
        _draw_portrait(seen, 84)
        imgui.same_line()
        imgui.begin_group()
        for name, (share, text) in seen.gauges.items():
            gauge(share, f"{name.lower()} {text}", COLOURS[_GAUGE_COLOURS[name]], height=24)
        imgui.end_group()
        if button("Drop copies", first=True):
            game.choose_tool("drop")
        if button("Save###save_selected"):
            game.save_creature(seen.labelled)
        if habit is Habit.THINKER and creature.network:
            _draw_senses(columns["senses"], min(creature.count(Square.EYE), REPORTING_EYES))
            _draw_state(np.array(columns["thought"]), np.array(columns["heard"]), seen.cultures)
            _draw_moves(creature.network.motor @ np.array(columns["thought"]), columns["choice"])
            if imgui.collapsing_header(f"Weights, at gain {creature.gain:.2f}###weights"):
                _draw_weights(creature.network)
        elif habit is Habit.WALKER:
            _draw_reactions(creature, Direction(columns["course"]))
        elif creature.neural:
            imgui.text_wrapped("Its brain sleeps, and mutates, until a descendant grows an eye.")


def _draw_portrait(seen: Portrait, size: float) -> None:
    creature, rotation = seen.creature, seen.columns["rotation"]
    corner, box = imgui.get_cursor_screen_pos(), ImVec2(size, size)
    imgui.dummy(box)
    imgui.get_window_draw_list().add_rect_filled(corner, corner + box, ink(GROUND), 6)
    offsets = creature.offsets(rotation)
    low, high = offsets.min(axis=0), offsets.max(axis=0)
    side = size / max(int((high - low).max()) + 1.5, 4)
    origin = corner + (box - ImVec2(*(low + high).tolist()) * side) * 0.5
    draw_body(origin, side, creature, rotation, seen.colours)


def _draw_senses(senses: list[float], eyes: int) -> None:
    imgui.separator_text("Senses")
    for eye in range(eyes):
        look, nearness = senses[eye], senses[REPORTING_EYES + eye]
        what, colour = _SIGHTS[int(np.abs(LOOKS - look).argmin())]
        gauge(nearness, f"eye {eye + 1} sees {'itself' if look == OWN_BODY else what}", colour)
    if imgui.begin_table("inner senses", 2):
        for sense in (Sense.FULLNESS, Sense.INTEGRITY, Sense.AGE, Sense.NOISE):
            imgui.table_next_column()
            gauge(abs(senses[sense]), f"{sense.name.lower()} {senses[sense]:.2f}", "#7c8db0")
        imgui.end_table()


def _draw_state(thought: Array, heard: Array, cultures: list[tuple[str, str]]) -> None:
    said, private = thought[: len(heard)], thought[len(heard) :]
    imgui.separator_text("Mind")
    parts = [("hears", heard), ("says", said)] if len(heard) else []
    if imgui.begin_table("state", len(parts) + 1):
        for (title, state), (name, colour) in zip(parts, cultures, strict=False):
            imgui.table_next_column()
            imgui.text_disabled(f"{title} {name}")
            draw_levels(state.tolist(), colour, 40)
        imgui.table_next_column()
        imgui.text_disabled("private")
        draw_levels(private.tolist(), "#c9d2e6", 40)
        imgui.end_table()


def _draw_moves(scores: Array, choice: int) -> None:
    imgui.separator_text("Move")
    shares = scores / max(scores.max(), 1)
    if imgui.begin_table("moves", 3):
        for move in Move:
            imgui.table_next_column()
            share, colour = (1, "#ffd24a") if move == choice else (shares[move], "#56627c")
            gauge(share, move.name.lower().replace("_", " "), colour)
        imgui.end_table()


def _draw_weights(network: Network) -> None:
    imgui.text_disabled("state, senses and bias; then moves")
    parts = (network.recurrent, network.sensory, network.bias[:, None], network.motor.T)
    weights = np.hstack(parts)
    colours = ramp(weights, -2, 2, ("#45a6ff", GROUND, "#ff8f4a")).view("<u4")[..., 0].tolist()
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    side = imgui.get_content_region_avail().x / weights.shape[1]
    for y, x in np.ndindex(weights.shape):
        place = corner + ImVec2(x, y) * side
        canvas.add_rect_filled(place, place + ImVec2(side, side), colours[y][x])
    imgui.dummy(ImVec2(weights.shape[1], weights.shape[0]) * side)


def _draw_reactions(creature: Organism, course: Direction) -> None:
    imgui.separator_text("Classic controller")
    imgui.text(f"Going {course.name.lower()}; turns after {creature.move_range} steps.")
    if not (eyes := creature.count(Square.EYE)):
        return
    tables = [creature.reactions]
    if machine := creature.machine:
        imgui.text(f"In state {machine.state}, of 0 to {machine.states - 1}.")
        shown = min(eyes, _MOST_EYES_SHOWN) if machine.independent_eyes else 1
        tables = creature.tables[:shown, machine.state, :, REACTION].tolist()
    for eye, table in enumerate(tables):
        if len(tables) > 1:
            imgui.text_disabled(f"Eye {eye + 1}")
        for reaction in sorted({Reaction.FLEE, Reaction.CHASE, *table} - {Reaction.IGNORE}):
            kinds = ", ".join(kind.name.lower() for kind in Square if table[kind] == reaction)
            imgui.text_wrapped(f"{REACTION_NAMES[reaction].capitalize()}: {kinds or 'nothing'}")
