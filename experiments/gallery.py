"""Render the picture beside each preset, the README's gallery and, under Xvfb, the window.

python experiments/gallery.py [WORLD ...]
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import read_preset
from animalcule.engine.render.studio import THUMBNAIL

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

worlds = Catalogue()
PICTURES.mkdir(exist_ok=True)
for world in (worlds[name] for name in sys.argv[1:] or worlds):
    for path in sorted(world.presets.glob("*.toml")):
        view, target = read_preset(path, worlds).view, f"{world.name}/{path.stem}"
        sim = animalcule.load(target, seed=1)
        sim.step(view.portrait_tick)
        picture = sim.image((1280, 720), view.overlays, view.zoom)
        picture.resize(THUMBNAIL, Image.Resampling.LANCZOS).save(
            path.with_suffix(".jpg"), quality=82
        )
        if target in FEATURED:
            picture.save(PICTURES / f"{world.name}-{path.stem}.jpg", quality=80)
        print(target, flush=True)

if "hive" in (sys.argv[1:] or worlds):
    with (
        tempfile.TemporaryDirectory() as home,
        Window(home, "play", "hive/cultures", "--seed", 1) as window,
    ):
        window.wait_for("sim.tick > 900")
        window.key("c")
        window.xdotool("click", "--repeat", 5, 4)
        window.move(700, 715)
        window.screenshot().save(PICTURES / "window.jpg", quality=85)
