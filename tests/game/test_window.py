"""The real window under Xvfb, with real key and mouse events."""

import json

import av
import numpy as np
import pytest

import animalcule
from animalcule.engine.files.catalogue import Catalogue

NEAR_THE_MIDDLE = "min(sim['agents']['position'], key=lambda p: abs(p - (200, 140)).sum())"


def paused_hash(window):
    window.wait_for("game.session.paused")
    window.settle()
    return window.ask("sim.hash()")


@pytest.mark.parametrize("world", list(Catalogue()))
def test_a_game_played_by_hand_replays_headless(play, command, world):
    with play("play", world, "--seed", 3) as window:
        window.wait_for("sim.tick > 10")
        tools, overlays = window.ask(
            "[[p.name for p in ps] for ps in (game.world.tools, game.world.overlays)]"
        )
        for number in range(1, min(len(tools), 3) + 1):
            window.key(str(number))
            window.drag((400 + 30 * number, 300), (500, 380))
        window.choose(f"overlay.{overlays[-1]}")
        slider = window.ask(
            "next(n for n, p in game.world.parameters.items() if p.kind is float"
            " and p.effect.value == 'live')"
        )
        before = window.ask(f"sim.params[{slider!r}]")
        window.run(f"parameter {slider}")
        window.click_widget(f"##{slider}", along=0.37)
        window.key("Escape")
        assert window.ask(f"sim.params[{slider!r}]") != before

        head = window.ask("sim.tick") + 10
        window.wait_for(f"sim.tick > 1.15 * {head}")
        window.click_widget("timeline", along=0.93)
        assert head <= window.ask("sim.tick") < window.ask("game.now.span[1]")
        window.key("p", "1")
        window.click(450, 350)
        for title in window.ask("[panel.title for panel in game.world.panels]"):
            window.click_widget("panels")
            window.click_widget(title)
            assert title in window.ask("list(game.open_panels)")
        window.key("p")
        played = paused_hash(window)
        window.key("F6")
        replay = window.kept("*.replay")
        assert {"tool", "set"} <= set(window.ask("[command.name for command in sim.log]"))
        assert window.problems() == []
        assert window.quit() == 0
        assert "Traceback" not in window.log.read_text()
    done = command("run", replay, "--json")
    assert (json.loads(done.stdout)["hash"], "diverged" in done.stderr) == (played, False)


def test_a_newcomer_plays_slime_wars_and_keeps_a_video(play, command, tmp_path):
    with play(blank=False) as window:
        assert window.ask("game.now.preset") == "slime-wars"
        window.click_widget("Skip the guide")
        window.wait_for("sim.tick > 60")
        red, _, blue = np.moveaxis(
            np.asarray(window.screenshot())[50:650, 80:1200].astype(int), 2, 0
        )
        assert min((blue > red + 40).mean(), (red > blue + 80).mean()) > 0.03  # purple and orange

        window.key("F10")
        window.wait_for("game.session.recording.video.frames >= 12")
        window.key("v", "F10", "p", "F12", "F5")
        with av.open(str(window.kept("*.mp4"))) as video:
            sizes = [(frame.width, frame.height) for frame in video.decode(video=0)]
        assert set(sizes) == {(1280, 720)}
        assert len(sizes) >= 12
        assert window.kept("*.png").stat().st_size > 50_000

        seed, tick = window.ask("sim.seed, sim.tick")
        headless = animalcule.load("physarum", seed=seed)
        headless.step(tick)
        assert (
            paused_hash(window) == headless.hash() == animalcule.load(window.kept("*.world")).hash()
        )

        window.key("n")
        window.wait_for(f"sim.tick == {tick + 1}")
        window.key("F9")
        window.wait_for("game.now.initial_view.title.startswith('physarum-')")
        window.key("ctrl+z")
        window.wait_for("game.now.initial_view.title == 'Slime Wars'")
        window.key("F6")
        replay = window.kept("*.replay")
    command(
        "record", replay, "-o", "later.png", "--skip", tick, "--overlay", "ink", "--size", "640x360"
    )
    assert (tmp_path / "later.png").stat().st_size > 50_000


def test_the_camera_tools_inspector_and_presets(play):
    with play("play", "physarum", "--seed", 1, "--size", "1024x640") as window:
        window.key("p")
        before = paused_hash(window)
        spot = window.to_screen(100, 100)
        window.move(*spot)
        window.xdotool("click", "--repeat", 4, 4)
        assert window.ask("game.camera.zoom") > 2
        assert window.to_screen(100, 100) == pytest.approx(spot, abs=2)
        window.drag((300, 300), (340, 320), button=2)
        assert window.to_screen(100, 100) == pytest.approx((spot[0] + 40, spot[1] + 20), abs=2)
        window.key("f", "bracketright")
        assert window.ask("game.camera.zoom, game.radius") == [1, 12.5]

        window.click(*window.to_screen(240, 144))
        assert (
            np.hypot(
                *(np.array(window.ask("sim['agents']['position'][6000:]")) - (240, 144)).T
            ).max()
            < 14
        )
        window.key("ctrl+z")
        assert paused_hash(window) == before

        window.key("q")
        window.click(*window.to_screen(*window.ask(NEAR_THE_MIDDLE)))
        window.click_widget("##1")  # y, the second slot of the position
        window.type("77\n")
        assert window.ask("sim['agents']['position'][sim.find(sim.selected)[1], 1]") == 77
        window.click_widget("follow")
        assert window.ask("game.now.camera.y * 288") == pytest.approx(77)

        window.key("shift+p")
        window.click_widget("##agents", along=0.2)
        agents = window.ask("sim.pending['agents']")
        window.click_widget("Restart to apply")
        assert window.ask("len(sim['agents'])") == agents < 6000

        window.click_widget("panels")
        window.key("Escape")  # closes the menu, and not the panel behind it
        assert window.ask("not window.interface.popup_open and 'inspector' in game.open_panels")
        window.click_widget("files")
        window.click_widget("##title")
        window.type("prg 1\n")  # as hotkeys: play, restart, gallery
        assert window.ask("game.session.paused and 'gallery' not in game.open_panels")
        window.key("g")
        window.click_widget("physarum/prg-1")
        window.wait_for("game.now.initial_view.title == 'prg 1'")
        assert window.ask("len(sim['agents'])") == agents

        window.key("F1")
        window.click_widget(window.ask("next(w for w in widgets if w.endswith('Write a route'))"))
        window.wait_for("game.now.preset == 'foraging-network' and game.tool == 'trail'")
        window.key(*["equal"] * 5)
        window.wait_for("sim.tick > 300")
        window.key("Tab", "p")
        assert window.ask("game.session.paused, window.pointer.area") == [True, [0, 0, 1024, 640]]


def test_the_gallery_switches_between_all_worlds_in_one_small_window(play):
    with play(screen="1024x640", blank=False) as window:
        for name in reversed(list(Catalogue())):
            card = f"{name}/{Catalogue()[name].default_preset}"
            window.key("q", "g")
            window.wait_for(f"{card!r} in widgets")
            assert window.ask(f"widgets[{card!r}][3] < 640"), "it is not on the first screen"
            assert not window.ask("any(name.endswith('/bench') for name in widgets)")
            window.click_widget(card)
            window.wait_for(f"game.world.name == {name!r} and game.now.frame.tick > 5")
            window.key("v")
            window.click(400, 300)
        assert window.problems() == []
        assert window.quit() == 0
        assert "Traceback" not in window.log.read_text()
