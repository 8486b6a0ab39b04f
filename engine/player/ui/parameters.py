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
from .widgets import hint

_LABEL_WIDTH = 142
_LARGEST_INT = 1 << 30


def slider_range(parameter: Parameter) -> tuple[float, float]:
    spec, reach = parameter.spec, max(4 * abs(float(parameter.default)), 1)
    low, high = spec.slider or (spec.low, spec.high)
    low, high = (low if math.isfinite(low) else -reach), (high if math.isfinite(high) else reach)
    return (
        (max(low, -_LARGEST_INT), min(high, _LARGEST_INT)) if parameter.kind is int else (low, high)
    )


def _control(parameter: Parameter, value: Value) -> Value:
    name = f"##{parameter.name}"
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
        self._search = ""

    def draw(self, parameters: Iterable[Parameter]) -> None:
        for parameter in parameters:
            self._row(parameter)

    def draw_grouped(self, parameters: list[Parameter]) -> None:
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        wanted = self._search.casefold()
        found = [p for p in parameters if wanted in f"{label(p.name)} {p.spec.help}".casefold()]
        groups = list(dict.fromkeys(parameter.group for parameter in found))
        for group in groups:
            flags = imgui.TreeNodeFlags_.default_open if len(parameters) <= 30 else 0
            if wanted or imgui.collapsing_header(group, flags):
                self.draw(parameter for parameter in found if parameter.group == group)

    def _row(self, parameter: Parameter) -> None:
        now, name = self._game.now, parameter.name
        waits = parameter.effect is Effect.RESTART
        explanation = f"{name}: {parameter.spec.help}" + "\nIt takes effect at a restart." * waits
        start = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        imgui.text(_shortened(label(name), _LABEL_WIDTH - 6 - 18 * waits))
        hint(explanation)
        if waits:
            imgui.same_line()
            colour = theme.WARNING if name in now.pending else theme.MUTED
            imgui.text_colored(theme.colour(colour), icons.ICON_FA_ARROWS_ROTATE)
            hint(explanation)
        imgui.same_line(start + _LABEL_WIDTH)
        imgui.set_next_item_width(-1)
        settled = now.pending.get(name, now.params[name])
        before = self._editing.pop(name, settled)
        value = _control(parameter, before)
        typing = imgui.is_item_active() and imgui.get_io().want_text_input
        if imgui.is_item_active():
            self._editing[name] = value
        hint(
            explanation
            + as_labelled("\nCtrl-click to type a value.") * (parameter.kind in (int, float))
        )
        if not typing and (value != before or (imgui.is_item_deactivated() and value != settled)):
            self._game.apply("set", values={name: value})
        if (present := now.varied.get(name)) is not None:
            imgui.set_cursor_pos_x(start + _LABEL_WIDTH)
            shown = f"{present:.4g}" if parameter.kind is float else present
            imgui.text_disabled(f"now {shown}")


def _shortened(text: str, width: float) -> str:
    while imgui.calc_text_size(text).x > width:
        text = text[:-2] + "…"
    return text
