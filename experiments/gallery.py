"""Render the picture beside each preset, the README's gallery and, under Xvfb, the window.

python experiments/gallery.py [WORLD | WORLD/PRESET ...]
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import read_preset
from animalcule.engine.film.offscreen import THUMBNAIL

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from window import Window

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
FEATURED = (
    "physarum/slime-wars",
    "physarum/million",
    "hive/cultures",
    "arena/pac-man",
    "agents/predators",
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


worlds = Catalogue()
wanted = set(sys.argv[1:] or worlds)
PICTURES.mkdir(exist_ok=True)
for world in (worlds[name] for name in sorted({name.partition("/")[0] for name in wanted})):
    for path in sorted(world.presets.glob("*.toml")):
        view, target = read_preset(path, worlds).view, f"{world.name}/{path.stem}"
        if not wanted & {world.name, target}:
            continue
        sim, zoom = animalcule.load(target, seed=1), view.zoom
        if target == "machines/workbench":
            lay_out_bench(sim)
            zoom = 2
        sim.step(view.portrait_tick)
        picture = sim.image((1280, 720), view.overlays, zoom)
        picture.resize(THUMBNAIL, Image.Resampling.LANCZOS).save(
            path.with_suffix(".jpg"), quality=82
        )
        if target in FEATURED:
            picture.save(PICTURES / f"{world.name}-{path.stem}.jpg", quality=80)
        print(target, flush=True)

if "hive" in wanted:
    with (
        tempfile.TemporaryDirectory() as home,
        Window(home, "play", "hive/cultures", "--seed", 1) as window,
    ):
        window.wait_for("sim.tick > 900")
        window.key("c")
        window.xdotool("click", "--repeat", 5, 4)
        window.move(700, 715)
        window.screenshot().save(PICTURES / "window.jpg", quality=85)
