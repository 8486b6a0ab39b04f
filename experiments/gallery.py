"""Render the picture beside each preset, and the README's gallery.

python experiments/gallery.py [WORLD ...]
"""

import sys
from pathlib import Path

from PIL import Image

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import read_preset
from animalcule.engine.render.studio import THUMBNAIL

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
FEATURED = {"physarum/million", "hive/cultures"}
"""Shown in the README, as each world's default is."""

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
        if path.stem == world.default_preset or target in FEATURED:
            picture.save(PICTURES / f"{world.name}-{path.stem}.jpg", quality=80)
        print(target, flush=True)
