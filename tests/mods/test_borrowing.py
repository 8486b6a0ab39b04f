"""A mod imports a world's declarations, and places its systems among the world's."""

import contextlib
import importlib
import itertools
import random

import numpy as np
import pytest

import animalcule as ac
from animalcule import InputError
from animalcule.engine.ecs.ordering import in_order
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.mods.loader import read_mod
from animalcule.engine.mods.merging import with_mods


def names(world):
    return [system.name for system in world.schedule]


@pytest.mark.parametrize("name", list(Catalogue()))
def test_a_world_offers_all_that_it_declares(name):
    module = importlib.import_module(f"animalcule.worlds.{name}")
    world = module.WORLD
    for kind in (*world.named_data, *world.event_kinds):
        assert getattr(module, kind.__name__) is kind
        assert kind.__name__ in dir(module)
    for system in world.systems:
        assert getattr(module, system.name).function == system.function
    assert vars(module.params).keys() == world.parameters.keys()


@pytest.mark.parametrize("name", list(Catalogue()))
def test_importing_systems_and_parameters_changes_nothing(name, write, caplog):
    world = Catalogue()[name]
    live = [p.name for p in world.parameters.values() if p.effect.value == "live"]
    arguments = ", ".join(f"a{i}: params.{parameter}" for i, parameter in enumerate(live))
    body = f"from animalcule.worlds.{name} import params, {', '.join(names(world)[::-1])}\n"
    joined = with_mods(world, [read_mod(write(f"{body}@metric\ndef mine({arguments}): return 0"))])
    assert joined.schedule == with_mods(world, []).schedule
    assert joined.parameters == world.parameters
    assert not caplog.text


def test_compiled_code_reads_a_worlds_component_and_parameter(write, slime):
    body = """
        from animalcule.worlds.physarum import Colony, params
        @system(Phase.RECORD)
        def mark(colony: Read[Colony], heading: Write[Heading], pace: params.speed):
            for i in range(len(colony)):
                heading[i] = colony[i] + pace
    """
    sim = slime(write(body), speed=1.25)
    sim.step()
    np.testing.assert_array_equal(sim["agents"]["heading"], sim["agents"]["colony"] + 1.25)


def test_before_and_after_decide_what_a_system_sees(write, slime):
    body = """
        @system(Phase.MOVE, python=True, {}="walk")
        def gather(position: Write[Position]):
            position[:] = 20
    """
    for option, distance in (("before", 2), ("after", 0)):
        sim = slime(write(body.format(option)), speed=2)
        sim.step()
        np.testing.assert_allclose(np.hypot(*(sim["agents"]["position"] - 20).T), distance, 1e-3)


def blank(name, phase=ac.Phase.MOVE, **options):
    return ac.System(function=lambda: None, name=name, phase=phase, **options)


def test_a_system_goes_next_to_the_one_that_it_names():
    systems = [*map(blank, "abc"), blank("x", after="a"), blank("y", before="c")]
    systems += [blank("z", before="y"), blank("w", after="x"), blank("d")]
    assert "".join(system.name for system in in_order(systems)) == "axwbzycd"


def test_any_order_that_can_be_kept_is_kept():
    dice, refused = random.Random(1), 0
    for _ in range(150):
        systems = [
            blank(
                n, **{o: dice.choice("abcde") for o in ("before", "after") if dice.random() < 0.25}
            )
            for n in "abcde"
        ]
        pairs = [*itertools.pairwise(s.name for s in systems if not (s.before or s.after))]
        pairs += [(s.name, s.before) for s in systems if s.before]
        pairs += [(s.after, s.name) for s in systems if s.after]
        orders = itertools.permutations("abcde")
        right = [o for o in orders if all(o.index(a) < o.index(b) for a, b in pairs)]
        found = None
        with contextlib.suppress(InputError):
            found = tuple(system.name for system in in_order(systems))
        assert found in (right or [None])
        refused += not right
    assert 20 < refused < 130


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("@system(Phase.MOVE, after='wlak')\ndef f(): pass", "def f.*Did you mean 'walk'"),
        ("@system(Phase.LIVE, after='walk')\ndef f(): pass", "def f.*walk runs in Phase.MOVE"),
        ("@system(Phase.MOVE, after='walk', before='walk')\ndef f(): pass", "def f.*a circle"),
        ("@system(Phase.MOVE, after=['walk'])\ndef f(): pass", "one system's name"),
        ("from animalcule.worlds.physarum import Trial", "Did you mean 'Trail'"),
        ("ac.worlds.physarum.params.sped", "Did you mean 'speed'"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, slime, body, advice):
    with pytest.raises(InputError, match=f"(?s)line [67].*{advice}"):
        slime(write(body))
