"""Legends, panels, fonts and dropped files, in one paused game of a mod's world."""

import json

import numpy as np
import pytest
from dropping import drop
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

import animalcule

MOD = """
import animalcule as ac


@ac.overlay("V", legend={"left": "#ff4040", "right": "#40ff40"})
def sides(position: ac.Read[ac.Position]):
    return ac.Discs(position, 1, ac.categories(position[:, 0] > 5, ["#ff4040", "#40ff40"]))


@ac.system(ac.Phase.RECORD)
def tell(chronicle: ac.Chronicle, clock: ac.Clock):
    if clock.tick < 0:
        chronicle.tell(clock.tick, "miracle", "Time runs backwards.")


class Rules(ac.WorldPanel):
    asked = False

    def look(self, sim):
        return self.asked

    def draw(self, seen, game):
        from imgui_bundle import imgui

        self.asked |= imgui.button("Answered" if seen else "Ask")


def place(sim: ac.Simulation):
    sim["dots"].spawn(2, position=[(2, 2), (8, 2)])


WORLD = ac.World(
    name="dots",
    space=ac.Space(10, 10),
    tables={"dots": ac.Population([ac.Position])},
    setup=[place],
    systems=[tell],
    overlays=[sides],
    panels=[ac.Panel("Rules", "mymod:Rules", "M", size=(400, 300), anchor=(1, 1))],
)
"""
RULES = "(lambda w: [*w.pos, *w.size])(imgui.internal.find_window_by_name('Rules'))"


def install_font(folder, characters):
    """One in which each character is a full square, two ems wide."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000, isTTF=True)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (2000, 800), (2000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "square"))
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "square": (2000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    folder.mkdir(parents=True)
    builder.save(folder / "a.ttf")


def longest_bright_run(image):
    rows = np.asarray(image.convert("L")) > 200
    return max(len(run) for row in rows for run in row.tobytes().split(b"\0"))


def test_everything_works_in_a_paused_game(play, tmp_path, monkeypatch):
    (mod := tmp_path / "mymod.py").write_text(MOD)
    install_font(tmp_path / "share/fonts", "世界")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    with play("play", "dots", "--mod", mod, blank=False) as window:
        window.key("p", "m")
        window.settle(6)
        window.click_widget("Ask")
        window.settle(6)
        assert "Answered" in window.ask("widgets"), "a panel's request waits for a tick"

        window.click_widget("pause on")
        assert "Miracle" in window.ask("widgets")
        window.key("Escape", "v")

        def brightness():
            screen = window.screenshot()
            return [max(screen.getpixel(window.to_screen(x, 2))) for x in (2, 8)]

        window.click_widget("legend.sides.right")
        assert brightness() == [pytest.approx(70, abs=10), 255]
        window.click_widget("legend.sides.right")
        assert brightness() == [255, 255]

        left, top, right, bottom = window.ask("widgets['##speed']")  # its handle is in the middle
        number = np.asarray(window.screenshot().crop((left + 4, top + 2, right - 4, bottom - 7)))
        assert (np.ptp(number[..., :3], axis=2) < 40).all(), "the handle is across the number"

        assert window.ask(f"{RULES}, window.pointer.area") == [
            [872, 55, 400, 609],
            [0, 0, 864, 672],
        ]
        window.drag((1000, 70), (800, 150), (628, 215))
        window.drag((892, 492), (900, 500), (950, 520))
        floating = [500, 200, 450, 321]
        assert window.ask(f"{RULES}, window.pointer.area") == [floating, [0, 0, 1280, 672]]
        window.resize(800, 500)
        x, y, across, down = window.ask(RULES)
        assert (x + across <= 800, y + down <= 452) == (True, True)
        window.resize(1280, 720)
        assert window.ask(RULES) == floating
        window.drag((600, 215), (300, 215), (100, 215))
        assert window.ask(f"{RULES}, window.pointer.area[0]") == [[82, 55, 450, 609], 540]
        kept = json.loads((window.home / "state/window.json").read_text())["panels"]["Rules"]
        assert (kept["side"], kept["width"]) == ("left", 450)
        assert not window.ask("'matplotlib' in __import__('sys').modules"), "no font is lacking yet"

        animalcule.load("dots", seed=5, mods=[mod]).save(save := tmp_path / "世界 1.world")
        assert not drop(window, "some words", ["text/plain"])
        assert drop(window, f"{save.as_uri()}\r\n")
        window.wait_for("game.now.initial_view.title == '世界 1' and sim.seed == 5")
        window.settle()
        assert longest_bright_run(window.screenshot().crop(window.ask("widgets['presets']"))) > 50
        window.key("F12")
        assert longest_bright_run(Image.open(window.kept("*.png")).crop((0, 670, 300, 720))) > 50
        assert window.problems() == []

        assert drop(window, (tmp_path / "gone.world").as_uri(), ["a", "b", "c", "text/uri-list"])
        assert ["gone.world" in problem for problem in window.problems()] == [True]
