"""Is there a setting in which the shared field pays? Prints means and 95% intervals.

    python experiments/hive/sharing.py                  # screen every setting: about 3 minutes
    python experiments/hive/sharing.py "short sight"    # test these on fresh seeds

Each setting is a change to `hive/minds`, where food limits the thinkers. So brains that gather
better, or starve less, keep more of them alive.
"""

import argparse
from functools import cache

import numpy as np
from report import difference, show

import animalcule
from animalcule.engine.lab.intervals import mean_of

TICKS, SCREENING_SEEDS, FRESH_SEEDS = 15_000, range(1, 3), range(301, 311)
LANDS = {
    "as it is": {},
    "short sight": {"look_range": 3},
    "two fast patches": {"food_patches": 2, "patch_radius": 10, "patch_speed": 0.3},
    "many small patches": {"food_patches": 30, "patch_radius": 2},
    "compass moves": {"head_first": False, "rotation": False, "food_blocks": False},
}
FIELDS = {
    "": {},
    ", slow field": {"field_leak": 0.98},
    ", near field": {"tile_size": 3, "field_radius": 8},
}
SETTINGS = {land + field: (land, field) for land in LANDS for field in FIELDS}


@cache
def thinkers(seed: int, **params: float) -> float:
    """The mean over the last third of a run."""
    sim = animalcule.load("hive/minds", seed, params, threads=1)
    sim.step(TICKS * 2 // 3)
    counts = []
    while sim.tick < TICKS:
        sim.step(100)
        counts.append(len(sim["organisms"]))
    return float(np.mean(counts))


def compare(setting: str, seeds: range) -> None:
    land, field = SETTINGS[setting]
    shared = [thinkers(seed, **LANDS[land], **FIELDS[field]) for seed in seeds]
    private = [thinkers(seed, **LANDS[land], shared_fraction=0) for seed in seeds]
    print(setting, np.round(shared), "against", np.round(private), flush=True)
    if seeds is FRESH_SEEDS:
        show("with the field", mean_of(shared))
        show("with nothing shared", mean_of(private))
        show("thinkers that sharing adds", difference(mean_of(shared), mean_of(private)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("settings", nargs="*", help="; ".join(SETTINGS))
    chosen = parser.parse_args().settings
    for name in chosen or SETTINGS:
        compare(name, FRESH_SEEDS if chosen else SCREENING_SEEDS)
