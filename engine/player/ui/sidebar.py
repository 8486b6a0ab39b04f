"""The column on the right: tools, overlays, the main parameters and a chart; or every parameter."""

from imgui_bundle import imgui

from ...ecs.params import Effect
from ...naming import label
from ..game import SELECT, Game
from . import theme
from .charts import ChartsPanel
from .legend import draw_legend
from .parameters import Parameters
from .sliders import slider_float
from .widgets import Buttons, paragraph, toggle

_MAIN_WITHOUT_A_LIST = 6


class Sidebar:
    def __init__(self, game: Game, buttons: Buttons, charts: ChartsPanel) -> None:
        self._game, self._buttons, self._charts = game, buttons, charts
        self._parameters = Parameters(game)

    def draw(self) -> None:
        if self._game.now.pending and toggle("Restart to apply", True, "#8a6420", width=-1):
            self._buttons.run("restart")
        if imgui.begin_tab_bar("sidebar"):
            for title, draw in (("Play", self._play), ("All parameters", self._all_parameters)):
                if imgui.begin_tab_item(title)[0]:
                    imgui.begin_child(title)
                    draw()
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()

    def _all_parameters(self) -> None:
        self._parameters.draw_grouped(list(self._game.world.parameters.values()))

    def _play(self) -> None:
        game, world = self._game, self._game.world
        self._tools()
        if world.overlays:
            imgui.separator_text("Overlays")
            names = (overlay.name for overlay in world.overlays)
            self._buttons.palette([(f"overlay.{n}", label(n), n in game.overlays) for n in names])
            for overlay in world.overlays:
                if overlay.name in game.overlays:
                    draw_legend(game, overlay)
        imgui.separator_text("Parameters")
        main = world.main_params or list(world.parameters)[:_MAIN_WITHOUT_A_LIST]
        self._parameters.draw(world.parameters[name] for name in main)
        if world.metrics:
            imgui.separator()
            self._charts.draw_small(min(max(imgui.get_content_region_avail().y - 2, 135), 300))

    def _tools(self) -> None:
        game, world = self._game, self._game.world
        names = [SELECT, *(tool.name for tool in world.tools)]
        self._buttons.palette([(f"tool.{name}", label(name), name == game.tool) for name in names])
        tool = game.current_tool
        paragraph(tool.help if tool else "Click to inspect; drag to pan.", theme.MUTED)
        if game.radius is not None:
            imgui.align_text_to_frame_padding()
            imgui.text("Brush radius")
            imgui.same_line(142)
            imgui.set_next_item_width(-1)
            flags = imgui.SliderFlags_.logarithmic
            moved, radius = slider_float(
                "##radius", game.radius, *game.radius_limits, "%.3g", flags
            )
            if moved:
                game.resize_brush(radius)
        own = (world.parameters[parameter.name] for parameter in (tool.parameters if tool else ()))
        imgui.push_id("tool")
        self._parameters.draw(parameter for parameter in own if parameter.effect is Effect.TOOL)
        imgui.pop_id()
        if world.buttons and imgui.collapsing_header("Actions"):
            self._buttons.palette([(f"action.{a.name}", a.title, False) for a in world.buttons])
