"""What to call a simulation that came from a save or a replay, whose file's name says little."""

from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..files.catalogue import Catalogue
from ..files.presets import Preset, find_preset, read_preset
from ..missions.referee import Mission


def preset_of(sim: BaseSimulation) -> Preset:
    """The one that it began as or, if that is not to be found, a bare one for its world."""
    world = sim.world
    try:
        return read_preset(find_preset(world, sim.preset or ""), Catalogue({world.name: world}))
    except InputError:
        return Preset(world.name, "", world.heading, world.description)


def title_of(sim: BaseSimulation) -> str:
    mission = sim.referee
    return mission.terms.mission if isinstance(mission, Mission) else preset_of(sim).title
