"""The outline editor: draw a bot, and try it at once."""

from dataclasses import replace

import numpy as np
from imgui_bundle import ImVec2, imgui

from animalcule import Array, Creature, InputError, PanelHost, Simulation, WorldPanel
from animalcule.species import capture
from animalcule.ui import button, hint, ink, paragraph, theme

from .creatures import Bots, genome_of, shape_in
from .shapes import crossings, simplified

_BODY, _EDGE, _GUIDE = "#3f93c6", "#d8eefc", "#ffffff30"
_STARTS = {"Sphere": {"mouth": 0.0}, "Pac-Man": {"mouth": 60.0}}
_LEAST_STEP, _THUMB = 0.03, 0.3
_BOTS = Bots()


class EditorPanel(WorldPanel):
    def __init__(self) -> None:
        self.bot = Creature("arena", _STARTS["Pac-Man"], "My bot")
        self._earlier: list[Creature] = []
        self._sketch: Array | None = None
        """The corners while the button is down."""
        self._pulling, self._mirrored = False, True

    def look(self, sim: Simulation) -> Creature | None:
        row = sim["bots"].row_of(sim.selected)
        return capture(sim, row) if row >= 0 else None

    def draw(self, seen: Creature | None, game: PanelHost) -> None:
        self._sources(seen, game)
        for title, pulling in (("Draw", False), ("Pull", True)):
            if imgui.radio_button(title, self._pulling == pulling):
                self._pulling = pulling
            hint("Drag the outline like clay" if pulling else "Draw a new outline in one stroke")
            imgui.same_line()
        self._mirrored = imgui.checkbox("Mirror", self._mirrored)[1]
        hint("What you do on one side is done on the other")
        room = imgui.get_content_region_avail()
        self._canvas(max(min(room.x, room.y - 4.5 * imgui.get_frame_height(), 360), 140), game)
        imgui.set_next_item_width(-50)
        self.bot = bot = replace(self.bot, name=imgui.input_text("name", self.bot.name)[1])
        if button("Try it", "Begin the dish again, with this shape for every parent", first=True):
            game.apply("try_bot", genome=bot.genome, label=bot.label)
        if button("Place###place_design", "Then click in the dish"):
            game.take_up(bot)
        if button("Keep###keep_design", "In the bestiary, from where it can enter a contest"):
            game.keep(bot)
        if button("Save###save_design"):
            game.save_creature(bot)
        paragraph(_BOTS.describe(bot.genome), theme.MUTED)

    def _change(self, bot: Creature) -> None:
        self._earlier.append(self.bot)
        self.bot = bot

    def _sources(self, selected: Creature | None, game: PanelHost) -> None:
        for number, (title, genome) in enumerate(_STARTS.items()):
            if button(title, first=not number):
                self._change(Creature("arena", genome, self.bot.name))
        if button("Selected", enabled=bool(selected)) and selected:
            self._change(selected)
        if button("Open###open_design"):
            game.open_creature(self._change)
        if button("Undo###undo_design", enabled=bool(self._earlier)):
            self.bot = self._earlier.pop()

    def _canvas(self, size: float, game: PanelHost) -> None:
        canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
        box, radius = ImVec2(size, size), 0.42 * size
        centre = corner + box * 0.5

        def spot(point: complex) -> ImVec2:
            return centre + ImVec2(point.real, point.imag) * radius

        imgui.invisible_button("outline", box)
        if imgui.is_item_active():
            at, moved = imgui.get_mouse_pos() - centre, imgui.get_io().mouse_delta
            self._drag(complex(at.x, at.y) / radius, complex(moved.x, moved.y) / radius)
        corners = self._corners()
        if self._sketch is not None and not imgui.is_item_active():
            self._finish(corners, game)

        canvas.add_rect_filled(corner, corner + box, ink(theme.GROUND), 6)
        heights = np.arange(-1, 1, 2 / radius)
        for y, xs in zip(heights, crossings(corners, heights + 1 / radius), strict=True):
            for left, right in xs[np.isfinite(xs)].reshape(-1, 2) + 1j * y:
                canvas.add_rect_filled(spot(left), spot(right + 3j / radius), ink(_BODY))
        canvas.add_circle(centre, radius, ink(_GUIDE))
        canvas.add_line(spot(-1), spot(1), ink(_GUIDE))
        nose, port, starboard = map(spot, (1.15, 1.05 + 0.07j, 1.05 - 0.07j))
        canvas.add_triangle_filled(nose, port, starboard, ink(theme.MUTED))
        for start, end in zip(corners, np.roll(corners, 1), strict=True):
            canvas.add_line(spot(start), spot(end), ink(_EDGE), 2.5)

    def _drag(self, at: complex, moved: complex) -> None:
        if self._pulling and self._sketch is not None:
            sides = np.array([self._sketch, self._sketch.conj()])
            grips = np.exp(-(np.abs((sides - (at - moved)) / _THUMB) ** 2))
            grips[1] *= self._mirrored
            self._sketch += [moved, moved.conjugate()] @ grips / grips.sum(axis=0).clip(1)
        elif self._sketch is None:
            self._sketch = _pliable(self._corners()) if self._pulling else np.array([at])
        elif abs(at - self._sketch[-1]) > _LEAST_STEP:
            self._sketch = np.append(self._sketch, at)
        self._sketch /= np.abs(self._sketch).clip(1)

    def _corners(self) -> Array:
        if (sketch := self._sketch) is None:
            return shape_in(self.bot.genome).corners
        if self._pulling or not self._mirrored:
            return sketch
        # A stroke that keeps to one side is half an outline. Of a whole one, a half is taken.
        aside = sketch.imag * np.sign(sketch.imag.sum())
        half = np.roll(sketch, -aside.argmin()) if aside.min() < -_THUMB else sketch
        half = half[half.imag * sketch.imag.sum() >= 0]
        return np.concatenate([half, half[::-1].conj()])

    def _finish(self, corners: Array, game: PanelHost) -> None:
        self._sketch = None
        try:
            genome = _BOTS.check(genome_of(simplified(corners)))
        except InputError:
            game.say("Hold the button down, and draw round a body. It swims to the right.")
        else:
            self._change(Creature("arena", genome, self.bot.name))


def _pliable(corners: Array) -> Array:
    """With corners along its straight edges too, for them to bend at."""
    edges = zip(corners.astype(complex), np.roll(corners, -1), strict=True)
    return np.concatenate([np.linspace(a, b, int(abs(b - a) * 10) + 1, False) for a, b in edges])
