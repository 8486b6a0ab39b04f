"""Does the classic controller grow the populations that The Life Engine does?

    python experiments/hive/life_engine.py [CHECKOUT]

Each run is the mean population over 3,000 ticks from one ancestor on 100 × 80 squares. Given a
checkout of The Life Engine, Node runs that too. It has no seeds, so its figure varies.
"""

import argparse
import subprocess

import animalcule
from animalcule.engine.lab.intervals import mean_of

WIDTH, HEIGHT, TICKS, SEEDS = 100, 80, 3000, range(1001, 1257)

# The renderer and the controller need a browser, and no rule depends on them.
DRIVER = """
const [width, height, ticks, runs] = process.argv.slice(1).map(Number);
const Module = require("module"), load = Module._load;
class Screen { width = width; height = height; addToRender() {} renderFullGrid() {} }
Module._load = (id, ...rest) => /(Renderer|Controller)$/.test(id) ? Screen : load(id, ...rest);
const World = require("./src/Environments/WorldEnvironment");
for (let run = 0; run < runs; run++) {
    const world = new World(1);
    world.reset(false);
    let total = 0;
    for (let tick = 0; tick < ticks; tick++) { world.update(); total += world.organisms.length; }
    console.log(total / ticks);
}
"""


def ours(seed):
    sim = animalcule.load("hive/bench", seed, {"width": WIDTH, "height": HEIGHT}, threads=1)
    sim.step(TICKS)
    return sim.entity_ticks / TICKS


def theirs(checkout):
    command = ["node", "-e", DRIVER, *map(str, (WIDTH, HEIGHT, TICKS, len(SEEDS)))]
    return map(float, subprocess.check_output(command, cwd=checkout).split())


def show(title, populations):
    found = mean_of(populations)
    print(f"{title}: {found.mean:.1f} ± {found.high - found.mean:.1f}, {found.n} runs", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", nargs="?")
    checkout = parser.parse_args().checkout
    show("here", map(ours, SEEDS))
    if checkout:
        show("The Life Engine", theirs(checkout))
