"""Make the README's moving picture, by playing the real game under Xvfb with a real mouse.

    python experiments/trailer.py

The world is stepped from one frame to the next, so a slow computer will do.
"""

import io
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import animalcule
from animalcule.worlds.agents.rules.genes import Diet, diet_of

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from window import Window  # noqa: E402

SIZE, FRAME_MILLISECONDS, MOST_BYTES = (800, 450), 100, 2_400_000
ARROW = np.array([(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)])
"""A screenshot has no pointer."""


class Player:
    def __init__(self, window):
        self.window, self.frames = window, []
        window.ask(
            "setattr(window.interface._timeline, 'speed_text', str)"
        )  # it is not in real time

    def open(self, target, ticks=0, seed=1):
        self.window.ask(f"game.open(type(game.now.initial_view.request)({target!r}, {seed}))")
        self.window.wait_for(f"game.now.initial_view.request.target == {target!r}")
        self.step(ticks)

    def step(self, ticks):
        session = "vars(game.session).update(pace=1e-6, paused=False, _owed_ticks={})"
        self.window.ask(f"game.session.submit(lambda _: {session.format(ticks)})")
        self.window.wait_for("idle() and not game.session._owed_ticks")

    def watch(self, frames, ticks, way=()):
        """With the pointer going along a `way`, if there is one."""
        for number in range(frames):
            if len(way):
                self.window.move(*way[number])
            self.step(ticks)
            self.shoot()

    def shoot(self, times=1):
        self.window.ask("[setattr(item, 'left', 5) for item in window.interface.news.items[-1:]]")
        picture, at = (
            self.window.screenshot(),
            self.window.ask("window.pointer.x, window.pointer.y"),
        )
        ImageDraw.Draw(picture).polygon([*map(tuple, ARROW + at)], "white", "black")
        self.frames += [picture.resize(SIZE, Image.Resampling.LANCZOS)] * times


def cut_and_stir_the_slime(player):
    window = player.window
    player.step(400)
    window.key("3")
    along = np.linspace(0, 1, 13)
    way = np.stack([230 + 600 * along, 270 - 90 * np.sin(6 * along)], axis=1)
    window.move(*way[0])
    window.xdotool("mousedown", 1)
    player.watch(len(way), 2, way)
    window.xdotool("mouseup", 1)
    window.click_widget("disasters")
    player.shoot(6)
    window.click_widget("tool.whirlpool")
    window.move(520, 260)
    window.settle(20)
    window.click(520, 260)
    player.watch(16, 6)


def swiftest_hunter(target):
    """Of those near the middle, the place of the one that will go furthest."""
    sim = animalcule.load(target)
    agents, middle = sim["agents"], (sim.space.width / 2, sim.space.height / 2)
    hunts = diet_of(agents["genes"]) == Diet.CARNIVORE
    began = dict(zip(agents["id"][hunts], agents["position"][hunts].tolist(), strict=True))
    sim.step(75)
    ways = [
        (math.dist(began[one], place), began[one])
        for one, place in zip(agents["id"], agents["position"], strict=True)
        if one in began and math.dist(began[one], middle) < sim.space.height / 6
    ]
    return max(ways)[1]


def meet_an_agent(player):
    window, target = player.window, "agents/arms-race-evolved"
    player.open(target, seed=None)
    window.click(*window.to_screen(*swiftest_hunter(target)))
    window.ask("setattr(game, 'following', True)")
    window.move(200, 420)
    for _ in range(6):
        window.xdotool("click", 4)
        player.watch(1, 3)
    player.watch(19, 3)


def win_a_mission(player):
    window = player.window

    def lead(x, y):
        window.click(*window.to_screen(x, y))
        while window.ask("sim['bots']['steered'].any() and game.in_mission"):
            player.watch(1, 10)

    player.open("arena/missions/first-hatch")
    player.shoot(6)
    lead(-0.5, 0)
    lead(0.6, 0)
    window.xdotool("keydown", "s")
    player.watch(5, 9)
    window.xdotool("keyup", "s")
    lead(0, -0.2)
    while window.ask("game.in_mission"):
        player.watch(1, 10)
    assert window.ask("sim.mission.verdict") == "won"
    window.move(900, 220)
    window.settle(40)
    player.shoot(18)


def encoded(frames):
    for quality in range(60, 0, -10):
        file = io.BytesIO()
        options = {"append_images": frames[1:], "duration": FRAME_MILLISECONDS, "quality": quality}
        frames[0].save(file, "webp", save_all=True, **options)
        if file.tell() <= MOST_BYTES:
            return file.getvalue()
    sys.exit("The film is too long for its size.")


if __name__ == "__main__":
    arguments = "play", "physarum", "--seed", 1, "--size", "1024x576"
    with (
        tempfile.TemporaryDirectory() as home,
        Window(home, *arguments, screen="1024x576") as window,
    ):
        player = Player(window)
        for scene in (cut_and_stir_the_slime, meet_an_agent, win_a_mission):
            scene(player)
    (ROOT / "docs/pictures/playing.webp").write_bytes(encoded(player.frames))
