"""The editor: a cell's settings and code, and blueprints to pick up, open and save."""

from collections.abc import Callable
from typing import Any, NamedTuple

from imgui_bundle import imgui

from animalcule import Array, Chronicle, Creature, InputError, PanelHost, Simulation, WorldPanel
from animalcule.files import Parameter
from animalcule.systems.chronicle import Lineage
from animalcule.ui import button, hint, label, monospace, paragraph, slider_float, slider_int, theme

from .anatomy import cluster_of
from .blueprint import SETTINGS
from .capture import capture, source_of
from .code_view import edit_code
from .rules.census import machine_of
from .rules.softbody.matter import Hue
from .rules.tokens.digestion import Diet
from .rules.tokens.interpreter import INSTRUCTION_BYTES, MOST_INSTRUCTIONS
from .rules.tokens.language import CodeError, Mistake, compile_code
from .rules.tokens.state import Function, Job
from .rules.tokens.symbols import ADDRESSES, VALUE_NAMES

_TOOLS = {"cell": "Add cells", "drag": "Drag", "bond": "Bond"}
_COMMANDS = {
    "add_token": "Add token",
    "remove_tokens": "Clear tokens",
    "delete_cell": "Delete cell",
}
_MOST_MISTAKES = 3
_PRIMER = "Code runs when a token lands. “mov i, 5” writes 5 to the token's byte i: see Symbols."


class _Seen(NamedTuple):
    cell: int
    """An id, or -1 if no cell is selected."""
    settings: dict[Any, Any]
    code: str
    diet: Array
    captured: tuple[object, Creature | InputError] | None


class EditorPanel(WorldPanel):
    def __init__(self) -> None:
        self._drafts: dict[int, str] = {}
        """Unapplied code by cell id, so that selecting another cell loses nothing."""
        self._waiting: Callable[[Creature], None] | None = None
        """What to do with the selected machine, once `look` has captured it."""
        self._colours = [0, 0]

    def look(self, sim: Simulation) -> _Seen:
        cells, waiting = sim["cells"], self._waiting
        if (row := cells.row_of(sim.selected)) < 0:
            return _Seen(-1, {}, "", sim[Diet].copy(), None)
        settings = {kind: cells[kind][row].item() for kind in SETTINGS}
        captured = (waiting, _capture(sim, row)) if waiting else None
        return _Seen(sim.selected, settings, source_of(sim, row), sim[Diet].copy(), captured)

    def draw(self, seen: _Seen, game: PanelHost) -> None:
        self._deliver(seen)
        tools = [*filter(game.allows, _TOOLS)]
        for tool in tools:
            if button(_TOOLS[tool], first=tool == tools[0]):
                game.choose_tool(tool)
        if game.allows("stamp") and button("Open blueprint", first=not tools):
            game.open_creature(game.take_up)
        if seen.cell < 0:
            paragraph("Choose the Select tool and click a cell, to edit it.", theme.MUTED)
        else:
            self._draw_commands(seen, game)
            imgui.separator_text(f"Cell #{seen.cell}")
            imgui.begin_disabled(not game.allows("set_cell"))
            _draw_settings(seen, game)
            imgui.end_disabled()
            if seen.settings[Function] == Job.COMPUTATION:
                self._draw_code(seen, game)
        if imgui.collapsing_header("Symbols"):
            _draw_symbols()
        if game.allows("set_diet") and imgui.collapsing_header("Who can eat whom"):
            self._draw_diet(seen, game)

    def _deliver(self, seen: _Seen) -> None:
        if seen.cell < 0:
            self._waiting = None
        elif self._waiting and seen.captured and seen.captured[0] is self._waiting:
            then, machine, self._waiting = self._waiting, seen.captured[1], None
            if isinstance(machine, InputError):
                raise machine
            then(machine)

    def _draw_commands(self, seen: _Seen, game: PanelHost) -> None:
        if button("Save blueprint", first=True):
            self._waiting = game.save_creature
        if game.allows("stamp") and button("Pick up", "Copy this cell's body to the Stamp tool."):
            self._waiting = game.take_up
        for command, title in _COMMANDS.items():
            if game.allows(command) and button(title):
                game.apply(command, cell=seen.cell)

    def _draw_code(self, seen: _Seen, game: PanelHost) -> None:
        text = self._drafts.get(seen.cell, seen.code)
        size, mistakes = _try_compiling(text)
        # Apply, and the first mistake, stay in sight when the panel shares its dock.
        room = imgui.get_content_region_avail().y - imgui.get_scroll_y()
        height = min(max(room - 2 * imgui.get_frame_height_with_spacing(), 80), 245)
        edited = edit_code(text, {mistake.line for mistake in mistakes}, height)
        changed = edited.strip() != seen.code
        if edited != seen.code:
            self._drafts[seen.cell] = edited
        if button("Apply", enabled=changed and not mistakes, first=True):
            game.apply("set_code", cell=seen.cell, code=edited)
            self._drafts.pop(seen.cell, None)
        if button("Revert", enabled=changed) or edited == seen.code:
            self._drafts.pop(seen.cell, None)
        if not mistakes:
            imgui.same_line()
            imgui.text_disabled(f"{size} of {MOST_INSTRUCTIONS} instructions")
        if not edited.strip():
            paragraph(_PRIMER, theme.MUTED)
        for line, message in mistakes[:_MOST_MISTAKES]:
            paragraph(f"Line {line}: {message}", theme.DANGER)

    def _draw_diet(self, seen: _Seen, game: PanelHost) -> None:
        names = [hue.name.lower() for hue in Hue]
        for end, text in enumerate(("Digester", "Victim")):
            _, self._colours[end] = imgui.combo(text, self._colours[end], names)
        eater, victim = self._colours
        changed, factor = slider_float("Bite", float(seen.diet[eater, victim]), -1, 1, "%.2f")
        hint("1 is a full bite, 0 is none, and less is poison.")
        if changed:
            game.apply("set_diet", eater=names[eater], victim=names[victim], factor=factor)


