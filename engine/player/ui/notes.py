"""Field notes, guided experiments and the help screen: all made from what a world declares."""

from dataclasses import replace

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from ...folders import output_folder
from ..game import Game
from ..keys import as_labelled, keys_file
from ..request import Request
from . import theme
from .widgets import Buttons, heading, hint, paragraph

_COLUMNS = (
    ("Mouse", "Time", "View"),
    ("Panels", "Species", "Keeping", "Films"),
    ("Tools", "Disasters", "Overlays", "Actions", "Steering"),
)
_MOUSE = (
    ("Left", "Use the tool"),
    ("Right", "Its opposite, such as erasing"),
    ("Middle", "Drag to pan"),
    ("Wheel", "Zoom to the pointer"),
)


def _heading(text: str) -> None:
    imgui.spacing()
    heading(text, 17, theme.ACCENT)


def draw_notes(game: Game) -> None:
    world = game.world
    heading(world.heading, 22)
    paragraph(world.description, theme.MUTED)
    if world.experiments:
        _heading("Try this")
    for experiment in world.experiments:
        if imgui.button(f"{icons.ICON_FA_FLASK}  {experiment.title}"):
            target = f"{world.name}/{experiment.preset}"
            request = Request(target, None, experiment.params, experiment.overlays, experiment.tool)
            game.open(replace(request, keeps_example=True), experiment)
            game.toggle_panel("notes")
        hint(experiment.text)
    for block in world.notes.strip().split("\n\n"):
        first, _, rest = block.partition("\n")
        if first.startswith("#"):
            _heading(first.lstrip("# "))
            block = rest
        if block:
            paragraph(" ".join(block.split()))
    imgui.spacing()
    paragraph(world.credit, theme.MUTED)


def draw_help(game: Game, buttons: Buttons) -> None:
    buttons("guide", f"{icons.ICON_FA_GRADUATION_CAP}  Take the short guide", on=True)
    imgui.same_line()
    buttons("commands", f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search every command")
    groups: dict[str, list[tuple[str, str]]] = {"Mouse": list(_MOUSE)}
    for binding in game.keymap.bindings:
        text = ": ".join(dict.fromkeys((binding.title, binding.help)))
        if binding.key or "." in binding.name:
            groups.setdefault(binding.group, []).append((as_labelled(binding.key or ""), text))
    if imgui.begin_table("help", len(_COLUMNS)):
        for column in _COLUMNS:
            imgui.table_next_column()
            for group in (group for group in column if group in groups):
                _heading(group)
                start = imgui.get_cursor_pos_x()
                for key, text in groups[group]:
                    imgui.text_colored(theme.colour(theme.WARNING), key)
                    imgui.same_line()
                    imgui.set_cursor_pos_x(max(start + 80, imgui.get_cursor_pos_x()))
                    paragraph(text)
        imgui.end_table()
    imgui.separator()
    paragraph(f"Keys can be changed in {keys_file()}", theme.MUTED)
    paragraph(f"Saves, replays, screenshots and videos go to {output_folder()}", theme.MUTED)
