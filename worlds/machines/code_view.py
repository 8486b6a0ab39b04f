"""Cell code on screen, for the editor and the token panel."""

from collections.abc import Collection

from imgui_bundle import ImVec2, imgui

from animalcule.ui import monospace, theme

_KEYWORD = "#c792ff"


def show_listing(text: str) -> None:
    imgui.begin_child("listing", ImVec2(0, 0), 0, imgui.WindowFlags_.horizontal_scrollbar)
    imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 1))
    with monospace():
        for number, line in enumerate(text.split("\n"), 1):
            word, space, rest = line.lstrip().partition(" ")
            indent = line[: len(line) - len(line.lstrip())]
            colour = _KEYWORD if word in ("if", "else", "endif") else theme.ACCENT
            imgui.text_disabled(f"{number:2} {indent}")
            imgui.same_line(spacing=0)
            imgui.text_colored(theme.colour(colour), word + space)
            imgui.same_line(spacing=0)
            imgui.text_unformatted(rest)
    imgui.pop_style_var()
    imgui.end_child()


def edit_code(text: str, faulty: Collection[int], height: float) -> str:
    """A text box with line numbers, and a red band across each faulty line."""
    with monospace():
        line, padding = imgui.get_text_line_height(), imgui.get_style().frame_padding
        lines = text.split("\n")
        imgui.begin_child("code", ImVec2(0, height), 0, imgui.WindowFlags_.horizontal_scrollbar)
        corner, gutter = imgui.get_cursor_screen_pos(), imgui.calc_text_size("000").x
        # The box is as large as its text, so that the numbers scroll with it.
        room = imgui.get_content_region_avail()
        width = max(room.x - gutter, imgui.calc_text_size(text).x + 4 * padding.x)
        size = ImVec2(width, max(room.y, line * (len(lines) + 1) + 2 * padding.y))
        canvas = imgui.get_window_draw_list()
        canvas.add_rect_filled(
            corner, corner + size + ImVec2(gutter, 0), theme.ink(theme.GROUND), 4
        )
        for number in range(1, len(lines) + 1):
            start = ImVec2(corner.x, corner.y + padding.y + line * (number - 1))
            if number in faulty:
                band = start + ImVec2(gutter + width, line)
                canvas.add_rect_filled(start, band, theme.ink(f"{theme.DANGER}50"))
            canvas.add_text(start, theme.ink(theme.MUTED), f"{number:3}")
        imgui.set_cursor_screen_pos(corner + ImVec2(gutter, 0))
        imgui.push_style_color(imgui.Col_.frame_bg, 0)
        carets: list[int] = []

        def note_caret(data: imgui.InputTextCallbackData) -> int:
            carets.append(data.cursor_pos)
            return 0

        always = imgui.InputTextFlags_.callback_always
        _, text = imgui.input_text_multiline("##code", text, size, always, note_caret)
        if carets:
            _scroll_to(text.encode()[: carets[-1]].decode(errors="ignore"), gutter)
        imgui.pop_style_color()
        imgui.end_child()
    return text


def _scroll_to(before: str, gutter: float) -> None:
    """Bring the caret, which follows this text, into view whenever it has moved."""
    kept, key = imgui.get_state_storage(), imgui.get_id("caret")
    if kept.get_int(key) != len(before):
        kept.set_int(key, len(before))
        lines, room = before.split("\n"), imgui.get_window_size()
        x, y = imgui.calc_text_size(lines[-1]).x, (len(lines) - 1) * imgui.get_text_line_height()
        imgui.set_scroll_x(min(max(imgui.get_scroll_x(), x + 3 * gutter - room.x), x))
        imgui.set_scroll_y(min(max(imgui.get_scroll_y(), y + 2 * gutter - room.y), y))
