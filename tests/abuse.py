"""Rough treatment for any world. The tests use a few seeds, and experiments/abuse.py many."""

import contextlib

import numpy as np

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.params import Effect
from animalcule.engine.ecs.validation import validate


def use_every_tool(sim, apply, rng):
    """Stroke with each tool and either button, in the world or just outside. Yields after each."""
    space = sim.space
    for tool in sim.world.tools:
        for erase in (False, True):
            x = space.left + rng.uniform(-0.1, 1.1) * space.width
            y = space.top + rng.uniform(-0.1, 1.1) * space.height
            for last in (None, (x - space.width / 30, y)):
                with contextlib.suppress(InputError):  # a tool may refuse a spot
                    apply("tool", {"name": tool.name, "x": x, "y": y, "last": last, "erase": erase})
        yield


def extreme(parameter, rng):
    if parameter.choices:
        return str(rng.choice(list(parameter.choices)))
    if parameter.kind in (bool, str):
        return bool(rng.integers(2)) if parameter.kind is bool else parameter.default
    # The top of a size or a head count only makes a test slow.
    sizing = parameter.effect is not Effect.LIVE and parameter.spec.high > 200
    return parameter.spec.low if sizing or rng.integers(2) else parameter.spec.high


def play_wildly(target, seed, folder, rounds=4):
    """Returns the log. Any failure raises, with the parameters in a note."""
    rng, sim = np.random.default_rng(seed), animalcule.load(target, seed=seed)
    parameters, log, changed = list(sim.world.parameters.values()), [], {}
    try:
        for _ in range(rounds):
            chosen = rng.choice(parameters, max(4, len(parameters) // 5), replace=False)
            changed |= {parameter.name: extreme(parameter, rng) for parameter in chosen}
            sim.set(**changed)
            if rng.integers(2):
                with contextlib.suppress(InputError):  # settings may contradict each other
                    sim.restart()
            _meddle(sim, rng)
            sim.save(folder / "wild.world")
            loaded, log = animalcule.load(folder / "wild.world"), log + sim.log
            for each in (sim, loaded):
                each.step(2)
            assert loaded.hash() == sim.hash()
            assert not np.isinf(list(sim.metrics().values())).any()
            sim = loaded
    except Exception as error:
        error.add_note(f"{target}, seed {seed}, with {changed}")
        raise
    return log


def _meddle(sim, rng):
    for _ in use_every_tool(sim, lambda name, given: sim.apply(name, **given), rng):
        table = list(sim.tables.values())[rng.integers(len(sim.tables))]
        sim.apply("select", entity=int(rng.choice(table["id"])) if len(table) else -1)
        sim.apply("hold", forward=rng.integers(-1, 2), turn=rng.integers(-1, 2), action=True)
        with contextlib.suppress(InputError):
            value = rng.choice([-1, 0, 0.5, 7, 300])
            sim.apply("edit", entity=sim.selected, component=rng.choice(list(table)), value=value)
        for action in rng.permutation(sim.world.buttons)[:1]:
            with contextlib.suppress(InputError):
                sim.apply(action.name)
        sim.step(2)
        validate(sim)
