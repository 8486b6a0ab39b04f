"""Make each mission's winning replay again, as is needed after a change to a model.

    python experiments/missions.py [WORLD or TARGET ...]

The mission `WORLD/missions/some-name` is played by `some_name(sim)` in `WORLD/solutions.py`, beside
this file. It gives a player's commands, by `sim.apply`, and steps as far as it needs to.
"""

import argparse
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.replays import write_replay
from animalcule.engine.files.saving import replay_of
from animalcule.engine.missions.files import mission_paths


def finish(sim):
    while sim.mission.verdict == "open":
        sim.step()
    return sim.mission.state


def main(wanted):
    faults = 0
    for world in Catalogue().working():
        for target, path in mission_paths(world).items():
            if wanted and not {world.name, target} & set(wanted):
                continue
            solutions = runpy.run_path(Path(__file__).parent / world.name / "solutions.py")
            solutions[path.stem.replace("-", "_")](sim := animalcule.load(target))
            played, idle = finish(sim), finish(animalcule.load(target))
            for name, state in (("played", played), ("idle", idle)):
                readings = "; ".join(goal.reading for goal in state.goals)
                print(f"{target}, {name}: {state.verdict} at tick {state.ended:,}. {readings}")
            if (played.verdict, idle.verdict) == ("won", "lost"):
                write_replay(replace(replay_of(sim), last=None), path.with_suffix(".replay"))
            else:
                faults += 1
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="WORLD or TARGET")
    count = main(parser.parse_args().names)
    sys.exit(f"{count} missions are not sound." if count else 0)
