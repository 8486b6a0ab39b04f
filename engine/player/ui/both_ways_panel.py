"""Try this both ways: choose a change, and see the futures with it and without it."""

from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui, implot

from ...ecs.commands import Command
from ...ecs.params import Effect, Value
from ...ecs.world import World
from ...naming import label
from ..game import Game
from ..stage import Stage
from . import theme
from .charts import label_ticks, plot_band, plot_line
from .parameters import control
from .sliders import RATIOS, slider_int
from .tool_rail import choices_of
from .widgets import (
    beside,
    button,
    call_to_action,
    choose,
    heading,
    hint,
    meter,
    paragraph,
    section,
    text_field,
    verbatim,
)

if TYPE_CHECKING:
    from ...lab.both_ways import BothWays, Comparison

_WAYS = {"As it is": theme.ACCENT, "Changed": theme.WARNING}
_USUAL_SECONDS, _USUAL_SEEDS, _LABEL_WIDTH = 10, 8, 76


def _changes_of(world: World) -> dict[str, dict[str, str]]:
    """By heading, each change's key and its help."""
    live = (p for p in world.parameters.values() if p.effect is Effect.LIVE)
    groups: dict[str, dict[str, str]] = {"Disasters": {}, "Tools and actions": {}}
    for choice in choices_of(world):
        title = "Disasters" if choice.is_disaster else "Tools and actions"
        groups[title][choice.command] = choice.help
    groups["Parameters"] = {f"set.{p.name}": p.spec.help for p in live}
    return {title: group for title, group in groups.items() if group}


def _title(key: str) -> str:
    return label(key.partition(".")[2])


