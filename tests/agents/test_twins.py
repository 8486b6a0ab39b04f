"""The optimised kernels against plain versions, and heredity against its invariants."""

import copy
import math

import numpy as np
import pytest
from agents.scenes import brain_of, mutate_wiring, random_wiring
from hypothesis import given
from hypothesis import strategies as st

import animalcule
from animalcule import Random, Simulation, kernel
from animalcule.systems.physics.angles import bearing, bearings, cosine, sine
from animalcule.vectors import LANES, load_lanes, store_lanes
from animalcule.worlds.agents.agent_files import from_data, to_data
from animalcule.worlds.agents.rules.body import State
from animalcule.worlds.agents.rules.brain_heredity import cross_brains, pruned
from animalcule.worlds.agents.rules.brain_state import HIDDEN, INPUTS, BoxParam, Input, source_of
from animalcule.worlds.agents.rules.genes import Gene
from animalcule.worlds.agents.rules.genome import Genome
from animalcule.worlds.agents.rules.variation import Genomes, Heredity, vary

CROWDED = {"width": 24, "height": 18, "agents": 90, "closed": True, "live_mutation": 0}
seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def crowd():
    """A small torus where everyone has dozens of neighbours, living and dead."""
    sim = animalcule.load("agents/classic", seed=3, set=CROWDED, threads=1)
    sim["agents"]["genes"][:, Gene.EYE_GAIN : Gene.SMELL_GAIN + 1] *= 0.1  # or all would saturate
    sim["agents"]["health"][:10] = 0
    sim.step(21)
    return sim


@given(st.floats(-20, 20, width=32), st.floats(-1e4, 1e4, width=32), st.floats(-1e4, 1e4, width=32))
def test_the_polynomials_match_the_library(angle, dx, dy):
    assert (sine(angle), cosine(angle)) == pytest.approx(
        (math.sin(angle), math.cos(angle)), abs=1e-5
    )
    if math.hypot(dx, dy) > 1e-6:
        assert math.remainder(bearing(dx, dy) - math.atan2(dy, dx), math.tau) == pytest.approx(
            0, abs=2e-5
        )


@kernel
def eight_bearings(xy):
    store_lanes(xy, 0, LANES, bearings(load_lanes(xy, 0, LANES), load_lanes(xy, LANES, LANES)))


def test_bearings_in_lanes_match_the_library_in_every_octant_and_on_the_axes():
    for points in (np.exp(1j * (np.arange(8) * math.pi / 4 + 0.3)), 1j ** np.arange(8)):
        eight_bearings(xy := np.concatenate([points.real, points.imag]).astype(np.float32))
        assert np.exp(1j * xy[:8]) == pytest.approx(points, abs=3e-5)


def test_bands_of_the_map_feed_each_agent_once_and_as_one_thread_would():
    tall = CROWDED | {"width": 16, "height": 180, "agents": 200, "waste": 0.01}
    sims = [animalcule.load("agents/classic", 3, tall, threads=threads) for threads in (1, 3)]
    for sim in sims:  # all astride the edges of the bands, the seam included
        agents, edges = sim["agents"], 3000 * (np.arange(200) % 3)
        agents["position"][:, 1] = (edges + np.linspace(-20, 20, 200)) % 9000
        sim.step()
        assert agents["body"][:, State.TICKS_OF_WASTE].tolist() == [1] * len(agents)
        sim.step(20)
    assert sims[0].hash() == sims[1].hash()


