"""A control for every parameter, made from its declaration."""

import math
from collections.abc import Iterable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from ...ecs.params import Effect, Parameter, Value
from ...naming import label
from ..game import Game
from ..keys import as_labelled
from . import theme
from .sliders import slider_float, slider_int
from .widgets import fitted, hint, section, text_field, toggle

LABEL_WIDTH = 142
_MAIN_WITHOUT_A_LIST = 6
_LARGEST_INT = 1 << 30


def slider_range(parameter: Parameter) -> tuple[float, float]:
    spec, reach = parameter.spec, max(4 * abs(float(parameter.default)), 1)
    low, high = spec.slider or (spec.low, spec.high)
    low, high = (low if math.isfinite(low) else -reach), (high if math.isfinite(high) else reach)
    if parameter.kind is int:
        return max(low, -_LARGEST_INT), min(high, _LARGEST_INT)
    return low, high


def control(parameter: Parameter, value: Value, name: str) -> Value:
    if choices := list(parameter.choices):
        return choices[imgui.combo(name, choices.index(str(value)), choices)[1]]
    if parameter.kind is bool:
        return imgui.checkbox(name, bool(value))[1]
    if parameter.kind is str:
        return imgui.input_text(name, str(value))[1]
    low, high = slider_range(parameter)
    typical = abs(float(parameter.default))
    wide = low >= 0 and high > 150 * (low or typical or math.inf)
    flags = imgui.SliderFlags_.logarithmic if wide else 0
    if parameter.kind is int:
        shown = int(min(max(int(value), -_LARGEST_INT), _LARGEST_INT))
        moved, number = slider_int(name, shown, int(low), int(high), "%d", flags)
        return number if moved else value
    # A logarithmic slider reaches as near to zero as its format has decimals.
    smallest = min(size for size in (typical, high / 100, 1) if size > 0)
    decimals = 2 - math.floor(math.log10(smallest))
    form = f"%.{decimals}f" if wide and low == 0 else "%.4g"
    moved, fraction = slider_float(name, float(value), low, high, form, flags)
    if not moved:
        return value
    return min(max(float(f"{fraction:.6g}"), parameter.spec.low), parameter.spec.high)


class Parameters:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._editing: dict[str, Value] = {}
        """What is being dragged or typed, which the simulation has yet to report back."""

    def draw(self, parameters: Iterable[Parameter]) -> None:
        for parameter in parameters:
            imgui.begin_disabled(not self._game.allows_setting(parameter.name))
            self._row(parameter)
            imgui.end_disabled()

    def _row(self, parameter: Parameter) -> None:
        now, name = self._game.now, parameter.name
        waits = parameter.effect is Effect.RESTART
        explanation = f"{name}: {parameter.spec.help}" + "\nIt takes effect at a restart." * waits
        start = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        imgui.text(fitted(label(name), LABEL_WIDTH - 6 - 18 * waits))
        hint(explanation)
        if waits:
            imgui.same_line()
            colour = theme.WARNING if name in now.pending else theme.MUTED
            imgui.text_colored(theme.colour(colour), icons.ICON_FA_ARROWS_ROTATE)
            hint(explanation)
        imgui.same_line(start + LABEL_WIDTH)
        imgui.set_next_item_width(-1)
        settled = now.pending.get(name, now.params[name])
        before = self._editing.pop(name, settled)
        value = control(parameter, before, f"##{name}")
        # In a mission each change may be counted, so a drag is one, when it ends.
        is_held = imgui.is_item_active()
        is_unfinished = is_held and (imgui.get_io().want_text_input or self._game.in_mission)
        if is_held:
            self._editing[name] = value
        typing = as_labelled("\nCtrl-click to type a value.") * (parameter.kind in (int, float))
        hint(explanation + typing)
        is_new = value != before or (imgui.is_item_deactivated() and value != settled)
        if is_new and not is_unfinished:
            self._game.apply("set", values={name: value})
        if (present := now.varied.get(name)) is not None:
            imgui.set_cursor_pos_x(start + LABEL_WIDTH)
            shown = f"{present:.4g}" if parameter.kind is float else present
            imgui.text_disabled(f"now {shown}")


class ParametersPanel:
    def __init__(self, game: Game) -> None:
        self._game, self._parameters, self._search = game, Parameters(game), ""

    def find(self, name: str) -> None:
        self._search = label(name)
        self._game.bring_panel("parameters")

    def draw(self) -> None:
        game, everything = self._game, self._game.world.parameters
        if game.now.pending and toggle("Restart to apply", True, "#8a6420", width=-1):
            game.apply("restart")
        prompt = f"Search {len(everything)} parameters"
        self._search = text_field("##find parameter", prompt, self._search)
        imgui.begin_child("found")
        words = self._search.casefold().replace("_", " ").split()
        texts = {n: f"{label(n)} {p.group} {p.spec.help}".casefold() for n, p in everything.items()}
        found = [everything[n] for n, text in texts.items() if all(w in text for w in words)]
        if not found:
            imgui.text_disabled("Nothing matches.")
        main = () if words else game.world.main_params or list(everything)[:_MAIN_WITHOUT_A_LIST]
        self._parameters.draw(everything[name] for name in main)
        found = [parameter for parameter in found if parameter.name not in main]
        for group in dict.fromkeys(parameter.group for parameter in found):
            if words:
                section(group)
            flags = imgui.TreeNodeFlags_.default_open if len(everything) <= 30 else 0
            if words or imgui.collapsing_header(label(group.strip()), flags):
                self._parameters.draw(parameter for parameter in found if parameter.group == group)
        imgui.end_child()
