"""Gives a running world another set of mods."""

from collections.abc import Sequence

from ..loading.opening import catalogue_with
from ..loading.simulation import Simulation
from ..mods.blame import ModError, blaming_any
from ..mods.manifest import ModFile
from ..mods.merging import set_up_new_mods, with_mods
from .stage import Stage


def swap_mods(stage: Stage, mods: Sequence[ModFile]) -> None:
    """On any failure it raises, and leaves the world as it was."""
    old, worlds = stage.sim.world, catalogue_with(mods)
    if old.name not in worlds:
        owner = next(iter(old.mods))
        raise ModError(owner, f"mod {owner} no longer defines this world, {old.name}.")
    with blaming_any(mods):
        new = with_mods(worlds[old.name], (mod for mod in mods if mod.is_for(old.name)))
        if new.mods == old.mods:
            return

        def prepare(sim: Simulation) -> None:
            # An edited default is meant to be seen, unless the player has moved its slider.
            shared = new.parameters.keys() & old.parameters.keys()
            untouched = (n for n in shared if sim.params[n] == old.parameters[n].default)
            sim.set(**{n: new.parameters[n].default for n in untouched if n not in sim.pending})
            set_up_new_mods(sim, mods, old.mods)
            sim.metrics()

        stage.change_recipe(new, prepare)
