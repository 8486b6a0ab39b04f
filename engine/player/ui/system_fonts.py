"""Lends ImGui the system's fonts, for whatever characters it has been asked for and lacks."""

import ctypes

import numpy as np
from imgui_bundle import imgui

from ...render.fonts import font_for

_lacking: dict[tuple[str, int], imgui.ImFont] = {}
_tried: set[tuple[str, int]] = set()


def note_lacking() -> None:
    """Look over the present font at its present size, once text has been laid out in it."""
    font, baked = imgui.get_font(), imgui.get_font_baked()
    if not (count := len(baked.index_advance_x)):
        return
    # ImGui keeps a width for each character that it has met, and gives one it lacks the fallback's.
    table = (ctypes.c_float * count).from_address(baked.index_advance_x.data_address())
    for code in np.flatnonzero(np.asarray(table) == baked.fallback_advance_x):
        if (key := (font.get_debug_name(), int(code))) not in _tried:
            _tried.add(key)
            if chr(code).isprintable() and not font.is_glyph_in_font(int(code)):
                _lacking[key] = font


def lend() -> None:
    """Between frames."""
    while _lacking:
        (_, code), font = _lacking.popitem()
        if not font.is_glyph_in_font(code) and (path := font_for(chr(code))):
            config = imgui.ImFontConfig()
            config.merge_mode, config.dst_font = True, font
            imgui.get_io().fonts.add_font_from_file_ttf(str(path), font.legacy_size, config)
