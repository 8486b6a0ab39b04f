"""The models of benchmarks/frameworks, against their rules in plain Python with the same dice."""

import collections
import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import animalcule as ac
from animalcule.engine.ecs.random import dice, stream_key, tick_key
from animalcule.systems import life

MODELS = Path(__file__).parents[2] / "benchmarks" / "frameworks"
SEED = 5


def load(name, **settings):
    return ac.load(name, SEED, settings, [MODELS / f"{name}.py"], threads=1)


def dice_of(system, tick):
    return dice(tick_key(stream_key(SEED, system), tick))


def in_turn(agents, random):
    return [agents[row] for row in life.shuffled(len(agents), random)]


def agents_of(table, *columns):
    rows = zip(*(table[name].tolist() for name in columns), strict=True)
    return [SimpleNamespace(**dict(zip(columns, row, strict=True))) for row in rows]


def test_every_order_is_as_likely_as_another():
    orders = collections.Counter(tuple(life.shuffled(4, dice_of("", t))) for t in range(4800))
    assert orders.keys() == set(itertools.permutations(range(4)))
    assert 150 < min(orders.values()) <= max(orders.values()) < 250
    assert len(life.shuffled(0, dice_of("", 0))) == 0


@pytest.mark.parametrize("vision", [5, 15])
def test_birds_flock_by_the_rules(vision):
    sim = load("flocking", side=40, birds=60, vision=vision)
    place, course = sim["birds"]["place"].copy(), sim["birds"]["course"].copy()
    for tick in range(20):
        for i in life.shuffled(60, dice_of("fly", tick)):
            offsets = (place - place[i] + 20) % 40 - 20
            distance = np.linalg.norm(offsets, axis=1)
            seen = (distance <= vision) & (np.arange(60) != i)
            urge = 0.03 * offsets[seen].sum(0) + 0.05 * course[seen].sum(0)
            urge -= 0.015 * offsets[seen & (distance < 1)].sum(0)
            way = (course[i] + urge / max(seen.sum(), 1)) / 2
            course[i] = way / np.linalg.norm(way)
            place[i] = (place[i] + course[i]) % 40
    sim.step(20)
    np.testing.assert_allclose(sim["birds"]["place"], place, rtol=0, atol=1e-10)
    np.testing.assert_allclose(sim["birds"]["course"], course, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("radius", "wish"), [(1, 3), (2, 8)])
def test_households_move_by_the_rules(radius, wish):
    sim = load("schelling", side=12, households=110, radius=radius, wish=wish)
    columns = "id", "home", "group", "happy"
    town, vacant = agents_of(sim["households"], *columns), sim.field("vacant").tolist()
    assert len({tuple(home) for home in [*vacant, *(one.home for one in town)]}) == 144
    for tick in range(5):
        for one in in_turn(town, random := dice_of("relocate", tick)):
            (x, y), alike = one.home, [o.home for o in town if o.group == one.group and o != one]
            if sum(max(abs(u - x), abs(v - y)) <= radius for u, v in alike) >= wish:
                one.happy = True
            else:
                k = random.below(len(vacant), one.id, 0)
                one.home, vacant[k] = vacant[k], one.home
    sim.step(5)
    assert agents_of(sim["households"], *columns) == town
    assert 55 < sum(one.happy for one in town) < 110


def test_wolves_and_sheep_live_by_the_rules():
    sim = load("wolf_sheep", side=12, wolves=20, regrowth=6)
    columns = "id", "square", "energy", "nature"
    sheep, wolves = (agents_of(sim[name], *columns) for name in ("sheep", "wolves"))
    bare, ids, fates = sim.field("bare").copy(), itertools.count(80), collections.Counter()
    steps = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]
    for tick in range(25):
        arrivals = collections.defaultdict(list)
        for herd, system, least in (sheep, "graze", 1), (wolves, "hunt", 0):
            for one in in_turn(herd, random := dice_of(system, tick)):
                step = steps[random.below(8, one.id, 0)]
                x, y = one.square = np.add(one.square, step).clip(0, 11).tolist()
                one.energy -= 1
                if herd is sheep and not bare[y, x]:
                    one.energy, bare[y, x] = one.energy + 5, 6
                if herd is wolves and arrivals[x, y]:
                    sheep.remove(arrivals[x, y].pop())
                    one.energy += 13
                    fates["eaten"] += 1
                if one.energy < least:
                    herd.remove(one)
                    fates[system, "starved"] += 1
                    continue
                family = [one]
                if random.uniform(one.id, 1) < (0.2 if herd is sheep else 0.1):
                    one.energy /= 2
                    family.append(SimpleNamespace(**vars(one) | {"id": next(ids)}))
                    herd.append(family[1])
                    fates[system, "born"] += 1
                arrivals[x, y] += family if herd is sheep else []
        bare -= bare > 0
    sim.step(25)
    assert len(fates) == 5
    assert agents_of(sim["sheep"], *columns) == sheep != []
    assert agents_of(sim["wolves"], *columns) == wolves != []
    assert (sim.field("bare") == bare).all()
