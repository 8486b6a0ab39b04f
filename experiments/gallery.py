"""Render the pictures of presets, examples and missions, the README's and, under Xvfb, the window.

python experiments/gallery.py [WORLD[/PRESET] | examples[/NAME] | missions | window ...]

An example opens in the preset examples/NAME.toml if there is one, whose [view] can give the
overlays, the zoom and the portrait_tick.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

from PIL import Image

import animalcule
from animalcule.engine.film.following import centre_of
from animalcule.engine.film.offscreen import THUMBNAIL, render_frame
from animalcule.engine.loading.targets import open_with_needed_mods
from animalcule.engine.mods.discovery import example_mods
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose, with_overlays
from animalcule.presets import PRESETS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from window import Window

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
FEATURED = (
    "physarum/slime-wars",
    "physarum/million",
    "hive/cultures",
    "arena/pac-man",
    "agents/arms-race-evolved",
    "machines/loop",
)
"""Shown in the README."""


def lay_out_bench(sim):
    """The workbench opens empty, so its picture shows what the Stamp tool has to offer."""
    for blueprint, x, y in (
        ("loop", 19, 10.5),
        ("lattice", 29, 10.5),
        ("dart", 19, 17),
        ("seeker", 29, 17),
    ):
        sim.set(blueprint=blueprint)
        sim.apply("tool", name="stamp", x=x, y=y)


def take_picture(target, beside):
    opened = open_with_needed_mods(target, 1, {}, [], None, require_mods=True)
    sim, view, zoom = opened.sim, opened.view, opened.view.zoom
    if target == "machines/workbench":
        lay_out_bench(sim)
        zoom = 2
    sim.step(view.portrait_tick)
    picture = sim.image((1280, 720), view.overlays, zoom)
    picture.resize(THUMBNAIL, Image.Resampling.LANCZOS).save(beside.with_suffix(".jpg"), quality=82)
    if target in FEATURED:
        picture.save(PICTURES / f"{target.replace('/', '-')}.jpg", quality=80)
    print(target, flush=True)


def take_mission_picture(target, path):
    """Of the end of its solution; or of its start, if that is a close view that stays behind."""
    view = open_with_needed_mods(target, None, {}, [], None, require_mods=True).view
    sim = animalcule.load(path.with_suffix(".replay"))
    sim.step(sim.script.end - sim.tick if view.zoom < 1.5 or view.follow else 1)
    camera, size = Camera(zoom=view.zoom), (1280, 720)
    if view.follow and (place := centre_of(sim, sim.selected)):
        camera, sim.selected = camera.centred(sim.space, *place), -1
    with sim.in_control():
        frame = compose(sim, camera, size, with_overlays(sim.world, view.overlays))
    picture = Image.fromarray(render_frame(frame, size)[..., :3])
    picture.resize(THUMBNAIL, Image.Resampling.LANCZOS).save(path.with_suffix(".jpg"), quality=82)
    print(target, flush=True)


parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
parser.add_argument("names", nargs="*")
names = parser.parse_args().names
files = {f"{path.parent.name}/{path.stem}": path for path in sorted(PRESETS.glob("*/*.toml"))}
files |= {name: source.path for name, source in example_mods().items()}
wanted = set(names) or {target.partition("/")[0] for target in files}
PICTURES.mkdir(exist_ok=True)
for target, path in files.items():
    if wanted & {target, target.partition("/")[0]}:
        take_picture(target, path)

for path in sorted(PRESETS.glob("*/missions/*.toml")):
    if wanted & {"missions", target := f"{path.parts[-3]}/missions/{path.stem}", path.parts[-3]}:
        take_mission_picture(target, path)

if wanted & {"hive", "window"}:
    with (
        tempfile.TemporaryDirectory() as home,
        Window(home, "play", "hive/cultures", "--seed", 1) as window,
    ):
        window.wait_for("sim.tick > 900")
        window.key("p", "shift+n")
        window.wait_for("game.session.paused")
        places, (width, height) = window.ask("sim['organisms']['position'][:80], sim.space[:2]")
        nearest = min(places, key=lambda place: math.dist(place, (width / 2, height / 2)))
        window.ask("setattr(window.interface._timeline, 'speed_text', str)")
        window.key("q")
        window.click(*window.to_screen(*nearest))
        window.key("l")
        window.move(700, 719)
        window.wait_for("not game.flight")
        window.screenshot().save(PICTURES / "window.jpg", quality=85)
