"""What the window draws on the world: the brush, and in a replay the strokes as they are made."""

from imgui_bundle import ImVec2, imgui

from ..game import Game
from ..pointer import Pointer
from . import theme
from .tool_icons import icon_of
from .widgets import centred, corners_of, font

_STROKE_SECONDS = 2


def draw_marks(game: Game, pointer: Pointer, is_over_world: bool) -> None:
    canvas, area, now = imgui.get_background_draw_list(), pointer.area, game.now
    canvas.push_clip_rect(*corners_of(area))
    if (tool := game.current_tool) and game.radius and pointer.is_inside and is_over_world:
        colour = theme.DANGER if tool.disaster else "#ffffffc0"
        _ring(ImVec2(pointer.x, pointer.y), game.radius / pointer.view.pixel, colour)
    since = now.frame.tick - _STROKE_SECONDS * game.natural_pace
    tools = {tool.name: tool for tool in now.world.tools}
    for stroke in (command.arguments for command in now.strokes if command.tick >= since):
        at = ImVec2(*pointer.to_screen(float(stroke["x"]), float(stroke["y"])))
        if last := stroke.get("last"):
            start = at + ImVec2(last[0] - stroke["x"], last[1] - stroke["y"]) / pointer.view.pixel
            canvas.add_line(start, at, theme.ink(theme.WARNING), 2)
        elif tool := tools.get(stroke["name"]):
            canvas.add_circle_filled(at, 14, theme.ink(f"{theme.GROUND}c0"))
            _ring(at, 14, theme.WARNING)
            with font(16):
                centred(icon_of(tool), at, theme.WARNING, canvas)
    canvas.pop_clip_rect()


def _ring(centre: ImVec2, radius: float, colour: str) -> None:
    canvas = imgui.get_background_draw_list()
    canvas.add_circle(centre, radius, theme.ink("#00000080"), thickness=3)
    canvas.add_circle(centre, radius, theme.ink(colour), thickness=1.4)