def _try_compiling(text: str) -> tuple[int, list[Mistake]]:
    try:
        return len(compile_code(text)) // INSTRUCTION_BYTES, []
    except CodeError as error:
        return 0, error.mistakes


def _capture(sim: Simulation, row: int) -> Creature | InputError:
    """Everything that is bonded to a cell, under the name of its species if it has one."""
    machine, name = machine_of(sim, row), "Machine"
    if machine >= 0:
        branch = sim.record(Chronicle).lineages.get(int(sim["machines"][Lineage][machine]))
        name = branch.name if branch else name
    try:
        return Creature(sim.world.name, capture(sim, cluster_of(sim["cells"], row)), name)
    except InputError as error:
        return error


def _draw_settings(seen: _Seen, game: PanelHost) -> None:
    width = 0.27 * imgui.get_content_region_avail().x
    for number, (kind, setting) in enumerate(SETTINGS.items()):
        if number % 2 or number == len(SETTINGS) - 1:
            imgui.same_line(2 * width if number % 2 else 0)
        imgui.set_next_item_width(width)
        changed, value = _draw_setting(setting, seen.settings[kind])
        hint(kind.help)
        if changed:
            game.apply("set_cell", cell=seen.cell, setting=setting.name, value=value)


def _draw_setting(setting: Parameter, value: Any) -> tuple[bool, Any]:
    text = label(setting.name)
    if choices := list(setting.choices):
        changed, chosen = imgui.combo(text, value, choices)
        return changed, choices[chosen]
    if setting.kind is bool:
        return imgui.checkbox(text, value)
    if setting.kind is int:
        return slider_int(text, value, int(setting.spec.low), int(setting.spec.high))
    return imgui.input_text(text, f"{value:.1f}", imgui.InputTextFlags_.enter_returns_true)


def _draw_symbols() -> None:
    imgui.text_disabled("Click to copy. Hover for the named values.")
    with monospace():
        for name, address in ADDRESSES.items():
            if imgui.selectable(f"{address:3} {name}", False)[0]:
                imgui.set_clipboard_text(name)
            hint("\n".join(f"{n} ::{value}" for n, value in enumerate(VALUE_NAMES.get(name, ()))))
