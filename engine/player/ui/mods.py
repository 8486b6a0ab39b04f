"""The mods panel: each mod's switch, what it is, and its latest mistake."""

from dataclasses import replace

from imgui_bundle import imgui

from ...loading.simulation import Simulation
from ...mods.discovery import mods_folder, spoken
from ..game import Game
from ..mod_slots import Slot
from ..request import Request
from . import theme
from .widgets import button, hint, paragraph


def _unclaimed(sim: Simulation) -> tuple[list[str], list[str]]:
    return sim.unclaimed.names(), spoken(sim.unclaimed.mods)


def draw_mods(game: Game) -> None:
    if refused := game.session.mods.refused:
        request, error = refused
        paragraph(f"{error.file} needs {' and '.join(spoken(error.names))}.", theme.WARNING)
        if error.dispensable and imgui.button("Open it without"):
            game.open(replace(request, without_missing_mods=True))
        imgui.separator()
    for name, slot in game.session.mods.slots.all.items():
        _draw_slot(game, name, slot)
        imgui.separator()
    _draw_unclaimed(game)
    paragraph(
        "Save a mod's file and it is swapped into the running world. To start one, run "
        f"`animalcule new mod NAME.py` in {mods_folder()}",
        theme.MUTED,
    )


def _draw_unclaimed(game: Game) -> None:
    names, mods = game.watch("unclaimed", _unclaimed) or ((), ())
    if not names:
        return
    owners = f" for {' and '.join(mods)}" if mods else ""
    paragraph(f"Carried along{owners}, unused: {', '.join(names):.400}")
    if imgui.button("Discard"):
        game.apply("discard")
    hint("Drop this state, so that a mod which comes back starts afresh. Undo restores it.")
    imgui.separator()


def _draw_slot(game: Game, name: str, slot: Slot) -> None:
    changed, on = imgui.checkbox(f"{name}###mod.{name}", slot.on)
    hint(str(slot.source.path))
    if changed:
        game.session.submit(lambda _: game.session.mods.switch(name, on))
    imgui.same_line()
    colour = theme.ACCENT if slot.mod else theme.MUTED
    imgui.text_colored(theme.colour(colour), _state(game, slot))
    for world in slot.mod.worlds if slot.mod else ():
        if world.name != game.world.name and button(f"Open {world.heading}"):
            game.open(Request(world.name, keeps_example=True))
    if slot.on and slot.benched and button(f"Try again###retry.{name}"):
        game.session.submit(lambda _: game.session.mods.switch(name, on=True))
    if slot.versions and slot.versions[-1].description:
        paragraph(slot.versions[-1].description, theme.MUTED)
    if slot.problem:
        paragraph(slot.problem, theme.WARNING)


def _state(game: Game, slot: Slot) -> str:
    if slot.mod is None:
        return "stopped by a mistake" if slot.on and slot.problem else ""
    if slot.mod.name in game.world.mods:
        return "running the last good version" if slot.problem else "running"
    if slot.mod.is_for(game.world.name) and game.session.paused:
        return "not in the world at this tick"
    return "" if slot.mod.worlds else "not for this world"
