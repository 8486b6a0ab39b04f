"""Creatures' portraits in a panel. Each is painted once, and kept as a texture."""

import time
from typing import Any

import arcade
from imgui_bundle import ImVec2, imgui

from ...ecs.creatures import Genome
from ...ecs.world import World
from ...render.portraits import portrait
from . import theme
from .widgets import elapsed

_MOST_KEPT = 400
_LEAST_SECONDS, _SHARE = 0.008, 0.25
"""The time for painting in one layout. Flat out there are few layouts, so each has more."""
_textures: dict[tuple[int, ...], tuple[Any, ...]] = {}
"""The least recently used first. Each holds on to the objects whose ids are its key."""
_deadlines: dict[int, float] = {}


def show_portrait(
    world: World, genome: Genome | None, size: float, parent: Genome | None = None, rim: str = ""
) -> None:
    """As an item, on a tile. Pass the very same genome in every frame: it is known by identity."""
    corner = imgui.get_cursor_screen_pos()
    imgui.dummy(ImVec2(size, size))
    if imgui.is_item_visible():
        paint_portrait(world, genome, corner, size, parent, rim)


def paint_portrait(
    world: World,
    genome: Genome | None,
    corner: ImVec2,
    size: float,
    parent: Genome | None = None,
    rim: str = "",
) -> None:
    """Likewise, but anywhere in the window. Without a genome the tile is empty."""
    canvas, rounding = imgui.get_window_draw_list(), min(size / 6, 8)
    corner = ImVec2(round(corner.x), round(corner.y))
    far = corner + ImVec2(size, size)
    canvas.add_rect_filled(corner, far, theme.ink("#0b0e14"), rounding)
    pixels = round(size * imgui.get_io().display_framebuffer_scale.x)
    if genome is not None and (texture := _texture(world, genome, parent, pixels)):
        canvas.add_image(imgui.ImTextureRef(texture.glo.value), corner, far)
    canvas.add_rect(corner, far, theme.ink(rim or theme.FIELD), rounding=rounding, thickness=1.5)


def _texture(world: World, genome: Genome, parent: Genome | None, pixels: int) -> Any:
    """None if this frame has no time left to paint it."""
    key = id(world.creatures), id(genome), id(parent), pixels
    if (kept := _textures.pop(key, None)) is None:
        if (frame := imgui.get_frame_count()) not in _deadlines:
            _deadlines.clear()
            _deadlines[frame] = time.perf_counter() + max(_SHARE * elapsed(), _LEAST_SECONDS)
        elif time.perf_counter() > _deadlines[frame]:
            return None
        image = portrait(world, genome, pixels, parent)
        texture = arcade.get_window().ctx.texture(image.size, data=image.tobytes())
        kept = texture, world.creatures, genome, parent
        if len(_textures) >= _MOST_KEPT:
            _textures.pop(next(iter(_textures)))[0].delete()
    _textures[key] = kept
    return kept[0]
