"""Equal hashes mean equal futures, however the state was reached."""

import contextlib
import pickle

import meddler
import numpy as np
import pond
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.params import Effect
from animalcule.engine.player.history import History
from animalcule.presets import GALLERY_ORDER


def random_move(sim, rng):
    """A command or a few ticks, as data."""
    world, space = sim.world, sim.space
    ids = meddler.main_table(sim)["id"]
    entity = int(rng.choice(ids)) if len(ids) else -1
    numbers = [p for p in world.parameters.values() if p.kind is float and p.effect is Effect.LIVE]
    parameter, x, y = rng.choice(numbers), *rng.random(2)
    value = np.clip(
        parameter.default * rng.uniform(0.5, 1.5), parameter.spec.low, parameter.spec.high
    )
    place = {"x": space.left + x * space.width, "y": space.top + y * space.height}
    moves = [
        *[("step", {"ticks": int(rng.integers(1, 4))})] * 4,
        *[("tool", {"name": rng.choice(world.tools).name, "erase": rng.random() < 0.3, **place})]
        * 2,
        *[(action.name, {}) for action in rng.choice(world.buttons, 2 * bool(world.buttons))],
        ("set", {"values": {parameter.name: value}}),
        ("select", {"entity": entity}),
        ("hold", {"forward": rng.integers(-1, 2), "turn": rng.integers(-1, 2), "action": x < 0.5}),
        ("edit", {"entity": entity, "component": "position", "value": list(place.values())}),
        *[("restart", {})] * (rng.random() < 0.2),
    ]
    return moves[rng.integers(len(moves))]


def make(sim, move):
    name, arguments = move
    if name == "step":
        sim.step(**arguments)
    else:
        with contextlib.suppress(InputError):  # a tool may refuse a spot
            sim.apply(name, **arguments)


def by_file(sim, path, mods):
    sim.save(path)
    twin = animalcule.load(path, mods=mods)
    twin.step(sim.tick - twin.tick)
    assert twin.script is None or twin.script.diverged_at is None
    twin.script = None
    return twin


@pytest.mark.parametrize("name", GALLERY_ORDER)
@pytest.mark.parametrize(("seed", "mods"), [(0, []), (1, [meddler.__file__])])
def test_every_route_to_a_state_has_the_same_future(name, seed, mods, tmp_path):
    rng, sim = np.random.default_rng(seed), animalcule.load(name, seed=seed, mods=mods)
    for _ in range(2):
        rewound = sim.copy()
        history = History(rewound, from_seed=False)
        for _ in range(rng.integers(5, 20)):
            move = random_move(sim, rng)
            make(sim, move)
            make(rewound, move)
            history.stepped(float(rng.random() < 0.2))
        moment = history.now
        rewound.step(3)
        history.go_to(*moment)
        twins = {
            "copy": sim.copy(),
            "pickle": pickle.loads(pickle.dumps(sim)),
            "save": by_file(sim, tmp_path / "now.world", mods),
            "replay": by_file(sim, tmp_path / "now.replay", mods),
            "rewind": rewound,
        }
        for move in [("step", {"ticks": 0}), *(random_move(sim, rng) for _ in range(6))]:
            for each in (sim, *twins.values()):
                make(each, move)
            assert [route for route, twin in twins.items() if twin.hash() != sim.hash()] == [], move


CHANGES = {
    "selection": lambda sim: sim.apply("select", entity=3),
    "keys": lambda sim: sim.apply("hold", turn=1),
    "births": lambda sim: sim["cells"]["births"][:1].fill(2),
    "event": lambda sim: sim.emit(meddler_of(sim).Nudged),
    "record": lambda sim: sim.records["memory"].notes.update(seen=5),
    "assigned parameter": lambda sim: sim.params.__setitem__("bud_chance", 0.5),
    "updated parameter": lambda sim: sim.params.update(death_chance=0.5),
}


def meddler_of(sim):
    return __import__(sim.world.actions[-1].function.__module__)


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_changes_the_future_changes_the_hash_and_is_saved(change, tmp_path):
    mods = [pond.__file__, meddler.__file__]
    sim = animalcule.load("pond", seed=1, mods=mods)
    sim.step(4)
    untouched = sim.copy()
    CHANGES[change](sim)
    assert sim.hash() != untouched.hash()
    loaded = by_file(sim, tmp_path / "changed.world", mods)
    for each in (sim, untouched, loaded):
        each.step(2)
    futures = [(len(each["cells"]), *each.field("mood")) for each in (sim, loaded, untouched)]
    assert futures[0] == futures[1] != futures[2]


def test_a_replay_is_refused_once_the_log_no_longer_explains_the_state(tmp_path):
    sim = animalcule.load(pond.POND, seed=1)
    sim.step(2)
    sim["cells"]["traits"].mean()
    sim.save(tmp_path / "read.replay")
    sim["cells"]["traits"][0] = 2
    with pytest.raises(InputError, match="changed directly"):
        sim.save(tmp_path / "written.replay")
