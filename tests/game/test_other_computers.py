"""The real window on a dense screen and with other countries' keyboards."""

import signal
import subprocess

import numpy as np
import pytest
from PIL import Image


def test_a_screen_of_twice_the_density(play):
    arguments = "play", "physarum/sparse-scouts", "--seed", 1
    with play(*arguments, screen="1800x1100", density=2, blank=False) as window:
        assert window.ask("window.size, window.get_framebuffer_size()") == [
            [900, 550],
            [1800, 1100],
        ]
        window.click_widget("pause")
        assert window.ask("game.session.paused")
        agents, spot = window.ask("len(sim['agents'])"), (100, 60)
        window.click(*window.to_screen(*spot))
        added = window.ask(f"sim['agents']['position'][{agents}:]")
        assert np.mean(added, axis=0) == pytest.approx(spot, abs=3)

        window.key("q")
        window.click(*window.to_screen(*added[0]))
        window.key("Escape")
        x, y = window.to_screen(*window.ask("sim['agents']['position'][sim.find(sim.selected)[1]]"))
        ring = [(2 * x + 28 * np.cos(a), 2 * y + 28 * np.sin(a)) for a in range(6)]
        screen = window.screenshot()
        assert all(min(screen.getpixel((int(x), int(y)))) > 200 for x, y in ring)

        window.key("F12")
        assert Image.open(window.kept("*.png")).size == (1280, 720)

        assert window.ask("window._minimum_size") == [1600, 1000]
        window.ask("setattr(game, 'wanted_size', (850, 520))")  # as a game that is continued does
        window.settle()
        assert window.ask("window.size") == [850, 520]
        for fullscreen in (True, False):
            window.key("ctrl+f")
            window.xdotool("search", "--name", "Animalcule", "windowfocus")
            assert window.ask("window.fullscreen") == fullscreen
        assert window.ask("window.size, window.vsync") == [[850, 520], False]


def test_keys_work_on_german_french_russian_and_arabic_keyboards(play):
    with play("play", "physarum/sparse-scouts") as window:

        def press(layout, *places):
            """By X11's number for each key's place."""
            subprocess.run(["setxkbmap", layout], env=window.env, check=True)
            window.xdotool("keydown", *places, "keyup", *reversed(places))

        shift, alt_gr, radius = 50, 108, window.ask("game.radius")
        press("de", shift, 19)  # =
        press("de", 35)  # +
        assert window.ask("game.speed") == 4
        press("de", alt_gr, 18)  # ]
        assert window.ask("game.radius") > radius
        press("fr", shift, 11)  # 2
        assert window.ask("game.tool == game.world.tools[1].name")
        press("ru", 33)  # where P would be
        assert window.ask("game.session.paused")

        press("ru", 37, 32)  # Ctrl+O
        press("ru", 33)
        press("fr", 11)
        press("ara", 56)  # one key for two letters
        press("de", 21)  # a dead accent
        window.xdotool("key", 38)
        assert window.ask("window.interface._files._name") == "зéلاá"
        window.xdotool("key", 21, 44)  # no one character has it on a j
        assert window.ask("window.interface._files._name") == "зéلاáj\u0301"
        window.key("Escape")
        assert window.ask("game.file_question") is None

        window.game.send_signal(signal.SIGINT)
        assert window.game.wait(60) == 130
