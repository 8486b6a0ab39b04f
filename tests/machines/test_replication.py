import os
from pathlib import Path

import numpy as np
import pytest
from machines.rig import holding, members, ring, run_fed, shipped

import animalcule
from animalcule import Chronicle
from animalcule.systems.places import offsets
from animalcule.worlds.machines.anatomy import program_of
from animalcule.worlds.machines.rules.tokens.language import compile_code
from animalcule.worlds.machines.rules.tokens.state import Job


def printed_listings():
    folder = os.environ.get("ANIMALCULE_REFERENCE")
    if not folder:
        pytest.skip("set ANIMALCULE_REFERENCE to the folder that holds sources/machines.txt")
    paragraphs = (Path(folder) / "sources" / "machines.txt").read_text("utf-8").split("\n\n")
    return [text for text in paragraphs if text.startswith(("add ", "if "))]


def test_the_articles_listings_drive_a_loop_that_replicates():
    clock, planner, counter = printed_listings()
    assert [len(compile_code(code)) // 3 for code in (clock, planner, counter)] == [15, 15, 4]
    table = shipped("loop")
    drawn = (
        [0, 0],
        [-0.59, -1.08],
        [0, -2.19],
        [0.99, -2.4],
        [2, -2.19],
        [2.63, -1.09],
        [2, 0],
        [1.02, 0.2],
    )
    for cell, place in zip(table["cells"], drawn, strict=True):
        code = {"clock": clock, "planner": planner, "counter": counter}.get(cell["name"])
        cell |= {"at": place, "max_bonds": 2} | ({"code": code} if code else {})
    table["tokens"] = [{"on": "clock", "memory": {"BRANCH_NUMBER": 1}}]
    sim = holding(table, width=200, height=200)
    run_fed(sim, 2000)
    machines = sim["machines"]
    faithful = [ring(sim, row) == ring(sim, 0) for row in range(len(machines))]
    assert set(machines["generation"][faithful]) == {0, 1, 2, 3}


@pytest.fixture(scope="module")
def colony():
    """The default preset over 10,000 ticks: the simulation, its metrics and its rings."""
    sim = animalcule.load("machines", seed=7, threads=1)
    founder, rings, history = ring(sim, 0), {}, [sim.metrics()]
    for _ in range(200):
        sim.step(50)
        history.append(sim.metrics())
        for row, entity in enumerate(sim["machines"]["id"].tolist()):
            if entity not in rings:
                rings[entity] = sim["machines"]["generation"][row], ring(sim, row) == founder
    return sim, history, rings


def test_the_loop_gives_five_generations_of_faithful_rings(colony):
    _, history, rings = colony
    assert {generation for generation, faithful in rings.values() if faithful} >= set(range(6))
    assert history[-1]["closed_births"] > 0.6 * history[-1]["births"]


def test_the_population_grows_on_its_food(colony):
    _, history, _ = colony
    assert history[-1]["intact"] > 25
    assert history[-1]["food"] < history[0]["food"] / 2


def test_the_chronicle_tells_of_births(colony):
    sim, _, _ = colony
    story = " ".join(entry.text for entry in sim.record(Chronicle).entries)
    assert "The first child, Loop, breaks free" in story
    assert "reaches generation 5" in story


def test_without_food_the_loop_swims_mouth_first_and_has_no_child():
    sim = holding(shipped("loop"))
    sim["tokens"]["energy"][:] = 60
    sim.step(1000)
    cells = sim["cells"]
    mouth = cells["position"][cells["function"] == Job.DIGESTION]
    ahead, velocity = (
        offsets(sim, mouth, cells["position"]).mean(axis=0),
        cells["velocity"].mean(axis=0),
    )
    assert velocity @ ahead / np.hypot(*ahead) > 0.07
    assert len(cells) == 8


def test_with_its_scanner_disabled_the_loop_makes_no_copy():
    sim = holding(shipped("loop"))
    sim.apply("set_cell", cell=0, setting="function", value="inert")
    run_fed(sim, 1500)
    assert sim.metrics()["births"] == 0
    assert not (sim["cells"]["function"][8:] == Job.CONSTRUCTOR).any()


def test_a_cell_changed_in_the_parent_shows_up_in_the_child_as_a_new_variant():
    sim = holding(shipped("loop"))
    cells, counter = sim["cells"], shipped("loop")["cells"][3]["code"] + "mov m, 42"
    sim.apply("set_code", cell=3, code=counter)
    sim.apply("set_cell", cell=4, setting="colour", value="cyan")
    run_fed(sim, 600)
    child = members(sim, 1)
    assert program_of(cells, child[5]) == compile_code(counter)
    assert cells["colour"][child[4]] == 5
    parent, variant = sim["machines"]["lineage"].tolist()
    assert sim.record(Chronicle).lineages[variant].parent == parent
    assert "variant" in [entry.kind for entry in sim.record(Chronicle).entries]


@pytest.mark.parametrize(("alignment", "aligned"), [(4, True), (0, False)])
def test_a_lattice_is_copied_with_its_extra_bonds(alignment, aligned):
    table = shipped("lattice")
    planner = next(cell for cell in table["cells"] if cell["name"] == "planner")
    planner["code"] = planner["code"].replace("ALIGNMENT, 4", f"ALIGNMENT, {alignment}")
    sim = holding(table)
    sim.step(1100)
    cells, child = sim["cells"], members(sim, 1).tolist()
    ends = [(child.index(a), child.index(b)) for a in child for b in cells["bonds"][a] if b >= 0]
    pairs = {(a, b) for a, b in ends if a < b}
    assert pairs == {(k, k + 1) for k in range(8)} | {(0, 3), (0, 5), (0, 7), (1, 8)}
    assert np.allclose(cells["rest_angles"][child[0], :4], 90) == aligned


@pytest.mark.parametrize("bearing", [0, 100, 225])
def test_the_seeker_rows_towards_food_in_any_direction(bearing):
    sim = holding(shipped("seeker"), at=(100, 100), width=200, height=200, friction=0.003)
    way = np.array([np.cos(np.radians(bearing)), np.sin(np.radians(bearing))])
    shoal = (100 + 50 * way) // 8 * 8 + [(x, y) for x in (1, 3, 5, 7) for y in (2, 4, 6)]
    sim["cells"].spawn(len(shoal), position=shoal, colour=2)
    sim.step(350)
    assert (sim["cells"]["position"][:12].mean(axis=0) - 100) @ way > 15


WILD = {
    "width": 64,
    "height": 48,
    "food": 500,
    "machines": 6,
    "companions": 3,
    "companion": "seeker",
    "radiation": 0.0001,
    "digestion_cost": 0.2,
    "crushing_impulse": 0.8,
    "fusion_speed": 0.15,
    "cell_mutation": 0.0001,
    "token_mutation": 0.005,
}


def test_energy_is_conserved_over_ten_thousand_eventful_ticks():
    sim = animalcule.load("machines", seed=2, set=WILD, threads=1)
    before = sim.metrics()
    sim.step(10_000)
    after = sim.metrics()
    assert after["births"] > 0
    assert after["particles"] > 0
    assert after["energy"] == pytest.approx(before["energy"], rel=1e-10)


def test_at_the_cell_limit_nothing_is_made_or_lost():
    sim = animalcule.load("machines", seed=2, set=WILD | {"max_cells": 100, "food": 15}, threads=1)
    sim["tokens"]["energy"][:] = 2000
    before = sim.metrics()["energy"]
    sim.step(400)
    assert len(sim["cells"]) == 100
    assert sim.metrics()["energy"] == pytest.approx(before, rel=1e-10)


def test_hashes_agree_across_threads_and_across_save_and_load(tmp_path):
    crowd = WILD | {"width": 400, "height": 250, "food": 20_000, "machines": 150}
    alone, shared = (animalcule.load("machines", seed=3, set=crowd, threads=n) for n in (1, 3))
    for sim in (alone, shared):
        sim["tokens"]["energy"][:] = 900
        sim.step(80)
    shared.save(tmp_path / "half.world")
    resumed = animalcule.load(tmp_path / "half.world", threads=2)
    for sim in (alone, shared, resumed):
        sim.step(80)
    assert alone.hash() == shared.hash() == resumed.hash()
