"""Does the classic controller behave as The Life Engine does?

    python experiments/hive/life_engine.py [CHECKOUT]

Each run is the mean population over 3,000 ticks from one ancestor on 100 × 80 squares. Given a
checkout of The Life Engine, Node runs that too. It has no seeds, so its figure varies. Both then
run the computer that comes with it, and are compared organism by organism.
"""

import argparse
import json
import subprocess
from pathlib import Path

import animalcule
from animalcule.engine.lab.intervals import mean_of

WIDTH, HEIGHT, TICKS, SEEDS = 100, 80, 3000, range(1001, 1257)
COMPUTER, COMPUTER_TICKS = "dist/assets/worlds/compV2_fixed_labeled_fibofancy.json", 100

# The renderer and the controller need a browser, and no rule depends on them.
HEADLESS = f"""
const Module = require("module"), load = Module._load;
class Screen {{
    width = {WIDTH}; height = {HEIGHT}; addToRender() {{}} renderFullGrid() {{}} fillShape() {{}}
}}
Module._load = (id, ...rest) => /(Renderer|Controller)$/.test(id) ? Screen : load(id, ...rest);
const World = require("./src/Environments/WorldEnvironment");
"""
POPULATIONS = """
const [ticks, runs] = process.argv.slice(1).map(Number);
for (let run = 0; run < runs; run++) {
    const world = new World(1);
    world.reset(false);
    let total = 0;
    for (let tick = 0; tick < ticks; tick++) { world.update(); total += world.organisms.length; }
    console.log(total / ticks);
}
"""
PLACES = """
const [file, ticks] = process.argv.slice(1), world = new World(1);
const show = () => console.log(JSON.stringify(world.organisms.map(one => [one.c, one.r])));
globalThis.$ = () => ({is: () => true});  // the page's box that takes a file's controls
world.loadRaw(require("./" + file));
show();
for (let tick = 0; tick < ticks; tick++) world.update();
show();
"""


def ours(seed):
    sim = animalcule.load("hive/bench", seed, {"width": WIDTH, "height": HEIGHT}, threads=1)
    sim.step(TICKS)
    return sim.entity_ticks / TICKS


def theirs(checkout, script, *arguments):
    command = ["node", "-e", HEADLESS + script, *map(str, arguments)]
    return map(json.loads, subprocess.check_output(command, cwd=checkout).splitlines())


def show(title, populations):
    found = mean_of(populations)
    print(f"{title}: {found.mean:.1f} ± {found.high - found.mean:.1f}, {found.n} runs", flush=True)


def compare_computers(checkout):
    before, after = theirs(checkout, PLACES, COMPUTER, COMPUTER_TICKS)
    sim = animalcule.load(checkout / COMPUTER, 1, threads=1)
    sim.step(COMPUTER_TICKS)
    moved = sum(old != new for old, new in zip(before, after, strict=True))
    here = sim["organisms"]["origin"].tolist()
    same = sum(one == other for one, other in zip(here, after, strict=True))
    print(f"Of the computer's {len(after)}, {moved} moved there, and {same} are placed alike here")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", nargs="?", type=Path)
    checkout = parser.parse_args().checkout
    show("here", map(ours, SEEDS))
    if checkout:
        show("The Life Engine", theirs(checkout, POPULATIONS, TICKS, len(SEEDS)))
        compare_computers(checkout)