def plain_senses(sim, i):
    agents, size = sim["agents"], np.array([sim.space.width, sim.space.height], float)
    here, heading, genes = agents["position"][i], agents["heading"][i], agents["genes"][i]
    others = np.arange(len(agents)) != i
    body, tiny = agents["body"][others], genes[Gene.RADIUS] <= 5

    def polar(points):
        dx, dy = ((points - here + size / 2) % size - size / 2).T
        return np.hypot(dx, dy), np.arctan2(dy, dx) - heading

    def off(angle):
        return abs((angle + math.pi) % math.tau - math.pi)

    light = np.clip(0.6 + math.sin(math.tau * (here[0] / size[0] - sim.age / 8000)), 0.25, 1)
    distance, angle = polar(np.vstack([agents["position"][others], sim["corpses"]["position"]]))
    radius = np.concatenate([agents["genes"][others, Gene.RADIUS], sim["corpses"]["remains"][:, 3]])
    colour = np.vstack([body[:, State.RED : State.BLUE + 1], sim["corpses"]["remains"][:, :3]])
    bodies = distance, angle, radius, colour, genes[Gene.EYE_GAIN] * (1 - (distance / 400) ** 2)
    plant, fruit, meat, hazard = map(sim.field, ("plant", "fruit", "meat", "hazard"))
    water = sim.field("elevation") <= 0.5
    far, towards = polar(50 * np.indices(plant.shape)[::-1].reshape(2, -1).T + 25.0)
    tint = 0.25 * np.stack([fruit + meat + hazard, plant + fruit, hazard + water], -1).reshape(
        -1, 3
    )
    cells = far, towards, 25, tint, genes[Gene.CELL_SIGHT_GAIN] * (1 - far / 120)

    inputs = {}
    for eye, (axis, half_angle) in enumerate(agents["eyes"][i][: 3 if tiny else 6]):
        seen = 0.25 * light
        for d, a, r, c, gain in (bodies, cells):
            out = off(a - axis) / (half_angle + r / d)
            seen = seen + ((out < 1) * np.clip(light * gain.clip(0) * (1 - 0.75 * out), 0, 1)) @ c
        inputs |= dict(enumerate(seen, 3 * eye))
    wheel = abs(body[:, : State.RIGHT_WHEEL + 1]).max(axis=1)
    d, a = distance[: len(body)], angle[: len(body)]
    for ear, (place, low, high) in enumerate(agents["ears"][i][: 1 if tiny else 4]):
        volume = (
            body[:, State.VOLUME] * (low <= body[:, State.TONE]) * (body[:, State.TONE] <= high)
        )
        volume = volume + 0.1 * wheel * (low <= 0.125 <= high)
        gap = abs(d * np.exp(1j * a) - genes[Gene.RADIUS] * np.exp(1j * place))
        inputs[Input.EAR_1 + ear] = (
            genes[Gene.HEARING_GAIN] * volume @ ((1 - gap / 400).clip(0) * (d <= 400))
        )
    wound = np.concatenate([1 - agents["health"][others] / 2, np.ones(len(sim["corpses"]))])
    blood = (1 - off(angle) / (3 * math.pi / 16)).clip(0) * (1 - distance / 400).clip(0) * wound
    inputs[Input.BLOOD] = genes[Gene.BLOOD_GAIN] * blood.max()
    inputs[Input.AGENT_SMELL] = genes[Gene.SMELL_GAIN] * (d <= 400).sum()
    square = np.ix_(*((int(here[k] // 50) + np.arange(-5, 6)) % plant.shape[1 - k] for k in (1, 0)))
    for k, layer in enumerate((fruit, meat, hazard, water)):
        inputs[Input.FRUIT_SMELL + k] = genes[Gene.SMELL_GAIN] * layer[square].mean()
    return {k: min(level, 1) for k, level in inputs.items()}


def test_senses_and_brains_match_plain_versions_in_a_crowd(crowd):
    agents = crowd["agents"]
    agents["age"][:] = 0  # so that all of them sniff
    assert len(crowd["corpses"]) >= 10
    expected = [plain_senses(crowd, i) for i in range(len(agents))]
    values, changes = agents["box_values"].astype(float), agents["box_changes"].astype(float)
    crowd.step()  # an odd tick: no cell changes, births or deaths
    for i, senses in enumerate(expected):
        assert agents["inputs"][i, list(senses)] == pytest.approx(list(senses.values()), abs=2e-4)
        signals = [*agents["inputs"][i], *values[i], *(10 * changes[i])]
        total = agents["boxes"][i, BoxParam.BIAS].astype(float)
        for weight, signal, target, _ in agents.run("wiring", i):
            total[target] += weight * signals[signal]
        z = agents["boxes"][i, BoxParam.GAIN] * total
        after = values[i] + agents["boxes"][i, BoxParam.DAMPING] * (
            0.5 + 0.5 * z / (1 + abs(z)) - values[i]
        )
        assert agents["box_values"][i] == pytest.approx(after, abs=1e-4)
        assert agents["box_changes"][i] == pytest.approx(after - values[i], abs=1e-4)
        assert agents["outputs"][i] == pytest.approx(after[HIDDEN:], abs=1e-4)


@given(seeds, st.integers(0, 200))
def test_pruning_keeps_exactly_what_can_reach_an_output(seed, count):
    wiring = random_wiring(seed, count)
    wiring["weight"][::7] = 0
    live = wiring[wiring["weight"] != 0]
    needed = set(range(HIDDEN, HIDDEN + 20))
    for _ in range(HIDDEN):
        needed |= set(source_of(live["signal"])[np.isin(live["target"], list(needed))] - INPUTS)
    assert pruned(wiring).tolist() == [wire for wire in live.tolist() if wire[2] in needed]


def test_a_classic_brain_has_about_325_working_connections(crowd):
    assert crowd.metrics()["connections"] == pytest.approx(325, abs=6)


def descend(sim: Simulation, genomes: Genomes, *, dice, father):
    vary(genomes, 0, father, dice, Heredity(*np.array([0, 100, 20, 0], np.float32)))


@pytest.fixture(scope="module")
def couple():
    return animalcule.load("agents/classic", seed=3, set=CROWDED | {"agents": 2}, threads=1)


@given(seeds, st.floats(0, 1), st.floats(0, 1))
def test_any_descent_leaves_a_genome_that_survives_its_file(couple, seed, chance, size):
    rates = couple["agents"]["genes"][0, Gene.BRAIN_MUTATION_CHANCE : Gene.GENE_MUTATION_SIZE + 1]
    rates[:] = chance, size, chance, size
    for birth, father in enumerate((-1, 1, 1, -1)):
        couple.call(descend, dice=Random(seed, birth), father=father)
    child = Genome.of(couple, 0)
    again = from_data(to_data(child))
    for part in ("genes", "eyes", "ears", "boxes"):
        assert (getattr(again, part) == getattr(child, part)).all()
    fields = ["weight", "signal", "target"]
    assert again.wiring[fields].tolist() == child.wiring[fields].tolist()


def test_a_birth_changes_weights_at_the_rate_of_the_gene(crowd):
    parent, changed = Genome.of(crowd, 0), []
    for birth in range(100):
        mutate_wiring(child := copy.deepcopy(parent), Random(0, birth), 1)
        changed.append(np.isin(child.wiring["weight"], parent.wiring["weight"], invert=True).mean())
    assert np.mean(changed) == pytest.approx(0.03 * (1 + 1 / 15 + 2 / 15 + 1 / 25), rel=0.15)


@pytest.mark.parametrize(("lead", "share"), [(0, 0.5), (60, 0.875)])
def test_crossover_favours_parts_that_have_come_through_more_matings(crowd, lead, share):
    hers = []
    mother, father = (Genome.of(crowd, row) for row in (0, 1))
    mother.box_matings[:] = mother.wiring["matings"] = lead
    for birth in range(20):
        child = copy.deepcopy(mother)
        child.wiring = cross_brains(brain_of(child), brain_of(father), Random(0, birth))
        assert len(child.wiring) == max(len(mother.wiring), len(father.wiring))
        boxes = child.boxes[BoxParam.BIAS] == mother.boxes[BoxParam.BIAS]
        hers.append(
            [boxes.mean(), (child.wiring["weight"][:250] == mother.wiring["weight"][:250]).mean()]
        )
    assert np.mean(hers, axis=0) == pytest.approx(share, abs=0.04)
