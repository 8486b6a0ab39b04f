"""The selected entity's components, to read and to edit."""

import enum
from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import imgui

from ...ecs.commands import is_editable
from ...ecs.components import ON_DEMAND, Array, Component, Id
from ...ecs.write_tracking import Place
from ...loading.simulation import Simulation
from ...naming import counted, label
from ..game import Game
from .widgets import Buttons, choose, hint

_MOST_SLOTS, _LABEL_WIDTH = 256, 135


class _Entity(NamedTuple):
    id: int
    table: str
    values: dict[type[Component], Array | str]


def _look(sim: Simulation) -> _Entity | None:
    if (found := sim.find(sim.selected)) is None:
        return None
    table, row = found
    values: dict[type[Component], Array | str] = {}
    for kind in (kind for kind in table.columns if kind not in ON_DEMAND):
        value = np.array(table[kind][row])
        if kind in table.pools:
            values[kind] = counted(value[1], "value")
        elif kind.link:
            target = sim.layout.store.linked_table(Place(table.name, kind))
            assert target is not None
            values[kind] = ", ".join(f"#{id_}" for id_ in target[Id][value[value >= 0]]) or "none"
        else:
            values[kind] = value
    return _Entity(sim.selected, table.name, values)


def draw_inspector(game: Game, buttons: Buttons) -> None:
    entity: _Entity | None = game.watch("inspector", _look)
    if entity is None:
        has_died = game.now.selected >= 0
        imgui.text_disabled("It has died." if has_died else "None is selected.")
        return
    buttons("follow", "Follow", game.following)
    imgui.same_line()
    imgui.text(f"#{entity.id} of the {entity.table}")
    imgui.separator()
    for kind, value in entity.values.items():
        imgui.push_id(kind.name)
        if isinstance(value, str):
            _name(label(kind.name), kind)
            imgui.text_disabled(value)
        elif value.dtype.names:
            _record(kind, value)
        else:
            _numbers(game, entity.id, kind, value)
        imgui.pop_id()


def _name(text: str, kind: type[Component]) -> None:
    imgui.align_text_to_frame_padding()
    imgui.text(text)
    hint(kind.help)
    imgui.same_line(max(_LABEL_WIDTH, imgui.get_item_rect_size().x + 40))


def _record(kind: type[Component], value: Array) -> None:
    if imgui.tree_node(label(kind.name)):
        for name in value.dtype.names or ():
            _name(label(name), kind)
            imgui.text_disabled(np.array2string(value[name], precision=3, threshold=12))
        imgui.tree_pop()


def _numbers(game: Game, entity: int, kind: type[Component], value: Array) -> None:
    names = kind.slot_names()
    if value.size <= 3 and not names:
        _name(label(kind.name), kind)
        width = (imgui.get_content_region_avail().x + 6) / max(value.size, 1) - 6
        for slot in range(value.size):
            if slot:
                imgui.same_line()
            _slot(game, entity, kind, value, slot, width)
        return
    opened = imgui.tree_node(label(kind.name))
    hint(kind.help)
    if opened:
        for slot in range(min(value.size, _MOST_SLOTS)):
            _name(label(names[slot]) if names else str(slot), kind)
            _slot(game, entity, kind, value, slot, -1)
        imgui.tree_pop()


def _slot(
    game: Game, entity: int, kind: type[Component], value: Array, slot: int, width: float
) -> None:
    number: Any = value.flat[slot].item()
    imgui.set_next_item_width(width)
    imgui.begin_disabled(not is_editable(kind))
    if isinstance(kind.within, enum.EnumType):
        members = map(kind.within, sorted(kind.within))
        titles = {int(member): label(member.name.lower()) for member in members}
        before = number if number in titles else min(titles)
        changed = (number := choose(f"##{slot}", before, titles)) != before
    elif isinstance(number, bool):
        changed, number = imgui.checkbox(f"##{slot}", number)
    else:
        shown = f"{number:.5g}" if isinstance(number, float) else str(number)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        changed, number = imgui.input_text(f"##{slot}", shown, flags)
    imgui.end_disabled()
    if changed:
        game.apply("edit", entity=entity, component=kind.name, value=number, slot=slot)