class BothWaysPanel:
    def __init__(self, game: Game) -> None:
        self._game, self._opened = game, object()
        self._key = self._search = self._metric = self._question = ""
        self._values: dict[str, Value] = {}
        self._ticks, self._seeds = 0, _USUAL_SEEDS
        self.trial: BothWays | None = None
        self._shown: tuple[object, Comparison | None] = None, None
        game.session.at_close.append(self._end)

    def _end(self) -> None:
        if trial := self.trial:
            trial.stop()
            trial.wait()

    def draw(self) -> None:
        game, world = self._game, self._game.world
        if game.in_mission:
            paragraph("In a mission the future has to be played.", theme.MUTED)
            return
        groups = _changes_of(world)
        if not (keys := [key for group in groups.values() for key in group]):
            paragraph("This world has nothing to change.", theme.MUTED)
            return
        if self._opened is not game.now.initial_view:
            self._opened, self._values = game.now.initial_view, {}
            self._ticks = max(round(_USUAL_SECONDS * game.natural_pace), 10)
            if self.trial:
                self.trial.stop()
            self.trial = None
        if self._key not in keys:
            self._key = next(iter(groups.get("Parameters", keys)))
        if self.trial:
            self._draw_result(self.trial)
        else:
            self._draw_form(groups)

    def _draw_form(self, groups: dict[str, dict[str, str]]) -> None:
        game = self._game
        paragraph(
            "Copies of the world go on from now, with a change and without it. "
            "Your game is not touched.",
            theme.MUTED,
        )
        beside("Change", _LABEL_WIDTH)
        self._choose_change(groups)
        kind, _, name = self._key.partition(".")
        if kind == "set":
            beside("To", _LABEL_WIDTH)
            value = self._values.get(name, game.now.params[name])
            if (moved := control(game.world.parameters[name], value, "##new value")) != value:
                self._values[name] = moved
        change, question = self._change()
        paragraph(question or "Choose another value than the present one.", theme.MUTED)
        beside("Ticks", _LABEL_WIDTH)
        self._ticks = slider_int("##ticks ahead", self._ticks, 10, 100_000, "%d", RATIOS)[1]
        beside("Seeds", _LABEL_WIDTH)
        self._seeds = slider_int("##seeds", self._seeds, 3, 100, "%d", RATIOS)[1]
        hint("Each seed is another run of luck. More of them narrow the interval.")
        imgui.spacing()
        imgui.begin_disabled(not question)
        if call_to_action("Try both ways", -1, is_main=True):
            self._question = question
            game.session.submit(lambda stage: self._start(stage, change))
        imgui.end_disabled()

    def _choose_change(self, groups: dict[str, dict[str, str]]) -> None:
        flags = imgui.ComboFlags_.height_large
        if not imgui.begin_combo("##change", verbatim(_title(self._key)), flags):
            return
        if imgui.is_window_appearing():
            self._search = ""
            imgui.set_keyboard_focus_here()
        self._search = text_field("##find change", "Search", self._search)
        is_entered = imgui.is_key_pressed(imgui.Key.enter)
        for title, group in groups.items():
            found = [key for key in group if self._search.casefold() in _title(key).casefold()]
            if found:
                section(title)
            for key in found:
                text = f"{verbatim(_title(key))}###try {key}"
                if imgui.selectable(text, key == self._key)[0] or is_entered:
                    self._key, is_entered = key, False
                    imgui.close_current_popup()
                hint(group[key])
        imgui.end_combo()

    def _change(self) -> tuple[Command, str]:
        """With the words for it, which are empty if it would change nothing."""
        game, (kind, _, name) = self._game, self._key.partition(".")
        if kind == "set":
            old = game.now.params[name]
            new = self._values.get(name, old)
            was, now = (f"{v:.4g}" if isinstance(v, float) else str(v).lower() for v in (old, new))
            words = f"{label(name)} at {now}, in place of {was}." * (new != old)
            return Command(0, "set", {"values": {name: new}}), words
        if kind == "action":
            return Command(0, name, {}), f"{label(name)}, once."
        x, y = game.camera.centre(game.now.space)
        click = {"name": name, "x": x, "y": y, "radius": game.radii.get(name)}
        return Command(0, "tool", click), f"{label(name)}, once, in the middle of the view."

    def _start(self, stage: Stage, change: Command) -> None:
        from ...lab.both_ways import BothWays  # noqa: PLC0415 - the game starts without the lab

        if not self.trial:
            self.trial = BothWays(stage.sim, [change], self._ticks, self._seeds)

    def _draw_result(self, trial: "BothWays") -> None:
        heading(self._question, 16)
        runs, is_running = 2 * trial.seeds, trial.is_running
        span = f"{trial.ticks:,} ticks from tick {trial.began:,}"
        meter(trial.runs_done / runs, theme.ACCENT, span, f"{trial.runs_done} of {runs} runs")
        if trial.error:
            paragraph(trial.error[:600], theme.DANGER)
        elif found := self._comparison(trial):
            self._plot(found)
            self._tell(found, is_running)
        elif is_running:
            paragraph("You can play on while they run.", theme.MUTED)
        imgui.spacing()
        if is_running:
            if imgui.button("Stop###stop trying"):
                trial.stop()
            return
        if imgui.button("Try another"):
            self.trial = None
        if button("Make the change", "In your game, now. Undo takes it back."):
            for _, name, arguments in trial.change:
                self._game.apply(name, **arguments)
            self.trial = None

    def _comparison(self, trial: "BothWays") -> "Comparison | None":
        if not (metrics := trial.metrics):
            return None
        beside("Measure", _LABEL_WIDTH)
        titles = {name: verbatim(label(name.replace(".", ": ", 1))) for name in metrics}
        self._metric = choose("##measure", self._metric, titles)
        if self._shown[0] != (asked := (trial, trial.runs_done, self._metric)):
            self._shown = asked, trial.comparison(self._metric)
        return self._shown[1]

    def _plot(self, found: "Comparison") -> None:
        flags = implot.Flags_.canvas_only | implot.Flags_.no_inputs
        height = min(max(imgui.get_content_region_avail().y - 170, 110), 260)
        if implot.begin_plot("##futures", ImVec2(-1, height), flags):
            implot.setup_axes("", "", implot.AxisFlags_.auto_fit, implot.AxisFlags_.auto_fit)
            label_ticks(found.ticks)
            for (name, code), (mean, low, high) in zip(_WAYS.items(), found.curves, strict=True):
                if found.change.n > 2:  # of two seeds, the interval would dwarf the curves
                    plot_band(name, found.ticks, low, high, code, 0.25)
                plot_line(name, found.ticks, mean, code)
            implot.end_plot()

    def _tell(self, found: "Comparison", is_running: bool) -> None:
        from ...lab.intervals import interval  # noqa: PLC0415

        lines = [*zip(_WAYS.items(), found.ends, strict=True)]
        for (name, code), one in [*lines, (("Difference", theme.TEXT), found.change)]:
            imgui.text_colored(theme.colour(code), name)
            imgui.same_line(_LABEL_WIDTH + 16)
            imgui.text(interval(one.mean, one.low, one.high) or "missing")
        paragraph(f"Means of {found.change.n} seeds at the end, with 95% intervals.", theme.MUTED)
        if not is_running:  # to judge at each new run would find effects that are not there
            heading(found.verdict, 15, theme.TEXT if found.change.excludes_zero else theme.MUTED)
